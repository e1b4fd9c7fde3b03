package nodes

import (
	"math"
	"strconv"

	bt "github.com/espalier-bt/espalier/executive"
)

func registerSwitches(r *bt.Registry) {
	for cases := 2; cases <= 6; cases++ {
		doc := "Switch2 with " + strconv.Itoa(cases) + " cases."
		if cases == 2 {
			doc = "Ticks the child of the first case that equals `variable`, as text or as a number, and otherwise its " +
				"last child. It chooses again on every tick, and halts the old branch before it ticks a new one."
		}
		spec := bt.Spec{ID: "Switch" + strconv.Itoa(cases), Kind: bt.Control, Doc: doc, Traits: bt.Traits{Order: bt.ByPorts}}
		add(r, spec, func(b *bt.Builder) bt.Behavior[bt.NoState] { return buildSwitch(b, cases) })
	}
}

func buildSwitch(b *bt.Builder, count int) bt.Behavior[bt.NoState] {
	if b.Children() != count+1 && b.Children() > 0 {
		b.Errorf("give it one for each case, and a default", "%s takes %d children, not %d", b.ID(), count+1, b.Children())
	}
	variable, key := switchOperand(b, "variable", "the value to look for")
	cases := make([]func(*bt.Context) bt.Value, count)
	for i := range cases {
		number := strconv.Itoa(i + 1)
		cases[i], _ = switchOperand(b, "case_"+number, "the value that chooses child "+number)
		text, _ := b.Attribute("case_" + number)
		b.CheckFits(key, bt.String(text))
	}
	return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
		chosen, wanted := 0, variable(c)
		for chosen < count && !sameCase(wanted, cases[chosen](c)) {
			chosen++
		}
		for i := range c.Children() {
			if i != chosen && c.ChildStatus(i) == bt.Running {
				c.ResetChild(i)
			}
		}
		return c.TickChild(chosen)
	}}
}

// switchOperand reads a port without turning a number into text. One that is left out gives nothing.
func switchOperand(b *bt.Builder, name, doc string) (func(*bt.Context) bt.Value, bt.Key) {
	if key, ok := bt.In(b, name, "", doc).Key(); ok {
		return key.Get, key
	}
	var literal bt.Value
	if text, ok := b.Attribute(name); ok {
		literal = bt.String(text)
	}
	return func(*bt.Context) bt.Value { return literal }, bt.Key{}
}

func sameCase(a, b bt.Value) bool {
	if a.Kind() == bt.KindString && a.Equal(b) {
		return true
	}
	x, okA := caseNumber(a)
	y, okB := caseNumber(b)
	return okA && okB && (x == y || math.Abs(x-y) <= 0x1p-23)
}

func caseNumber(v bt.Value) (float64, bool) {
	if text, ok := v.Text(); ok {
		return bt.ParseNumber(text)
	}
	return v.Float()
}
