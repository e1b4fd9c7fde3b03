package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerRunOnce(r *bt.Registry) {
	add(r, bt.Spec{ID: "RunOnce", Kind: bt.Decorator,
		Traits: bt.Traits{Returns: success | failure | skipped, Remembers: true, OnSuccess: success, OnFailure: failure},
		Doc: "Runs its child until that finishes once, and never again: nothing re-arms it. A halted or skipped " +
			"child has not had its turn.",
	}, buildRunOnce)
}

// The state is the child's result, or Idle.
func buildRunOnce(b *bt.Builder) bt.Behavior[bt.Status] {
	thenSkip := bt.In(b, "then_skip", true, "afterwards be SKIPPED; if false, repeat the child's result")
	return bt.Behavior[bt.Status]{Tick: func(c *bt.Context, outcome *bt.Status) bt.Status {
		if outcome.Finished() {
			if skip, _ := thenSkip.Lookup(c); skip {
				return bt.Skipped
			}
			return *outcome
		}
		result := c.TickChild(0)
		if result.Finished() {
			*outcome = result
		}
		return result
	}}
}
