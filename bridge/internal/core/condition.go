package core

import (
	"fmt"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
)

const (
	// discoveryTime is how long on_unknown waits for a first sample.
	discoveryTime = 2 * time.Second
	// A leaf that stays unknown is reported after firstComplaint, and then every laterComplaints.
	firstComplaint  = 2 * time.Second
	laterComplaints = 30 * time.Second
)

// condition is one condition leaf. Its state is Core.Conditions[index].
type condition struct {
	*mission.Condition
	node  executive.NodeID
	index int
	topic int
	when  *executive.Expression
	// readsKeys is set if its value can change with the blackboard.
	readsKeys bool
	store     outputs
	// laterPart is set if it shares a guard with an earlier condition.
	laterPart bool
}

// buildCondition makes a leaf that is SUCCESS when true, FAILURE when false,
// and RUNNING when unknown, so that no Inverter turns silence into permission.
func (p *Plan) buildCondition(b *executive.Builder, binding *mission.Condition) behavior {
	tree := p.building
	var qos transport.QoS
	if binding.QoS != nil {
		qos = *binding.QoS
	}
	leaf := &condition{
		Condition: binding, node: b.Node(), index: len(tree.conditions),
		topic: link(p, &p.Topics, binding.Name.Value, binding.Type.Name, binding.Type, qos),
		when:  tree.bindExpression(b, binding.When, binding.Type),
		store: tree.bindOutputs(b, binding.Store),
	}
	if leaf.when != nil {
		for _, key := range leaf.when.Keys() {
			leaf.readsKeys = leaf.readsKeys || key.Writable()
		}
	}
	tree.conditions, tree.conditionAt[leaf.node] = append(tree.conditions, leaf), leaf
	tree.byTopic[leaf.topic] = append(tree.byTopic[leaf.topic], leaf)
	tree.Leaves[leaf.node] = Leaf{Kind: ConditionLeaf, Endpoint: leaf.topic, Resource: goals.NoResource}
	return behavior{
		Tick: func(c *executive.Context, _ *executive.NoState) executive.Status {
			waited := c.Status() == executive.Running
			status := leaf.tick(c)
			if waited && leaf.laterPart && status != executive.Running {
				Of(c).lookAgain()
			}
			return status
		},
		Halt: func(c *executive.Context, _ *executive.NoState) { Of(c).Conditions[leaf.index].Waiting = false },
	}
}

func (leaf *condition) tick(c *executive.Context) executive.Status {
	core := Of(c)
	state, topic := &core.Conditions[leaf.index], &core.Topics[leaf.topic]
	starting := c.Status() != executive.Running
	if starting {
		state.StartedAt, state.SamplesAtStart = core.World, topic.Samples
	}
	reading := core.read(c, leaf)
	awaitingFresh := leaf.Fresh && !state.Forced && topic.Samples == state.SamplesAtStart
	if awaitingFresh {
		reading = Reading{Why: "waiting for a new sample"}
	}
	if reading.Sample != nil && reading.Sample != state.Stored {
		state.Stored = reading.Sample
		leaf.store.write(c, reading.Sample)
	}
	if !state.WasShown || reading.Truth != state.Shown {
		if state.WasShown {
			core.lastChanged = leaf.node
		}
		state.WasShown, state.Shown = true, reading.Truth
		core.notify(Notice{Kind: ConditionRead, Node: leaf.node, Truth: reading.Truth, Text: reading.Why, Message: reading.Sample})
	}
	switch reading.Truth {
	case True:
		state.Waiting = false
		core.LeafSucceeded(leaf.node)
		return executive.Success
	case False:
		state.Waiting = false
		return executive.Failure
	}
	leaf.endure(c, reading.Why)
	switch {
	case !leaf.OnUnknown.Finished():
	case awaitingFresh && core.World-state.StartedAt < max(leaf.MaxAge, discoveryTime):
	case state.Holding && !state.Forced && c.Now()-(core.World-state.TrueSince) < discoveryTime:
		// Its first samples are true, and have had no time to hold.
	case topic.Samples > 0 || state.Forced || core.World-topic.OpenedAt >= discoveryTime:
		return leaf.OnUnknown
	}
	return executive.Running
}

// status is what the leaf returns for a truth, once discovery is over.
func (leaf *condition) status(truth Truth) executive.Status {
	return [...]executive.Status{Unknown: leaf.OnUnknown, False: executive.Failure, True: executive.Success}[truth]
}

// endure reports a long unknown, and ends the mission after give_up_after.
func (leaf *condition) endure(c *executive.Context, why string) {
	core := Of(c)
	state := &core.Conditions[leaf.index]
	if !state.Waiting {
		state.Waiting, state.WaitingSince, state.ComplainAt = true, c.Now(), c.Now()+firstComplaint
	}
	waited := c.Now() - state.WaitingSince
	if leaf.GiveUpAfter > 0 && waited >= leaf.GiveUpAfter && (!state.Holding || state.Forced) {
		c.Fault(fmt.Errorf("gave up after %v of unknown on %s: %s", leaf.GiveUpAfter, core.Plan.Topics[leaf.topic].Resolved, why))
	}
	if c.Now() >= state.ComplainAt {
		state.ComplainAt = c.Now() + laterComplaints
		core.notify(Notice{Kind: LongUnknown, Node: leaf.node, Text: why, Took: waited})
	}
}

// checkUnknowns refuses a condition whose silence would leave another leaf's
// goal running, until its binding says what silence means. Under a control
// that declares no traits, and so may be concurrent, it only warns.
func (t *Tree) checkUnknowns() {
	// Nodes are numbered depth first, so a backward pass meets children before their parent.
	actions := make([]int, len(t.Nodes))
	for id := len(t.Nodes) - 1; id >= 0; id-- {
		if t.Leaves[executive.NodeID(id)].Kind == ActionLeaf {
			actions[id]++
		}
		if parent := t.Nodes[id].Parent; parent != executive.NoNode {
			actions[parent] += actions[id]
		}
	}
	exposedBy := make([]*executive.NodeInfo, len(t.Nodes))
	for id, node := range t.Nodes {
		if parent := node.Parent; parent != executive.NoNode {
			exposedBy[id] = exposedBy[parent]
			above := &t.Nodes[parent]
			undeclared := above.Traits == executive.Traits{} && !above.StandIn
			if actions[parent] > actions[id] && (above.Traits.Concurrent || undeclared && exposedBy[id] == nil) {
				exposedBy[id] = above
			}
		}
	}
	for _, leaf := range t.conditions {
		switch above := exposedBy[leaf.node]; {
		case above == nil || leaf.OnUnknown != executive.Idle:
		case above.Traits.Concurrent:
			t.problem(leaf.ID.At, "add 'on_unknown: failure' to stop them, or 'on_unknown: running' to let them run",
				"while %s is unknown, the %s at %s:%d would keep its other goals running", leaf.ID.Value, above.ID, above.File, above.Line)
		default:
			at := t.Nodes[leaf.node].Position
			t.Warnings = append(t.Warnings, executive.Diagnostic{
				File: at.File, Line: at.Line, Column: at.Column, Warning: true,
				Message: fmt.Sprintf("%s declares no traits, so it may keep its other goals running while %s is unknown", above.ID, leaf.ID.Value),
				Hint:    "declare its Traits in its Spec, or add on_unknown to the condition's binding",
			})
		}
	}
}
