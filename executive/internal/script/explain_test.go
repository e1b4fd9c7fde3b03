package script

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// sample is a record that can be told from another, as a message can.
type sample struct{ value.Record }

func messageOf(f fields) *sample {
	record, _ := value.NewRecord(f).Record()
	return &sample{record}
}

// explainerOf runs a guard over a record, in which limit is 0.8, and gives its explainer.
func explainerOf(t *testing.T, source string, record value.Record, own ...Function) Explainer {
	s, err := ParseWith(source, own)
	require.NoError(t, err, source)
	bindings := make([]Binding, len(s.Names))
	for i, name := range s.Names {
		if bindings[i].Entry = InRecord; name == "limit" {
			bindings[i] = Binding{Entry: InConstant, Constant: value.Float(0.8)}
		}
	}
	env := &Env{Reading: value.Strict}
	_, _ = s.RunGuard(env, bindings, record) // An error shows as an empty explanation.
	return Explainer{s, ExplainingEnv(value.Strict, env.Returned(bindings, record)), bindings, record}
}

func scan() value.Record {
	return messageOf(fields{
		"ranges": floats(3, float64(float32(0.62)), 1.5), "gaps": floats(3, math.NaN()), "x": value.Float(0.79999),
		"big": value.Float(12345.678), "level": value.Int(2), "on": value.Bool(false), "mode": value.String("idle"),
		"name": texts("wrist", "finger"), "nan": value.Float(math.NaN()), "far": value.Float(math.Inf(1)),
	})
}

func TestAnExpressionGivesItsDecidingValues(t *testing.T) {
	for source, want := range map[string]string{
		"min(ranges[0:3]) > 0.8":     "min(ranges[0:3]) was 0.62, and must be > 0.8",
		"max(ranges) >= 1":           "max(ranges) was 3, which is >= 1",
		"0.8 < min(ranges)":          "min(ranges) was 0.62, and must be > 0.8",
		"limit <= min(ranges)":       "min(ranges) was 0.62, and must be >= limit (0.8)",
		"!(level >= 2)":              "level was 2, and must be < 2",
		"x > 0.8":                    "x was 0.79999, and must be > 0.8",
		"big < -1":                   "big was 12346, and must be < -1",
		"far < 5":                    "far was +Inf, and must be < 5",
		"(level + 1)\n  * 2 > 7":     "(level + 1) * 2 was 6, and must be > 7",
		"mode == 'auto'":             "mode was 'idle', and must be 'auto'",
		"mode != 'idle'":             "mode was 'idle', and must not be 'idle'",
		"mode == 'idle'":             "mode was 'idle'",
		"on":                         "on was false, and must be true",
		"!on":                        "on was false",
		"on == true":                 "on was false, and must be true",
		"level > 1 && on":            "on was false, and must be true",
		"level > 5 || on":            "level was 2, and must be > 5; or on was false, and must be true",
		"level > 1 || on":            "level was 2, which is > 1",
		"!(level > 1 && !on)":        "level was 2, and must be <= 1; or on was false, and must be true",
		"0 < level < 2":              "level was 2, and must be < 2",
		"!(0 < level < 3)":           "level was 2, and must be <= 0; or level was 2, and must be >= 3",
		"on ? level > 1 : level > 3": "level was 2, and must be > 3",
		"all(ranges > 0.8)":          "min(ranges) was 0.62, and must be > 0.8",
		"!any(ranges < limit)":       "min(ranges) was 0.62, and must be >= limit (0.8)",
		"all(gaps > 0.8)":            "an item of gaps was NaN",
		"any(name == 'arm')":         "any(name == 'arm') was false, and must be true (name was ['wrist', 'finger'])",
		"nan > 1":                    "",
		"!on && !on && !on && !on":   "on was false; on was false; on was false; and 1 more",
	} {
		_, text := explainerOf(t, source, scan()).Explain()
		assert.Equal(t, want, text, source)
	}
}

func TestMeasuresAreTheSameListWithAndWithoutARecord(t *testing.T) {
	const source = "mode == 'idle' && !any(ranges < limit) && (on || 1 < level <= 4)"
	want := []Measure{{"min(ranges)", ">=", float64(float32(0.62)), 0.8}, {"level", ">", 2, 1}, {"level", "<=", 2, 4}}
	assert.Equal(t, want, explainerOf(t, source, scan()).Measures())
	blank := explainerOf(t, source, nil).Measures()
	require.Len(t, blank, len(want))
	for i, m := range blank {
		assert.Equal(t, want[i].Text+want[i].Op, m.Text+m.Op)
		assert.True(t, math.IsNaN(m.Value))
	}
}

func TestAnExplanationCallsNoFunctionAgain(t *testing.T) {
	calls := 0
	nearest := Function{Name: "nearest", Least: 1, Most: 1, Call: func([]value.Value) (value.Value, error) {
		calls++
		return value.Float(0.5), nil
	}}
	x := explainerOf(t, "nearest(ranges) > 0.8", scan(), nearest)
	_, text := x.Explain()
	assert.Equal(t, "nearest(ranges) was 0.5, and must be > 0.8", text)
	assert.Equal(t, []Measure{{"nearest(ranges)", ">", 0.5, 0.8}}, x.Measures())
	assert.Equal(t, 1, calls)

	x.Env = ExplainingEnv(value.Strict, nil)
	_, text = x.Explain()
	assert.Empty(t, text, "without the result there is nothing to say")
}

func TestARoundedValueStaysOnItsSideOfTheLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		limit := math.Round(random.Float64()*1e6) / math.Pow10(random.IntN(8))
		x := limit * (1 + (random.Float64()-0.5)*math.Pow10(-random.IntN(12)))
		source := "x > " + strconv.FormatFloat(limit, 'f', -1, 64)
		truth, text := explainerOf(t, source, messageOf(fields{"x": value.Float(x)})).Explain()
		var shown float64
		_, err := fmt.Sscanf(text, "x was %g,", &shown)
		require.NoError(t, err, text)
		require.Equal(t, x > limit, truth)
		require.Equal(t, truth, shown > limit, text)
		require.Equal(t, !truth, strings.Contains(text, "must be"), text)
	}
}
