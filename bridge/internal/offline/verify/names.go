package verify

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// A leaf whose name comes from entries has an endpoint of its own in the search, so its server may do
// what it likes. That leaves two ways in which the name can show: as a resource, and to a node that cancels.

// findLateResources lists the resources that stand for names which the tree does not have at load.
// There is one for each leaf that could hold such a name, so any two leaves may meet there, or not.
func (w *world) findLateResources() {
	for _, node := range w.Tree.LeavesOf(core.ActionLeaf, core.StreamLeaf) {
		leaf := w.Tree.Leaves[node]
		naming := leaf.Naming()
		if naming != nil && naming.IsResource {
			w.lateResources = append(w.lateResources, w.Tree.Resources[leaf.Resource])
		}
		if naming != nil && leaf.Action != nil && len(w.Tree.Cancellers) > 0 {
			w.unsupported = where(&w.Tree.Nodes[node]) + " takes its action's name from an entry, " +
				"and another node cancels goals by name; give it a literal"
		}
	}
	for resource := range w.Tree.Resources {
		w.heldByActions[resource] = w.heldByActions[resource] || len(w.lateResources) > 0
	}
}

// chooseName gives the name under which a leaf claims its resource.
func (w *world) chooseName(c *executive.Context, naming *core.Naming) string {
	// A node in Go may have written anything to its keys.
	name, known := "", false
	if w.models[c.Node()].kind == bound {
		w.metArbitrary = false
		_, resolved, err := w.FullName(c, naming)
		if name, known = resolved, !w.metArbitrary; known && err != nil {
			c.Fault(err)
		}
	}
	switch {
	case !naming.IsResource || known && slices.Contains(w.Tree.Resources, name):
		return name
	case known:
		return pick(&w.choices, w.lateResources...)
	}
	return pick(&w.choices, w.Tree.Resources...)
}
