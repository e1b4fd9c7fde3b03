package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerUnsetBlackboard(r *bt.Registry) {
	add(r, bt.Spec{ID: "UnsetBlackboard", Kind: bt.Action, Example: `key="target"`,
		Traits: bt.Traits{Returns: success, Removes: "key"},
		Doc:    "Removes an entry, and succeeds whether or not there was one.",
	}, func(b *bt.Builder) bt.Behavior[bt.NoState] {
		target, _ := namedEntry(b, "key")
		remover := b.Remover()
		return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			remover.Remove(c, target(c))
			return bt.Success
		}}
	})
}
