package nav2_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	bt "github.com/espalier-bt/espalier/executive"
)

// branch ticks A if a condition succeeds and B if it fails, on every tick.
func branch(condition string) string {
	return looping(`<IfThenElse>` + condition + `<A/><B/></IfThenElse>`)
}

func TestGoalUpdated(t *testing.T) {
	r := start(t, "", looping(`<Sequence><A/><ReactiveFallback><GoalUpdated/><B/></ReactiveFallback></Sequence>`), "SRS", "R")
	r.ticks("A B", "B")
	r.apply(newGoal(1, 1))
	r.ticks("!B", "A")
	// A change from before the recovery began does not end it.
	r.apply(newGoal(2, 2))
	r.ticks("A B", "B")

	r = start(t, "", `<ReactiveSequence><Inverter><GoalUpdated/></Inverter><A/></ReactiveSequence>`, "R")
	r.ticks("A")
	r.apply(newGoal(1, 1))
	r.ticks("!A FAILURE")
}

func TestGlobalUpdatedGoal(t *testing.T) {
	r := start(t, "", branch(`<GlobalUpdatedGoal/>`), "S", "S")
	r.ticks("A", "B")
	r.apply(newGoal(1, 1))
	r.ticks("A", "B")

	r = start(t, "", branch(`<GlobalUpdatedGoal goal="{path}"/>`), "S", "S")
	r.ticks("A")
	r.apply(newGoal(1, 1))
	r.ticks("B")
	r.setPath(1, 1)
	r.ticks("A")
}

func TestWouldARecoveryHelp(t *testing.T) {
	for id, want := range map[string][]int64{"Controller": {100, 104, 105, 106}, "Planner": {200, 207, 208, 300, 307, 308}} {
		r := start(t, "", branch(`<WouldA`+id+`RecoveryHelp error_code="{code}"/>`), "S", "S")
		r.ticks("B")
		var helped []int64
		for code := range int64(800) {
			r.apply(core.SetEntries{Blackboard: map[string]bt.Value{"code": bt.Int(code)}})
			if r.core.Tick(r.now); r.trace[len(r.trace)-1] == "A" {
				helped = append(helped, code)
			}
		}
		assert.Equal(t, want, helped)
	}
}

func TestPathExpiringTimer(t *testing.T) {
	r := start(t, "", branch(`<PathExpiringTimer seconds="2" path="{path}"/>`), "S", "S")
	r.wait(time.Minute).ticks("B")
	r.wait(2*time.Second).ticks("A", "B")
	r.wait(2*time.Second).setPath(1, 1)
	r.ticks("B")
	r.wait(1999 * ms).ticks("B")
	r.wait(ms).ticks("A")
}

func TestTruncatePath(t *testing.T) {
	r := start(t, "", looping(`<TruncatePath input_path="{path}" output_path="{out}" distance="1.5"/>`))
	r.ticks("")
	assert.Zero(t, r.message("out").Len("poses"))
	for _, test := range []struct {
		path  []float64
		poses int
		yaw   float64
	}{
		{[]float64{-1, 0, 0, 0, 1, 0, 2, 0, 2, 1, 2, 1.4}, 3, math.Atan2(1.4, 1)},
		{[]float64{0, 0, 0, -0.1, 0, -0.2}, 2, -math.Pi / 2},
		{[]float64{3, 3}, 1, 0},
	} {
		r.setPath(test.path...)
		r.ticks("")
		poses := r.message("out").Messages("poses")
		require.Len(t, poses, test.poses)
		assert.InDelta(t, test.yaw, tf.OfPose(poses[test.poses-1].Message("pose")).Yaw(), 1e-9)
	}
}

func TestRemovePassedGoals(t *testing.T) {
	const tree = `<KeepRunningUntilFailure><RemovePassedGoals input_goals="{goals}" output_goals="{goals}"/></KeepRunningUntilFailure>`
	r := start(t, "blackboard: {goals: [{x: 1}, {x: 1.5}, {x: 3}, {x: 5}]}", tree)
	for _, step := range [][2]float64{{3, 4}, {1, 2}, {3.6, 2}, {3.4, 1}, {5, 1}} {
		r.moveTo(step[0], 0)
		r.ticks("")
		goals, _ := r.Machine().Get("goals").List()
		assert.Equal(t, int(step[1]), goals.Len(), "at %v", step[0])
	}
	r.wait(2 * time.Second).ticks("FAILURE")

	start(t, "blackboard: {goals: []}", tree).wait(time.Minute).ticks("")
}

func TestSelectors(t *testing.T) {
	for id, what := range map[string]string{"ControllerSelector": "controller", "PlannerSelector": "planner"} {
		start(t, "", `<`+id+`/>`).ticks("FAILURE")
		r := start(t, "", fmt.Sprintf(`<%s default_%s="Usual" selected_%[2]s="{out}"/>`, id, what))
		expect := func(choice string) {
			t.Helper()
			r.ticks("SUCCESS")
			assert.Equal(t, bt.String(choice), r.Machine().Get("out"))
			r.apply(core.Start{Tree: r.tree})
		}
		assert.True(t, r.Endpoints().Topics[0].QoS.TransientLocal)
		expect("Usual")
		r.apply(core.Publishers{Count: 1})
		r.publish("/"+what+"_selector", fields{"data": "Other"})
		expect("Other")
		r.apply(core.Publishers{})
		expect("Other")
		r.publish("/"+what+"_selector", fields{"data": ""})
		expect("Usual")
	}
}

func TestIsPathValidWaitsForAFreshAnswer(t *testing.T) {
	r := start(t, "", branch(`<IsPathValid path="{path}"/>`), "S", "S")
	r.ticks("B")
	r.setPath(1, 1)
	r.ticks("call IsPathValid", "")
	r.reply(fields{"is_valid": true})
	r.ticks("A", "call IsPathValid")
	// This answer is about a path that has gone.
	r.reply(fields{"is_valid": true})
	r.setPath(2, 2)
	r.ticks("call IsPathValid")
	r.reply(fields{"is_valid": false})
	r.ticks("B", "call IsPathValid")
	r.wait(5 * time.Second).ticks("B")
}

func TestIsPathValidDoesNotRestartItsSiblings(t *testing.T) {
	for _, end := range []func(*rig){
		func(r *rig) { r.reply(fields{"is_valid": false}) },
		func(r *rig) { r.wait(5 * time.Second) },
	} {
		r := start(t, "", `<ReactiveSequence><IsPathValid path="{path}"/><A/></ReactiveSequence>`, "R")
		r.setPath(1, 1)
		r.ticks("call IsPathValid")
		r.reply(fields{"is_valid": true})
		r.ticks("A", "A")
		r.wait(100*ms).ticks("A call IsPathValid", "A")
		r.reply(fields{"is_valid": true})
		r.setPath(2, 2)
		r.ticks("A", "A")
		r.wait(100 * ms).ticks("A call IsPathValid")
		end(r)
		r.ticks("!A FAILURE")
	}
}

func TestClearEntireCostmap(t *testing.T) {
	r := start(t, "blackboard: {number_recoveries: 0}", branch(`<ClearEntireCostmap service_name="clear" server_timeout="50"/>`), "S", "S")
	r.ticks("call ClearEntireCostmap", "")
	r.reply(nil)
	r.ticks("A", "call ClearEntireCostmap")
	r.wait(50 * ms).ticks("B")
	assert.Equal(t, bt.Int(2), r.Machine().Get("number_recoveries"))
	assert.Equal(t, bt.String("no_reply"), r.Machine().Get("failure_reason"))
}

func TestPoseCondition(t *testing.T) {
	r := start(t, `
blackboard: {limit: 2}
conditions:
  IsInside: {pose: {}, when: "hypot(x, y) < limit && abs(yaw) < 2", max_age: 500ms, store: {y: "{seen_y}"}}
  IsNearDock: {pose: {of: dock, in: base_link}, when: x < 9}
`, `<ReactiveSequence><IsInside/><IsNearDock/><A/></ReactiveSequence>`, "R")
	r.link("/tf", "odom", "base_link", tf.Planar(1, 0, 0))
	r.ticks("")
	r.link("/tf_static", "odom", "dock", tf.Planar(5, 0, 0))
	r.link("/tf", "map", "odom", tf.Planar(0, 0.5, math.Pi/2))
	r.ticks("A")
	y, _ := r.Machine().Get("seen_y").Float()
	assert.InDelta(t, 1.5, y, 1e-9)

	// Odometry goes on, but localisation has stopped.
	r.wait(500*ms).link("/tf", "odom", "base_link", tf.Planar(1.1, 0, 0))
	r.ticks("A")
	r.wait(ms).link("/tf", "odom", "base_link", tf.Planar(1.2, 0, 0))
	r.ticks("!A")
	_, err := r.Pose(r.plan.Mission.Nav2.Robot)
	require.NoError(t, err)
	r.wait(500 * ms).ticks("")
	_, err = r.Pose(r.plan.Mission.Nav2.Robot)
	require.ErrorIs(t, err, tf.ErrTooOld)

	r.link("/tf", "map", "odom", tf.Planar(0, 0, 0))
	r.link("/tf", "odom", "base_link", tf.Planar(1.2, 0, 0))
	r.ticks("A")
	r.link("/tf", "odom", "base_link", tf.Planar(2.1, 0, 0))
	r.ticks("!A FAILURE")
}
