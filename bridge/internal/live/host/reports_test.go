package host_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/transports/faulty"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
)

// Each test here is a fault that users have reported in another executive.

const (
	executing, canceling, canceled = ros.GoalExecuting, ros.GoalCanceling, ros.GoalCanceled

	// guardedDrive drives whenever the guard is true.
	guardedDrive = `<KeepRunningUntilFailure><ForceSuccess><ReactiveSequence><Guard/><Drive/></ReactiveSequence></ForceSuccess></KeepRunningUntilFailure>`
)

func TestAGoalHaltedBeforeAcceptanceIsCancelled(t *testing.T) {
	for _, delay := range []time.Duration{200 * time.Millisecond, 30 * time.Second} {
		run(t, `<Parallel success_count="1"><Drive/><Sleep msec="10"/></Parallel>`, func(r *rig) {
			action := r.plan.Actions[0].Type
			other := must(r.robot.ActionClient("drive", action, ros.ActionHandler{}))
			require.NoError(r.t, other.SendGoal(uuid.UUID{0: 7, 15: 1}, action.Goal.Zero()))
			require.NoError(r.t, r.robot.Spin(0))
			r.acceptAfter = delay
			r.pass(period)
			require.Equal(r.t, core.Succeeded, r.View().Phase())
			r.expect(executing, ros.GoalUnknown)
			r.pass(delay - 2*period)
			r.pass(3 * period)
			r.expect(executing, canceled)
		})
	}
}

func TestAGoalWhoseResponseIsLostIsStillTracked(t *testing.T) {
	run(t, `<Fallback><Drive/><Dock/></Fallback>`, func(r *rig) {
		r.stopAfter = time.Second
		r.network.DropNext(faulty.Reply, "send_goal")
		r.network.DropNext(faulty.Sample, "status")
		r.pass(2900 * time.Millisecond)
		require.Equal(r.t, 1, r.logged("Drive failed (accept_timeout)"))
		r.expect(canceling)
		r.pass(200 * time.Millisecond)
		r.expect(canceled, executing)
	})
}

func TestAServerFrozenDuringAReplacementGetsBothCancels(t *testing.T) {
	run(t, `<Follow/>`, func(r *rig) {
		r.pass(period)
		r.port.Freeze()
		require.NoError(r.t, r.Apply(core.SetEntries{Blackboard: map[string]executive.Value{"target": executive.Int(1)}}))
		r.pass(3 * time.Second)
		require.Equal(r.t, core.Failed, r.View().Phase())
		require.ErrorContains(r.t, r.Unconfirmed(), "Follow")
		r.port.Thaw()
		r.pass(period)
		r.expect(canceled, canceled)
		require.NoError(r.t, r.Unconfirmed())
	})
}

func TestResultsThatRaceCancelsLeaveNoGoalBehind(t *testing.T) {
	run(t, guardedDrive, func(r *rig) {
		random := rand.New(rand.NewPCG(4, 0))
		r.network.SetChances(faulty.Chances{MaxDelay: 4 * time.Millisecond, Reorder: 0.5})
		r.network.Add(faulty.Rule{Suffix: "guard"})
		for range 1000 {
			r.say("guard", true)
			r.pass(time.Duration(1+random.IntN(12)) * time.Millisecond)
			if last := len(r.goals) - 1; last >= 0 && random.IntN(2) == 0 {
				r.finish(r.goals[last], []ros.GoalStatus{ros.GoalSucceeded, ros.GoalAborted}[random.IntN(2)])
			}
			r.say("guard", false)
			r.pass(time.Duration(1+random.IntN(12)) * time.Millisecond)
			require.LessOrEqual(r.t, len(r.server.Active()), 1)
			// Results expire, which keeps the status list short.
			time.Sleep(time.Second)
		}
		r.pass(time.Second)
		require.Greater(r.t, len(r.goals), 500)
		require.Empty(r.t, r.server.Active())
		require.Empty(r.t, slices.Collect(r.View().Goals))
		require.Equal(r.t, core.Running, r.View().Phase())
	})
}

func TestAnOperatorsCancelFailsTheLeafAsCanceled(t *testing.T) {
	run(t, `<Drive/>`, func(r *rig) {
		r.pass(period)
		require.NoError(r.t, must(r.robot.CancelClient("drive", ros.ActionHandler{})).Cancel(r.goals[0].ID))
		r.pass(period)
		require.Equal(r.t, 1, r.logged("Drive failed (canceled)"))
	})
}

func TestSlowStopDelaysNothing(t *testing.T) {
	second := `<ForceSuccess><ReactiveSequence><Other/><Lift/></ReactiveSequence></ForceSuccess>`
	run(t, `<Parallel success_count="2" failure_count="2">`+guardedDrive+second+`</Parallel>`, func(r *rig) {
		r.stopAfter = 2 * time.Second
		r.say("guard", true)
		r.say("other", true)
		r.pass(period)
		r.say("guard", false)
		r.pass(100 * time.Millisecond)
		r.say("other", false)
		r.pass(2 * time.Millisecond)
		r.expect(canceling, canceling)
		ticks := r.View().Ticks()
		r.pass(3 * time.Second)
		r.expect(canceled, canceled)
		require.GreaterOrEqual(r.t, r.View().Ticks()-ticks, uint64(3*time.Second/period))
		require.Zero(r.t, r.Stats().Overruns)
		require.Zero(r.t, r.View().Machine().Get("took"), "the halted leaf wrote its result")
	})
}

func TestHigherPriorityWaitsForTheResource(t *testing.T) {
	run(t, `<ReactiveFallback><ReactiveSequence><Guard/><Dock/></ReactiveSequence><Drive/></ReactiveFallback>`, func(r *rig) {
		r.stopAfter = time.Second
		r.say("guard", false)
		r.pass(period)
		r.say("guard", true)
		r.pass(990 * time.Millisecond)
		r.expect(canceling)
		r.pass(period)
		r.expect(canceled, executing)
	})
}

func TestALostResultIsAskedForAgain(t *testing.T) {
	for lost, want := range map[int]string{1: "mission ended: SUCCESS", 100: "Drive failed (result_lost)"} {
		run(t, `<Drive/>`, func(r *rig) {
			r.pass(period)
			r.network.Add(faulty.Rule{Kind: faulty.Reply, Suffix: "get_result", Drop: true, Count: lost})
			r.finish(r.goals[0], ros.GoalSucceeded)
			r.pass(2*time.Second + period)
			require.Equal(r.t, 1, r.logged(want))
		})
	}
}

func TestADeadOrRestartedServerFailsItsLeaf(t *testing.T) {
	for bound, strike := range map[time.Duration]func(*rig){
		faulty.Lease + 250*time.Millisecond: func(r *rig) { r.port.Kill(faulty.Lease) },
		period:                              func(r *rig) { r.startRobot(r.port.Restart(faulty.Lease)) },
	} {
		run(t, `<Drive/>`, func(r *rig) {
			r.pass(period)
			strike(r)
			r.pass(bound)
			require.Equal(r.t, 1, r.logged("Drive failed (server_lost): server lost"))
			require.Equal(r.t, core.Failed, r.View().Phase())
		})
	}
}

func TestSilentHourLongGoalIsLeftAlone(t *testing.T) {
	run(t, `<Drive/>`, func(r *rig) {
		r.pass(period)
		for range 3600 {
			time.Sleep(time.Second)
			r.pass(time.Millisecond)
		}
		r.expect(executing)
		r.finish(r.goals[0], ros.GoalSucceeded)
		r.pass(period)
		require.Equal(r.t, core.Succeeded, r.View().Phase())
	})
}

func TestServiceAsGuardIsReportedAsFlapping(t *testing.T) {
	run(t, `<ReactiveSequence><Ask/><Drive/></ReactiveSequence>`, func(r *rig) {
		trigger := r.plan.Services[0].Type
		must(r.robot.Server("ask", trigger, func(request ros.Request) {
			r.robot.After(100*time.Millisecond, func() { require.NoError(r.t, request.Reply(trigger.Response.Zero())) })
		}))
		r.pass(25 * time.Second)
		require.Greater(r.t, len(r.goals), 100)
		require.Equal(r.t, 3, r.logged("Drive is flapping"))
		require.Less(r.t, r.logged("Drive halted"), 40)
	})
}
