package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerEntryUpdated(r *bt.Registry) {
	const example = `entry="{goal}"`
	add(r, bt.Spec{ID: "WasEntryUpdated", Kind: bt.Condition, Example: example,
		Traits: bt.Traits{Returns: success | failure},
		Doc:    "Succeeds if the entry was written since this node last looked, even with an equal value, and else fails.",
	}, func(b *bt.Builder) bt.Behavior[bt.NoState] {
		watch := watchEntry(b)
		return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			return statusOf(watch.Updated(c))
		}}
	})
	add(r, bt.Spec{ID: "SkipUnlessUpdated", Kind: bt.Decorator, Example: example,
		Traits: bt.Traits{Returns: skipped, OnSuccess: success, OnFailure: failure},
		Doc:    "Starts its child only if the entry was written since this node last looked, and is otherwise SKIPPED.",
	}, whenUpdated(bt.Skipped))
	add(r, bt.Spec{ID: "WaitValueUpdate", Kind: bt.Decorator, Example: example,
		Traits: bt.Traits{Returns: running, OnSuccess: success, OnFailure: failure},
		Doc:    "Starts its child only if the entry was written since this node last looked, and is RUNNING until then.",
	}, whenUpdated(bt.Running))
}

func whenUpdated(otherwise bt.Status) func(*bt.Builder) bt.Behavior[bt.NoState] {
	return func(b *bt.Builder) bt.Behavior[bt.NoState] {
		watch := watchEntry(b)
		return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			if c.ChildStatus(0) == bt.Running || watch.Updated(c) {
				return c.TickChild(0)
			}
			return otherwise
		}}
	}
}

func watchEntry(b *bt.Builder) bt.Watch {
	port := bt.Required[bt.Value](b, "entry", "the entry to watch, with or without braces")
	if key, ok := port.Key(); ok {
		return b.Watch(key.Name())
	}
	name, given := b.Attribute("entry")
	if given && name == "" {
		b.Errorf("name a blackboard entry", `the port "entry" of %s is empty`, b.ID())
	}
	return b.Watch(name)
}
