package verify

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// binding is the data that a leaf of the mission file moves between messages and entries.
type binding struct {
	// inputs and outputs are names of keys, and unwritten the outputs that an empty message does not fill.
	inputs, outputs, unwritten []string
	// empty has what an empty message gives each of the other outputs, in the order of the file.
	empty []emptyOutput
	// feedback is set for an action that copies some.
	feedback *msgs.Message
	// judges is set if it has a success_when.
	judges bool
}

type emptyOutput struct {
	name  string
	value executive.Value
}

// output is an entry that a message fills, with a value of the kind that it gets.
type output struct {
	key  executive.Key
	like executive.Value
}

// bindingsOf leaves out a binding with several handles, which is modelled as a Go node with those would be.
func bindingsOf(m *mission.Mission, tree *plan.Tree) map[string]binding {
	all := map[string]binding{}
	for _, leaf := range m.Leaves {
		b := binding{judges: leaf.SuccessWhen.Value != ""}
		if leaf.Sends != nil {
			leaf.Sends.Fill(func(part *mission.Template) executive.Value {
				b.inputs = append(b.inputs, part.Reads()...)
				return executive.Value{}
			})
		}
		for _, output := range leaf.Outputs {
			b.outputs = append(b.outputs, output.Key.Value)
			if value, found := values.At(output.From.Zero(), output.Path); found {
				b.empty = append(b.empty, emptyOutput{output.Key.Value, value})
			} else {
				b.unwritten = append(b.unwritten, output.Key.Value)
			}
		}
		if len(leaf.Feedback) > 0 {
			b.feedback = leaf.Feedback[0].From.Zero()
		}
		all[leaf.ID.Value] = b
	}
	for node, leaf := range tree.Leaves {
		if len(slices.Collect(leaf.Handles)) > 1 {
			delete(all, tree.Nodes[node].ID)
		}
	}
	return all
}

// modelBound lets a leaf of the mission file run its own code, with the world's choices made just before.
// Only a message that would be made of an arbitrary value is left empty: no invariant looks inside one.
func (m *leafModels) modelBound(node *executive.NodeInfo, b binding) {
	r := &m.models[node.Node]
	r.kind, r.feedback = bound, b.feedback
	for _, name := range b.inputs {
		if text := attribute(node, name); text == "" || isKey(text) {
			r.inputs = append(r.inputs, m.key(node, name))
		}
	}
	for _, name := range b.unwritten {
		r.unwritten = append(r.unwritten, m.key(node, name))
	}
	for _, empty := range b.empty {
		r.outputs = append(r.outputs, output{m.key(node, empty.name), empty.value})
	}
	switch leaf := m.Tree.Leaves[node.Node]; leaf.Kind {
	case core.ConditionLeaf:
		condition := m.guards.conditions[node.Node]
		m.replace(node.Node, func(c *executive.Context) executive.Status {
			return m.guards.tickCondition(c, condition)
		}, nil)
	case core.PublisherLeaf:
		m.replace(node.Node, m.tickPublisher, nil)
	default:
		own, run := stepsOf(leaf)
		r.reason = own.Reason
		steps := m.overArbitraryInputs(own)
		if leaf.Stream != nil {
			r.renew = func(c *executive.Context) { steps.Message(c) }
		}
		m.replace(node.Node, func(c *executive.Context) executive.Status {
			m.servers.deliverAnswers(c)
			if c.Status() == executive.Running {
				m.fillUnwritten(c)
			}
			return ended(c, leaf, run(c, steps))
		}, nil)
	}
}

// renewStreams follows a tick. Until the next, each stream makes its message again, which may fault.
func (m *leafModels) renewStreams() {
	for _, g := range m.Tracker.Goals {
		renew := m.models[g.Owner].renew
		if renew == nil || !g.Out() || g.Claim != goals.Wanted {
			continue
		}
		if err := m.Machine.With(executive.NodeID(g.Owner), renew); err != nil {
			m.Fault(err)
			m.broken = append(m.broken, aFault)
			return
		}
	}
}

// overArbitraryInputs gives a bound leaf's own steps, but for those that cannot take an arbitrary value.
func (m *leafModels) overArbitraryInputs(own *core.Steps) *core.Steps {
	steps := *own
	steps.Message = func(c *executive.Context) *msgs.Message {
		if m.hasArbitraryInput(c) {
			return nil
		}
		return own.Message(c)
	}
	if own.Changed != nil {
		steps.Changed = func(c *executive.Context) bool {
			if m.hasArbitraryInput(c) {
				return m.maybe()
			}
			return own.Changed(c)
		}
	}
	return &steps
}

func (m *leafModels) hasArbitraryInput(c *executive.Context) bool {
	r := &m.models[c.Node()]
	m.metArbitrary = false
	for _, key := range r.inputs {
		key.Get(c)
	}
	action := m.Tree.Leaves[c.Node()].Action
	if m.metArbitrary && action != nil && action.Steps.Changed != nil && !r.followsArbitrary {
		// It cannot remember such a goal to compare it with the next, so from the start it may replace any.
		r.followsArbitrary, m.modelChanged = true, true
	}
	return m.metArbitrary || r.followsArbitrary
}

func (m *leafModels) tickPublisher(c *executive.Context) executive.Status {
	if m.guards.holdsMessage(c) {
		return executive.Running
	}
	m.countMessage(c)
	if !m.hasArbitraryInput(c) {
		return m.probe.TickOwn(c)
	}
	leaf := m.Tree.Leaves[c.Node()]
	leaf.Publisher.Publish(c, nil)
	return ended(c, leaf, executive.Success)
}

// countMessage notes a message that an invariant may count.
func (m *leafModels) countMessage(c *executive.Context) {
	m.servers.deliverAnswers(c)
	if r := &m.models[c.Node()]; r.visits < maxRounds && m.watched[c.Node()] {
		r.visits++
		m.published++
	}
}

// needsMessage tells whether the tree could fault for want of a message to a leaf.
// Otherwise the arbitrary values that one writes cover there being none.
func (m *leafModels) needsMessage(node executive.NodeID) bool {
	return slices.ContainsFunc(m.models[node].outputs, func(o output) bool { return m.probe.Lacks(o.key, o.like) })
}

// missesMessage lets a leaf go without a message, where that could show.
func (m *leafModels) missesMessage(node executive.NodeID) bool {
	return m.needsMessage(node) && m.maybe()
}

func (m *leafModels) fillUnwritten(c *executive.Context) {
	for _, key := range m.models[c.Node()].unwritten {
		key.Set(c, executive.Value{})
	}
}
