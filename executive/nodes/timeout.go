package nodes

import (
	"math"
	"time"

	bt "github.com/espalier-bt/espalier/executive"
)

func registerTimeout(r *bt.Registry) {
	add(r, bt.Spec{ID: "Timeout", Kind: bt.Decorator, Example: `msec="5000"`,
		Traits: bt.Traits{Timed: true, Returns: failure, OnSuccess: success, OnFailure: failure},
		Doc: "Halts its child if that is still running `msec` after the start, and then fails. The halt comes before " +
			"anything else in the first tick at or after the deadline. A halt from above disarms it.",
	}, buildTimeout)
}

func buildTimeout(b *bt.Builder) bt.Behavior[bt.NoState] {
	limit := bt.Required[uint](b, "msec", "milliseconds of tree time allowed; 0 is no limit")
	timer := b.Timer()
	return bt.Behavior[bt.NoState]{
		Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			if c.Status() != bt.Running && !timer.Started(c) {
				if msec := limit.Get(c); msec > 0 {
					timer.Start(c, milliseconds(msec))
				}
			}
			result := bt.Failure
			if !timer.Expired(c) {
				result = c.TickChild(0)
			}
			if result.Finished() {
				timer.Stop(c)
			}
			return result
		},
		Expire: func(c *bt.Context, _ *bt.NoState) {
			if c.ChildStatus(0) == bt.Running {
				c.ResetChild(0)
			} else {
				// The child was skipped. It gets the full time when it next starts.
				timer.Stop(c)
			}
		},
		Halt: func(c *bt.Context, _ *bt.NoState) { timer.Stop(c) },
	}
}

func milliseconds(n uint) time.Duration {
	return time.Duration(min(uint64(n), math.MaxInt64/uint64(time.Millisecond))) * time.Millisecond
}
