package view

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/invariants"
	"github.com/espalier-bt/espalier/executive"
)

// invariant explains a breach in the words of verify, with a chain from the condition to the leaf that acts.
func (e *explainer) invariant() bool {
	n := e.find(core.InvariantBroken, executive.NoNode)
	if n == nil {
		return false
	}
	rule := &e.core.Tree().Invariants[n.Invariant]
	e.stop.Kind, e.stop.Level = brokenInvariant, core.Error
	e.stop.Text = `The mission broke the invariant "` + rule.String() + `": ` + rule.Breach()
	if cause := e.blamed(rule); cause != executive.NoNode {
		e.stop.Cause = cause
		e.describeCondition(cause)
		if !e.core.WasRead(cause) {
			e.stop.Chain[len(e.stop.Chain)-1].Text += ", and not read"
			e.stop.Advice = rule.Unread(&e.nodes[cause], e.core.Condition(cause).Truth == core.False)
			e.linkSkipper(cause)
		}
	}
	for i, part := range rule.Parts {
		if len(part.Leaves) > 0 {
			e.linkLeaf(part.Leaves, rule, rule.Kind.Keys[i].Role)
		}
	}
	return true
}

// blamed picks one of a rule's conditions: one that has changed in this tick or was not read, and better one not true.
func (e *explainer) blamed(rule *invariants.Invariant) executive.NodeID {
	blamed, most := executive.NoNode, -1
	for _, formula := range rule.Formulas() {
		for _, condition := range formula.Conditions {
			if len(condition.Leaves) == 0 {
				continue
			}
			node, weight := condition.Leaves[0], 1
			if read := slices.IndexFunc(condition.Leaves, e.core.WasRead); read >= 0 {
				node = condition.Leaves[read]
				if e.find(core.ConditionRead, node) == nil {
					weight = 0
				}
			}
			if e.core.Condition(node).Truth != core.True {
				weight += 2
			}
			if weight > most {
				blamed, most = node, weight
			}
		}
	}
	return blamed
}

// linkSkipper adds the lowest node above a condition that this tick has visited.
func (e *explainer) linkSkipper(condition executive.NodeID) {
	for node := condition; node != executive.NoNode; node = e.nodes[node].Parent {
		if slices.ContainsFunc(e.visits, func(v visit) bool { return v.node == node }) {
			if node != condition {
				e.link(node, "passes it over")
			}
			return
		}
	}
}

// linkLeaf adds the leaf of a rule's part that this tick has visited, or else the first.
func (e *explainer) linkLeaf(leaves []executive.NodeID, rule *invariants.Invariant, role invariants.Role) {
	node, did := leaves[0], "acts"
	if i := slices.IndexFunc(e.visits, func(v visit) bool { return slices.Contains(leaves, v.node) }); i >= 0 {
		node = e.visits[i].node
	}
	switch {
	case role == invariants.Awaited:
		e.stop.Cause = node
		e.stop.Chain = slices.Insert(e.stop.Chain, 0, link{node, e.nodes[node].Name, "has not succeeded"})
		return
	case rule.Kind.Waits != nil:
		did = "was not started"
	case e.stop.Node != executive.NoNode:
		e.stop.Cause = e.stop.Node
	}
	e.stop.Node = node
	e.link(node, did)
}
