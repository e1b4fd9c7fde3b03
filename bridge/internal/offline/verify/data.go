package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// Every message in the search is empty, and whatever a leaf copies from one is
// stored as an arbitrary value. This file is the machine's executive.Oracle for those.

// arbitraryMessage interrupts a bound leaf that is making its message from an arbitrary value.
type arbitraryMessage struct{}

func (w *world) tickBound(c *executive.Context) (result executive.Status) {
	w.deliverAnswers(c)
	if r := &w.models[c.Node()]; r.visits < maxRounds && len(w.limiting[c.Node()]) > 0 && w.Tree.Leaves[c.Node()].Kind == core.PublisherLeaf {
		r.visits++
		w.published++
	}
	if c.Status() == executive.Running {
		w.fillUnwritten(c)
	}
	defer func() {
		if cause := recover(); cause == (arbitraryMessage{}) {
			result = w.send(c)
		} else if cause != nil {
			panic(cause)
		}
	}()
	return w.probe.TickOwn(c)
}

func (w *world) fillUnwritten(c *executive.Context) {
	for _, key := range w.models[c.Node()].unwritten {
		key.Set(c, executive.Value{})
	}
}

// send does what a leaf does once it has its message. No invariant looks inside that.
func (w *world) send(c *executive.Context) executive.Status {
	leaf := w.Tree.Leaves[c.Node()]
	// The clock stands still, so any timeout will do.
	const timeout = 1
	switch leaf.Kind {
	case core.ActionLeaf:
		w.Tracker.Start(goals.Request{
			Owner: goals.Owner(c.Node()), Name: w.Tree.Nodes[c.Node()].Name, Action: leaf.Endpoint, Resource: leaf.Resource,
			Timeouts: goals.Timeouts{Server: timeout, Accept: timeout, Cancel: timeout},
		})
	case core.ServiceLeaf:
		w.StartCall(c.Node(), leaf.Endpoint, nil, timeout, timeout)
	default:
		w.SupposePublished(c.Node())
		return executive.Success
	}
	return executive.Running
}

// Truth tries a test of an arbitrary value both ways.
func (w *world) Truth(c *executive.Context) bool {
	truth := !w.maybe()
	guess := Happening{Kind: DataDecides, Node: c.Node(), Truth: core.False}
	if truth {
		guess.Truth = core.True
	}
	w.happen(guess)
	return truth
}

// Arbitrary tells whether a write comes from a message. Of a bound leaf's, only the reason does not.
func (w *world) Arbitrary(c *executive.Context, key executive.Key, v executive.Value) bool {
	r := &w.models[c.Node()]
	// A result's field may go to the same entry, and is then empty.
	reason, _ := v.Text()
	return r.kind == bound && (key != r.reason || reason == "")
}

// Read handles a node that has met an arbitrary value.
func (w *world) Read(c *executive.Context) executive.Value {
	node, r := &w.Tree.Nodes[c.Node()], &w.models[c.Node()]
	switch {
	case w.conditions[node.Node] != nil:
		return executive.Value{}
	case r.kind == bound && !r.replaces:
		panic(arbitraryMessage{})
	case r.kind == bound:
		w.standIn(node.Node, arbitraryInput, w.anyAction)
	case node.Traits.Timed:
		// Deadlines pass in any order, so a time is only ever zero or not.
		return executive.Bool(w.Truth(c))
	case namesEntriesWhileRunning(node):
		w.unsupported = fmt.Sprintf("%s takes a script or the name of an entry from a message, so it could write anything; give it a literal", where(node))
	default:
		w.standIn(node.Node, arbitraryInput, w.standInFor(node))
	}
	w.modelChanged = w.unsupported == ""
	c.Fault(fmt.Errorf("%s cannot go on with an arbitrary value", node.ID))
	return executive.Value{}
}

// namesEntriesWhileRunning tells whether a node takes a script, or the key of an entry, from the blackboard.
func namesEntriesWhileRunning(node *executive.NodeInfo) bool {
	return slices.ContainsFunc(node.Ports, func(port executive.Port) bool {
		names := port.Script || port.Name == node.Traits.Writes || port.Name == node.Traits.Removes
		return names && strings.HasPrefix(attribute(node, port.Name), "{")
	})
}

func where(node *executive.NodeInfo) string {
	return fmt.Sprintf("%s (%s:%d)", node.Name, node.File, node.Line)
}
