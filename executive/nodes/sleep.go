package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerSleep(r *bt.Registry) {
	add(r, bt.Spec{ID: "Sleep", Kind: bt.Action, Example: `msec="500"`,
		Traits: bt.Traits{Takes: bt.Brief, Timed: true, Returns: running | success},
		Doc: "Is RUNNING for a time, and succeeds in the first tick at or after its deadline. A halt " +
			"discards the time waited.",
	}, func(b *bt.Builder) bt.Behavior[bt.NoState] {
		return wait(b, "msec", func(*bt.Context) bt.Status { return bt.Success })
	})
}
