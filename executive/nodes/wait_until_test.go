package nodes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

func parseTree(t *testing.T, tree, models string) *bt.Document {
	doc, err := bt.Parse("t.xml", `<root BTCPP_format="4"><BehaviorTree>`+tree+`</BehaviorTree><TreeNodesModel>`+models+`</TreeNodesModel></root>`)
	require.NoError(t, err)
	return doc
}

func TestWaitUntilHoldsWhatFollowsOrWaitsOnce(t *testing.T) {
	const body = `<WaitUntil><ScriptCondition code="open == 1" _skipIf="open == 2"/></WaitUntil><Sleep msec="9"/>`
	for control, want := range map[string][]bool{
		"ReactiveSequence": {false, false, true, false, false, true},
		"Sequence":         {false, false, true, true, true, true},
	} {
		program, err := bt.Compile(parseTree(t, "<"+control+">"+body+"</"+control+">", ""), nodes.NewRegistry(), bt.CompileOptions{})
		require.NoError(t, err)
		machine := program.NewMachine(nil)
		var sleeps []bool
		for _, open := range []int64{0, 2, 1, 0, 2, 1} {
			require.NoError(t, machine.Set("open", bt.Int(open)))
			result, err := machine.Tick(0)
			require.NoError(t, err)
			assert.Equal(t, bt.Running, result)
			sleeps = append(sleeps, machine.Status(3) == bt.Running)
		}
		assert.Equal(t, want, sleeps, control)
	}
}

func TestAUsersOwnWaitUntilWins(t *testing.T) {
	registry := nodes.NewRegistry()
	register := func(id string) error {
		return bt.Register(registry, bt.Spec{ID: id, Kind: bt.Action}, func(*bt.Builder) bt.Behavior[bt.NoState] {
			return bt.Behavior[bt.NoState]{Tick: func(*bt.Context, *bt.NoState) bt.Status { return bt.Failure }}
		})
	}
	require.NoError(t, register("WaitUntil"))
	assert.Error(t, register("WaitUntil"), "only once")
	assert.Error(t, register("Sequence"))
	program, err := bt.Compile(parseTree(t, "<WaitUntil/>", ""), registry, bt.CompileOptions{})
	require.NoError(t, err)
	result, err := program.NewMachine(nil).Tick(0)
	require.NoError(t, err)
	assert.Equal(t, bt.Failure, result)
}

func TestAModelOfAnotherWaitUntilGetsAStandIn(t *testing.T) {
	for _, c := range []struct {
		tree, model string
		standIn     bool
	}{
		{`<WaitUntil/>`, `<Action ID="WaitUntil"/>`, true},
		{`<WaitUntil hour="3"><AlwaysSuccess/></WaitUntil>`, `<Decorator ID="WaitUntil"><input_port name="hour"/></Decorator>`, true},
		{`<WaitUntil><AlwaysSuccess/></WaitUntil>`, `<Decorator ID="WaitUntil"/>`, false},
	} {
		program, err := bt.Compile(parseTree(t, c.tree, c.model), nodes.NewRegistry(), bt.CompileOptions{StandIns: bt.DeclaredStandIns})
		require.NoError(t, err, c.model)
		assert.Equal(t, c.standIn, program.Nodes()[0].StandIn, c.model)
	}
}
