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
func (s *servers) findLateResources() {
	for _, node := range s.Tree.LeavesOf(core.ActionLeaf, core.StreamLeaf) {
		leaf := s.Tree.Leaves[node]
		naming := leaf.Naming()
		if naming != nil && naming.IsResource {
			s.lateResources = append(s.lateResources, s.Tree.Resources[leaf.Resource])
		}
		if naming != nil && leaf.Action != nil && len(s.Tree.Cancellers) > 0 {
			s.unsupported = where(&s.Tree.Nodes[node]) + " takes its action's name from an entry, " +
				"and another node cancels goals by name; give it a literal"
		}
	}
	for resource := range s.Tree.Resources {
		s.heldByActions[resource] = s.heldByActions[resource] || len(s.lateResources) > 0
	}
}

// chooseName gives the name under which a leaf claims its resource.
func (s *servers) chooseName(c *executive.Context, naming *core.Naming) string {
	// A node in Go may have written anything to its keys.
	name, known := "", false
	if s.models[c.Node()].kind == bound {
		s.leaves.metArbitrary = false
		_, resolved, err := s.FullName(c, naming)
		if name, known = resolved, !s.leaves.metArbitrary; known && err != nil {
			c.Fault(err)
		}
	}
	switch {
	case !naming.IsResource || known && slices.Contains(s.Tree.Resources, name):
		return name
	case known:
		return pick(&s.choices, s.lateResources...)
	}
	return pick(&s.choices, s.Tree.Resources...)
}
