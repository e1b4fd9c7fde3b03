package plan

import (
	"cmp"
	"fmt"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// checkUnknowns refuses a condition whose silence would leave another leaf's
// goal running, until its binding says what silence means. Under a control
// that declares no traits, and so may be concurrent, it only warns.
func (c *compilation) checkUnknowns(t *core.Tree) {
	// Nodes are numbered depth first, so a backward pass meets children before their parent.
	actions := make([]int, len(t.Nodes))
	for id := len(t.Nodes) - 1; id >= 0; id-- {
		if t.Leaves[executive.NodeID(id)].Moves() {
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
	for _, leaf := range t.Conditions() {
		switch above := exposedBy[leaf.Node]; {
		case above == nil || leaf.OnUnknown != executive.Idle || leaf.Queue > 0:
		case above.Traits.Concurrent:
			c.problem(c.bindingOf(t, leaf.Node), "add 'on_unknown: failure' to stop them, or 'on_unknown: running' to let them run",
				"while %s is unknown, the %s at %s:%d would keep its other goals running", t.Nodes[leaf.Node].ID, above.ID, above.File, above.Line)
		default:
			at := t.Nodes[leaf.Node].Position
			c.warnings = append(c.warnings, executive.Diagnostic{
				File: at.File, Line: at.Line, Column: at.Column, Warning: true,
				Message: fmt.Sprintf("%s declares no traits, so it may keep its other goals running while %s is unknown", above.ID, t.Nodes[leaf.Node].ID),
				Hint:    "declare its Traits in its Spec, or add on_unknown to the condition's binding",
			})
		}
	}
}

// bindingOf is the place of a condition's binding, or of the leaf itself for one written in Go.
func (c *compilation) bindingOf(t *core.Tree, node executive.NodeID) executive.Position {
	return cmp.Or(c.bindings[node], t.Nodes[node].Position)
}
