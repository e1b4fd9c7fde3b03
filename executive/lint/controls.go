package lint

import (
	"fmt"
	"sort"

	bt "github.com/espalier-bt/espalier/executive"
)

// checkMemory reports each sequence that keeps its place, and whose memory does harm, or nothing.
func (t *tree) checkMemory() {
	const fix = "write Sequence, which also resumes at its running child, but starts over after FAILURE or a halt"
	// reentered marks the nodes that can be started again after a failure or a halt.
	reentered := make([]bool, len(t.nodes))
	for i := range t.nodes {
		n := &t.nodes[i]
		if n.Parent != bt.NoNode {
			parent := &t.nodes[n.Parent]
			once := parent.isParallel() || parent.startsChild() && !parent.loops() ||
				parent.proceedsOn() != bt.Idle && !parent.Traits.Reactive
			reentered[i] = reentered[n.Parent] || !once
		}
		if !n.Traits.Remembers || n.proceedsOn() != bt.Success || len(n.Children) < 2 {
			continue
		}
		if guard, g := t.skippedGuard(n); guard != nil {
			if f := t.report(sequenceWithMemory, n); f != nil {
				f.Message = fmt.Sprintf("%s keeps its place after FAILURE and after a halt, so a second attempt goes ahead "+
					"without %s", n.ID, guard.Name)
				f.Fix = fix
				f.restsOn(t.guessOfGuard(guard, g))
				f.blame(n, "resumes")
			}
		} else if !reentered[i] {
			if f := t.report(sequenceWithMemory, n); f != nil {
				f.Message = n.ID + " keeps its place for a second attempt, and nothing above it makes one"
				f.Fix, f.Note = fix, true
			}
		}
	}
}

// skippedGuard gives a condition, perhaps inverted, among the children ahead of a long-running action.
func (t *tree) skippedGuard(control *node) (*node, gate) {
	for _, id := range control.Children {
		child := &t.nodes[id]
		guard, wanted := child, bt.Success
		for guard.Kind == bt.Decorator && guard.inverts() {
			guard, wanted = &t.nodes[guard.Children[0]], opposite(wanted)
		}
		if guard.Kind == bt.Condition && guard.Effect != Brief && t.longAfter(child) != nil {
			return guard, gate{control: control, child: child, action: t.longAfter(child), wanted: wanted}
		}
	}
	return nil, gate{}
}

// checkResources reports leaves of one resource that meet in a Parallel. If any
// two do, so do two that are neighbours in the order of the tree.
func (t *tree) checkResources() {
	last := map[string]*node{}
	var ancestors []*node
	for i := range t.nodes {
		n := &t.nodes[i]
		for len(ancestors) > 0 && ancestors[len(ancestors)-1].end <= n.Node {
			ancestors = ancestors[:len(ancestors)-1]
		}
		if earlier := last[n.Resource]; earlier != nil && n.Resource != "" {
			shared := ancestors[sort.Search(len(ancestors), func(k int) bool { return ancestors[k].Node > earlier.Node })-1]
			if shared.isParallel() {
				t.reportSharing(earlier, n, shared)
			}
		}
		last[n.Resource], ancestors = n, append(ancestors, n)
	}
}

func (t *tree) reportSharing(first, second, parallel *node) {
	if f := t.report(sharedResource, second, parallel, first); f != nil {
		f.Message = fmt.Sprintf("%s and %s both need the resource %q, and %s runs them together: the later one fails as busy",
			first.Name, second.Name, second.Resource, parallel.place(second))
		f.Fix = "run them one after the other, or give them different resources"
	}
}
