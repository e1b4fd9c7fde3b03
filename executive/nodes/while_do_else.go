package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerWhileDoElse(r *bt.Registry) {
	add(r, bt.Spec{ID: "WhileDoElse", Kind: bt.Control,
		Traits: bt.Traits{Order: bt.ByFirstChild, Reactive: true},
		Doc: "An IfThenElse that ticks its first child on every tick. When that chooses the other branch, the old " +
			"one is halted before the new one starts. While the first child is RUNNING, both branches are halted.",
	}, func(b *bt.Builder) bt.Behavior[bt.NoState] {
		checkBranches(b)
		return bt.Behavior[bt.NoState]{Tick: whileDoElse}
	})
}

func whileDoElse(c *bt.Context, _ *bt.NoState) bt.Status {
	if c.ChildStatus(0).Finished() {
		c.ResetChild(0)
	}
	condition := c.TickChild(0)
	chosen, ok := branch(c, condition)
	for i := 1; i < c.Children(); i++ {
		if !ok || i != chosen {
			c.ResetChild(i)
		}
	}
	if ok {
		return runBranch(c, chosen)
	}
	return condition
}
