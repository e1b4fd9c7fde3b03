package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerRepeats(r *bt.Registry) {
	const rounds = " If a round starts and ends within one tick, the next waits for another tick, which is asked for at " +
		"once; after a longer round the next starts in the same tick. A skipped child makes it SKIPPED. " +
		"A halt clears the count."
	add(r, bt.Spec{ID: "Repeat", Kind: bt.Decorator, Example: `num_cycles="3"`,
		Traits: bt.Traits{OnSuccess: running | success, OnFailure: failure, Pauses: true},
		Doc:    "Runs its child until it has succeeded `num_cycles` times. The child's FAILURE ends it." + rounds,
	}, func(b *bt.Builder) bt.Behavior[int64] {
		return repeat(b, bt.Success, bt.Required[int](b, "num_cycles", "successes needed; -1 is endless"))
	})
	add(r, bt.Spec{ID: "RetryUntilSuccessful", Kind: bt.Decorator, Example: `num_attempts="3"`,
		Traits: bt.Traits{OnSuccess: success, OnFailure: running | failure, Pauses: true},
		Doc:    "Runs its child until it succeeds, and fails after `num_attempts` failures." + rounds,
	}, func(b *bt.Builder) bt.Behavior[int64] {
		return repeat(b, bt.Failure, bt.Required[int](b, "num_attempts", "runs in all; -1 is endless"))
	})
}

// repeat reruns the child while its result is again. The state counts the rounds.
func repeat(b *bt.Builder, again bt.Status, port bt.InPort[int]) bt.Behavior[int64] {
	const endless = -1
	// A count that can never matter is not kept, so that an endless loop has finitely many states.
	literal, known := port.Literal()
	counts := !known || literal != endless
	switch traits := b.Traits(); {
	case !counts && again == bt.Success:
		traits.OnSuccess = running
	case !counts:
		traits.OnFailure = running
	case !known || literal <= 0:
		traits.Returns = bt.OneOf(again)
	}
	return bt.Behavior[int64]{Halt: forget[int64], Tick: func(c *bt.Context, rounds *int64) bt.Status {
		limit := int64(port.Get(c))
		for instant := false; *rounds < limit || limit == endless; {
			if instant {
				c.Wake()
				return bt.Running
			}
			instant = c.ChildStatus(0) == bt.Idle
			if result := c.TickChild(0); result != again {
				if result == bt.Skipped {
					c.ResetChild(0)
				} else if result != bt.Running {
					*rounds = 0
				}
				return result
			}
			if counts {
				*rounds++
			}
			if again == bt.Failure {
				if fresh, err := port.Lookup(c); err == nil {
					limit = int64(fresh)
				}
			}
			c.ResetChild(0)
		}
		*rounds = 0
		return again
	}}
}
