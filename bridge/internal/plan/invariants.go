package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/invariants"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
)

// leafKinds gives the kinds of leaf that may stand in each role.
var leafKinds = map[invariants.Role][]core.LeafKind{
	invariants.Moving:     {core.ActionLeaf, core.StreamLeaf},
	invariants.Acting:     {core.ActionLeaf, core.StreamLeaf, core.ServiceLeaf, core.PublisherLeaf},
	invariants.Awaited:    {core.ConditionLeaf, core.ActionLeaf, core.StreamLeaf, core.ServiceLeaf, core.PublisherLeaf},
	invariants.Expression: {core.ConditionLeaf},
}

// binder finds the parts of invariants in a tree.
type binder struct {
	tree *core.Tree
	// named holds the bound leaves by ID and by name, and conditions the names that a condition has.
	named      map[string][]executive.NodeID
	conditions []string
	// problems are those of one invariant. lacking is set if one is that the tree lacks a name.
	problems executive.Diagnostics
	lacking  bool
}

// bindInvariants finds each invariant's parts. Only the main tree must have them all.
func (c *compilation) bindInvariants(
	tree *core.Tree, rules []mission.Invariant, isMain bool,
) (bound []invariants.Invariant) {
	if len(rules) == 0 {
		return nil
	}
	b := binder{tree: tree, named: map[string][]executive.NodeID{}}
	for _, node := range tree.Nodes {
		leaf, isBound := tree.Leaves[node.Node]
		for _, name := range slices.Compact([]string{node.ID, node.Name}) {
			if isBound {
				b.named[name] = append(b.named[name], node.Node)
			}
			if leaf.Condition != nil {
				b.conditions = append(b.conditions, name)
			}
		}
	}
	slices.Sort(b.conditions)
	b.conditions = slices.Compact(b.conditions)
	for _, rule := range rules {
		b.problems, b.lacking = nil, false
		invariant := invariants.Invariant{Rule: rule.Rule}
		for i, key := range rule.Kind.Keys {
			text := mission.Text{Value: rule.Texts[i], At: rule.Places[i]}
			invariant.Parts = append(invariant.Parts, b.part(key.Role, text))
		}
		if isMain || !b.lacking || rule.Kind.Strict && invariant.Parts[0].Leaves != nil {
			bound, c.problems = append(bound, invariant), append(c.problems, b.problems...)
		}
	}
	return bound
}

func (b *binder) problem(at executive.Position, hint, format string, args ...any) {
	b.problems = append(b.problems, yamlfile.Problem(at, hint, format, args...))
}

func (b *binder) part(role invariants.Role, text mission.Text) invariants.Part {
	switch {
	case text.Value == "":
		return invariants.Part{}
	case role != invariants.Expression:
		return invariants.Part{Leaves: b.leaves(role, text)}
	}
	// A leaf's name need not be one that a script can write.
	formula, names := &invariants.Formula{}, []string{text.Value}
	if b.named[text.Value] == nil {
		var err error
		if formula.Claim, err = b.tree.Program.Claim(text.Value, b.conditions); err != nil {
			b.problem(text.At, "join conditions and tests of entries, as in: IsWayClear && !in_lift", "%v", err)
			b.lacking = true
			return invariants.Part{}
		}
		names = formula.Claim.Facts()
	}
	for _, name := range names {
		leaves := b.leaves(role, mission.Text{Value: name, At: text.At})
		formula.Conditions = append(formula.Conditions, invariants.Condition{Name: name, Leaves: leaves})
	}
	return invariants.Part{Formula: formula}
}

func (b *binder) leaves(role invariants.Role, text mission.Text) []executive.NodeID {
	name, kinds := text.Value, leafKinds[role]
	found := b.named[name]
	misfits := slices.DeleteFunc(slices.Clone(found), func(node executive.NodeID) bool {
		return b.tree.Leaves[node].Is(kinds...)
	})
	switch {
	case len(found) == 0:
		hint := yamlfile.Choices(name, slices.Sorted(maps.Keys(b.named)))
		b.problem(text.At, hint, "the tree has no bound leaf %q", name)
		b.lacking = true
	case role == invariants.Expression && slices.ContainsFunc(found, b.hasQueue):
		b.problem(text.At, "test an entry that its SUCCESS sets", "%s takes from a queue, and has no value that lasts", name)
	case len(misfits) == len(found):
		b.problem(text.At, "name another leaf", "%s must be %s here", name, oneOf(kinds))
	case len(misfits) > 0:
		node := b.tree.Nodes[misfits[0]]
		b.problem(text.At, "give that leaf another name", "%s must be %s here, and it also names the %v at %s:%d",
			name, oneOf(kinds), b.tree.Leaves[node.Node].Kind, node.File, node.Line)
	}
	return found
}

func (b *binder) hasQueue(node executive.NodeID) bool {
	condition := b.tree.Leaves[node].Condition
	return condition != nil && condition.Queue > 0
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
