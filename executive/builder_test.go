package executive_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
)

// probe compiles <Probe attributes/>, whose build function is the test's.
func probe(t *testing.T, attributes string, build func(*bt.Builder)) (*bt.Machine, error) {
	registry := &bt.Registry{}
	require.NoError(t, bt.Register(registry, bt.Spec{ID: "Probe", Kind: bt.Condition}, func(b *bt.Builder) bt.Behavior[bt.NoState] {
		build(b)
		return bt.Behavior[bt.NoState]{Tick: func(*bt.Context, *bt.NoState) bt.Status { return bt.Running }}
	}))
	program, err := tryCompile(document("<Probe "+attributes+"/>"), registry, bt.CompileOptions{})
	if err != nil {
		return nil, err
	}
	return program.NewMachine(nil), nil
}

func register[S any](r *bt.Registry, id string, kind bt.NodeKind) error {
	return bt.Register(r, bt.Spec{ID: id, Kind: kind}, func(*bt.Builder) bt.Behavior[S] { return bt.Behavior[S]{} })
}

func TestRegistrationErrorsNameTheFix(t *testing.T) {
	type padded struct {
		On    bool
		Count int32
	}
	r := testRegistry(t)
	assert.ErrorContains(t, register[int](r, "Sequence", bt.Control), "choose another")
	assert.ErrorContains(t, register[int](r, "Action", bt.Action), "reserve")
	assert.ErrorContains(t, register[int](r, "Go Home", bt.Action), "without spaces")
	assert.ErrorContains(t, register[int](r, "X", 0), "set its Kind")
	assert.ErrorContains(t, register[padded](r, "X", bt.Action), "3 bytes of padding")
	assert.ErrorContains(t, register[struct{ Names [2]string }](r, "X", bt.Action), "state.Names[] is a string")

	clone := r.Clone()
	require.NoError(t, register[[3]float32](clone, "X", bt.Action))
	_, leaked := r.Lookup("X")
	assert.False(t, leaked)
	_, err := tryCompile(document("<X/>"), clone, bt.CompileOptions{})
	assert.ErrorContains(t, err, "set Behavior.Tick")
}

func TestTypedPorts(t *testing.T) {
	var wait, limit bt.InPort[time.Duration]
	var speed bt.InPort[float64]
	var count bt.InPort[int]
	var out, dropped bt.OutPort[bool]
	m, err := probe(t, `wait="1.5" limit="{=}" count="{n}" done=" {flag} "`, func(b *bt.Builder) {
		wait, limit = bt.Required[time.Duration](b, "wait", ""), bt.In(b, "limit", time.Second, "")
		speed, count = bt.In(b, "speed", 0.5, ""), bt.In(b, "count", 1, "")
		out, dropped = bt.Out[bool](b, "done", ""), bt.Out[bool](b, "unused", "")
	})
	require.NoError(t, err)
	require.NoError(t, m.Set("limit", bt.String("250ms")))
	require.NoError(t, m.With(0, func(c *bt.Context) {
		assert.Equal(t, 1500*time.Millisecond, wait.Get(c))
		assert.Equal(t, 250*time.Millisecond, limit.Get(c))
		assert.Equal(t, 0.5, speed.Get(c))
		out.Set(c, true)
		dropped.Set(c, true)
	}))
	assert.Equal(t, bt.Int(1), m.Get("flag"))

	read := func(c *bt.Context) { count.Get(c) }
	assert.ErrorContains(t, m.With(0, read), "{n} has no value")
	assert.ErrorContains(t, m.Set("n", bt.String("many")), "'many' is not a whole number")
	require.NoError(t, m.Set("n", bt.Float(2.5)), "a number is never rounded to fit")
	assert.ErrorContains(t, m.With(0, read), "2.5 is not a whole number")
	assert.Equal(t, bt.Running, tick(t, m, 0), "a fault in With does not stop the machine")
}

func TestKeyIsTheAttributeOrElseTheEntry(t *testing.T) {
	keys := map[string]bt.Key{}
	m, err := probe(t, `x="007" y="{far}" frame="map"`, func(b *bt.Builder) {
		for _, name := range []string{"x", "y", "z", "frame"} {
			keys[name] = b.Key(name)
		}
	})
	require.NoError(t, err)
	require.NoError(t, m.With(0, func(c *bt.Context) {
		assert.Equal(t, bt.Int(7), keys["x"].Get(c))
		assert.Equal(t, bt.String("map"), keys["frame"].Get(c))
		assert.True(t, keys["z"].Get(c).IsNone())
		keys["y"].Set(c, bt.Int(1))
		keys["z"].Set(c, bt.Int(2))
	}))
	text, _ := keys["x"].Literal()
	assert.Equal(t, "007", text)
	assert.Equal(t, []bt.BlackboardEntry{{SubTree: bt.NoNode, Key: "far", Value: bt.Int(1)}, {SubTree: bt.NoNode, Key: "z", Value: bt.Int(2)}}, m.Blackboard())
	assert.ErrorContains(t, m.With(0, func(c *bt.Context) { keys["x"].Set(c, bt.Int(1)) }), "cannot write to the literal")
}

func TestExpression(t *testing.T) {
	var near, bare *bt.Expression
	isField := func(name string) bool { return name == "ranges" || name == "poses" }
	m, err := probe(t, `limit="0.5"`, func(b *bt.Builder) {
		var err error
		near, err = b.Expression("any(ranges[0:width] < limit) && poses[0].position.x > 1", isField)
		require.NoError(t, err)
		bare, err = b.Expression("ranges[1]", isField)
		require.NoError(t, err)
		for source, want := range map[string]string{"a = 1": "write ==", " ": "empty", "a b": "operator is missing", "a >": "expected a value"} {
			_, err := b.Expression(source, nil)
			assert.ErrorContains(t, err, want)
		}
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"poses.position.x", "ranges"}, near.Fields())
	assert.Equal(t, []string{"width", "limit"}, near.Names())
	assert.True(t, near.Keys()[0].Writable())

	pose := bt.NewRecord(map[string]bt.Value{"position": bt.NewRecord(map[string]bt.Value{"x": bt.Int(2)})})
	scan, _ := bt.NewRecord(map[string]bt.Value{"ranges": bt.NewList(bt.Float(0.4), bt.Float(math.NaN())), "poses": bt.NewList(pose)}).Record()
	var truth bool
	evaluate := func(e *bt.Expression) { _ = m.With(0, func(c *bt.Context) { truth, err = e.Truth(c, scan) }) }
	evaluate(near)
	assert.ErrorContains(t, err, `"width" is not on the blackboard`)
	evaluate(bare)
	assert.ErrorContains(t, err, "NaN is neither true nor false")
	require.NoError(t, m.Set("width", bt.Int(2)))
	assert.Zero(t, testing.AllocsPerRun(10, func() { evaluate(near) }))
	require.NoError(t, err)
	assert.True(t, truth)
}

func TestValuesAreEqualByContent(t *testing.T) {
	record := func(x bt.Value) bt.Value {
		return bt.NewRecord(map[string]bt.Value{"a": bt.NewList(x, bt.String("s"))})
	}
	assert.True(t, record(bt.Float(math.NaN())).Equal(record(bt.Float(math.NaN()))))
	assert.False(t, record(bt.Int(1)).Equal(record(bt.Float(1))))
	assert.False(t, bt.NewList().Equal(bt.NewList(bt.Value{})))
	assert.Equal(t, "{a: [1.5, 's']}", record(bt.Float(1.5)).String())
	_, fits := bt.Uint(math.MaxUint64).Int()
	assert.False(t, fits)
	_, fits = bt.Float(1 << 63).Int()
	assert.False(t, fits)
}

func TestSuggest(t *testing.T) {
	candidates := []string{"Inverter", "Sequence", "x", "y", "data"}
	for word, want := range map[string]string{"inverter": "Inverter", "Seqeunce": "Sequence", "dta": "data", "X": "x"} {
		assert.Equal(t, `did you mean "`+want+`"?`, bt.Suggest(word, candidates))
	}
	for _, word := range []string{"z", "", "WalkThrough"} {
		assert.Empty(t, bt.Suggest(word, candidates), word)
	}
}
