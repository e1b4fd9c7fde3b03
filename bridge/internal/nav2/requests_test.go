package nav2_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	bt "github.com/espalier-bt/espalier/executive"
)

func at(x float64) fields {
	return fields{"header": fields{"frame_id": "map"}, "pose": fields{"position": fields{"x": x}}}
}

const twoGoals = "blackboard: {goals: [{x: 3}, {x: 4}]}"

func TestPortsBecomeEachDistributionsRequests(t *testing.T) {
	both := []fields{at(3), at(4)}
	for _, test := range []struct {
		distro, id, ports, server string
		want                      fields
	}{
		{"kilted", "ComputePathThroughPoses", `goals="{goals}"`, "/compute_path_through_poses", fields{"goals": fields{"goals": both}}},
		{"jazzy", "NavigateThroughPoses", `goals="{goals}"`, "/navigate_through_poses", fields{"poses": both}},
		{"jazzy", "NavigateThroughPoses", `goals="0;map;3;0;0;0;0;0;1; 0;map;4;0;0;0;0;0;1"`, "/navigate_through_poses", fields{"poses": both}},
		{"lyrical", "NavigateThroughPoses", `goals="0;odom;0;map;3;0;0;0;0;0;1"`, "/navigate_through_poses",
			fields{"poses": fields{"header": fields{"frame_id": "odom"}, "goals": both[:1]}}},
		{"humble", "NavigateToPose", `goal="0;map;3;0;0;0;0;0;1" behavior_tree="t.xml"`, "/navigate_to_pose", fields{"pose": at(3), "behavior_tree": "t.xml"}},
		{"jazzy", "NavigateToPose", `goal='json:{"__type":"P","header":{"frame_id":"map"},"pose":{"position":{"x":3}}}'`,
			"/navigate_to_pose", fields{"pose": at(3)}},
		{"lyrical", "ComputePathToPose", `goal="1;0" viapoints="{goals}"`, "/compute_path_to_pose", fields{"goal": at(1), "viapoints": both}},
		{"kilted", "Spin", `disable_collision_checks="true"`, "/spin",
			fields{"target_yaw": 1.57, "time_allowance": 10 * time.Second, "disable_collision_checks": true}},
		{"jazzy", "SmoothPath", `unsmoothed_path="0;map;0;map;3;0;0;0;0;0;1"`, "/smooth_path",
			fields{"path": fields{"header": fields{"frame_id": "map"}, "poses": both[:1]}, "max_smoothing_duration": 3 * time.Second}},
		{"jazzy", "ComputeRoute", `start_id="1" goal_id="2" goal="1;0"`, "/compute_route", fields{"start_id": 1, "goal_id": 2}},
		{"jazzy", "ComputeRoute", `use_poses="true" goal="1;0" start="2;0"`, "/compute_route", fields{"goal": at(1), "use_poses": true}},
		{"jazzy", "DockRobot", `dock_id="home"`, "/dock_robot", fields{"dock_id": "home"}},
		{"lyrical", "FollowObject", `max_duration="2"`, "/follow_object", fields{"pose_topic": "dynamic_pose", "max_duration": 2 * time.Second}},
		{"lyrical", "ClearCostmapAroundPose", `service_name="c" pose="1;0" plugins="a;b"`, "/c",
			fields{"pose": at(1), "reset_distance": 1, "plugins": []string{"a", "b"}}},
		{"lyrical", "ToggleCollisionMonitor", `service_name="t"`, "/t", fields{"enable": true}},
		{"kilted", "IsPathValid", `path="0;;0;map;3;0;0;0;0;0;1"`, "/is_path_valid", fields{"path": fields{"poses": both[:1]}, "max_cost": 253}},
		{"lyrical", "ValidatePath", `path="0;;0;map;3;0;0;0;0;0;1"`, "/is_path_valid", fields{"path": fields{"poses": both[:1]}}},
		{"lyrical", "CheckPoseOccupancy", `pose="3;0"`, "/global_costmap/get_cost_global_costmap", fields{"poses": both[:1], "use_footprint": true}},
	} {
		t.Run(test.distro+" "+test.id+" "+test.ports, func(t *testing.T) {
			r := startOn(t, test.distro, twoGoals, `<`+test.id+` `+test.ports+`/>`)
			if actions := r.Endpoints().Actions; len(actions) > 0 {
				r.ticks("goal " + test.id)
				assert.Equal(t, test.server, actions[0].Resolved)
				assert.Equal(t, r.make(actions[0].Type.Goal, test.want).String(), r.last[core.SendGoal].Message.String())
				return
			}
			r.ticks("call " + test.id)
			service := r.Endpoints().Services[0]
			assert.Equal(t, test.server, service.Resolved)
			assert.Equal(t, r.make(service.Type.Request, test.want).String(), r.last[core.CallService].Message.String())
		})
	}
}

func TestAGoalThatLacksItsTargetIsAFault(t *testing.T) {
	for tree, missing := range map[string]string{
		`<DockRobot/>`: "dock_id", `<DockRobot use_dock_id="false"/>`: "dock_pose", `<ComputeRoute goal="1;0"/>`: "start_id",
	} {
		r := start(t, "", tree)
		r.ticks("FAULT")
		assert.Contains(t, r.Reason(), missing+" has no value")
	}
}

func TestErrorMessageFollowsTheCode(t *testing.T) {
	r := startOn(t, "kilted", "", looping(`<Wait error_code_id="{code}" error_msg="{why}"/>`))
	expect := func(code int64, why string) {
		t.Helper()
		r.ticks("")
		assert.Equal(t, []bt.Value{bt.Int(code), bt.String(why)}, []bt.Value{r.Machine().Get("code"), r.Machine().Get("why")})
		r.ticks("goal Wait")
	}
	r.ticks("goal Wait")
	r.finish(goals.StatusAborted, fields{"error_code": 741, "error_msg": "late"})
	expect(741, "late")
	r.respond(false)
	expect(740, "Wait failed: rejected")
	r.finish(goals.StatusSucceeded, nil)
	expect(0, "")
}

func TestResultsBecomeOutputs(t *testing.T) {
	r := start(t, "", looping(`<SmoothPath unsmoothed_path="{path}" smoothed_path="{path}" smoothing_duration="{took}"/>`))
	r.ticks("goal SmoothPath")
	r.finish(goals.StatusSucceeded, fields{"path": fields{"poses": []fields{at(1)}}, "smoothing_duration": 1500 * ms})
	r.ticks("", "goal SmoothPath")
	r.finish(goals.StatusAborted, nil)
	r.ticks("")
	assert.Equal(t, bt.Float(1.5), r.Machine().Get("took"))
	assert.Equal(t, 1, r.message("path").Len("poses"), "a failure keeps the path")

	r = start(t, "", `<DockRobot dock_id="a" num_retries="{tries}"/>`)
	r.ticks("goal DockRobot")
	r.finish(goals.StatusAborted, fields{"num_retries": 3})
	r.ticks("FAILURE")
	assert.Equal(t, bt.Int(3), r.Machine().Get("tries"))
}

func TestTrackingBoundsCancelThePath(t *testing.T) {
	for _, test := range []struct {
		aside, turned float64
		tick          string
	}{
		{0.19, 0.9, ""}, {-0.39, -0.9, ""}, {0.21, 0, "cancel FollowPath FAILURE"},
		{-0.41, 0, "cancel FollowPath FAILURE"}, {0, -1.1, "cancel FollowPath FAILURE"},
	} {
		r := startOn(t, "lyrical", "", `<ReactiveSequence>
			<IsWithinPathTrackingBounds max_error_left="0.2" max_error_right="0.4" max_error_heading="1" tracking_feedback="{off}"/>
			<FollowPath path="{path}" tracking_feedback="{off}"/></ReactiveSequence>`)
		r.ticks("goal FollowPath")
		r.respond(true)
		goal := r.last[core.SendGoal]
		r.apply(core.GoalFeedback{
			GoalRef: core.GoalRef{Action: goal.Endpoint, Goal: goal.Goal},
			Feedback: r.make(r.Endpoints().Actions[0].Type.Feedback, fields{
				"tracking_feedback": fields{"position_tracking_error": test.aside, "heading_tracking_error": test.turned},
			}),
		})
		r.ticks("", test.tick)
	}
}

func TestTrackedRouteIsReplacedOnlyForInputsThatCount(t *testing.T) {
	r := start(t, "blackboard: {goal: {x: 1}}", `<ComputeAndTrackRoute use_poses="true" goal="{goal}" goal_id="{id}"/>`)
	r.ticks("goal ComputeAndTrackRoute")
	r.apply(core.SetEntries{Blackboard: map[string]bt.Value{"id": bt.Int(4)}})
	r.ticks("")
	r.apply(newGoal(2, 0))
	r.ticks("goal ComputeAndTrackRoute")
}

func TestAbortedTeleopFailsOnlyAsARecovery(t *testing.T) {
	for _, test := range []struct {
		ports  string
		status goals.Status
		tick   string
	}{{``, goals.StatusAborted, "SUCCESS"}, {`is_recovery="true"`, goals.StatusAborted, "FAILURE"}, {``, goals.StatusCanceled, "FAILURE"}} {
		r := start(t, "", `<AssistedTeleop `+test.ports+`/>`)
		r.ticks("goal AssistedTeleop")
		r.finish(test.status, nil)
		r.ticks(test.tick)
	}
}

func TestEachCancelNodeStopsItsAction(t *testing.T) {
	for _, id := range []string{"Spin", "BackUp", "DriveOnHeading", "Wait", "AssistedTeleop", "FollowObject"} {
		startOn(t, "lyrical", "", `<ParallelAll><`+id+`/><Sequence><A/><Cancel`+id+`/></Sequence></ParallelAll>`, "RS").
			ticks("A goal "+id, "A cancel "+id, "FAILURE")
	}
}

func TestLyricalsClearingCanFail(t *testing.T) {
	r := startOn(t, "lyrical", "", `<ClearEntireCostmap service_name="c"/>`)
	r.ticks("call ClearEntireCostmap")
	r.reply(fields{"success": false})
	r.ticks("FAILURE")
}

func TestValidatePathWaitsOutAMovingPath(t *testing.T) {
	r := startOn(t, "lyrical", "", `<ValidatePath path="{path}" collision_poses="{blocked}"/>`)
	r.setPath(1, 0, 2, 0, 3, 0)
	r.ticks("call ValidatePath")
	r.setPath(2, 0, 3, 0)
	r.ticks("")
	r.reply(fields{"success": true, "invalid_pose_indices": []int{1, 9}})
	r.ticks("FAILURE")
	assert.Equal(t, []float64{2}, r.xs("blocked"))
}

func TestPoseOccupancy(t *testing.T) {
	for _, test := range []struct {
		ports string
		costs []float64
		tick  string
	}{
		{``, []float64{253}, "FAILURE"}, {``, []float64{254}, "SUCCESS"}, {``, []float64{255}, "FAILURE"}, {``, nil, "FAILURE"},
		{`consider_unknown_as_obstacle="true"`, []float64{255}, "SUCCESS"},
	} {
		r := startOn(t, "lyrical", "", `<CheckPoseOccupancy pose="1;0" `+test.ports+`/>`)
		r.ticks("call CheckPoseOccupancy")
		r.reply(fields{"success": true, "costs": test.costs})
		r.ticks(test.tick)
	}
}

func TestRemovingGoalsInCollisionNeitherHaltsThePlannerNorUndoesNewGoals(t *testing.T) {
	r := startOn(t, "kilted", "blackboard: {goals: [{x: 3}, {x: 4}], statuses: [{waypoint_pose: {x: 3}}, {waypoint_pose: {x: 4}}]}",
		`<ReactiveSequence><RemoveInCollisionGoals input_goals="{goals}" output_goals="{goals}"
			input_waypoint_statuses="{statuses}" output_waypoint_statuses="{statuses}"/><A/></ReactiveSequence>`, "R")
	r.ticks("call RemoveInCollisionGoals")
	r.reply(fields{"success": true, "costs": []float64{254, 0}})
	r.ticks("A")
	assert.Equal(t, []float64{4}, r.xs("goals"))
	assert.Equal(t, []float64{2, 0}, r.numbers("statuses", "waypoint_status"))
	r.wait(time.Second).ticks("A call RemoveInCollisionGoals")
	newer := bt.NewList(bt.String("7;0"))
	r.apply(core.SetEntries{Blackboard: map[string]bt.Value{"goals": newer}})
	r.reply(fields{"success": true, "costs": []float64{0}})
	r.ticks("A")
	assert.True(t, newer.Equal(r.Machine().Get("goals")))
}
