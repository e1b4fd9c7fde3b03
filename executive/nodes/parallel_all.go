package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerParallelAll(r *bt.Registry) {
	add(r, bt.Spec{ID: "ParallelAll", Kind: bt.Control,
		Traits: bt.Traits{Order: bt.UntilAllEnd, Concurrent: true},
		Doc: "Ticks each unfinished child, and waits until none is running. It then fails if at least `max_failures` " +
			"failed, and else succeeds. If all children are skipped, it is SKIPPED.",
	}, buildParallelAll)
}

func buildParallelAll(b *bt.Builder) bt.Behavior[bt.NoState] {
	maxFailures := threshold(b, "max_failures", 1, "failures that make it fail; -1 is all children")
	return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
		fatal := resolve(c, &maxFailures)
		var counts [bt.Skipped + 1]int
		for i := range c.Children() {
			status := c.ChildStatus(i)
			if !status.Finished() {
				status = c.TickChild(i)
			}
			counts[status]++
		}
		switch {
		case counts[bt.Running] > 0:
			return bt.Running
		case counts[bt.Skipped] == c.Children():
			return bt.Skipped
		case counts[bt.Failure] >= fatal:
			return bt.Failure
		}
		return bt.Success
	}}
}
