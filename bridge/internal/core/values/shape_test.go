package values_test

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// everyShape has a field of each kind and shape.
func everyShape(t *testing.T) *msgs.Type {
	of, err := msgs.NewRegistry(msgs.Options{Definitions: map[string]string{
		"demo/msg/Part": "string name\nfloat64 level\nuint8[2] pair\nstring[] notes",
		"demo/msg/All": "bool flag\nint32 count\nfloat64 real\nstring text\nPart part\n" +
			"bool[] flags\nfloat64[] reals\nstring[] texts\nPart[] parts\nfloat32[2] two\nint8[3] three\nint16[<=2] few",
	}}).Message("demo/msg/All")
	require.NoError(t, err)
	return of
}

// typedGuard is an expression with what the type check said of it. It can be evaluated even if it was refused.
type typedGuard struct {
	found      executive.Diagnostics
	expression *executive.Expression
	machine    *executive.Machine
}

func typeGuard(t *testing.T, source string, of *msgs.Type) (g typedGuard) {
	registry := &executive.Registry{}
	spec := executive.Spec{ID: "Guard", Kind: executive.Condition}
	require.NoError(t, executive.Register(registry, spec, func(b *executive.Builder) executive.Behavior[executive.NoState] {
		var err error
		g.expression, err = b.Expression(source, func(name string) bool { return of.Index(name) >= 0 })
		require.NoError(t, err, source)
		g.found = b.CheckCondition(g.expression, values.ShapeOf(of))
		return executive.Behavior[executive.NoState]{Tick: func(*executive.Context, *executive.NoState) executive.Status {
			return executive.Success
		}}
	}))
	doc, err := executive.Parse("t.xml", `<root BTCPP_format="4"><BehaviorTree ID="M"><Guard/></BehaviorTree></root>`)
	require.NoError(t, err)
	program, err := executive.Compile(doc, registry, executive.CompileOptions{StrictNumbers: true})
	require.NoError(t, err)
	g.machine = program.NewMachine(nil)
	return g
}

func (g typedGuard) evaluate(t *testing.T, m *msgs.Message, key executive.Value) (err error) {
	require.NoError(t, g.machine.Set("key", key))
	require.NoError(t, g.machine.With(0, func(c *executive.Context) { _, err = g.expression.Guard(c, values.Record{Message: m}) }))
	return err
}

func TestAGuardThatCanNeverBeEvaluatedIsRefused(t *testing.T) {
	of := everyShape(t)
	for source, want := range map[string]string{
		"reals > 1":           "a list of numbers is neither true nor false (wrap it in any() or all()",
		"reals > key":         "neither true nor false",
		"flag && flags":       "neither true nor false",
		"part":                "part (a demo/msg/Part) is neither true nor false",
		"text":                "text (a string) is neither true nor false",
		"part > 1":            "> cannot take part (a demo/msg/Part) and 1 (name one of its fields: level, name",
		"any(parts == 1)":     "== cannot take parts (a list of demo/msg/Part) and 1",
		"real == 'open'":      "== cannot take real (a number) and 'open'",
		"any(reals < '0,8')":  "write 0.8",
		"text + 1 > 2":        "+ cannot take text (a string) and 1",
		"~flag":               "for not, write !",
		"!text":               "! cannot take text",
		"flag && 5":           "&& cannot take flag (a number) and 5",
		"real[0] > 1":         "real (a number) is not a list",
		"two[2] > 1":          "the index is outside two (a list of 2 numbers)",
		"few[-3] > 1":         "the index is outside few (a list of at most 2 numbers)",
		"parts[0].pair[1+1]":  "the index is outside",
		"reals[1:3][2] > 1":   "the index is outside",
		"reals[0.5] > 1":      "not a whole number",
		"min(two[1:3]) > 1":   "the slice never fits two",
		"min(reals[3:1]) > 1": "the slice never fits reals",
		"min(reals[1:1]) > 1": "min cannot take a list of 0",
		"any(two < three)":    "slice them to one length",
		"any(0 < reals < 1)":  "(a < b) && (b < c)",
		"any(flag)":           "any cannot take flag (a number)",
		"all(texts)":          "all cannot take texts (a list of strings)",
		"abs(text) > 1":       "abs cannot take text",
		"max(parts) > 1":      "max cannot take parts",
		"len(count) > 1":      "len cannot take count",
		"all(parts.levl < 2)": `parts (a list of demo/msg/Part) has no field "levl" (did you mean "level"?`,
		"real.x > 1":          `real (a number) has no field "x"`,
		"flag ? part.nme : 1": `did you mean "name"?`,
		"flag ? !part : text": "neither true nor false",
	} {
		assert.ErrorContains(t, typeGuard(t, source, of).found.Err(), want, source)
	}
}

func TestAGuardThatCanBeEvaluatedIsAccepted(t *testing.T) {
	of := everyShape(t)
	for source, warning := range map[string]string{
		"all(parts.level < 2)": "", "any((texts == 'finger') && (reals < 0.03))": "", "any(parts.notes == 'a')": "",
		"text > 3": "", "flag == 'true'": "", "count": "", "key.a[3].b > real": "", "any(real < key)": "", "reals[count] > 1": "",
		"any(two < three[1:])": "", "reals[900] > 1": "", "all(two > 0)": "", "all(reals[0:2] > 0)": "",
		"'none' == 'none' ? true : real > 'none'": "", "len(reals) > 0 && all(reals > 1)": "",
		"all(reals > 1)": "all() is true when reals is empty", "all(flags)": "all() is true when flags is empty",
		"flag ? true : part > 1": "> cannot take part",
	} {
		found := typeGuard(t, source, of).found
		require.NoError(t, found.Err(), source)
		if warning == "" {
			assert.Empty(t, found, source)
		} else if assert.Len(t, found, 1, source) {
			assert.Contains(t, found[0].Message, warning)
		}
	}
}

type generator struct{ *rand.Rand }

func (g generator) pick(choices string) string {
	words := strings.Fields(choices)
	return words[g.IntN(len(words))]
}

func (g generator) expression(depth int) string {
	if depth == 0 || g.IntN(5) == 0 {
		return g.pick("flag count real text part flags reals texts parts two three few part.level part.pair part.notes " +
			"parts.name parts.level parts.pair parts.notes key 0 1 2 0.5 true 'a' '1'")
	}
	a, b := "("+g.expression(depth-1)+")", "("+g.expression(depth-1)+")"
	switch g.IntN(12) {
	case 0:
		return g.pick("! - ~") + a
	case 1:
		// No slice is empty: with no item to compare, even a refused guard gives a value.
		return a + g.pick("[0] [1] [2] [-1] [-3] [count] [:2] [0:1] [1:3] [-2:] [-3:-1] [2:1] [count:2] .level .name")
	case 2, 3, 4:
		return g.pick("any any all all min max len abs") + a
	case 5:
		return g.pick("min hypot") + "(" + a + ", " + b + ")"
	case 6:
		return g.pick("flag count true") + " ? " + a + " : " + b
	case 7:
		return a + g.pick("+ - * / .. & |") + b
	}
	return a + g.pick("< > == != >= && ||") + b
}

// fields makes a message's fields. In a tidy one, lists have one length, and all else is 0 or 1.
func (g generator) fields(of *msgs.Type, tidy bool, length int) map[string]any {
	one := func(f msgs.Field) any {
		switch {
		case f.Type != nil:
			return g.fields(f.Type, tidy, length)
		case f.Kind == msgs.KindBool:
			return g.IntN(2) == 0
		case f.Kind.IsText() && tidy:
			return g.pick("0 1")
		case f.Kind.IsText():
			return g.pick("1 a 0,8")
		case tidy:
			return g.IntN(2)
		case f.Kind == msgs.KindFloat64:
			return []float64{-1, 0.5, math.NaN(), math.Inf(1)}[g.IntN(4)]
		}
		return g.IntN(5)
	}
	fields := map[string]any{}
	for _, f := range of.Fields {
		if f.Shape == msgs.Scalar {
			fields[f.Name] = one(f)
			continue
		}
		n := length
		if !tidy {
			n = g.IntN(4)
		}
		if f.Shape == msgs.Array || f.Shape == msgs.BoundedSequence && n > f.Length {
			n = f.Length
		}
		items := make([]any, n)
		for i := range items {
			items[i] = one(f)
		}
		fields[f.Name] = items
	}
	return fields
}

// byData matches the errors that another message of the same type would not have given.
var byData = regexp.MustCompile(strings.Join([]string{
	`index is outside`, `slice .* does not fit`, `cannot pair a list`, `no number to choose`, `no item to judge`, `NaN`,
	`' (before \? )?is not a number`, `(cannot take|needs truths, not|the index) [-+\d]`, `^[-+\d]\S* is neither true nor false`,
}, "|"))

func TestTheTypeCheckAgreesWithEvaluation(t *testing.T) {
	of, g := everyShape(t), generator{rand.New(rand.NewPCG(12, 7))}
	var tidy, wild []*msgs.Message
	for i := range 40 {
		m, err := of.New(g.fields(of, i%2 == 0, 1+i/2%4))
		require.NoError(t, err)
		if i%2 == 0 {
			tidy = append(tidy, m)
		} else {
			wild = append(wild, m)
		}
	}
	one := executive.Int(1)
	keys := []executive.Value{one, executive.String("1"), executive.NewList(one, one), values.Of(tidy[0].Message("part"))}
	const rounds = 4000
	var accepted, evaluated, refused int
	for range rounds {
		source := g.expression(1 + g.IntN(3))
		guard, gave := typeGuard(t, source, of), false
		// Only a branch or a key can have a type that depends on the data.
		oneType := !strings.Contains(source, "?") && !strings.Contains(source, "key")
		for i, m := range tidy {
			gave = guard.evaluate(t, m, keys[i/4%len(keys)]) == nil || gave
		}
		if err := guard.found.Err(); err != nil {
			// A misspelling is refused even in a branch that need not be taken.
			misspelt := strings.Contains(source, "?") && regexp.MustCompile(`has no field|plain number`).MatchString(err.Error())
			require.True(t, !gave || misspelt, "%s evaluates, but: %v", source, err)
			refused++
			continue
		}
		if !oneType {
			continue
		}
		for _, m := range append(wild, tidy...) {
			if err := guard.evaluate(t, m, one); err != nil {
				require.Regexp(t, byData, err.Error(), source)
			}
		}
		accepted++
		if gave {
			evaluated++
		}
	}
	t.Logf("%d refused, %d accepted, of which %d evaluated", refused, accepted, evaluated)
	assert.Greater(t, refused, rounds/10)
	assert.Greater(t, accepted, rounds/10)
	assert.Greater(t, evaluated, accepted*9/10, "the rest need other values, as for real - 2")
}
