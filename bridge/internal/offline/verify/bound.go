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
func (w *world) modelBound(node *executive.NodeInfo, b binding) {
	r := &w.models[node.Node]
	r.kind, r.feedback = bound, b.feedback
	for _, name := range b.inputs {
		if text := attribute(node, name); text == "" || isKey(text) {
			r.inputs = append(r.inputs, w.key(node, name))
		}
	}
	for _, name := range b.unwritten {
		r.unwritten = append(r.unwritten, w.key(node, name))
	}
	for _, empty := range b.empty {
		r.outputs = append(r.outputs, output{w.key(node, empty.name), empty.value})
	}
	switch leaf := w.Tree.Leaves[node.Node]; leaf.Kind {
	case core.ConditionLeaf:
		condition := w.conditions[node.Node]
		w.replace(node.Node, func(c *executive.Context) executive.Status { return w.tickCondition(c, condition) }, nil)
	case core.PublisherLeaf:
		w.replace(node.Node, w.tickPublisher, nil)
	default:
		own, run := stepsOf(leaf)
		r.reason = own.Reason
		steps := w.overArbitraryInputs(own)
		if leaf.Stream != nil {
			r.renew = func(c *executive.Context) { steps.Message(c) }
		}
		w.replace(node.Node, func(c *executive.Context) executive.Status {
			w.deliverAnswers(c)
			if c.Status() == executive.Running {
				w.fillUnwritten(c)
			}
			return ended(c, leaf, run(c, steps))
		}, nil)
	}
}

// renewStreams follows a tick. Until the next, each stream makes its message again, which may fault.
func (w *world) renewStreams() {
	for _, g := range w.Tracker.Goals {
		renew := w.models[g.Owner].renew
		if renew == nil || !g.Out() || g.Claim != goals.Wanted {
			continue
		}
		if err := w.Machine.With(executive.NodeID(g.Owner), renew); err != nil {
			w.Fault(err)
			w.broken = append(w.broken, aFault)
			return
		}
	}
}

// overArbitraryInputs gives a bound leaf's own steps, but for those that cannot take an arbitrary value.
func (w *world) overArbitraryInputs(own *core.Steps) *core.Steps {
	steps := *own
	steps.Message = func(c *executive.Context) *msgs.Message {
		if w.hasArbitraryInput(c) {
			return nil
		}
		return own.Message(c)
	}
	if own.Changed != nil {
		steps.Changed = func(c *executive.Context) bool {
			if w.hasArbitraryInput(c) {
				return w.maybe()
			}
			return own.Changed(c)
		}
	}
	return &steps
}

func (w *world) hasArbitraryInput(c *executive.Context) bool {
	r := &w.models[c.Node()]
	w.metArbitrary = false
	for _, key := range r.inputs {
		key.Get(c)
	}
	action := w.Tree.Leaves[c.Node()].Action
	if w.metArbitrary && action != nil && action.Steps.Changed != nil && !r.followsArbitrary {
		// It cannot remember such a goal to compare it with the next, so from the start it may replace any.
		r.followsArbitrary, w.modelChanged = true, true
	}
	return w.metArbitrary || r.followsArbitrary
}

func (w *world) tickPublisher(c *executive.Context) executive.Status {
	if w.holdsMessage(c) {
		return executive.Running
	}
	w.countMessage(c)
	if !w.hasArbitraryInput(c) {
		return w.probe.TickOwn(c)
	}
	leaf := w.Tree.Leaves[c.Node()]
	leaf.Publisher.Publish(c, nil)
	return ended(c, leaf, executive.Success)
}

// countMessage notes a message that an invariant may count.
func (w *world) countMessage(c *executive.Context) {
	w.deliverAnswers(c)
	if r := &w.models[c.Node()]; r.visits < maxRounds && w.watched[c.Node()] {
		r.visits++
		w.published++
	}
}

// needsMessage tells whether the tree could fault for want of a message to a leaf.
// Otherwise the arbitrary values that one writes cover there being none.
func (w *world) needsMessage(node executive.NodeID) bool {
	return slices.ContainsFunc(w.models[node].outputs, func(o output) bool { return w.probe.Lacks(o.key, o.like) })
}

// missesMessage lets a leaf go without a message, where that could show.
func (w *world) missesMessage(node executive.NodeID) bool { return w.needsMessage(node) && w.maybe() }

func (w *world) fillUnwritten(c *executive.Context) {
	for _, key := range w.models[c.Node()].unwritten {
		key.Set(c, executive.Value{})
	}
}
