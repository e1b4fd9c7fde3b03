package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// Every message in the search is empty, and whatever a leaf copies from one is
// stored as an arbitrary value. This file is the machine's executive.Oracle for those.

// Truth tries a test of an arbitrary value both ways.
func (w *world) Truth(c *executive.Context) bool {
	w.about(c.Node(), DataDecides)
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
	case r.kind == bound:
		w.leaves.metArbitrary = true
		return executive.Value{}
	case node.Traits.Timed:
		// Deadlines pass in any order, so a time is only ever zero or not.
		return executive.Bool(w.Truth(c))
	case namesEntriesWhileRunning(node):
		w.unsupported = fmt.Sprintf("%s takes a script or the name of an entry from a message, so it could write anything; give it a literal", where(node))
	default:
		w.standIns.standIn(node, arbitraryInput)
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
