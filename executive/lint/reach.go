package lint

import (
	"fmt"

	bt "github.com/espalier-bt/espalier/executive"
)

const (
	runs     bt.StatusSet = 1 << bt.Running
	succeeds bt.StatusSet = 1 << bt.Success
	fails    bt.StatusSet = 1 << bt.Failure
	skips    bt.StatusSet = 1 << bt.Skipped
	anything              = succeeds | fails | skips
)

func (t *tree) resultsOf(n *node) bt.StatusSet {
	switch {
	case n.HasPreconditions:
		return anything
	case n.isLeaf() && n.Traits.Returns != 0:
		return n.Traits.Returns & anything
	case n.Effect == Instant:
		return succeeds
	case n.isLeaf():
		return succeeds | fails
	case n.proceedsOn() != bt.Idle:
		return t.resultsInOrder(n)
	case n.Kind != bt.Decorator || n.Traits.OnSuccess == 0:
		// A subtree counts as unknown too: a constant one is a placeholder, which another file replaces.
		return anything
	}
	results := n.Traits.Returns
	for _, result := range []bt.Status{bt.Success, bt.Failure, bt.Skipped} {
		if t.nodes[n.Children[0]].results.Has(result) {
			results |= n.Traits.After(result)
		}
	}
	return results & anything
}

func (t *tree) resultsInOrder(n *node) bt.StatusSet {
	proceed := bt.OneOf(n.proceedsOn())
	var ends, passes bt.StatusSet
	allSkip := skips
	for _, id := range n.Children {
		child := t.nodes[id].results
		ends |= child &^ (proceed | skips)
		if child&(proceed|skips) == 0 {
			return ends
		}
		passes, allSkip = passes|child&proceed, allSkip&child
	}
	return ends | passes | allSkip
}

// checkReach reports the first child of a sequence or fallback that can never be ticked.
func (t *tree) checkReach() {
	for i := range t.nodes {
		control := &t.nodes[i]
		proceed := control.proceedsOn()
		for k := 1; k < len(control.Children) && proceed != bt.Idle; k++ {
			before, child := &t.nodes[control.Children[k-1]], &t.nodes[control.Children[k]]
			if before.results&(bt.OneOf(proceed)|skips) != 0 {
				continue
			}
			if f := t.report(unreachable, child, control, before); f != nil {
				f.Message = fmt.Sprintf("%s can never run: a %s moves on only after %v, which %s never returns", child.Name,
					control.ID, proceed, before.place(child))
				f.Fix = fmt.Sprintf("remove what cannot run, or move it ahead of that %s", before.ID)
			}
			break
		}
	}
}
