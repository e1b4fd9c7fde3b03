package script

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

func floats(xs ...float64) value.Value {
	var items []value.Value
	for _, x := range xs {
		items = append(items, value.Float(x))
	}
	return value.NewList(items...)
}

// bind gives the script a blackboard with a value of each kind.
func bind(s *Script) (*Env, []Binding) {
	known := map[string]value.Value{
		"ranges": floats(3, math.NaN(), 0.25, math.Inf(1)), "blind": floats(math.NaN()), "none": floats(),
		"pose": value.NewRecord(map[string]value.Value{"position": value.NewRecord(map[string]value.Value{"x": value.Float(3), "y": value.Int(-4)})}),
		"i":    value.Int(2), "u": value.Uint(1), "big": value.Int(1 << 53), "nan": value.Float(math.NaN()), "s": value.String("1.5"),
	}
	env, bindings := &Env{}, []Binding{}
	for i, name := range s.Names {
		v, exists := known[name]
		env.Entries, bindings = append(env.Entries, value.Entry{Value: v, Exists: exists}), append(bindings, Binding{Entry: int32(i)})
	}
	return env, bindings
}

func run(source string) (value.Value, error) {
	s, err := Parse(source)
	if err != nil {
		return value.Value{}, err
	}
	env, bindings := bind(s)
	return s.Run(env, bindings, nil)
}

// The language of BehaviorTree.CPP itself is covered by test/conformance.
func TestExtensions(t *testing.T) {
	for source, want := range map[string]string{
		"pose.position.x": "3", "'x'..pose.position.y": "'x-4'", "ranges[i]": "0.25", "ranges[-1]": "+Inf",
		"ranges[1:3]": "[NaN, 0.25]", "ranges[:1]": "[3]", "ranges[-2:]": "[0.25, +Inf]", "ranges[1:][1:2][0]": "0.25", "ranges[2:2]": "[]",
		"ranges[i > 1 ? 2 : 0 : 3]": "[0.25]",
		"ranges < 0.5":              "[0, 0, 1, 0]", "0.5 < ranges": "[1, 0, 0, 1]", "ranges != 3": "[0, 1, 1, 1]",
		"any(ranges[0:2] < 0.5)": "0", "any(ranges < 0.5)": "1", "all(ranges > 0)": "0", "all(none)": "1", "any(none)": "0",
		"min(ranges)": "0.25", "max(ranges)": "+Inf", "min(nan, 7, ranges[:1])": "3", "len(ranges)": "4", "len(s)": "3",
		"abs(pose.position.y)": "4", "hypot(pose.position.x, pose.position.y)": "5",
		"a := ranges[:1]; b := ranges[2:] > 1; a": "[3]", "min := 2; min (3)": "3",
		"nan < 1 || nan > 1 || nan == nan": "0",
	} {
		v, err := run(source)
		if assert.NoError(t, err, source) {
			assert.Equal(t, want, v.String(), source)
		}
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"min(blind)": "no number to choose from", "max(none)": "no number to choose from",
		"ranges[4]": "outside a list of 4", "ranges[0:5]": "does not fit a list of 4", "ranges[3:1]": "does not fit", "ranges[0.5]": "not a whole number",
		"pose.place": `no field "place" among [position]`, "i.x": `field "x" of an integer`, "any(i)": "needs a list",
		"0 < ranges < 1": "chain", "ranges == blind": "a list of 4 with a list of 1", "big + 1": "cannot take 9007199254740992",
		"sqrt(2)": `no function "sqrt"`, "abs(1, 2)": "one argument", "pose.position.x := 1": "must be the name",
		"99999999999999999999": "too large", `s == "a"`: "single quotes, at character 6", "i = 2.5": "cannot take 2.5",
	} {
		_, err := run(source)
		assert.ErrorContains(t, err, want, source)
	}
}

func TestQuickPathAgreesWithEval(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var source func(depth int) string
	source = func(depth int) string {
		if depth == 0 || random.IntN(4) == 0 {
			return pick("0", "1", "1", "2", "0.5", "true", "i", "u", "big", "nan", "s", "missing")
		}
		return pick("", "", "!") + "(" + source(depth-1) + pick("+", "-", "*", "/", "&&", "||", "==", "!=", "<", "<=", ">", ">=") + source(depth-1) + ")"
	}
	answered := 0
	for range 5000 {
		text := source(3)
		s, err := Parse(text)
		require.NoError(t, err)
		e := s.statements[0]
		if e.left == nil {
			continue
		}
		env, bindings := bind(s)
		env.bindings = bindings
		if got, ok := env.quickly(e); ok {
			answered++
			want, _ := env.eval(e).Float()
			require.NoError(t, env.err, text)
			require.True(t, got == want || math.IsNaN(got) && math.IsNaN(want), text)
		}
	}
	assert.Greater(t, answered, 300)
}

// checkAsGuard takes ranges and pose for fields, and s for an attribute.
func checkAsGuard(s *Script) []Problem {
	numbers := &Shape{Kind: value.KindList, Item: &Shape{Kind: value.KindFloat}, MaxLen: 4}
	pose := &Shape{Kind: value.KindRecord, Fields: map[string]*Shape{"position": numbers}}
	record := &Shape{Fields: map[string]*Shape{"ranges": numbers, "pose": pose}}
	bindings := make([]Binding, len(s.Names))
	for i, name := range s.Names {
		if record.Fields[name] != nil {
			bindings[i].Entry = InRecord
		} else if name == "s" {
			bindings[i] = Binding{Entry: InConstant, Constant: value.String("0,8")}
		}
	}
	return s.Check(value.Strict, bindings, record)
}

func TestDeepAndWideGuardsAreCheckedInTime(t *testing.T) {
	for _, source := range []string{
		strings.Repeat("(", 300) + "a" + strings.Repeat(" < b < c)", 300),
		strings.Repeat("a ? ranges[0] : ", 300) + "b", "min(" + strings.Repeat("a, ", 5000) + "b)",
	} {
		s, err := Parse(source)
		require.NoError(t, err)
		assert.Empty(t, checkAsGuard(s))
	}
}

func FuzzScript(f *testing.F) {
	for _, seed := range []string{
		"a := 0x1F; a += -i * 2.5e1 / u; s = s .. 'x'", "0 < i <= 2 && !nan || ~i & 3 ^ 1 | 2 ? true : false",
		"any(ranges[-3:][:2] < min(ranges, 1)) == all(none); hypot(abs(pose.position.x), len(s)); b := ranges[1:]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		s, err := Parse(source)
		if err != nil {
			return
		}
		s.Paths(func(name int, _ string) { require.Less(t, name, len(s.Names)) })
		env, bindings := bind(s)
		checkAsGuard(s)
		first, firstErr := s.Run(env, bindings, nil)
		if len(s.Assigned) == 0 {
			second, secondErr := s.Run(env, bindings, nil)
			require.True(t, first.Equal(second))
			require.Equal(t, firstErr, secondErr)
		}
	})
}
