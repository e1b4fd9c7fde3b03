package plan_test

import (
	"io/fs"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
)

func load(t *testing.T) *plan.Plan {
	files := fstest.MapFS{
		"m.yaml": {Data: []byte("version: 1\ntree: t.xml\nmain_tree: Main")},
		"t.xml": {Data: []byte(`<root BTCPP_format="4">
			<BehaviorTree ID="Main"><Sequence><Spin/><Wait/><BackUp/></Sequence></BehaviorTree>
			<BehaviorTree ID="Bad"><Sequence><Spin server_name="bad"/><Unbound/></Sequence></BehaviorTree>
			<BehaviorTree ID="Left"><Spin server_name="left"/></BehaviorTree>
			<BehaviorTree ID="Right"><Spin server_name="right"/></BehaviorTree></root>`)},
	}
	var options plan.Options
	options.ReadFile = func(path string) ([]byte, error) { return fs.ReadFile(files, path) }
	loaded, err := plan.Load("m.yaml", options)
	require.NoError(t, err)
	return loaded
}

func actions(endpoints core.Endpoints) (names []string) {
	for _, action := range endpoints.Actions {
		names = append(names, action.Name)
	}
	return names
}

func TestCompilingChangesNeitherThePlanNorAnotherTree(t *testing.T) {
	loaded := load(t)
	var left, right *plan.Tree
	var bad error
	var group sync.WaitGroup
	group.Go(func() { _, bad = loaded.Tree("Bad") })
	group.Go(func() { left, _ = loaded.Tree("Left") })
	group.Go(func() { right, _ = loaded.Tree("Right") })
	group.Wait()
	require.ErrorContains(t, bad, "Unbound")
	assert.Equal(t, []string{"spin", "wait", "backup"}, actions(loaded.Endpoints))
	assert.Equal(t, []string{"spin", "wait", "backup", "left"}, actions(left.Endpoints))
	assert.Equal(t, []string{"spin", "wait", "backup", "right"}, actions(right.Endpoints))
}

func TestACoreRefusesATreeWhoseEndpointsClashWithItsOwn(t *testing.T) {
	loaded := load(t)
	c := core.New(loaded.Setup(), core.Clock{})
	run := func(from *plan.Plan, id string) error {
		tree, err := from.Tree(id)
		require.NoError(t, err)
		defer func() { require.NoError(t, c.Apply(core.Clock{}, core.Stop{})) }()
		return c.Apply(core.Clock{}, core.Start{Tree: tree.Tree})
	}
	require.NoError(t, run(loaded, "Left"))
	require.ErrorContains(t, run(loaded, "Right"), "other endpoints")
	require.NoError(t, run(loaded.With(c.View().Endpoints()), "Right"))
	require.NoError(t, run(loaded, "Main"))
	assert.Equal(t, []string{"spin", "wait", "backup", "left", "right"}, actions(c.View().Endpoints()))
}
