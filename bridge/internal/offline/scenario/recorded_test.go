package scenario_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
)

func TestAScenarioGetsWhatTheJobOfItsWindowWasGiven(t *testing.T) {
	folder := t.TempDir()
	save := func(name, text string) string {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
		return filepath.Join(folder, name)
	}
	save("tree.xml", `<root BTCPP_format="4"><BehaviorTree ID="Job">
		<Sequence><Say/><Sleep msec="900"/><Say/><Sleep msec="60000"/></Sequence></BehaviorTree></root>`)
	loaded, err := plan.Load(save("mission.yaml", `{version: 1, tree: tree.xml, blackboard: {room: 0}, inputs: [room],
  publishers: {Say: {topic: say, type: std_msgs/msg/Int32, message: {data: "{room}"}}}}`), plan.Options{})
	require.NoError(t, err)
	tree, err := loaded.Tree("")
	require.NoError(t, err)
	node := ros.Config{Config: transport.Config{Name: "espalier", Namespace: "/"}}
	options := recording.Options{Node: node, Offline: true}
	recorder, err := recording.Create(filepath.Join(folder, "bag"), loaded, options)
	require.NoError(t, err)
	// This one has lost its start, as a long run does.
	cut, err := recording.Create(filepath.Join(folder, "cut"), loaded, options)
	require.NoError(t, err)
	room := func(n int64) map[string]executive.Value { return map[string]executive.Value{"room": executive.Int(n)} }
	inputs := map[int]core.Event{
		0: core.Start{Tree: tree.Tree, Blackboard: room(1)}, 2000: core.Stop{},
		2100: core.Start{Tree: tree.Tree, Blackboard: room(2)}, 2500: core.SetEntries{Blackboard: room(22)},
		2800: core.Stop{},
		2900: core.Start{Tree: tree.Tree, Blackboard: room(3)}, 2950: core.SetEntries{Blackboard: room(33)},
	}
	c := core.New(loaded.Setup(), core.Clock{})
	recorder.Started(c.View())
	taps := []core.Tap{recorder}
	for ms := 0; ms <= 5000; ms += 50 {
		now := core.Clock{Steady: time.Duration(ms) * time.Millisecond, ROS: time.Duration(ms) * time.Millisecond}
		if event := inputs[ms]; event != nil {
			require.NoError(t, c.Apply(now, event))
			for _, tap := range taps {
				tap.Applied(now, event)
			}
		}
		out := c.Step(now)
		for _, tap := range taps {
			tap.Stepped(now, out)
		}
		if ms == 1000 {
			cut.Started(c.View())
			taps = append(taps, cut)
		}
	}
	require.NoError(t, errors.Join(recorder.Close(), cut.Close()))

	for from, rooms := range map[string][2]int{
		"bag": {1, 1}, "bag, from: 1500ms": {1, 1}, "bag, from: 2050ms": {2, 22}, "bag, from: 2100ms": {2, 22},
		"bag, from: 2600ms": {22, 22}, "bag, from: 2850ms": {3, 33}, "cut": {1, 1},
	} {
		s, err := scenario.Load(save("scenario.yaml", fmt.Sprintf(`{version: 1, mission: mission.yaml, bag: {path: %s},
  expect: [{order: [{publish: Say, with: {data: %d}}, {publish: Say, with: {data: %d}}]}]}`,
			from, rooms[0], rooms[1])), scenario.Options{})
		require.NoError(t, err)
		result, err := s.Run(t.Context(), scenario.RunOptions{})
		require.NoError(t, err)
		assert.Empty(t, result.Failures, from)
		require.NoError(t, s.Close())
	}
}
