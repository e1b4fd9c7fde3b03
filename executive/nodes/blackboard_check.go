package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerBlackboardChecks(r *bt.Registry) {
	register := func(id string, t bt.Type, literal, doc string) {
		add(r, bt.Spec{ID: id, Kind: bt.Decorator, Extension: true, Doc: doc,
			Example: `value_A="{a}" value_B="` + literal + `"`,
			Traits:  bt.Traits{Returns: failure, OnSuccess: success, OnFailure: failure},
		}, func(b *bt.Builder) bt.Behavior[bt.NoState] { return buildBlackboardCheck(b, t) })
	}
	register("BlackboardCheckInt", bt.TypeInt, "1", "From format 3. Ticks its child while two whole numbers "+
		"are equal. It compares on every tick, and halts the child when they differ or one has no value.")
	register("BlackboardCheckDouble", bt.TypeFloat, "0.5", "BlackboardCheckInt for reals, which may differ by 2^-23.")
	register("BlackboardCheckBool", bt.TypeBool, "true", "BlackboardCheckInt for truths.")
	register("BlackboardCheckString", bt.TypeString, "dock", "BlackboardCheckInt for strings.")
}

func buildBlackboardCheck(b *bt.Builder, t bt.Type) bt.Behavior[bt.NoState] {
	first, second := checkedValue(b, "value_A", t), checkedValue(b, "value_B", t)
	otherwise := bt.In(b, "return_on_mismatch", bt.Failure, "the result while they differ")
	b.Traits().Returns = resultsOf(otherwise)
	return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
		x, y := first(c), second(c)
		if !x.IsNone() && x.Equal(y) || t == bt.TypeFloat && sameCase(x, y) {
			return c.TickChild(0)
		}
		c.ResetChild(0)
		return otherwise.Get(c)
	}}
}

// checkedValue gives a reader that returns nothing for an entry which is empty or not of the type.
func checkedValue(b *bt.Builder, name string, t bt.Type) func(*bt.Context) bt.Value {
	port := bt.Required[bt.Value](b, name, "a value to compare")
	if literal, known := port.Literal(); known && !literal.IsNone() {
		if _, err := b.Convert(t, literal); err != nil {
			b.Errorf("to read a blackboard entry, write {key}", "port %q of %s: %v", name, b.ID(), err)
		}
	}
	key, _ := port.Key()
	return func(c *bt.Context) bt.Value {
		v, _ := port.Lookup(c)
		if t == bt.TypeString {
			v = key.Spelled(c, v)
		}
		v, _ = c.Convert(t, v)
		return v
	}
}
