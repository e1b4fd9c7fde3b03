package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerConstants(r *bt.Registry) {
	add(r, bt.Spec{ID: "AlwaysSuccess", Kind: bt.Action, Traits: bt.Traits{Returns: success}, Doc: "Succeeds at once."},
		fixed(bt.Behavior[bt.NoState]{Tick: func(*bt.Context, *bt.NoState) bt.Status { return bt.Success }}))
	add(r, bt.Spec{ID: "AlwaysFailure", Kind: bt.Action, Traits: bt.Traits{Returns: failure}, Doc: "Fails at once."},
		fixed(bt.Behavior[bt.NoState]{Tick: func(*bt.Context, *bt.NoState) bt.Status { return bt.Failure }}))
}
