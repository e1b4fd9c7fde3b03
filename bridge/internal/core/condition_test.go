package core_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

func guardWith(keys string) string {
	return "conditions:\n  Guard: {topic: guard, type: std_msgs/msg/Bool, when: data, " + keys + "}\n"
}

func TestInvertedSilenceIsNoPermission(t *testing.T) {
	r := start(t, `
conditions:
  IsBatteryLow: {topic: battery, type: sensor_msgs/msg/BatteryState, when: percentage < limit, max_age: 1s}`+drives,
		`<ReactiveSequence><Inverter><IsBatteryLow limit="0.2"/></Inverter><Drive/></ReactiveSequence>`)
	r.expect(time.Minute)
	assert.Contains(t, r.lines, "IsBatteryLow has been unknown for 2s: no sample yet; check the topic /battery")
	r.publish(0, map[string]any{"percentage": 0.9})
	r.expect(0, "goal 1 Drive")
	r.accept(1)
	r.expect(time.Second)
	r.expect(1, "cancel 1")
	assert.Equal(t, core.Running, r.Phase())
}

func TestASlowTopicHoldsItsGuardSteady(t *testing.T) {
	r := start(t, "tick_rate: 100"+guard+drives, guardedDrive)
	r.say(true)
	r.expect(0, "goal 1 Drive")
	r.accept(1)
	for range 20 {
		r.expect(time.Second)
		r.say(true)
	}
	assert.EqualValues(t, 2001, r.Ticks())
}

func TestAFreshConditionIgnoresOlderSamples(t *testing.T) {
	r := start(t, guardWith("fresh: true"), `<Sequence><Sleep msec="100"/><Guard/></Sequence>`)
	r.say(true)
	r.run(time.Second + time.Millisecond)
	assert.Equal(t, core.Running, r.Phase())
	r.say(true)
	r.run(0)
	assert.Equal(t, core.Succeeded, r.Phase())
}

func TestAGuardThatIsFalseForOneSampleGetsItsTick(t *testing.T) {
	r := start(t, guard+drives, guardedDrive)
	r.say(true)
	r.expect(time.Millisecond, "goal 1 Drive")
	r.say(false)
	r.say(true)
	r.expect(0, "cancel 1")
}

func TestAGuardThatIsTrueForOneSampleStartsNothing(t *testing.T) {
	r := start(t, guard+drives, guardedDrive)
	r.run(time.Millisecond)
	r.say(true)
	r.say(false)
	r.expect(time.Second)
}

func TestUnknownHasManyCauses(t *testing.T) {
	for why, cause := range map[string]func(*rig){
		"no publisher is left": func(r *rig) { r.apply(core.Publishers{}) },
		"garbled":              func(r *rig) { r.apply(core.Sample{Problem: "garbled"}) },
		"no sample yet":        func(r *rig) { r.now.ROS -= time.Minute },
	} {
		r := start(t, guard+drives, guardedDrive)
		r.apply(core.Publishers{Count: 1})
		r.say(true)
		r.expect(time.Millisecond, "goal 1 Drive")
		cause(r)
		r.expect(0, "cancel 1")
		assert.Contains(t, r.lines, "Guard is unknown: "+why+" on /guard")
	}
}

func TestAnExpressionThatCannotBeEvaluatedIsUnknown(t *testing.T) {
	r := start(t, `
conditions:
  Clear: {topic: scan, type: sensor_msgs/msg/LaserScan, when: "ranges[2] > 1", store: {range_max: "{reach}"}}`, `<Clear/>`)
	r.publish(0, map[string]any{"ranges": []float32{5}})
	r.run(time.Second)
	assert.Equal(t, core.Running, r.Phase())
	r.publish(0, map[string]any{"ranges": []float32{5, 5, 5}, "range_max": 8})
	r.run(0)
	assert.Equal(t, core.Succeeded, r.Phase())
	assert.Equal(t, executive.Float(8), r.Machine().Get("reach"))
}

func TestAConditionSeesTheBlackboardOfItsTick(t *testing.T) {
	r := start(t, `
blackboard: {limit: 0.0}
conditions:
  Above: {topic: level, type: std_msgs/msg/Float64, when: data > limit}`, `<Sequence><Script code="limit = 9"/><Above/></Sequence>`)
	r.publish(0, map[string]any{"data": 5})
	r.run(0)
	assert.Equal(t, core.Failed, r.Phase())
}

func TestOnUnknownWaitsForDiscovery(t *testing.T) {
	r := start(t, guardWith("on_unknown: failure"), `<Guard/>`)
	r.run(2*time.Second - 1)
	assert.Equal(t, core.Running, r.Phase())
	r.run(1)
	assert.Equal(t, core.Failed, r.Phase())
}

func TestGiveUpAfterIsAFault(t *testing.T) {
	r := start(t, guardWith("give_up_after: 5s"), `<Guard/>`)
	r.run(5 * time.Second)
	assert.Equal(t, core.Faulted, r.Phase())
	assert.Contains(t, r.Reason(), "gave up after 5s of unknown on /guard: no sample yet")
}

func TestHoldForDelaysPermissionButNotItsLoss(t *testing.T) {
	r := start(t, guardWith("hold_for: 1s")+drives, `<KeepRunningUntilFailure><ForceSuccess>`+guardedDrive+`</ForceSuccess></KeepRunningUntilFailure>`)
	r.say(true)
	r.expect(900 * time.Millisecond)
	r.say(false)
	r.say(true)
	r.expect(time.Second - 1)
	r.expect(1, "goal 1 Drive")
	r.say(false)
	r.expect(0, "cancel 1")
	r.finish(1, goals.StatusCanceled)
	r.say(true)
	r.expect(time.Second - 1)
	r.expect(1, "goal 2 Drive")
}

func TestWokenTicksAreCappedAndGuardsGoFirst(t *testing.T) {
	r := start(t, guard+drives, `<ReactiveSequence><Guard/><Parallel><Drive/><Repeat num_cycles="-1"><AlwaysSuccess/></Repeat></Parallel></ReactiveSequence>`)
	r.say(true)
	r.expect(time.Second+time.Microsecond, "goal 1 Drive")
	assert.InDelta(t, 1050, r.Ticks(), 50)
	r.say(false)
	r.expect(0, "cancel 1")
}

func TestNoGoalIsUncancelledAfterItsGuardWasFalse(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		r := start(t, guard+drives+"invariants: [{while: Drive, holds: Guard}]",
			`<KeepRunningUntilFailure><ForceSuccess>`+guardedDrive+`</ForceSuccess></KeepRunningUntilFailure>`)
		for range 100 {
			before, tripped := r.Snapshot().Tracker.Last, false
			for range random.IntN(4) {
				value := random.IntN(4) > 0
				r.say(value)
				tripped = tripped || !value
			}
			r.run(time.Duration(5+random.IntN(30)) * time.Millisecond)
			for _, g := range r.Snapshot().Tracker.Goals {
				require.False(t, tripped && g.ID <= before && g.Claim != goals.Halted, "seed %d", seed)
				if r.accept(g.ID); g.Claim == goals.Halted {
					r.finish(g.ID, goals.StatusCanceled)
				}
			}
		}
		require.NotZero(t, r.last(core.CancelGoal).Goal)
		require.NotContains(t, strings.Join(r.lines, "\n"), "invariant broken", "seed %d", seed)
	}
}

func TestASteadyStepDoesNotAllocate(t *testing.T) {
	r := start(t, guardWith("qos: reliable")+drives, guardedDrive)
	r.say(true)
	r.run(0)
	r.accept(1)
	r.run(time.Second)
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		r.now.Steady += 20 * time.Millisecond
		r.core.Step(r.now)
		r.core.Next()
	}))
}
