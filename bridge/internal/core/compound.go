package core

import "github.com/espalier-bt/espalier/executive"

// A guard is often a Sequence or a Fallback of conditions. While a later one is
// unknown, that node resumes at it, and the earlier ones go unread for as long.
// So the tick in which the wait ends sends nothing, and the next reads them all.

// lookAgain holds back this tick's goals and calls, and asks for another tick at once.
func (c *Core) lookAgain() { c.outdated, c.schedule.GuardChanged = true, true }

// guardsLaterChildren tells the nodes that may tick their earlier children again while a later one runs.
func guardsLaterChildren(node *executive.NodeInfo) bool {
	return node.Traits.Reactive || node.Traits == executive.Traits{}
}

// findLaterParts marks the conditions that follow another one in the same guard.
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
