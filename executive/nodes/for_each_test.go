package nodes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

func TestForEachAdvancesOnlyOnSuccess(t *testing.T) {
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
	tick(bt.Skipped, "b1", bt.Skipped)
	tick(bt.Success, "b1c2", bt.Success, bt.Success)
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
