package navigator_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

func tree(id, body string) string {
	return `<root BTCPP_format="4"><BehaviorTree ID="` + id + `">` + body + `</BehaviorTree></root>`
}

const planAndFollow = `<ComputePathToPose goal="{goal}" path="{path}"/><FollowPath path="{path}"/>`

func TestAPreemptingGoalSucceedsOnlyWhereItWasAsked(t *testing.T) {
	// The trip takes about 2 s, and the tree plans once a second.
	for delay := 1200 * time.Millisecond; delay < 2600*time.Millisecond; delay += 300 * time.Millisecond {
		nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
			trial := beginPlain(r, "")
			trial.toPose.Send(to(1, 0))
			r.Spin(delay)
			assert.Equal(r, ros.GoalSucceeded, trial.toPose.Send(to(3, 0)).End())
			trial.isAt(3, 0)
		})
	}
}

func TestATreeRunsAgainOnlyIfItMissedTheNewGoal(t *testing.T) {
	for text, again := range map[string]bool{plainTree: false, tree("Once", "<Sequence>"+planAndFollow+"</Sequence>"): true} {
		nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
			trial := begin(r, "", "", "-p", "default_nav_to_pose_bt_xml:="+r.File("t.xml", text))
			trial.toPose.Send(to(3, 0))
			trial.pass(0.2)
			assert.Equal(r, ros.GoalSucceeded, trial.toPose.Send(to(2, 1)).End())
			trial.isAt(2, 1)
			if again {
				assert.Contains(r, r.Logged(), "running it again")
			} else {
				assert.NotContains(r, r.Logged(), "running it again")
			}
		})
	}
}

func TestTheMessageBlamesTheServerThatTheCodeDoes(t *testing.T) {
	text := tree("Both", `<Fallback><FollowPath path="{path}" error_code_id="{follow_path_error_code}"/>
		<ComputePathToPose goal="{goal}" error_code_id="{compute_path_error_code}"/></Fallback>`)
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		trial := begin(r, "obstacles: [{name: box, at: [3, 0], radius: 1}]", "")
		request := trial.toPose.Send(fields{"pose": pose("map", 3, 0), "behavior_tree": r.File("t.xml", text)})
		assert.Equal(r, ros.GoalAborted, request.End())
		assert.EqualValues(r, 103, request.Result.Uint("error_code"))
		assert.Contains(r, request.Result.Text("error_msg"), "FollowPath")
		assert.NotContains(r, request.Result.Text("error_msg"), "ComputePathToPose")
	})
}

func TestFromKiltedOnEveryFailureHasACode(t *testing.T) {
	nodetest.Virtual(t, "kilted", func(r *nodetest.Rig) {
		trial := begin(r, "", "")
		late := `<Spin time_allowance="0.1" error_code_id="{spin_error_code}"/>`
		for want, goal := range map[uint64]fields{
			701:  {"behavior_tree": r.File("late.xml", tree("T", late))},
			9000: {"behavior_tree": r.File("fails.xml", tree("T", `<AlwaysFailure/>`))},
			9001: {"behavior_tree": r.File("bad.xml", tree("T", `<Fly/>`))},
			9002: {"pose": pose("moon", 1, 0)},
		} {
			request := trial.toPose.Send(goal)
			assert.Equal(r, ros.GoalAborted, request.End())
			assert.Equal(r, want, request.Result.Uint("error_code"))
		}
	})
}

func TestLyricalReportsEachWaypointUnderItsOwnEntries(t *testing.T) {
	text := tree("Through", `<PipelineSequence><RateController hz="2"><Sequence>
		<RemovePassedGoals input_goals="{stops}" output_goals="{stops}" radius="0.7"
			input_waypoint_statuses="{waypoint_statuses}" output_waypoint_statuses="{waypoint_statuses}"/>
		<ComputePathThroughPoses goals="{stops}" path="{path}"/></Sequence></RateController>
		<FollowPath path="{path}"/></PipelineSequence>`)
	statuses := func(m *msgs.Message) (text string) {
		for _, waypoint := range m.Messages("waypoint_statuses") {
			text += fmt.Sprint(waypoint.Int("waypoint_status"))
		}
		return text
	}
	nodetest.Virtual(t, "lyrical", func(r *nodetest.Rig) {
		events := r.Listen("bt_navigator/transition_event", "lifecycle_msgs/msg/TransitionEvent")
		trial := begin(r, "", "", "-p", "default_nav_through_poses_bt_xml:="+r.File("t.xml", text),
			"-p", "navigate_through_poses.goals_blackboard_id:=stops")
		client := r.Client("navigate_through_poses", "nav2_msgs/action/NavigateThroughPoses")
		goal := fields{"poses": fields{"header": fields{"frame_id": "map"}, "goals": []fields{pose("", 2, 0), pose("", 5, 0)}}}
		stopped := client.Send(goal)
		r.Until("a passed waypoint", func() bool {
			return slices.ContainsFunc(stopped.Feedback, func(m *msgs.Message) bool { return statuses(m) == "10" })
		})
		stopped.Cancel()
		stopped.End()
		assert.Equal(r, "13", statuses(stopped.Result))

		whole := client.Send(goal)
		assert.Equal(r, ros.GoalSucceeded, whole.End())
		assert.Equal(r, "11", statuses(whole.Result))
		trial.isAt(5, 0)
		r.Transition("deactivate")
		events.Await(func(m *msgs.Message) bool { return m.Int("stamp.sec") > 0 })
	})
}

func TestTreesAndSubtreesComeFromTheSearchFolders(t *testing.T) {
	nodetest.Virtual(t, "lyrical", func(r *nodetest.Rig) {
		r.File("trees/a.xml", tree("Main", `<SubTree ID="Drive" _autoremap="true"/>`))
		r.File("trees/b.xml", tree("Drive", "<Sequence>"+planAndFollow+"</Sequence>"))
		r.File("trees/c.xml", "<root")
		trial := begin(r, "", "", "-p", "bt_search_directories:=["+filepath.Join(r.Folder, "trees")+"]",
			"-p", "default_nav_to_pose_bt_xml:=Main")
		own := r.File("own.xml", tree("Main", `<Inverter><Inverter><SubTree ID="Drive" _autoremap="true"/></Inverter></Inverter>`))
		for i, name := range []string{"", "Drive", own} {
			goal := fields{"pose": pose("map", float64(i+1), 0), "behavior_tree": name}
			assert.Equal(r, ros.GoalSucceeded, trial.toPose.Send(goal).End(), name)
			trial.isAt(float64(i+1), 0)
		}
		missing := trial.toPose.Send(fields{"behavior_tree": "Fly"})
		assert.Equal(r, ros.GoalAborted, missing.End())
		assert.Contains(r, missing.Result.Text("error_msg"), "has a tree of that ID")
	})
}

func TestAResultWaitsForALateClient(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		trial := begin(r, "", "", "-p", "bt_loop_duration:=1000")
		request := trial.toPose.Offer(fields{"behavior_tree": r.File("t.xml", tree("T", `<AlwaysSuccess/>`))})
		r.Spin(12 * time.Second)
		request.AskResult()
		assert.Equal(r, ros.GoalSucceeded, request.End())
	})
}

func TestAMissionAcceptsAnotherSpellingOfItsOdometry(t *testing.T) {
	for _, topic := range []string{"/odom", "/r1/odom"} {
		nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
			begin(r, "", "../../../../config/missions/nav2.yaml", "-p", "odom_topic:="+topic)
			assert.Equal(r, "active", r.State())
		})
	}
}

func TestAParameterFileWithNoSectionForTheNodeIsNamed(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		begin(r, "", "", "--params-file", r.File("nav2.yaml", "bt_navigator: {ros__parameters: {global_frame: odom}}"))
		assert.Contains(r, r.Logged(), "nav2.yaml has no section for /r1/bt_navigator")
	})
}
