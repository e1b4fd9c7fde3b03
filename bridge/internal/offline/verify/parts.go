package verify

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/invariants"
	"github.com/espalier-bt/espalier/executive"
)

// parts proves things of a tree one slice at a time.
type parts struct {
	*prover
	links *links
	// sound marks the nodes that have been in a slice with no fault.
	sound []bool
}

// proveInParts proves each invariant that it can on its own slices, and then that no node faults.
func (p *prover) proveInParts() {
	whole := p.world(scope{rules: p.open(), limit: coarseLimit})
	s := parts{prover: p, links: whole.findLinks(), sound: make([]bool, len(p.Tree.Nodes))}
	if s.links == nil {
		return
	}
	for _, i := range whole.rules {
		rule := &p.Tree.Invariants[i]
		each, together := []executive.NodeID{0}, s.links.needs(whole, rule, 0)
		if rule.Kind.EachLeaf {
			each, together = rule.Parts[0].Leaves, s.links.needs(whole, rule, 1)
		}
		covered := newCoverage(p.Tree)
		if s.prove([]int{i}, together, each, make([]bool, len(p.Tree.Nodes)), covered) {
			p.holds[i], p.untested[i] = true, covered.lacks(p.Tree, i)
		}
	}
	p.faultFree = s.prove(nil, nil, s.links.mayFault, s.sound, newCoverage(p.Tree))
}

// prove searches slices until each target has been in one, together with some other nodes. It marks them as done.
// It fails as soon as a slice has a fault or breaks one of the invariants.
func (s *parts) prove(rules []int, together, targets []executive.NodeID, done []bool, covered *coverage) bool {
	targets = slices.DeleteFunc(slices.Clone(targets), func(node executive.NodeID) bool { return done[node] })
	if len(targets) == 0 {
		return true
	}
	nodes := slices.Concat(together, targets)
	scope := scope{rules: rules, limit: coarseLimit, slice: s.links.slice(nodes, nil)}
	try := func(bounds bounds) *search { return explore(s.world(scope), s.budget, bounds, (*search).breadthFirst) }
	var found *search
	if half := len(targets) / 2; half > 0 {
		found = try(modest(s.Tree).over(10))
		if found.tooLarge {
			return s.prove(rules, together, targets[:half], done, covered) &&
				s.prove(rules, together, targets[half:], done, covered)
		}
	} else {
		found = try(modest(s.Tree).over(3))
	}
	if found.tooLarge || s.alwaysLoose {
		scope.limit, scope.loose, scope.slice = leastLimit, s.links.numbers, s.links.slice(nodes, s.links.numbers)
		found = try(modest(s.Tree))
	}
	if !found.complete {
		return false
	}
	for node, kept := range scope.slice {
		done[node], s.sound[node] = done[node] || kept, s.sound[node] || kept
	}
	covered.add(found.coverage)
	s.rely(found)
	return true
}

// needs lists the nodes that an invariant looks at, in its parts from first on.
func (l *links) needs(whole *world, rule *invariants.Invariant, first int) (nodes []executive.NodeID) {
	for _, part := range rule.Parts[first:] {
		nodes = append(nodes, part.Leaves...)
	}
	if rule.Kind.Waits != nil {
		// If a hidden leaf could hold the resource, this one might never start.
		for _, leaf := range rule.Parts[0].Leaves {
			nodes = append(nodes, l.holders[l.tree.Leaves[leaf].Resource]...)
		}
	}
	for _, formula := range rule.Formulas() {
		for _, condition := range formula.Conditions {
			for _, leaf := range condition.Leaves {
				nodes = append(nodes, l.twins[whole.guards.conditions[leaf].id]...)
			}
		}
		if formula.Claim != nil {
			for _, entry := range whole.probe.KeepClaim(formula.Claim) {
				nodes = append(nodes, l.writers[entry]...)
			}
		}
	}
	return nodes
}
