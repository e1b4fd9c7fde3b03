package navigator_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/internal/live/navigator"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/ros"
)

func startAlone(r *nodetest.Rig, rosArgs ...string) {
	r.Name = navigator.NodeName
	r.Start(navigator.New(), "", rosArgs...)
}

func TestLyricalSearchesTheStockFolderByDefault(t *testing.T) {
	for distro, want := range map[string]ros.GoalStatus{"kilted": ros.GoalAborted, "lyrical": ros.GoalSucceeded} {
		nodetest.Virtual(t, distro, func(r *nodetest.Rig) {
			r.File("share/nav2_bt_navigator/behavior_trees/"+toPoseTree, tree("Stock", "<AlwaysSuccess/>"))
			r.Loading.AmentPrefixes = []string{r.Folder}
			trial := begin(r, "", "")
			for _, name := range []string{"Stock", r.File("own.xml", tree("Own", `<SubTree ID="Stock"/>`))} {
				assert.Equal(r, want, trial.toPose.Send(fields{"behavior_tree": name}).End(), name)
			}
		})
	}
}

func TestAnActionThatNavigatorsLeavesOutIsNeitherLoadedNorServed(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		begin(r, "", "", "-p", "navigators:=[navigate_to_pose]",
			"-p", "default_nav_through_poses_bt_xml:="+filepath.Join(r.Folder, "missing.xml"))
		for name, want := range map[string]bool{"navigate_to_pose": true, "navigate_through_poses": false} {
			assert.Equal(r, want, isServed(r, name), name)
		}
	})
}

func TestAnotherNavigatorIsNamedAndLeavesNeitherActionOut(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		begin(r, "", "", "-p", "navigators:=[navigate_to_pose, cover]")
		assert.Contains(r, r.Logged(), "navigators lists cover, but no plugin is loaded")
		assert.True(r, isServed(r, "navigate_through_poses"))
	})
}

func isServed(r *nodetest.Rig, action string) (ready bool) {
	typ, err := r.Peer.Config().Types.Service("action_msgs/srv/CancelGoal")
	assert.NoError(r, err)
	_, err = r.Peer.Client(action+"/_action/cancel_goal", typ, ros.ClientHandler{Ready: func(is bool) { ready = is }})
	assert.NoError(r, err)
	r.Spin(100 * time.Millisecond)
	return ready
}

func TestAutostartNodeActivatesWithNoManager(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		startAlone(r, "-p", "autostart_node:=true")
		r.AwaitLog("the node is active")
	})
}

func TestASubstitutionThatNoLaunchExpandedIsExplained(t *testing.T) {
	for _, parameter := range []string{
		"bt_search_directories:=[$(find-pkg-share a)/trees]", "default_nav_to_pose_bt_xml:=$(find-pkg-share a)/t.xml",
	} {
		nodetest.Virtual(t, "lyrical", func(r *nodetest.Rig) {
			startAlone(r, "-p", parameter, "-p", "autostart:=true")
			r.AwaitLog("which only a launch file expands")
		})
	}
}
