package recording_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
)

func TestNamesFromEntriesAndQueuesReplayFromEachPart(t *testing.T) {
	source, folder := t.TempDir(), t.TempDir()
	mission := filepath.Join(source, "m.yaml")
	require.NoError(t, os.WriteFile(mission, []byte(`{version: 1, tree: t.xml, tick_rate: 10,
conditions: {
  Job: {topic: jobs, type: std_msgs/msg/Int32, when: "true", queue: 5, store: {data: "{n}"}},
  Clear: {topic: "r{n}/clear", type: std_msgs/msg/Int32, when: "true"}},
actions: {Go: {action: "r{n}/go", type: nav2_msgs/action/Spin}},
publishers: {Say: {topic: "r{n}/say", type: std_msgs/msg/Bool}}}`), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(source, "t.xml"), []byte(`<root BTCPP_format="4"><BehaviorTree>
<KeepRunningUntilFailure><Sequence><WaitUntil><Job/></WaitUntil><Say/><Clear/><Go/></Sequence></KeepRunningUntilFailure>
</BehaviorTree></root>`), 0o644))
	loaded, live := load(t, mission), &effects{}
	recorder, err := recording.Create(folder, loaded, recording.Options{Node: node(), Offline: true, Limit: 96 << 10})
	require.NoError(t, err)
	d := replay.NewDriver(loaded.Setup(), replay.Epoch)
	d.Taps = []replay.Tap{recorder, live}
	for n := range 12 {
		d.After(time.Duration(n)*700*time.Millisecond, func() {
			for i, topic := range d.Endpoints().Topics {
				sample, err := topic.Type.New(map[string]any{"data": n})
				require.NoError(t, err)
				if !topic.IsPattern {
					d.Apply(core.Sample{Topic: i, Message: sample})
				}
			}
		})
	}
	require.NoError(t, d.Run(t.Context(), core.Start{Tree: tree(t, loaded, "")}, &replay.Mocks{}, 9*time.Second))
	require.NoError(t, recorder.Close())
	require.Greater(t, len(d.Endpoints().Actions), 5)

	parts, err := filepath.Glob(filepath.Join(folder, "*.mcap"))
	require.NoError(t, err)
	require.Greater(t, len(parts), 1)
	for _, part := range parts {
		outcome, _ := play(t, part, "", recording.PlayOptions{})
		require.Nil(t, outcome.Divergence, part)
	}
	for _, changed := range []string{"", mission} {
		outcome, again := play(t, folder, changed, recording.PlayOptions{})
		require.Nil(t, outcome.Divergence)
		require.Greater(t, len(again.lines), 5)
		require.Equal(t, live.lines[len(live.lines)-len(again.lines):], again.lines)
	}
}
