package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
)

// bindInvariants finds each invariant's leaves. Only the main tree must have them all.
func (c *compilation) bindInvariants(tree *core.Tree, rules []mission.Invariant, isMain bool) (bound []core.Invariant) {
	if len(rules) == 0 {
		return nil
	}
	named := map[string][]executive.NodeID{}
	for _, node := range tree.Nodes {
		if _, isBound := tree.Leaves[node.Node]; isBound {
			for _, name := range slices.Compact([]string{node.ID, node.Name}) {
				named[name] = append(named[name], node.Node)
			}
		}
	}
	find := func(name string, at executive.Position, kinds []core.LeafKind) []executive.NodeID {
		found := named[name]
		misfits := slices.DeleteFunc(slices.Clone(found), func(node executive.NodeID) bool { return tree.Leaves[node].Is(kinds...) })
		switch {
		case len(found) == 0:
			c.problem(at, yamlfile.Choices(name, slices.Sorted(maps.Keys(named))), "the tree has no bound leaf %q", name)
		case len(misfits) == len(found):
			c.problem(at, "name another leaf", "%s must be %s here", name, oneOf(kinds))
		case len(misfits) > 0:
			node := tree.Nodes[misfits[0]]
			c.problem(at, "give that leaf another name", "%s must be %s here, and it also names the %v at %s:%d",
				name, oneOf(kinds), tree.Leaves[node.Node].Kind, node.File, node.Line)
		}
		return found
	}
	for _, rule := range rules {
		kind := rule.Kind
		if !isMain && (named[rule.Leaf] == nil || kind.Other != nil && !kind.OtherMayLack && named[rule.Other] == nil) {
			continue
		}
		invariant := core.Invariant{Rule: rule.Rule, Leaves: find(rule.Leaf, rule.LeafAt, kind.Leaf)}
		if kind.Other != nil {
			invariant.Others = find(rule.Other, rule.OtherAt, kind.Other)
		}
		bound = append(bound, invariant)
	}
	return bound
}

// oneOf gives words such as "an action, a service or a publisher".
func oneOf(kinds []core.LeafKind) string {
	words := make([]string, len(kinds))
	for i, kind := range kinds {
		words[i] = "a " + kind.String()
		if kind == core.ActionLeaf {
			words[i] = "an action"
		}
	}
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
