package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerSetBlackboard(r *bt.Registry) {
	add(r, bt.Spec{ID: "SetBlackboard", Kind: bt.Action, Example: `value="dock" output_key="target"`,
		Traits: bt.Traits{Returns: success | failure, Writes: "output_key"},
		Doc: "Writes an entry, and succeeds. A literal is a string, converted if the entry has a declared type. " +
			"`value=\"{key}\"` copies an entry, and fails if that has no value.",
	}, buildSetBlackboard)
}

func buildSetBlackboard(b *bt.Builder) bt.Behavior[bt.NoState] {
	source := bt.Required[bt.Value](b, "value", "what to write")
	target, known := namedEntry(b, "output_key")
	if key, ok := source.Key(); ok {
		return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			target(c).CopyFrom(c, key)
			return statusOf(!key.Get(c).IsNone())
		}}
	}
	literal, _ := source.Literal()
	b.CheckFits(known, literal)
	return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
		target(c).Set(c, source.Get(c))
		return bt.Success
	}}
}

// namedEntry declares a port whose value is the name of an entry. The key is zero unless it is known at load.
func namedEntry(b *bt.Builder, port string) (func(*bt.Context) bt.Key, bt.Key) {
	name := bt.Required[string](b, port, "the entry's name; {k} means the entry that the value of k names")
	if literal, ok := name.Literal(); ok {
		key := b.Entry(literal)
		return func(*bt.Context) bt.Key { return key }, key
	}
	return func(c *bt.Context) bt.Key { return c.Entry(name.Get(c)) }, bt.Key{}
}
