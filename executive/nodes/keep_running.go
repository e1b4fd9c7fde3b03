package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerKeepRunning(r *bt.Registry) {
	add(r, bt.Spec{ID: "KeepRunningUntilFailure", Kind: bt.Decorator,
		Traits: bt.Traits{OnSuccess: running, OnFailure: failure, OnSkipped: running, Pauses: true},
		Doc: "Ticks its child once per tick, restarting it after SUCCESS. It fails when the child fails, " +
			"and is RUNNING until then.",
	}, fixed(bt.Behavior[bt.NoState]{Tick: keepRunning}))
}

func keepRunning(c *bt.Context, _ *bt.NoState) bt.Status {
	switch c.TickChild(0) {
	case bt.Failure:
		return bt.Failure
	case bt.Success:
		c.ResetChild(0)
	}
	return bt.Running
}
