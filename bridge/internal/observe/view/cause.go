package view

import (
	"github.com/espalier-bt/espalier/executive"
)

// trace is the visits and halts of one step, children before their parent.
type trace struct {
	nodes  []executive.NodeInfo
	visits []visit
}

// within tells whether a node lies below another.
func (t trace) within(node, above executive.NodeID) bool {
	last := above
	for children := t.nodes[last].Children; len(children) > 0; children = t.nodes[last].Children {
		last = children[len(children)-1]
	}
	return node > above && node <= last
}

// haltedBranch gives the highest node that was halted along with the one at this index of the trace, and its index.
func (t trace) haltedBranch(place int) (executive.NodeID, int) {
	branch := t.visits[place].node
	for i := place + 1; i < len(t.visits) && t.visits[i].isHalt(); i++ {
		if t.visits[i].node == t.nodes[branch].Parent {
			branch, place = t.visits[i].node, i
		}
	}
	return branch, place
}

// decider finds the descendant whose result made a node halt or end. from is the node's own visit, and place is
// the index in the trace at which it did so. If no child's result explains it, as with a Timeout, it gives from.
func (t trace) decider(from visit, place int, haltedChild executive.NodeID) visit {
	for {
		child := t.decidingChild(from.node, place)
		if child < 0 || t.visits[child].node == haltedChild || from.status().Finished() && !t.visits[child].status().Finished() {
			return from
		}
		from, place = t.visits[child], child
	}
}

// decidingChild gives the place of the last child that a node ticked before this place, or -1.
// A parallel node goes on past the child that decides, so there it is the last to finish.
func (t trace) decidingChild(node executive.NodeID, place int) int {
	parallel := t.nodes[node].Traits.Concurrent && !t.nodes[node].Traits.Reactive
	for i := place - 1; i >= 0 && t.within(t.visits[i].node, node); i-- {
		if v := t.visits[i]; t.nodes[v.node].Parent == node && !v.isHalt() && v.status() != executive.Skipped && (!parallel || v.status().Finished()) {
			return i
		}
	}
	return -1
}
