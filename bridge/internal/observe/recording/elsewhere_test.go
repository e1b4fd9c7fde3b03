package recording_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
)

func TestARecordingNeedsNoPackageAndNoFolderToWriteIn(t *testing.T) {
	robot, folder := filepath.Join(t.TempDir(), "robot"), filepath.Join(t.TempDir(), "run")
	require.NoError(t, os.CopyFS(robot, fstest.MapFS{
		"m.yaml": {Data: []byte("version: 1\ntree: t.xml\ninterfaces: [share]\nactions: {Grip: {action: grip, type: arm/action/Grip}}")},
		"t.xml": {Data: []byte(`<root BTCPP_format="4" main_tree_to_execute="Main"><include ros_pkg="arm" path="pick.xml"/>
			<BehaviorTree ID="Main"><SubTree ID="Pick"/></BehaviorTree></root>`)},
		"share/arm/pick.xml":           {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="Pick"><Grip/></BehaviorTree></root>`)},
		"share/arm/action/Grip.action": {Data: []byte("float32 force 2.5\n---\n---\n")},
	}))
	options := plan.Options{Resolve: node().Resolve}
	options.AmentPrefixes = []string{robot}
	loaded, err := plan.Load(filepath.Join(robot, "m.yaml"), options)
	require.NoError(t, err)
	recorder, err := recording.Create(folder, loaded, recording.Options{Node: node(), Offline: true})
	require.NoError(t, err)
	d, live := replay.NewDriver(loaded.Setup(), replay.Epoch), &effects{}
	d.Taps = []replay.Tap{recorder, live}
	require.NoError(t, d.Run(t.Context(), core.Start{Tree: tree(t, loaded, "")}, &replay.Mocks{}, time.Minute))
	require.NoError(t, recorder.Close())

	require.NoError(t, os.RemoveAll(robot))
	t.Setenv("TMPDIR", robot)
	outcome, replayed := play(t, folder, "", recording.PlayOptions{})
	assert.Equal(t, core.Succeeded, outcome.Core.Phase())
	assert.Equal(t, live.lines, replayed.lines)
}
