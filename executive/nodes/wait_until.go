package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerWaitUntil(r *bt.Registry) {
	add(r, bt.Spec{ID: "WaitUntil", Kind: bt.Decorator, Extension: true,
		Doc: "Ticks its child once per tick, and is RUNNING until that succeeds. First in a ReactiveSequence, it holds " +
			"all that follows while its condition is false or unknown. In a Sequence it waits once. To give up, " +
			"put a Timeout around it.",
		Traits: bt.Traits{OnSuccess: success, OnFailure: running, OnSkipped: running, Pauses: true},
	}, fixed(bt.Behavior[bt.NoState]{Tick: waitUntil}))
}

func waitUntil(c *bt.Context, _ *bt.NoState) bt.Status {
	switch c.TickChild(0) {
	case bt.Success:
		return bt.Success
	case bt.Failure, bt.Skipped:
		c.ResetChild(0)
	}
	return bt.Running
}
