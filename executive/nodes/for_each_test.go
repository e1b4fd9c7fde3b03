package nodes_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

func TestForEachAdvancesOnSuccessOrASkip(t *testing.T) {
	var results []bt.Status
	var visited string
	registry := nodes.NewRegistry()
	require.NoError(t, bt.Register(registry, bt.Spec{ID: "Visit", Kind: bt.Action}, func(b *bt.Builder) bt.Behavior[bt.NoState] {
		item, index := bt.Required[string](b, "item", ""), bt.Required[string](b, "index", "")
		return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) (result bt.Status) {
			visited += item.Get(c) + index.Get(c)
			result, results = results[0], results[1:]
			return result
		}}
	}))
	doc, err := bt.Parse("t.xml", `<root BTCPP_format="4"><BehaviorTree>
		<ForEach items="{list}" item="{item}" index="{i}"><Visit item="{item}" index="{i}"/></ForEach></BehaviorTree></root>`)
	require.NoError(t, err)
	program, err := bt.Compile(doc, registry, bt.CompileOptions{})
	require.NoError(t, err)
	machine := program.NewMachine(nil)
	tick := func(want bt.Status, visits string, answers ...bt.Status) {
		t.Helper()
		results, visited = answers, ""
		status, err := machine.Tick(0)
		require.NoError(t, err)
		assert.Equal(t, want, status)
		assert.Equal(t, visits, visited)
	}

	require.NoError(t, machine.Set("list", bt.NewList(bt.String("a"), bt.String("b"), bt.String("c"))))
	tick(bt.Running, "a0b1", bt.Success, bt.Running)
	require.NoError(t, machine.Halt())
	tick(bt.Failure, "b1", bt.Failure)
	tick(bt.Success, "b1c2", bt.Skipped, bt.Success)
	tick(bt.Running, "a0", bt.Running)
	tick(bt.Success, "a0b1c2", bt.Skipped, bt.Success, bt.Skipped)
	tick(bt.Running, "a0b1", bt.Success, bt.Running)

	// The running item ends before a new list counts.
	require.NoError(t, machine.Set("list", bt.String("x;y")))
	tick(bt.Running, "b1", bt.Running)
	tick(bt.Running, "b1x0", bt.Success, bt.Running)
	require.NoError(t, machine.Halt())
	require.NoError(t, machine.Set("list", bt.NewList()))
	tick(bt.Success, "")

	require.NoError(t, machine.Set("list", bt.Int(3)))
	_, err = machine.Tick(0)
	assert.ErrorContains(t, err, "neither text nor a list")
}

// countedList counts how often it is read.
type countedList struct{ length, reads int }

func (l *countedList) Len() int { return l.length }

func (l *countedList) Index(i int) bt.Value {
	l.reads++
	return bt.Int(int64(i))
}

func TestForEachDoesNotGoThroughItsListAtEachItem(t *testing.T) {
	doc, err := bt.Parse("t.xml", `<root BTCPP_format="4"><BehaviorTree>
		<ForEach items="{list}" item="{item}"><Sleep msec="1"/></ForEach></BehaviorTree></root>`)
	require.NoError(t, err)
	program, err := bt.Compile(doc, nodes.NewRegistry(), bt.CompileOptions{})
	require.NoError(t, err)
	machine, now := program.NewMachine(nil), time.Duration(0)
	next := func() {
		now += time.Second
		if _, err := machine.Tick(now); err != nil {
			t.Fatal(err)
		}
	}

	list := &countedList{length: 100}
	require.NoError(t, machine.Set("list", bt.ListValue(list)))
	for range list.length {
		next()
	}
	assert.Equal(t, bt.Int(99), machine.Get("item"))
	assert.Equal(t, list.length, list.reads)

	require.NoError(t, machine.Set("list", bt.String("a;b;c")))
	assert.Zero(t, testing.AllocsPerRun(100, next))
}
