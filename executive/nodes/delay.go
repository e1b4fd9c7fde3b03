package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerDelay(r *bt.Registry) {
	add(r, bt.Spec{ID: "Delay", Kind: bt.Decorator, Example: `delay_msec="500"`,
		Traits: bt.Traits{Takes: bt.Brief, Timed: true, Returns: running, OnSuccess: success, OnFailure: failure},
		Doc:    "Is RUNNING for a time, and then ticks its child. It waits again after the child's result or a halt.",
	}, func(b *bt.Builder) bt.Behavior[bt.NoState] {
		return wait(b, "delay_msec", func(c *bt.Context) bt.Status { return c.TickChild(0) })
	})
}

// wait is RUNNING for the time in a port, and from then on does what follows.
func wait(b *bt.Builder, port string, follows func(*bt.Context) bt.Status) bt.Behavior[bt.NoState] {
	length := bt.Required[uint](b, port, "milliseconds of tree time to wait")
	if msec, known := length.Literal(); known && msec == 0 {
		b.Traits().Takes = 0
	}
	timer := b.Timer()
	return bt.Behavior[bt.NoState]{
		Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			if !timer.Started(c) {
				timer.Start(c, milliseconds(length.Get(c)))
			}
			if !timer.Expired(c) {
				return bt.Running
			}
			result := follows(c)
			if result.Finished() {
				timer.Stop(c)
			}
			return result
		},
		Halt: func(c *bt.Context, _ *bt.NoState) { timer.Stop(c) },
	}
}
