package core

import (
	"github.com/espalier-bt/espalier/executive"
)

// A guard is often a Sequence or a Fallback of conditions. While a later one waits,
// that node resumes at it, and the earlier ones go unread for as long. So the tick
// in which the wait ends is out of date, and the next reads them all.

// compound is a guard that only asks, and has several parts.
type compound struct {
	// Its nodes are those of the span, and its parts are the conditions among them, of any kind.
	span
	parts []executive.NodeID
	// slow is set if it takes more than one tick, however the world is.
	slow bool
}

// span is the nodes from first to last. The zero span has none, since the root is never in one.
type span struct{ first, last executive.NodeID }

func (s span) has(node executive.NodeID) bool { return s.last > 0 && s.first <= node && node <= s.last }

// resumedGuard is a compound guard that goes on in this tick without reading some of its parts.
type resumedGuard struct {
	*compound
	// changed is set if one of those is not as it was read.
	changed bool
	// ticked tells its end from a halt.
	ticked bool
}

// guardsLaterChildren tells the nodes that may tick their earlier children again while a later one runs.
func guardsLaterChildren(node *executive.NodeInfo) bool {
	return node.Traits.Reactive || node.Traits == executive.Traits{}
}

// findLaterParts marks the conditions that follow another one in the same guard, even in one that also acts.
func (t *Tree) findLaterParts() {
	// guard is each node's outermost ancestor, or itself, that guards a later sibling.
	guard := make([]executive.NodeID, len(t.Nodes))
	hasCondition := map[executive.NodeID]bool{}
	for i := range t.Nodes {
		node := &t.Nodes[i]
		if guard[i] = executive.NoNode; node.Parent == executive.NoNode {
			continue
		}
		parent := &t.Nodes[node.Parent]
		guard[i] = guard[node.Parent]
		if guard[i] == executive.NoNode && guardsLaterChildren(parent) && parent.Children[len(parent.Children)-1] != node.Node {
			guard[i] = node.Node
		}
		if leaf := t.Leaves[node.Node].Condition; leaf != nil && guard[i] != executive.NoNode {
			leaf.laterPart, hasCondition[guard[i]] = hasCondition[guard[i]], true
		}
	}
}

// findCompounds lists the guards that only ask, and have several parts.
func (t *Tree) findCompounds() {
	for i := range t.Nodes {
		parent := &t.Nodes[i]
		if len(parent.Children) < 2 || !guardsLaterChildren(parent) {
			continue
		}
		for k, child := range parent.Children[:len(parent.Children)-1] {
			if guard, found := t.compound(child, parent.Children[k+1]-1); found {
				t.compounds = append(t.compounds, guard)
				t.notePermit(&guard, parent)
			}
		}
	}
}

// notePermit tells the parts of a guard in a sequence what its SUCCESS lets run. The outermost guard comes first.
func (t *Tree) notePermit(guard *compound, parent *executive.NodeInfo) {
	last := parent
	for len(last.Children) > 0 {
		last = &t.Nodes[last.Children[len(last.Children)-1]]
	}
	for _, part := range guard.parts {
		leaf := t.Leaves[part].Condition
		if leaf != nil && leaf.permits == (span{}) && parent.Traits.Order == executive.UntilFailure {
			leaf.guard, leaf.permits = guard.first, span{guard.last + 1, last.Node}
		}
	}
}

func (t *Tree) compound(first, last executive.NodeID) (guard compound, found bool) {
	guard = compound{span: span{first, last}}
	for id := first; id <= last; id++ {
		node := &t.Nodes[id]
		if node.Traits.Effect == executive.Acts {
			return compound{}, false
		}
		if node.Kind == executive.Condition {
			guard.parts = append(guard.parts, id)
		}
		guard.slow = guard.slow || node.Traits.Takes != 0
		found = found || t.Leaves[id].Condition != nil
	}
	return guard, found && len(guard.parts) > 1
}

// findResumedGuards comes before a tick.
func (t *tickReads) findResumedGuards() {
	t.resumed = t.resumed[:0]
	for i := range t.core.tree.compounds {
		guard := &t.core.tree.compounds[i]
		if !t.core.View().isRunning(guard.first) {
			continue
		}
		// With no condition on a topic left to read, nothing will show that the guard was ticked.
		resumed, skips := resumedGuard{compound: guard, ticked: true}, false
		for _, part := range guard.parts {
			if t.isSkipped(part, guard.first) {
				skips, resumed.changed = true, resumed.changed || t.hasChanged(part, guard)
			} else if t.core.tree.Leaves[part].Condition != nil {
				resumed.ticked = false
			}
		}
		if skips {
			t.resumed = append(t.resumed, resumed)
		}
	}
}

// isSkipped tells whether a running node of a guard has done with the branch that holds a part.
func (t *tickReads) isSkipped(part, guard executive.NodeID) bool {
	v := t.core.View()
	for node := part; node != guard && !v.isRunning(node); node = t.core.tree.Nodes[node].Parent {
		parent := &t.core.tree.Nodes[t.core.tree.Nodes[node].Parent]
		if v.isRunning(parent.Node) && !parent.Traits.Reactive {
			return parent.Traits.Concurrent || v.runsLaterChild(parent, node)
		}
	}
	return false
}

// hasChanged tells whether a part may differ from what it was when it was last read.
func (t *tickReads) hasChanged(part executive.NodeID, guard *compound) bool {
	leaf := t.core.tree.Leaves[part].Condition
	if leaf == nil {
		// Only a tick can tell. A slow guard would be held up anew by each one.
		return !guard.slow
	}
	state := &t.core.inputs.Conditions[leaf.index]
	return state.WasShown && state.Latest.Truth != state.Shown || leaf.rules.ReadsBlackboard && !guard.slow
}

// followResumedGuards notes the guards that have ended so far in this tick, and that of a condition being read.
func (t *tickReads) followResumedGuards(read executive.NodeID) {
	for i := range t.resumed {
		switch guard := &t.resumed[i]; {
		case guard.has(read):
			guard.ticked = true
		case guard.ticked && !t.core.View().isRunning(guard.first):
			guard.ticked = false
			t.lookAgain()
			if guard.changed {
				t.stale.holdsMessages, t.stale.guarding = true, false
			}
		}
	}
}
