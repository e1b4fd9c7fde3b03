package nav2_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

const ms = time.Millisecond

// paced puts a decorator over A where trees have it: ahead of a child that runs on.
func paced(id, attributes string) string {
	return `<PipelineSequence><` + id + ` ` + attributes + `><A/></` + id + `><B/></PipelineSequence>`
}

func TestRateController(t *testing.T) {
	r := start(t, "", paced("RateController", `hz="2"`), "RSSRRSF", "R")
	r.ticks("A")
	r.wait(300*ms).ticks("A B", "B")
	r.wait(499 * ms).ticks("B")
	r.wait(ms).ticks("A B", "B")
	r.wait(500*ms).ticks("A B", "A B", "A B", "B")
	r.wait(500 * ms).ticks("A !B FAILURE")
}

func TestRateControllerDoesNotRestartOnFailure(t *testing.T) {
	// Parents reset a child that fails, so only the timer can show this.
	r := start(t, "", looping(`<RateController hz="1"><A/></RateController>`), "RF")
	r.ticks("A")
	r.wait(400 * ms).ticks("A")
	deadline, _ := r.Machine().NextDeadline()
	assert.Equal(t, time.Second, deadline)
	r.ticks("A", "A")
}

func TestRateControllerFollowsTreeTime(t *testing.T) {
	r := start(t, "", paced("RateController", ""), "S", "R")
	r.ticks("A B")
	r.now.Steady += time.Minute
	r.ticks("B")
	r.wait(100 * ms).ticks("A B")
}

func TestDistanceController(t *testing.T) {
	r := start(t, "", paced("DistanceController", `distance="2"`), "SRS", "R")
	r.ticks("", "")
	r.moveTo(1, 0)
	r.ticks("A B", "B")
	r.moveTo(2.9, 0)
	r.ticks("B")
	r.moveTo(1, 2)
	r.ticks("A B")
	r.moveTo(1, 1)
	r.ticks("A B")
	r.moveTo(1, 2.9)
	r.ticks("B")
	r.wait(1001 * ms).ticks("!B FAILURE")
}

func TestDistanceControllerGivesUpOnTF(t *testing.T) {
	r := start(t, "", paced("DistanceController", ""), "S", "R")
	r.wait(9 * time.Second).ticks("")
	out := r.core.Tick(r.wait(time.Second).now)
	assert.Equal(t, core.Failed, r.Phase())
	assert.Regexp(t, `^DistanceController failed \(no_pose\): .*base_link`, out.Notices[0].String())
}

func TestSpeedController(t *testing.T) {
	r := start(t, "", paced("SpeedController", `min_rate="0.5" max_rate="2" max_speed="1.5"`), "S", "R")
	drive := func(x, y float64) {
		r.publish("/odom", fields{"twist": fields{"twist": fields{"linear": fields{"x": x, "y": y}}}})
	}
	period := func(d time.Duration) {
		t.Helper()
		r.wait(d - ms).ticks("B")
		r.wait(ms).ticks("A B")
	}
	r.ticks("A B")
	period(500 * ms)
	drive(9, 0)
	r.wait(301 * ms)
	drive(0.6, 0)
	drive(0, 0.8)
	period(2*time.Second - 301*ms)
	drive(-9, 0)
	period(time.Second)
	drive(0, 0)
	period(500 * ms)

	r.apply(newGoal(1, 1))
	r.ticks("A B")
	period(500 * ms)
	period(2 * time.Second)
}

func TestGoalUpdatedController(t *testing.T) {
	r := start(t, "", paced("GoalUpdatedController", ""), "RSSRS", "R")
	r.ticks("A", "A B", "B")
	r.apply(newGoal(1, 1))
	r.ticks("A B", "B")
	r.apply(newGoal(1, 1))
	r.ticks("B")

	r.apply(newGoal(2, 2))
	r.ticks("A B")
	r.apply(newGoal(3, 3))
	r.ticks("A B", "A B", "B")
}

func TestGoalUpdater(t *testing.T) {
	r := start(t, "blackboard: {goal: {header: {stamp: 5}, pose: {x: 1}}}", `<GoalUpdater input_goal="{goal}" output_goal="{out}"><A/></GoalUpdater>`, "RRRRRF")
	expect := func(x float64) {
		t.Helper()
		r.ticks("A")
		assert.InDelta(t, x, r.message("out").Float("pose.position.x"), 0)
	}
	update := func(stamp int, x float64) {
		r.publish("/goal_update", fields{"header": fields{"stamp": fields{"sec": stamp}}, "pose": fields{"position": fields{"x": x}}})
	}
	expect(1)
	update(0, 2)
	expect(1)
	update(5, 3)
	expect(1)
	update(6, 4)
	expect(4)
	r.apply(core.Publishers{Count: 1})
	r.apply(core.Publishers{})
	expect(4)
	r.ticks("A FAILURE")
}

func TestPathLongerOnApproach(t *testing.T) {
	const tree = `<ReactiveSequence><PathLongerOnApproach path="{path}"><A/></PathLongerOnApproach><B/></ReactiveSequence>`
	near, detour := []float64{0, 0, 2, 0}, []float64{0, 0, 1, 3, 2, 0}
	for name, paths := range map[string][2][]float64{
		"far from the goal": {{-1, 0, 2, 0}, {-1, 0, 1, 9, 2, 0}},
		"not long enough":   {near, {0, 0, 1, 1.7, 2, 0}},
		"another goal":      {near, {0, 0, 1, 3, 2, 1}},
		"as many poses":     {near, {-9, 0, 2, 0}},
		"no old path":       {{}, detour},
		"no new path":       {near, {}},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, "", tree, "R", "R")
			r.setPath(paths[0]...)
			r.ticks("B")
			r.setPath(paths[1]...)
			r.ticks("B")
		})
	}
	r := start(t, "", tree, "RRSRF", "R")
	r.ticks("B")
	r.setPath(near...)
	r.ticks("B")
	r.setPath(detour...)
	r.ticks("A !B", "A", "A B", "B")

	r.setPath(near...)
	r.ticks("B")
	r.setPath(detour...)
	r.ticks("A !B")
	r.setPath(near...)
	r.ticks("!A B")
	r.setPath(detour...)
	r.ticks("A !B FAILURE")
}
