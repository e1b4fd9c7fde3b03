package navigator_test

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/live/navigator"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/internal/sim"
	"github.com/espalier-bt/espalier/internal/sim/model"
	"github.com/espalier-bt/espalier/msgs"
)

type fields = nodetest.Fields

const (
	toPoseTree  = "navigate_to_pose_w_replanning_and_recovery.xml"
	throughTree = "navigate_through_poses_w_replanning_and_recovery.xml"

	plainTree = `<root BTCPP_format="4"><BehaviorTree ID="Plain"><PipelineSequence>
  <RateController hz="1"><ComputePathToPose goal="{goal}" path="{path}" error_code_id="{compute_path_error_code}"/></RateController>
  <FollowPath path="{path}" error_code_id="{follow_path_error_code}"/>
</PipelineSequence></BehaviorTree></root>`
)

// trial is a navigator, the simulated robot and an outside client.
type trial struct {
	*nodetest.Rig
	toPose *nodetest.Client

	mu    sync.Mutex
	state model.State
	ends  []model.Record
}

func begin(r *nodetest.Rig, world, mission string, rosArgs ...string) *trial {
	t := &trial{Rig: r}
	parsed, err := model.Parse("world", []byte("version: 1\nserve_navigate_to_pose: false\n"+world))
	require.NoError(r, err)
	ctx, stop := context.WithCancel(context.Background())
	robot, done := r.Open(sim.NodeName), make(chan error)
	go func() {
		_, err := sim.Run(ctx, robot, parsed, sim.Options{Record: t.note})
		done <- err
	}()
	r.Cleanup(func() {
		stop()
		assert.NoError(r, <-done)
	})
	r.Name = navigator.NodeName
	r.Start(navigator.New(), mission, append(rosArgs, "-p", "autostart:=true")...)
	r.AwaitLog("the node is active")
	t.toPose = r.Client("navigate_to_pose", "nav2_msgs/action/NavigateToPose")
	return t
}

func beginPlain(r *nodetest.Rig, world string) *trial {
	return begin(r, world, "", "-p", "default_nav_to_pose_bt_xml:="+r.File("plain.xml", plainTree))
}

func (t *trial) note(record model.Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if record.State != nil {
		t.state = *record.State
	}
	if record.Type == model.RecordGoalEnd {
		t.ends = append(t.ends, record)
	}
}

func (t *trial) robot() model.State {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.state
}

func (t *trial) cancels() (count int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, end := range t.ends {
		if end.Name == "follow_path" && end.Status == model.Canceled {
			count++
		}
	}
	return count
}

func (t *trial) isAt(x, y float64) {
	t.Helper()
	pose := t.robot().Pose
	assert.Less(t, math.Hypot(pose.X-x, pose.Y-y), 0.15, "the robot is at %v", pose)
}

func (t *trial) pass(x float64) {
	t.Helper()
	t.Until("the robot to move", func() bool { return t.robot().Pose.X > x })
}

func pose(frame string, x, y float64) fields {
	return fields{"header": fields{"frame_id": frame}, "pose": fields{"position": fields{"x": x, "y": y}}}
}

func to(x, y float64) fields { return fields{"pose": pose("map", x, y)} }

func stock(t testing.TB, distro, name string) string {
	path := filepath.Join("../../../../../shared/trees/nav2-"+distro, name)
	if distro == "kilted" || distro == "lyrical" {
		path = filepath.Join("../../../../../shared/nav2", distro, "trees", name)
	}
	if _, err := os.Stat(path); err != nil {
		t.Skip("Nav2's stock trees are not beside the repository")
	}
	return path
}

// serveAnOutsideClient is what any tree for navigate_to_pose must do.
func serveAnOutsideClient(t *trial) {
	log := t.Listen("behavior_tree_log", "nav2_msgs/msg/BehaviorTreeLog")
	first := t.toPose.Send(to(30, 0))
	t.Until("feedback from a moving robot", func() bool {
		return slices.ContainsFunc(first.Feedback, func(m *msgs.Message) bool {
			x := m.Float("current_pose.pose.position.x")
			return x > 0.3 && math.Abs(30-x-m.Float("distance_remaining")) < 0.3 && m.Int("estimated_time_remaining.sec") > 0
		})
	})
	assert.Equal(t, "map", first.Feedback[0].Text("current_pose.header.frame_id"))

	second := t.toPose.Send(to(40, 0))
	assert.Equal(t, ros.GoalAborted, first.End())
	t.Until("a path to the new goal", func() bool {
		return slices.ContainsFunc(second.Feedback, func(m *msgs.Message) bool {
			return m.Float("current_pose.pose.position.x")+m.Float("distance_remaining") > 39
		})
	})
	assert.Zero(t, t.cancels(), "pre-emption does not stop the robot")

	second.Cancel()
	assert.Equal(t, ros.GoalCanceled, second.End())
	assert.Zero(t, t.robot().Speed)

	x := t.robot().Pose.X + 0.6
	assert.Equal(t, ros.GoalSucceeded, t.toPose.Send(to(x, 0)).End())
	t.isAt(x, 0)
	log.Await(func(m *msgs.Message) bool {
		return slices.ContainsFunc(m.Messages("event_log"), func(e *msgs.Message) bool {
			return e.Text("node_name") == "FollowPath" && e.Text("previous_status") == "RUNNING" && e.Text("current_status") == "SUCCESS"
		})
	})
}

func TestAnOutsideClientGetsFeedbackPreemptsAndCancels(t *testing.T) {
	nodetest.Everywhere(t, func(r *nodetest.Rig) { serveAnOutsideClient(beginPlain(r, "")) })
}

func TestTheStockTreesServeAnOutsideClient(t *testing.T) {
	for _, distro := range []string{"humble", "jazzy", "kilted", "lyrical"} {
		toPose, through := stock(t, distro, toPoseTree), stock(t, distro, throughTree)
		nodetest.Virtual(t, distro, func(r *nodetest.Rig) {
			trial := begin(r, "", "", "-p", "default_nav_to_pose_bt_xml:="+toPose, "-p", "default_nav_through_poses_bt_xml:="+through)
			serveAnOutsideClient(trial)

			var poses any = []fields{pose("map", 5, 2), pose("odom", 8, 2), pose("", 8, -2)}
			if distro == "kilted" || distro == "lyrical" {
				poses = fields{"goals": poses}
			}
			request := r.Client("navigate_through_poses", "nav2_msgs/action/NavigateThroughPoses").Send(fields{"poses": poses})
			assert.False(r, trial.toPose.Send(to(0, 0)).Accepted, "one action at a time")
			assert.Equal(r, ros.GoalSucceeded, request.End())
			trial.isAt(8, -2)
			assert.EqualValues(r, 3, request.Feedback[0].Int("number_of_poses_remaining"))
		})
	}
}

func TestAnInstalledNav2GivesTheDefaultTreeWhichCountsRecoveriesAndReportsItsCode(t *testing.T) {
	text, err := os.ReadFile(stock(t, "jazzy", toPoseTree))
	require.NoError(t, err)
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		r.File("share/nav2_bt_navigator/behavior_trees/"+toPoseTree, string(text))
		r.Loading.AmentPrefixes = []string{r.Folder}
		request := begin(r, "obstacles: [{name: box, at: [1.5, 0], radius: 1, unmapped: true}]", "").toPose.Send(to(3, 0))
		assert.Equal(r, ros.GoalAborted, request.End())
		assert.EqualValues(r, 104, request.Result.Uint("error_code"))
		assert.Contains(r, request.Result.Text("error_msg"), "FollowPath")
		assert.Greater(r, request.Feedback[len(request.Feedback)-1].Int("number_of_recoveries"), int64(6))
	})
}

func TestAnErrorCodeReachesOnlyItsOwnGoal(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		trial := beginPlain(r, "obstacles: [{name: box, at: [3, 0], radius: 1}]")
		blocked := trial.toPose.Send(to(3, 0))
		assert.Equal(r, ros.GoalAborted, blocked.End())
		assert.EqualValues(r, 206, blocked.Result.Uint("error_code"))
		free := trial.toPose.Send(to(1, 0))
		assert.Equal(r, ros.GoalSucceeded, free.End())
		assert.Zero(r, free.Result.Uint("error_code"))
	})
}

func TestAGoalMayBringItsOwnTree(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		trial := begin(r, "", "")
		r.HasDefaultsOf("../../../../config/params/navigator.yaml", "autostart")
		for want, file := range map[string]string{
			"has no default tree": "",
			"missing.xml":         filepath.Join(r.Folder, "missing.xml"),
			"Fly":                 r.File("bad.xml", `<root BTCPP_format="4"><BehaviorTree ID="A"><Fly/></BehaviorTree></root>`),
		} {
			request := trial.toPose.Send(fields{"behavior_tree": file})
			assert.Equal(r, ros.GoalAborted, request.End())
			assert.Contains(r, request.Result.Text("error_msg"), want)
		}
		assert.Equal(r, ros.GoalSucceeded, trial.toPose.Send(fields{"pose": pose("map", 1, 1), "behavior_tree": r.File("own.xml", plainTree)}).End())
		trial.isAt(1, 1)

		edited := r.File("own.xml", `<root BTCPP_format="4"><BehaviorTree ID="A"><AlwaysFailure/></BehaviorTree></root>`)
		assert.Equal(r, ros.GoalAborted, trial.toPose.Send(fields{"behavior_tree": edited}).End(), "the file is read for each goal")
	})
}

func TestAGoalWhoseTreeHasABadNameHarmsNoLaterGoal(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		trial := beginPlain(r, "")
		text := strings.Replace(plainTree, "<FollowPath", `<FollowPath server_name="follow-path"`, 1)
		bad := trial.toPose.Send(fields{"pose": pose("map", 1, 0), "behavior_tree": r.File("bad.xml", text)})
		assert.Equal(r, ros.GoalAborted, bad.End())
		assert.Contains(r, bad.Result.Text("error_msg"), "follow-path")

		// This one brings an endpoint, and the default tree must still run after it.
		text = strings.Replace(plainTree, "<FollowPath", `<Wait wait_duration="0"/><FollowPath`, 1)
		own := trial.toPose.Send(fields{"pose": pose("map", 1, 0), "behavior_tree": r.File("own.xml", text)})
		assert.Equal(r, ros.GoalSucceeded, own.End())
		assert.Equal(r, ros.GoalSucceeded, trial.toPose.Send(to(2, 0)).End())
		trial.isAt(2, 0)
	})
}

func TestAGoalThatCannotPreemptLeavesTheRunningOneAlone(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		trial := beginPlain(r, "")
		running := trial.toPose.Send(to(4, 0))
		trial.pass(0.5)
		for want, goal := range map[string]fields{
			"another tree":          {"behavior_tree": r.File("other.xml", plainTree)},
			"cannot be transformed": {"pose": pose("moon", 1, 0)},
			"position.x is NaN":     to(math.NaN(), 0),
		} {
			refused := trial.toPose.Send(goal)
			assert.Equal(r, ros.GoalAborted, refused.End())
			assert.Contains(r, refused.Result.Text("error_msg"), want)
		}
		assert.Equal(r, ros.GoalSucceeded, running.End())
		trial.isAt(4, 0)
	})
}

func TestGoalPoseStartsATripInTheGlobalFrame(t *testing.T) {
	nodetest.Everywhere(t, func(r *nodetest.Rig) {
		trial := beginPlain(r, "robot: {start: {x: 1, y: 1, yaw: 1.5708}}")
		publish, status := r.Advertise("goal_pose", "geometry_msgs/msg/PoseStamped", ros.DefaultQoS()), r.Listen("bt_navigator/status", "espalier/msg/MissionStatus")
		// The first ones may come before discovery or TF.
		repeat := r.Peer.Every(200*time.Millisecond, func() { publish(pose("base_link", 0.5, 0)) })
		status.Await(func(m *msgs.Message) bool { return m.Uint("state") == 1 })
		repeat.Stop()
		r.AwaitLog("mission ended: SUCCESS")
		assert.InDelta(r, 1, trial.robot().Pose.X, 0.15)
		assert.Greater(r, trial.robot().Pose.Y, 1.3)
	})
}

func TestDeactivationStopsTheRobotAndEndsTheBond(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		trial, bond := beginPlain(r, ""), r.Listen("bond", "bond/msg/Status")
		request := trial.toPose.Send(to(9, 0))
		trial.pass(1)
		bond.Await(func(m *msgs.Message) bool { return m.Bool("active") && m.Text("id") == "bt_navigator" })
		require.True(r, r.Transition("deactivate"))
		assert.Zero(r, trial.robot().Speed)
		assert.Equal(r, ros.GoalAborted, request.End())
		bond.Await(func(m *msgs.Message) bool { return !m.Bool("active") })
		assert.False(r, trial.toPose.Send(to(0, 0)).Accepted)

		for _, transition := range []string{"cleanup", "configure", "activate"} {
			require.True(r, r.Transition(transition), transition)
		}
		assert.Equal(r, ros.GoalSucceeded, trial.toPose.Send(to(0, 0)).End())
	})
}

func TestTheShippedMissionGuardsItsGoalsAndRefusesAnUnguardedTree(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		trial := begin(r, "events: [{name: stop, when: {x_above: 1}, do: press_stop}, {after: stop, delay: 2s, do: release_stop}]",
			"../../../../config/missions/nav2.yaml")
		assert.Equal(r, ros.GoalSucceeded, trial.toPose.Send(to(3, 1)).End())
		trial.isAt(3, 1)
		assert.Equal(r, 1, trial.cancels())

		unguarded := trial.toPose.Send(fields{"behavior_tree": r.File("plain.xml", plainTree)})
		assert.Equal(r, ros.GoalAborted, unguarded.End())
		assert.Contains(r, unguarded.Result.Text("error_msg"), "IsStopReleased")
	})
}

func TestNav2sParametersAreUsedOrNamed(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		file := r.File("nav2_params.yaml", `
/r1/bt_navigator:
  ros__parameters:
    global_frame: odom
    navigators: [navigate_to_pose]
    navigate_to_pose: {plugin: "nav2_bt_navigator::NavigateToPoseNavigator"}
`)
		request := begin(r, "", "", "--params-file", file).toPose.Send(fields{"pose": pose("odom", 1, 0), "behavior_tree": r.File("plain.xml", plainTree)})
		assert.Equal(r, ros.GoalSucceeded, request.End())
		assert.Equal(r, "odom", request.Feedback[0].Text("current_pose.header.frame_id"))
		assert.Contains(r, r.Logged(), "no effect here: navigate_to_pose.plugin")
	})
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		r.Start(navigator.New(), "../../../../config/missions/nav2.yaml", "-p", "autostart:=true", "-p", "global_frame:=odom")
		r.AwaitLog(`the parameter global_frame is "odom", but the mission's is "map"`)
		assert.Equal(r, "unconfigured", r.State())
	})
}
