package lint

import (
	"fmt"
	"strings"

	bt "github.com/espalier-bt/espalier/executive"
)

// results is a set of statuses. It errs towards holding too many.
type results uint8

const (
	succeeds results = 1 << bt.Success
	fails    results = 1 << bt.Failure
	skips    results = 1 << bt.Skipped
	anything         = succeeds | fails | skips
)

func only(s bt.Status) results { return 1 << s }

func (t *tree) resultsOf(n *node) results {
	switch {
	case n.HasPreconditions:
		return anything
	case n.is("AlwaysSuccess", "Script", "Sleep", "UnsetBlackboard") || n.Effect == Instant:
		return succeeds
	case n.is("AlwaysFailure"):
		return fails
	case n.isLeaf():
		return succeeds | fails
	case n.proceedsOn() != bt.Idle:
		return t.resultsInOrder(n)
	case n.Kind != bt.Decorator:
		// A subtree counts as unknown too: a constant one is a placeholder, which another file replaces.
		return anything
	}
	child := t.nodes[n.Children[0]].results
	turn := func(from, to results) results {
		if child&from != 0 {
			return to
		}
		return 0
	}
	endless := func(port string) bool {
		count, _ := n.attribute(port)
		return strings.TrimSpace(count) == "-1"
	}
	switch {
	case n.is("Inverter"):
		return turn(succeeds, fails) | turn(fails, succeeds) | child&skips
	case n.is("ForceSuccess"):
		return turn(succeeds|fails, succeeds) | child&skips
	case n.is("ForceFailure"):
		return turn(succeeds|fails, fails) | child&skips
	case n.is("KeepRunningUntilFailure"):
		return child & fails
	case n.is("Repeat") && endless("num_cycles"):
		return child &^ succeeds
	case n.is("RetryUntilSuccessful") && endless("num_attempts"):
		return child &^ fails
	}
	return anything
}

func (t *tree) resultsInOrder(n *node) results {
	proceed := only(n.proceedsOn())
	var ends, passes results
	allSkip := skips
	for _, id := range n.Children {
		child := t.nodes[id].results
		if ends |= child &^ (proceed | skips); child&(proceed|skips) == 0 {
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
			if before.results&(only(proceed)|skips) != 0 {
				continue
			}
			if f := t.report("unreachable", child, control, before); f != nil {
				f.Message = fmt.Sprintf("%s can never run: a %s moves on only after %v, which %s never returns", child.Name, control.ID, proceed, before.place(child))
				f.Fix = fmt.Sprintf("remove what cannot run, or move it ahead of that %s", before.ID)
			}
			break
		}
	}
}
