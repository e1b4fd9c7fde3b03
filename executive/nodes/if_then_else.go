package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerIfThenElse(r *bt.Registry) {
	add(r, bt.Spec{ID: "IfThenElse", Kind: bt.Control,
		Traits: bt.Traits{Order: bt.ByFirstChild},
		Doc: "Runs its first child, and then its second after SUCCESS or its third after FAILURE. With no third child " +
			"it fails. The first is not checked again while a branch runs; if it is skipped, so is this node.",
	}, func(b *bt.Builder) bt.Behavior[bt.NoState] {
		checkBranches(b)
		return bt.Behavior[bt.NoState]{Tick: ifThenElse}
	})
}

func ifThenElse(c *bt.Context, _ *bt.NoState) bt.Status {
	condition := c.ChildStatus(0)
	if !condition.Finished() {
		condition = c.TickChild(0)
	}
	if chosen, ok := branch(c, condition); ok {
		return runBranch(c, chosen)
	}
	return condition
}

func runBranch(c *bt.Context, child int) bt.Status {
	result := c.TickChild(child)
	if result == bt.Skipped {
		c.ResetChildren()
	}
	return result
}

func checkBranches(b *bt.Builder) {
	if n := b.Children(); n == 1 || n > 3 {
		b.Errorf("give it a condition, a branch, and perhaps a branch for FAILURE",
			"%s takes 2 or 3 children, not %d", b.ID(), n)
	}
}

// branch gives the child that a condition's result chooses, if any.
func branch(c *bt.Context, condition bt.Status) (child int, ok bool) {
	if condition == bt.Success {
		return 1, true
	}
	return 2, condition == bt.Failure && c.Children() == 3
}
