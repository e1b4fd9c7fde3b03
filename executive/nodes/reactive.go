package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerReactive(r *bt.Registry) {
	add(r, bt.Spec{ID: "ReactiveSequence", Kind: bt.Control,
		Traits: bt.Traits{Order: bt.UntilFailure, Reactive: true},
		Doc: "Ticks its children from the first on every tick, until one fails or runs. Any later child that was " +
			"running is then halted, in the same tick. Put guards first. If all children are skipped, it is SKIPPED.",
	}, fixed(bt.Behavior[bt.NoState]{Tick: reactive{proceed: bt.Success}.tick}))
	add(r, bt.Spec{ID: "ReactiveFallback", Kind: bt.Control,
		Traits: bt.Traits{Order: bt.UntilSuccess, Reactive: true},
		Doc: "The mirror image of ReactiveSequence: it ticks from the first child on every tick, " +
			"until one succeeds or runs.",
	}, fixed(bt.Behavior[bt.NoState]{Tick: reactive{proceed: bt.Failure}.tick}))
}

type reactive struct{ proceed bt.Status }

func (n reactive) tick(c *bt.Context, _ *bt.NoState) bt.Status {
	outcome := bt.Skipped
	for i := range c.Children() {
		switch result := c.TickChild(i); result {
		case n.proceed:
			outcome = result
		case bt.Skipped:
			c.ResetChild(i)
		case bt.Running:
			for other := range c.Children() {
				if other != i {
					c.ResetChild(other)
				}
			}
			return result
		default:
			return result
		}
	}
	return outcome
}
