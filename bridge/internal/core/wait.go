package core

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/executive"
)

// waitNoticeAfter is how long a wait lasts before the log says what it is for.
const waitNoticeAfter = time.Second

const yetToHold = ", which has yet to last for hold_for"

// wait is a decorator that is RUNNING until its child succeeds, with no action below it.
type wait struct {
	node   executive.NodeID
	leaves []awaitedLeaf
}

// awaitedLeaf is a leaf below a wait, with the value that helps to end it.
type awaitedLeaf struct {
	node   executive.NodeID
	wanted Truth
}

// findWaits lists the waits of a tree. One inside another is part of the outer one.
func findWaits(nodes []executive.NodeInfo) (waits []wait) {
	running, success := executive.OneOf(executive.Running), executive.OneOf(executive.Success)
	var collect func(w *wait, id executive.NodeID, wanted Truth) (onlyAsks bool)
	collect = func(w *wait, id executive.NodeID, wanted Truth) bool {
		node := &nodes[id]
		if len(node.Children) == 0 {
			w.leaves = append(w.leaves, awaitedLeaf{id, wanted})
			return node.Kind == executive.Condition || node.Traits.Effect == executive.Pure
		}
		if inverts := node.Traits.OnFailure == success && !node.Traits.OnSuccess.Has(executive.Success); inverts {
			wanted = map[Truth]Truth{True: False, False: True}[wanted]
		}
		for _, child := range node.Children {
			if !collect(w, child, wanted) {
				return false
			}
		}
		return true
	}
	for id := executive.NodeID(0); int(id) < len(nodes); id++ {
		traits, w := nodes[id].Traits, wait{node: id}
		if traits.OnSuccess == success && traits.OnFailure == running && collect(&w, id, True) {
			waits, id = append(waits, w), w.leaves[len(w.leaves)-1].node
		}
	}
	return waits
}

// markWaitedFor marks each condition that is the child of a wait.
func (t *Tree) markWaitedFor() {
	for _, w := range t.waits {
		leaf := t.Leaves[w.leaves[0].node].Condition
		if leaf != nil && t.Nodes[leaf.Node].Parent == w.node {
			leaf.inWait = true
		}
	}
}

// reportWaits says, once for each wait that lasts, what it is for.
func (c *Core) reportWaits() {
	if len(c.waitNotices) != len(c.tree.waits) {
		c.waitNotices = make([]time.Duration, len(c.tree.waits))
	}
	for i := range c.tree.waits {
		switch w, due := &c.tree.waits[i], &c.waitNotices[i]; {
		case c.machine.Status(w.node) != executive.Running:
			*due = 0
			continue
		case *due == 0:
			*due = c.run.TreeTime + waitNoticeAfter
		case *due <= c.run.TreeTime:
			if notice, known := c.waitNotice(w); known {
				c.notify(notice)
				*due = Never
			}
		}
		c.reads.unrepeatable = c.reads.unrepeatable || c.waitNotices[i] != Never
	}
}

// waitNotice names the first condition that holds a wait up. One that is unknown has a notice of its own.
func (c *Core) waitNotice(w *wait) (notice Notice, known bool) {
	other := executive.NoNode
	for _, leaf := range w.leaves {
		if c.tree.Leaves[leaf.node].Kind != ConditionLeaf {
			other = max(other, leaf.node)
		} else if reading := c.View().Condition(leaf.node); reading.Truth != leaf.wanted {
			notice = Notice{Kind: Waiting, Node: leaf.node, Truth: leaf.wanted, Message: reading.Sample}
			notice.Grounds = c.View().Grounds(leaf.node)
			state := &c.inputs.Conditions[c.tree.Leaves[leaf.node].Condition.index]
			if state.Forced {
				notice.Message = nil
			} else if state.Holding {
				notice.Text = yetToHold
			} else if sender := state.Topic.Departed(reading.Sample); sender != nil {
				notice.Text = fmt.Sprintf(
					", from %v, which has left; only a publisher that joins now can lift that", sender)
			}
			return notice, reading.Truth != Unknown
		}
	}
	if other == executive.NoNode {
		return Notice{}, false
	}
	at := c.tree.Nodes[other].Position
	return Notice{Kind: Waiting, Node: other, Text: fmt.Sprintf("%s:%d", filepath.Base(at.File), at.Line)}, true
}

// Awaited gives the first condition that holds up a wait at or above a node, and the value that it must take.
func (v View) Awaited(node executive.NodeID) (condition executive.NodeID, wanted Truth, found bool) {
	for _, w := range v.core.tree.waits {
		if node < w.node || node > w.leaves[len(w.leaves)-1].node {
			continue
		}
		for _, leaf := range w.leaves {
			if v.WasRead(leaf.node) && v.Condition(leaf.node).Truth != leaf.wanted {
				return leaf.node, leaf.wanted, true
			}
		}
	}
	return executive.NoNode, Unknown, false
}

func (n Notice) describeWait() string {
	switch grounds := n.Grounds.String(); {
	case n.Endpoint == "":
		return fmt.Sprintf("waiting for %s at %s", n.Leaf, n.Text)
	case grounds != "":
		// The grounds tell of a hold themselves.
		return fmt.Sprintf("waiting for %s to be %v: %s%s", n.Leaf, n.Truth, grounds, strings.TrimPrefix(n.Text, yetToHold))
	case n.Message == nil:
		return fmt.Sprintf("waiting for %s to be %v, on %s", n.Leaf, n.Truth, n.Endpoint)
	}
	return fmt.Sprintf("waiting for %s to be %v: %s says %v%s", n.Leaf, n.Truth, n.Endpoint, n.Message, n.Text)
}
