package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerUnsetBlackboard(r *bt.Registry) {
	add(r, bt.Spec{ID: "UnsetBlackboard", Kind: bt.Action, Example: `key="target"`,
		Doc: "Removes an entry, and succeeds whether or not there was one.",
	}, func(b *bt.Builder) bt.Behavior[bt.NoState] {
		target := namedEntry(b, "key")
		return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			target(c).Unset(c)
			return bt.Success
		}}
	})
}
