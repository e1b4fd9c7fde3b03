package nav2_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	bt "github.com/espalier-bt/espalier/executive"
)

func TestPortsBecomeGoals(t *testing.T) {
	const allowance = 10 * time.Second
	for _, test := range []struct {
		id, ports, server string
		goal              fields
		recoveries        int64
	}{
		{"Spin", ``, "/spin", fields{"target_yaw": 1.57, "time_allowance": allowance}, 1},
		{"Spin", `is_recovery="false" spin_dist="-3" time_allowance="0.5" server_name="turn"`, "/turn", fields{"target_yaw": -3, "time_allowance": 500 * ms}, 0},
		{"BackUp", ``, "/backup", fields{"target": fields{"x": 0.15}, "speed": 0.025, "time_allowance": allowance}, 1},
		{"DriveOnHeading", ``, "/drive_on_heading", fields{"target": fields{"x": 0.15}, "speed": 0.025, "time_allowance": allowance}, 0},
		{"Wait", ``, "/wait", fields{"time": time.Second}, 1},
		{"Wait", `wait_duration="-2.5"`, "/wait", fields{"time": 2500 * ms}, 1},
		{"ComputePathToPose", `goal="1;0" planner_id="{unset}"`, "/compute_path_to_pose", fields{"goal": at(1)}, 0},
		{"ComputePathToPose", `goal="1;0" start="2;0"`, "/compute_path_to_pose", fields{"goal": at(1), "start": at(2), "use_start": true}, 0},
		{"ComputePathToPose", `goal="1;0" start="2;0" use_start="false"`, "/compute_path_to_pose", fields{"goal": at(1), "start": at(2)}, 0},
		{"ComputePathToPose", `goal="1;0" start="{unset}" use_start="true"`, "/compute_path_to_pose", fields{"goal": at(1)}, 0},
		{"ComputePathThroughPoses", `goals="{goals}" start="2;0" planner_id="P"`, "/compute_path_through_poses",
			fields{"goals": []fields{at(3), at(4)}, "start": at(2), "use_start": true, "planner_id": "P"}, 0},
		{"FollowPath", `path="{unset}" controller_id="C" goal_checker_id="G" progress_checker_id="P"`, "/follow_path",
			fields{"controller_id": "C", "goal_checker_id": "G", "progress_checker_id": "P"}, 0},
	} {
		t.Run(test.id+" "+test.ports, func(t *testing.T) {
			r := start(t, "blackboard: {number_recoveries: 0, goals: [{x: 3}, {x: 4}]}", `<`+test.id+` `+test.ports+`/>`)
			r.ticks("goal "+test.id, "")
			require.Len(t, r.Endpoints().Actions, 1)
			assert.Equal(t, test.server, r.Endpoints().Actions[0].Resolved)
			assert.Equal(t, r.make(r.Endpoints().Actions[0].Type.Goal, test.goal).String(), r.last[core.SendGoal].Message.String())
			assert.Equal(t, bt.Int(test.recoveries), r.Machine().Get("number_recoveries"))
		})
	}
}

func TestEndingsAndErrorCodes(t *testing.T) {
	path := fields{"poses": []fields{{}}}
	for name, test := range map[string]struct {
		end         func(*rig)
		tick        string
		code, poses int
	}{
		"succeeded":              {func(r *rig) { r.finish(goals.StatusSucceeded, fields{"path": path}) }, "A SUCCESS", 0, 1},
		"aborted":                {func(r *rig) { r.finish(goals.StatusAborted, fields{"path": path, "error_code": 206}) }, "A FAILURE", 206, 0},
		"aborted without a code": {func(r *rig) { r.finish(goals.StatusAborted, nil) }, "A FAILURE", 200, 0},
		"cancelled by another":   {func(r *rig) { r.finish(goals.StatusCanceled, nil) }, "A FAILURE", 0, 0},
		"rejected":               {func(r *rig) { r.respond(false) }, "A FAILURE", 200, 0},
		"unanswered":             {func(r *rig) { r.wait(2 * time.Second) }, "A cancel ComputePathToPose FAILURE", 0, 0},
		"halted before accepted": {func(r *rig) { r.scripts["A"] = "F" }, "A cancel ComputePathToPose FAILURE", 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, "blackboard: {code: 999}", `<ReactiveSequence><A/><ComputePathToPose goal="1;0" path="{path}" error_code_id="{code}"/></ReactiveSequence>`, "S")
			r.setPath(1, 1, 2, 2)
			r.ticks("A goal ComputePathToPose")
			test.end(r)
			r.ticks(test.tick)
			assert.Equal(t, bt.Int(int64(test.code)), r.Machine().Get("code"))
			assert.Equal(t, test.poses, r.message("path").Len("poses"))
		})
	}
}

func TestFollowPathReplacesItsGoal(t *testing.T) {
	r := start(t, "", `<ReactiveSequence><A/><FollowPath path="{path}" controller_id="{controller}"/></ReactiveSequence>`, "S")
	r.setPath(1, 1)
	r.ticks("A goal FollowPath")
	r.setPath(1, 1)
	r.ticks("A")
	r.setPath(1, 1, 2, 2)
	r.ticks("A goal FollowPath")
	r.setPath()
	r.ticks("A")
	r.apply(core.SetEntries{Blackboard: map[string]bt.Value{"controller": bt.String("Other")}})
	r.ticks("A goal FollowPath")
	assert.Equal(t, 2, r.last[core.SendGoal].Message.Len("path.poses"))
	r.scripts["A"] = "F"
	r.ticks("A cancel FollowPath cancel FollowPath cancel FollowPath FAILURE")
}

func TestPauseSendsTheGoalAgainWithoutCountingIt(t *testing.T) {
	r := start(t, "blackboard: {number_recoveries: 0}", `<Spin/>`)
	r.ticks("goal Spin")
	r.apply(core.Pause{})
	r.ticks("cancel Spin PAUSED")
	r.finish(goals.StatusCanceled, nil)
	r.apply(core.Resume{})
	r.ticks("goal Spin")
	assert.Equal(t, bt.Int(1), r.Machine().Get("number_recoveries"))
}

func TestMotionsShareTheBase(t *testing.T) {
	const binding = "actions: {GoTo: {action: navigate_to_pose, type: nav2_msgs/action/NavigateToPose, resource: base}}"
	for _, motion := range []string{`<Spin/>`, `<BackUp/>`, `<DriveOnHeading/>`, `<FollowPath path="{path}"/>`} {
		r := start(t, binding, `<Parallel><GoTo/><Wait/>`+motion+`</Parallel>`)
		r.ticks("goal GoTo goal Wait", "cancel GoTo cancel Wait FAILURE")
		assert.Equal(t, bt.String("busy"), r.Machine().Get("failure_reason"))
	}
}

func TestCancelControl(t *testing.T) {
	start(t, "", `<CancelControl/>`).ticks("SUCCESS")

	r := start(t, "", `<ParallelAll><FollowPath path="{path}"/><Wait/><Sequence><A/><CancelControl/></Sequence></ParallelAll>`, "RS")
	r.ticks("A goal FollowPath goal Wait", "A cancel FollowPath", "")
	assert.Equal(t, bt.Failure, r.Machine().Status(1))
}

func TestOnlyUsedNodesHaveEndpoints(t *testing.T) {
	assert.Equal(t, core.Endpoints{}, start(t, "", `<RoundRobin><A/></RoundRobin>`).Endpoints())
}

func TestABindingWins(t *testing.T) {
	r := start(t, "publishers: {Spin: {topic: spin, type: std_msgs/msg/Empty}}", `<Spin/>`)
	r.ticks("SUCCESS")
	assert.Empty(t, r.Endpoints().Actions)
}

func TestAnEmptyGoalIsAFault(t *testing.T) {
	r := start(t, "", `<ComputePathToPose goal="{goal}"/>`)
	r.ticks("FAULT")
	assert.Contains(t, r.Reason(), "{goal} has no value")
}

func TestLoadErrors(t *testing.T) {
	for _, test := range [][3]string{
		{"", `<RecoveryNode><A/></RecoveryNode>`, "takes two children, not 1"},
		{"", `<RateController hz="0"><A/></RateController>`, "hz of RateController is 0"},
		{"", `<SpeedController min_rate="-1"><A/></SpeedController>`, "min_rate of SpeedController is -1"},
		{"", `<Spin server_timeout="nan"/>`, "server_timeout of Spin is NaN"},
		{"", `<Spin spin_dst="1"/>`, `did you mean "spin_dist"`},
		{"", `<Spin server_name="{name}"/>`, "must be known at load"},
		{"", `<ClearEntireCostmap server_timeout="5"/>`, `needs its port "service_name"`},
		{"", `<ComputePathToPose goal="goal"/>`, "write a {key}"},
		{"", `<IsPathValid path="path"/>`, "write a {key}"},
		{"nav2: {global_frme: odom}", `<A/>`, `did you mean "global_frame"`},
		{"conditions: {Near: {pose: {}, topic: tf, when: x > 1}}", `<Near/>`, "takes no topic"},
		{"conditions: {Near: {pose: {}, when: yw > 1}}", `<Near/>`, `did you mean "y`},
	} {
		_, err := (&rig{t: t}).load(test[0], test[1])
		var problems bt.Diagnostics
		require.ErrorAs(t, err, &problems, test[1])
		assert.Len(t, problems, 1)
		assert.ErrorContains(t, err, test[2])
	}
}
