package verify

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/invariants"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
)

// coverage is what has happened in some run. Without it, a proof could be of nothing.
type coverage struct {
	// acted is by node, and applied by invariant.
	acted, applied []bool
}

func newCoverage(tree *plan.Tree) *coverage {
	return &coverage{make([]bool, len(tree.Nodes)), make([]bool, len(tree.Invariants))}
}

func (c *coverage) add(other *coverage) {
	for node, acted := range other.acted {
		c.acted[node] = c.acted[node] || acted
	}
	for i, applied := range other.applied {
		c.applied[i] = c.applied[i] || applied
	}
}

// lacks says what has not happened of all that an invariant speaks of, if anything.
func (c *coverage) lacks(tree *plan.Tree, invariant int) string {
	rule := &tree.Invariants[invariant]
	acted := func(node executive.NodeID) bool { return c.acted[node] }
	for i, key := range rule.Kind.Keys {
		acts := key.Role == invariants.Moving || key.Role == invariants.Acting
		if acts && !slices.ContainsFunc(rule.Parts[i].Leaves, acted) {
			return rule.Texts[i] + " never runs"
		}
	}
	if rule.Kind.Applies != nil && !c.applied[invariant] {
		return "it never applies"
	}
	return ""
}
