package executive_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
)

func TestUnchangedSeesEachKindOfChange(t *testing.T) {
	registry := testRegistry(t)
	type count struct{ Ticks int64 }
	for id, build := range map[string]func(*bt.Builder) func(*bt.Context, *count){
		"Nothing": func(*bt.Builder) func(*bt.Context, *count) { return func(*bt.Context, *count) {} },
		"State":   func(*bt.Builder) func(*bt.Context, *count) { return func(_ *bt.Context, s *count) { s.Ticks++ } },
		"Clock":   func(*bt.Builder) func(*bt.Context, *count) { return func(c *bt.Context, _ *count) { c.Now() } },
		"Slot": func(b *bt.Builder) func(*bt.Context, *count) {
			slot := b.Slot()
			return func(c *bt.Context, _ *count) { slot.Set(c, bt.Bool(slot.Get(c).Equal(bt.Bool(false)))) }
		},
		"Timer": func(b *bt.Builder) func(*bt.Context, *count) {
			timer := b.Timer()
			return func(c *bt.Context, _ *count) { timer.Start(c, time.Hour) }
		},
		"Watch": func(b *bt.Builder) func(*bt.Context, *count) {
			b.Watch("watched")
			return func(*bt.Context, *count) {}
		},
	} {
		spec := bt.Spec{ID: id, Kind: bt.Condition}
		require.NoError(t, bt.Register(registry, spec, func(b *bt.Builder) bt.Behavior[count] {
			do := build(b)
			return bt.Behavior[count]{Tick: func(c *bt.Context, s *count) bt.Status {
				do(c, s)
				return bt.Success
			}}
		}))
	}
	for first, unchanged := range map[string]bool{
		`<Nothing/>`:                              true,
		`<Script code="watched := 1"/>`:           true,
		`<Script code="watched := 1"/><Watch/>`:   false,
		`<Script code="n += 1"/>`:                 false,
		`<ScriptCondition code="now() &gt;= 0"/>`: false,
		`<State/>`: false,
		`<Clock/>`: false,
		`<Slot/>`:  false,
		`<Timer/>`: false,
	} {
		program, err := tryCompile(document("<ReactiveSequence>"+first+"<Leaf/></ReactiveSequence>"), registry,
			bt.CompileOptions{Blackboard: map[string]bt.Value{"n": bt.Int(0)}})
		require.NoError(t, err, first)
		m := program.NewMachine(returning(nil))
		assert.False(t, m.Unchanged(), "there is nothing to compare %s with", first)
		for i := range 4 {
			tick(t, m, time.Duration(i))
			assert.Equal(t, unchanged && i > 0, m.Unchanged(), "%s after tick %d", first, i+1)
		}
	}
}

func TestUnchangedSeesWhatTheDriverDoes(t *testing.T) {
	m := compile(t, document("<Leaf/>")).NewMachine(returning(nil))
	for _, change := range []func(){
		func() { tick(t, m, 0) },
		func() { require.NoError(t, m.Set("new", bt.Int(1))) },
		func() { require.NoError(t, m.Halt()) },
	} {
		m.Unchanged()
		change()
		assert.False(t, m.Unchanged())
		assert.True(t, m.Unchanged())
	}
}
