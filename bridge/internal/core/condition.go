package core

import (
	"fmt"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/conditions"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Test judges a sample. An error makes the condition unknown, and says why.
type Test func(*executive.Context, *msgs.Message) (bool, error)

// ConditionSpec says what a condition reads, and how.
type ConditionSpec struct {
	Topic int
	// Naming is set if Topic is only a pattern.
	Naming *Naming
	// When is what must hold. Select, if set, tells the samples that count.
	When, Select Test
	// WhenText is the expression as it is written, and is empty for a function in Go.
	WhenText string
	// Explained is that expression, if it has more to say than the message does.
	Explained *executive.Expression
	// Keys are all that When and Select read beside the sample.
	Keys []executive.Key
	// ReadsClock is set if one of them calls now().
	ReadsClock bool
	AllSources bool
	// These are zero where they are not set.
	MaxAge, MaxStampAge, GiveUpAfter, HoldFor time.Duration
	// OnUnknown is Idle where it is not set.
	OnUnknown executive.Status
	Fresh     bool
	// Queue, if above zero, is how many samples may wait their turn. Each SUCCESS then takes one.
	Queue int
	// Store, if set, is given each new sample that the leaf reads.
	Store func(*executive.Context, *msgs.Message)
}

// Condition is one condition leaf.
type Condition struct {
	ConditionSpec
	Node  executive.NodeID
	rules conditions.Rules
	// index is its place in Inputs.Conditions.
	index int
	// stampField is the path of the time that MaxStampAge limits.
	stampField string
	// laterPart is set if it shares a guard with an earlier condition.
	laterPart bool
	// inWait is set if its parent is a wait.
	inWait bool
	// If it is a part of a compound guard in a sequence, permits are the nodes that follow that guard there.
	guard   executive.NodeID
	permits span
	// queueName is that of its Queue, if it has one. Of the leaves that share it, one has fillsQueue set.
	queueName  string
	fillsQueue bool
}

// statuses gives what a leaf returns for each truth.
var statuses = [...]executive.Status{Unknown: executive.Running, False: executive.Failure, True: executive.Success}

// Condition makes a leaf that is SUCCESS when true, FAILURE when false,
// and RUNNING when unknown, so that no Inverter turns silence into permission.
func (l *Linker) Condition(b *executive.Builder, spec ConditionSpec) executive.Behavior[executive.NoState] {
	tree := l.tree
	leaf := &Condition{ConditionSpec: spec, Node: b.Node(), index: len(tree.conditions), rules: conditions.Rules{
		All: spec.AllSources, MaxAge: spec.MaxAge, MaxStampAge: spec.MaxStampAge, HoldFor: spec.HoldFor,
		GiveUpAfter: spec.GiveUpAfter, Fresh: spec.Fresh,
		OnUnknown:       Truth(max(0, slices.Index(statuses[:], spec.OnUnknown))),
		ReadsBlackboard: spec.ReadsClock || slices.ContainsFunc(spec.Keys, executive.Key.Writable),
	}}
	leaf.stampField, _ = StampField(tree.Topics[spec.Topic].Type)
	if spec.Fresh {
		b.Traits().Takes = executive.Brief
	}
	tree.conditions = append(tree.conditions, leaf)
	if leaf.Naming == nil {
		tree.byTopic[leaf.Topic] = append(tree.byTopic[leaf.Topic], leaf)
	} else {
		tree.named = append(tree.named, leaf)
	}
	l.attach(b, ConditionLeaf, func(handles *Leaf) { handles.Condition = leaf })
	if spec.Queue > 0 {
		l.shareQueue(b, leaf)
		return executive.Behavior[executive.NoState]{
			Tick: func(c *executive.Context, _ *executive.NoState) executive.Status { return leaf.take(c) },
		}
	}
	return executive.Behavior[executive.NoState]{
		Tick: func(c *executive.Context, _ *executive.NoState) executive.Status { return leaf.tick(c) },
		Halt: func(c *executive.Context, _ *executive.NoState) { coreOf(c).inputs.Conditions[leaf.index].Halt() },
	}
}

// ConditionTopic numbers the subscription of a condition that names its own topic.
func (l *Linker) ConditionTopic(b *executive.Builder, name string, t *msgs.Type, qos transport.QoS) (int, *Naming) {
	return linkNamed(l, b, &l.tree.Topics, Endpoint[msgs.Type]{Name: name, TypeName: t.Name, Type: t, QoS: qos})
}

// StampField finds the time that max_stamp_age reads.
func StampField(t *msgs.Type) (path string, found bool) {
	for _, path := range []string{"header.stamp", "stamp"} {
		if _, err := t.Field(path + ".nanosec"); err == nil {
			return path, true
		}
	}
	return "", false
}

func (leaf *Condition) tick(c *executive.Context) executive.Status {
	core := coreOf(c)
	if leaf.Naming != nil {
		leaf.follow(c)
	}
	state := &core.inputs.Conditions[leaf.index]
	core.reads.read[leaf.index] = true
	if leaf.rules.ReadsBlackboard && !state.Forced {
		// The tree may have changed the blackboard since the sample came.
		next := state.Reevaluate(&leaf.rules, core.world, func(m *msgs.Message) Reading { return leaf.evaluate(c, m) })
		core.inputs.ReviewAt, core.reads.reread[leaf] = min(core.inputs.ReviewAt, next), true
	}
	waited := c.Status() == executive.Running
	// A wait ticks its child again only on the next tick, and the answer may come before that.
	retried := leaf.Fresh && leaf.inWait && core.View().isRunning(core.tree.Nodes[leaf.Node].Parent)
	now := conditions.Times{World: core.world, Tree: core.run.TreeTime, Began: core.restart.At}
	out := state.Tick(&leaf.rules, now, !waited && !retried)
	if leaf.Fresh && leaf.inWait && out.Result == False {
		state.AwaitFresh(core.world)
	}
	if leaf.Fresh || out.Reading.Truth == Unknown {
		core.reads.unrepeatable = true
	}
	core.reads.noteRead(leaf, out.OutOfDate || state.CatchingUp())
	leaf.show(c, state, out.Reading)
	if out.Reading.Truth == True {
		noteSuccess(core, leaf.Node)
	}
	if out.GiveUp {
		topic := core.endpoints.Topics[core.inputs.topicOf(leaf)].Resolved
		c.Fault(fmt.Errorf("gave up after %v of unknown on %s: %s", leaf.GiveUpAfter, topic, out.Reading.Why))
	}
	if out.Report {
		why := out.Reading.Why
		if silent := state.Topic.Unheard(); silent != nil {
			why += fmt.Sprintf(" (%v has latched nothing)", silent)
		}
		core.notify(Notice{Kind: LongUnknown, Node: leaf.Node, Text: why, Took: out.Waited})
	}
	if waited && leaf.laterPart && out.Result != Unknown {
		core.reads.lookAgain()
	}
	return statuses[out.Result]
}

// show stores a new sample, and reports a value that differs from the leaf's last.
func (leaf *Condition) show(c *executive.Context, state *ConditionState, reading Reading) {
	if reading.Sample != nil && reading.Sample != state.Stored {
		state.Stored = reading.Sample
		if leaf.Store != nil {
			leaf.Store(c, reading.Sample)
			coreOf(c).reads.unrepeatable = true
		}
	}
	if state.WasShown && reading.Truth == state.Shown {
		return
	}
	core := coreOf(c)
	if state.WasShown {
		core.lastChanged = leaf.Node
	}
	state.WasShown, state.Shown = true, reading.Truth
	core.notify(Notice{
		Kind: ConditionRead, Node: leaf.Node, Truth: reading.Truth, Text: reading.Why, Message: reading.Sample,
		Grounds: leaf.grounds(c, reading),
	})
}

func (leaf *Condition) evaluate(c *executive.Context, sample *msgs.Message) Reading {
	if leaf.Select != nil && leaf.rules.ReadsBlackboard {
		// It was selected by what the blackboard held when it came.
		if wanted, _ := leaf.Select(c, sample); !wanted {
			return Reading{Why: "select no longer wants the last sample", Sample: sample}
		}
	}
	holds, err := leaf.When(c, sample)
	switch {
	case err != nil:
		return Reading{Why: err.Error(), Sample: sample}
	case holds:
		return Reading{Truth: True, Sample: sample}
	}
	return Reading{Truth: False, Sample: sample}
}
