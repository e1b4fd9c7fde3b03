package core

import (
	"fmt"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	// discoveryTime is how long on_unknown waits for a first sample.
	discoveryTime = 2 * time.Second
	// A leaf that stays unknown is reported after firstComplaint, and then every laterComplaints.
	firstComplaint  = 2 * time.Second
	laterComplaints = 30 * time.Second
)

// ConditionSpec says what a condition reads, and how.
type ConditionSpec struct {
	Topic int
	When  *executive.Expression
	// WhenText is the expression as it is written.
	WhenText string
	// MaxAge, GiveUpAfter and HoldFor are zero where they are not set.
	MaxAge, GiveUpAfter, HoldFor time.Duration
	// OnUnknown is Idle where it is not set.
	OnUnknown executive.Status
	Fresh     bool
	// Store, if set, is given each new sample that the leaf reads.
	Store func(*executive.Context, *msgs.Message)
}

// Condition is one condition leaf.
type Condition struct {
	ConditionSpec
	Node executive.NodeID
	// index is its place in Inputs.Conditions.
	index int
	// readsKeys is set if its value can change with the blackboard.
	readsKeys bool
	// laterPart is set if it shares a guard with an earlier condition.
	laterPart bool
}

// Condition makes a leaf that is SUCCESS when true, FAILURE when false,
// and RUNNING when unknown, so that no Inverter turns silence into permission.
func (l *Linker) Condition(b *executive.Builder, spec ConditionSpec) executive.Behavior[executive.NoState] {
	tree := l.tree
	leaf := &Condition{ConditionSpec: spec, Node: b.Node(), index: len(tree.conditions)}
	if leaf.When != nil {
		leaf.readsKeys = slices.ContainsFunc(leaf.When.Keys(), executive.Key.Writable)
	}
	if spec.Fresh {
		b.Traits().Takes = executive.Brief
	}
	tree.conditions = append(tree.conditions, leaf)
	tree.byTopic[leaf.Topic] = append(tree.byTopic[leaf.Topic], leaf)
	l.attach(b, ConditionLeaf, func(handles *Leaf) { handles.Condition = leaf })
	return executive.Behavior[executive.NoState]{
		Tick: func(c *executive.Context, _ *executive.NoState) executive.Status {
			waited := c.Status() == executive.Running
			status := leaf.tick(c)
			if waited && leaf.laterPart && status != executive.Running {
				coreOf(c).lookAgain()
			}
			return status
		},
		Halt: func(c *executive.Context, _ *executive.NoState) {
			coreOf(c).inputs.Conditions[leaf.index].Waiting = false
		},
	}
}

func (leaf *Condition) tick(c *executive.Context) executive.Status {
	core := coreOf(c)
	state, topic := &core.inputs.Conditions[leaf.index], &core.inputs.Topics[leaf.Topic]
	starting := c.Status() != executive.Running
	if starting {
		state.StartedAt, state.SamplesAtStart = core.world, topic.Samples
	}
	reading := core.read(c, leaf)
	awaitingFresh := leaf.Fresh && !state.Forced && topic.Samples == state.SamplesAtStart
	if awaitingFresh {
		reading = Reading{Why: "waiting for a new sample"}
	}
	if reading.Sample != nil && reading.Sample != state.Stored {
		state.Stored = reading.Sample
		if leaf.Store != nil {
			leaf.Store(c, reading.Sample)
		}
	}
	if !state.WasShown || reading.Truth != state.Shown {
		if state.WasShown {
			core.lastChanged = leaf.Node
		}
		state.WasShown, state.Shown = true, reading.Truth
		core.notify(Notice{Kind: ConditionRead, Node: leaf.Node, Truth: reading.Truth, Text: reading.Why, Message: reading.Sample})
	}
	switch reading.Truth {
	case True:
		state.Waiting = false
		noteSuccess(core, leaf.Node)
		return executive.Success
	case False:
		state.Waiting = false
		return executive.Failure
	}
	leaf.endure(c, reading.Why)
	switch {
	case !leaf.OnUnknown.Finished():
	case awaitingFresh && core.world-state.StartedAt < max(leaf.MaxAge, discoveryTime):
	case state.Holding && !state.Forced && c.Now()-(core.world-state.TrueSince) < discoveryTime:
		// Its first samples are true, and have had no time to hold.
	case topic.Samples > 0 || state.Forced || core.world-topic.OpenedAt >= discoveryTime:
		return leaf.OnUnknown
	}
	return executive.Running
}

// status is what the leaf returns for a truth, once discovery is over.
func (leaf *Condition) status(truth Truth) executive.Status {
	return [...]executive.Status{Unknown: leaf.OnUnknown, False: executive.Failure, True: executive.Success}[truth]
}

// endure reports a long unknown, and ends the mission after give_up_after.
func (leaf *Condition) endure(c *executive.Context, why string) {
	core := coreOf(c)
	state := &core.inputs.Conditions[leaf.index]
	if !state.Waiting {
		state.Waiting, state.WaitingSince, state.ComplainAt = true, c.Now(), c.Now()+firstComplaint
	}
	waited := c.Now() - state.WaitingSince
	if leaf.GiveUpAfter > 0 && waited >= leaf.GiveUpAfter && (!state.Holding || state.Forced) {
		c.Fault(fmt.Errorf("gave up after %v of unknown on %s: %s", leaf.GiveUpAfter, core.endpoints.Topics[leaf.Topic].Resolved, why))
	}
	if c.Now() >= state.ComplainAt {
		state.ComplainAt = c.Now() + laterComplaints
		core.notify(Notice{Kind: LongUnknown, Node: leaf.Node, Text: why, Took: waited})
	}
}
