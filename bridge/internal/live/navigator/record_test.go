package navigator_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/bridge/ros"
)

// starts is a tap that notes the name of each tree's root.
type starts struct{ roots []string }

func (*starts) Started(core.View)                {}
func (*starts) Stepped(core.Clock, *core.Output) {}

func (s *starts) Applied(_ core.Clock, event core.Event) {
	if start, isStart := event.(core.Start); isStart {
		s.roots = append(s.roots, start.Tree.Nodes[0].Name)
	}
}

func TestARecordingReplaysWithTheTreesThatItsGoalsBrought(t *testing.T) {
	named := func(name string) string {
		return strings.Replace(plainTree, "<PipelineSequence>", `<PipelineSequence name="`+name+`">`, 1)
	}
	for _, kind := range []string{"parameters", "mission"} {
		nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
			folder, mission := filepath.Join(r.Folder, "box"), ""
			tree := r.File("trees/usual.xml", named("usual"))
			args := []string{"-p", "record:=" + folder}
			if kind == "mission" {
				mission = r.File("trees/mission.yaml", "version: 1\ntree: usual.xml\n")
			} else {
				args = append(args, "-p", "default_nav_to_pose_bt_xml:="+tree, "-p", "odom_topic:=wheels",
					"-p", "bt_search_directories:=["+filepath.Dir(tree)+"]")
			}
			run := begin(r, "", mission, args...)
			// One path, and one ID, stand for two trees.
			for i, name := range []string{"", "first", "second", ""} {
				goal := to(0.3*float64(i+1), 0)
				if name != "" {
					goal["behavior_tree"] = r.File("trees/own/goal.xml", named(name))
				}
				require.Equal(t, ros.GoalSucceeded, run.toPose.Send(goal).End(), kind)
			}
			require.NoError(t, r.Interrupt())
			require.NoError(t, os.RemoveAll(filepath.Dir(tree)))

			reader, err := bag.Open(folder)
			require.NoError(t, err)
			defer func() { assert.NoError(t, reader.Close()) }()
			recorded, err := recording.Read(reader, folder)
			require.NoError(t, err)
			loaded, err := recorded.Plan("", plan.Options{})
			require.NoError(t, err)
			if kind == "parameters" {
				assert.Equal(t, "wheels", loaded.Mission.Nav2.OdomTopic)
			}
			for _, changed := range []bool{false, true} {
				seen := &starts{}
				options := recording.PlayOptions{Changed: changed, Taps: []core.Tap{seen}}
				outcome, err := recorded.Play(t.Context(), loaded, options)
				require.NoError(t, err, kind)
				assert.Nil(t, outcome.Divergence, kind)
				assert.Equal(t, []string{"usual", "first", "second", "usual"}, seen.roots, kind)
				assert.Equal(t, core.Succeeded, outcome.Core.Phase(), kind)
			}
		})
	}
}
