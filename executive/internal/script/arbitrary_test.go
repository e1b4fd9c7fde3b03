package script

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

type numbers []value.Value

func (n numbers) Len() int                { return len(n) }
func (n numbers) Index(i int) value.Value { return n[i] }

type point struct{}

func (point) Field(name string) (value.Value, bool) { return value.Float(1), name == "x" }
func (point) Names() []string                       { return []string{"x"} }

type chance struct{ *rand.Rand }

func oneOf[T any](c chance, options ...T) T { return options[c.IntN(len(options))] }

func (c chance) value() value.Value {
	return oneOf(c, value.Value{}, value.Int(0), value.Int(1), value.Int(2),
		value.Float(0), value.Float(1), value.Float(2.5),
		value.String("1"), value.String("0.5"), value.String("a"), value.String("SUCCESS"),
		value.OfList(numbers{}), value.OfList(numbers{value.Int(1)}), value.OfRecord(point{}))
}

func (c chance) entry() value.Entry {
	if c.IntN(12) == 0 {
		return value.Entry{}
	}
	return value.Entry{Value: c.value(), Exists: true, Type: oneOf(c, 0, 0, value.Type(c.IntN(int(value.TypeStatus)+1)))}
}

func (c chance) expression(depth int) string {
	if depth == 0 {
		return oneOf(c, "a", "b", "c", "a", "b", "0", "1", "2", "0.5", "'1'", "'a'")
	}
	x, y, z := c.expression(c.IntN(depth)), c.expression(c.IntN(depth)), c.expression(0)
	return "(" + oneOf(c,
		x+oneOf(c, " + ", " - ", " .. ", " & ", " && ", " || ", " == ", " < ")+y, c.assignment(y),
		x+" ? "+y+" : "+z, x+" < 1 ? "+y+" : "+z,
		oneOf(c, "!"+x, "-"+x, "len("+x+")", "abs("+x+")", "a.x", "b["+x+"]", "a['x']", "has(b, "+x+")", "now()",
			z+" < "+x+" < "+y)) + ")"
}

func (c chance) assignment(right string) string {
	return oneOf(c, "a", "b", "c") + oneOf(c, " = ", " = ", " := ", " += ", " *= ") + right
}

func clock() float64 { return 1.5 }

// covers tells whether a value of the verifier's stands for a real one.
func covers(model, real value.Value) bool {
	return model.Equal(real) || value.IsArbitrary(model) && value.KindsOf(model)&value.KindsOf(real) != 0
}

// allows tries each way of deciding, for one in which a script over arbitrary values ends as it really did.
func allows(s *Script, bindings []Binding, before, after []value.Entry, result value.Value) bool {
	for decisions := range 1 << 6 {
		env := &Env{Entries: slices.Clone(before), Reading: value.Strict, Now: clock}
		got, err := s.RunOverArbitrary(env, bindings, func() bool {
			decisions >>= 1
			return decisions&1 == 0
		})
		// The truth of a list is a fault, so it does not matter that a known side decides for one.
		sameResult := covers(got, result) || result.Kind() == value.KindList && got.IsNumber()
		if err == nil && sameResult && slices.EqualFunc(env.Entries, after, func(model, real value.Entry) bool {
			return covers(model.Value, real.Value) && (model.Writes > 0 || real.Writes == 0)
		}) {
			return true
		}
	}
	return false
}

func TestAScriptOverArbitraryValuesAllowsWhatItReallyDoes(t *testing.T) {
	compared := 0
	for seed := range uint64(10_000) {
		c := chance{rand.New(rand.NewPCG(seed, 1))}
		source := oneOf(c, c.assignment(c.expression(c.IntN(3))), c.expression(2))
		if c.IntN(2) == 0 {
			source = c.assignment(c.expression(0)) + "; " + source
		}
		s, err := Parse(source)
		require.NoError(t, err, source)
		var bindings []Binding
		for _, name := range s.Names {
			bindings = append(bindings, Binding{Entry: int32(name[0] - 'a')})
		}
		real := &Env{Entries: []value.Entry{c.entry(), c.entry(), c.entry()}, Reading: value.Strict, Now: clock}
		start, model := slices.Clone(real.Entries), slices.Clone(real.Entries)
		for i := range model {
			if c.IntN(2) == 0 {
				more := oneOf(c, 0, value.KindsOf(c.value()), value.AnyKind)
				model[i].Value, model[i].Exists = value.ArbitraryOf(value.KindsOf(model[i].Value)|more), true
			}
		}
		result, err := s.Run(real, bindings, nil)
		if err != nil {
			continue
		}
		compared++
		if !allows(s, bindings, model, real.Entries, result) {
			t.Fatalf("seed %d: %s turns %v into %v, and gives %v", seed, source, start, real.Entries, result)
		}
	}
	require.Greater(t, compared, 1500)
}

func TestAStoredValueIsOfTheKindsThatAreForeseen(t *testing.T) {
	c := chance{rand.New(rand.NewPCG(1, 1))}
	for range 3000 {
		entry, v := c.entry(), c.value()
		foreseen := entry.KindsAfterStore(value.KindsOf(v))
		err := entry.Store(v, oneOf(c, value.Strict, value.Lenient))
		require.True(t, err != nil || foreseen&value.KindsOf(entry.Value) != 0, "%v stored as %v", v, entry)
	}
}

func TestAScriptOverArbitraryValuesFailsOnlyIfItMust(t *testing.T) {
	for source, fails := range map[string]bool{
		"x = 2; x += 0.5":    false,
		"x ? 1 : limt":       false,
		"x > limt":           true,
		"limt = x":           true,
		"text = x":           true,
		"x > 1 && empty > 1": true,
	} {
		s, err := Parse(source)
		require.NoError(t, err)
		env := &Env{Entries: []value.Entry{
			{Value: value.ArbitraryOf(value.Floats), Exists: true}, {Value: value.String("a"), Exists: true},
			{Exists: true}, {},
		}}
		var bindings []Binding
		for _, name := range s.Names {
			bindings = append(bindings, Binding{Entry: int32(slices.Index([]string{"x", "text", "empty", "limt"}, name))})
		}
		_, err = s.RunOverArbitrary(env, bindings, nil)
		require.Equal(t, fails, err != nil, source)
	}
}
