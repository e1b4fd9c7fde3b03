package host_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/live/store"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

// disk takes its time over each write, and may fail it. With a store it really writes.
type disk struct {
	mu           sync.Mutex
	takes        time.Duration
	err          error
	store        *store.Store
	last         *core.Checkpoint
	writes, cost int
}

func (d *disk) Write(checkpoint *core.Checkpoint) (cost int, err error) {
	d.with(func() { err = d.err })
	time.Sleep(d.takes)
	if d.store != nil {
		cost, err = d.store.Write(checkpoint)
	}
	if err == nil {
		d.with(func() { d.last, d.writes, d.cost = checkpoint, d.writes+1, d.cost+cost })
	}
	return cost, err
}

func (d *disk) with(do func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	do()
}

func (d *disk) lasting() (lasting core.Lasting) {
	d.with(func() {
		if d.last != nil {
			lasting = d.last.Restart().Lasting
		}
	})
	return lasting
}

func runOn(t *testing.T, d *disk, tree string, test func(*rig)) {
	runWith(t, func(*plan.Plan) host.Options { return host.Options{Store: d} }, tree, func(r *rig) {
		test(r)
		time.Sleep(d.takes) // for a write that is under way
	})
}

const guarded = `<ReactiveSequence><WaitUntil><Guard/></WaitUntil><Drive/></ReactiveSequence>`

// hold says the same until a guard has been discovered.
func (r *rig) hold(value bool) {
	r.pass(3 * time.Second)
	r.say("guard", value)
}

func TestAGoalWaitsForASlowDiskAndItsCancelDoesNot(t *testing.T) {
	d := &disk{takes: 3 * time.Second}
	runOn(t, d, guarded, func(r *rig) {
		r.pass(time.Second)
		r.hold(true)
		r.pass(d.takes - period)
		r.expect()
		r.pass(2 * period)
		r.expect(ros.GoalExecuting)
		assert.Len(r.t, d.lasting().InDoubt, 1)
		assert.Zero(r.t, r.logged("accept_timeout"))
		r.say("guard", false)
		r.pass(period / 2)
		r.expect(canceled)
	})
}

func TestAGoalThatIsHaltedWhileItWaitsNeverLeaves(t *testing.T) {
	runOn(t, &disk{takes: time.Second}, guarded, func(r *rig) {
		r.hold(true)
		r.pass(time.Second / 2)
		r.say("guard", false)
		r.pass(period)
		assert.True(r.t, r.View().Settled(), "nothing is left to stop")
		r.pass(3 * time.Second)
		r.expect()
	})
}

func TestADiskThatFailsEndsTheMissionAtItsLastSafeState(t *testing.T) {
	d := &disk{}
	runOn(t, d, `<Parallel><Drive/><Sequence><Sleep msec="20000"/><Lift/></Sequence></Parallel>`, func(r *rig) {
		r.pass(time.Second)
		d.with(func() { d.err = errors.New("no space left") })
		r.pass(18*time.Second + host.DiskPatience)
		r.expect(ros.GoalExecuting)
		assert.Positive(r.t, r.logged("cannot write the mission's state, so nothing new starts: no space left"))
		r.pass(2 * time.Second)
		r.expect(canceled)
		assert.ErrorContains(r.t, r.Result(), "its state cannot be written: no space left")
		d.with(func() { d.err = nil })
		r.pass(time.Minute)
		assert.Len(r.t, d.lasting().InDoubt, 1, "the next start takes it up")
	})
}

func TestADiskThatRecoversLetsTheGoalGo(t *testing.T) {
	d := &disk{err: errors.New("no space left")}
	runOn(t, d, `<Drive/>`, func(r *rig) {
		r.pass(3 * time.Second)
		r.expect()
		d.with(func() { d.err = nil })
		r.pass(time.Second)
		r.expect(ros.GoalExecuting)
	})
}

func TestTheEndOfOneGoalSharesAWriteWithTheNext(t *testing.T) {
	d := &disk{takes: 5 * time.Millisecond}
	runOn(t, d, `<Sequence><Drive/><Dock/><Sleep msec="60000"/></Sequence>`, func(r *rig) {
		r.pass(time.Second)
		var before int
		d.with(func() { before = d.writes })
		r.finish(r.goals[0], ros.GoalSucceeded)
		r.pass(d.takes * 3 / 2)
		require.Len(r.t, r.goals, 2)
		r.pass(time.Second)
		d.with(func() { assert.Equal(r.t, before+1, d.writes) })
		r.finish(r.goals[1], ros.GoalSucceeded)
		r.pass(2 * period)
		assert.Empty(r.t, d.lasting().InDoubt, "an end is written by itself too")
	})
}

func TestAMessageThatMayNotHaveLeftIsRepeatedOnRequest(t *testing.T) {
	d := &disk{}
	runOn(t, d, `<Sequence><Tell/><Announce/><Sleep msec="60000"/></Sequence>`, func(r *rig) {
		// With no subscriber yet, the publisher holds them.
		r.pass(time.Second)
		var restart core.Restart
		d.with(func() { restart = d.last.Restart() })
		r.pass(time.Second)
		assert.Empty(r.t, d.lasting().Unsent)

		var heard []string
		text := must(r.robot.Config().Types.Message("std_msgs/msg/String"))
		must(r.robot.Subscribe("news", text, ros.SubscribeOptions{
			Message: func(m *msgs.Message) { heard = append(heard, m.Text("data")) },
		}))
		require.NoError(r.t, r.Apply(restart))
		r.pass(time.Second)
		assert.Empty(r.t, heard)
		assert.Equal(r.t, 1, r.logged("Tell: its message on /news may not have left"))
		require.NoError(r.t, r.Apply(core.Resume{}))
		r.pass(time.Second)
		assert.Equal(r.t, []string{"again"}, heard)
	})
}

func TestAWaitForAGuardAfterARestartIsNoOverrun(t *testing.T) {
	runOn(t, &disk{}, guarded, func(r *rig) {
		r.hold(true)
		r.pass(time.Second)
		require.NoError(r.t, errors.Join(r.Apply(r.View().Checkpoint(nil).Restart()), r.Apply(core.Resume{})))
		r.hold(true)
		r.pass(time.Second)
		r.expect(canceled, ros.GoalExecuting)
		assert.Zero(r.t, r.Stats().Overruns)
	})
}

// driveWithFeedback gives the bytes that a drive with feedback at 20 Hz costs the disk.
func driveWithFeedback(t *testing.T, length time.Duration) int {
	d, folder := &disk{}, t.TempDir()
	options := func(loaded *plan.Plan) host.Options {
		d.store = must(store.Open(folder, loaded))
		return host.Options{Store: d}
	}
	runWith(t, options, `<Timeout msec="86400000"><Watch/></Timeout>`, func(r *rig) {
		r.pass(time.Second)
		feedback := must(r.robot.Config().Types.Action("nav2_msgs/action/Wait")).Feedback
		const gap = 50 * time.Millisecond
		for left := int64(length / gap); left > 0; left-- {
			fields := map[string]any{"time_left": map[string]any{"sec": left}}
			require.NoError(r.t, r.goals[0].Feedback(must(feedback.New(fields))))
			for end := time.Now().Add(gap); time.Now().Before(end); {
				require.NoError(r.t, errors.Join(r.robot.Spin(0), r.Turn(time.Until(end))))
			}
		}
		assert.Equal(r.t, "1", r.View().Machine().Get("left").String())
		assert.Greater(r.t, d.lasting().Run.TreeTime, length-10*time.Second, "its timer is kept up to date")
	})
	require.NoError(t, d.store.Close())
	return d.cost
}

func TestFeedbackIsWrittenSeldom(t *testing.T) {
	assert.Less(t, driveWithFeedback(t, time.Minute), 10_000_000/60)
}

func TestAPauseOfAMissionThatARestartLeftPausedIsWritten(t *testing.T) {
	d := &disk{}
	runOn(t, d, guarded, func(r *rig) {
		r.hold(true)
		r.pass(time.Second)
		require.NoError(r.t, errors.Join(r.Apply(r.View().Checkpoint(nil).Restart()), r.Apply(core.Resume{})))
		r.pass(time.Second)
		require.Equal(r.t, core.Running, d.lasting().Run.Phase)
		require.NoError(r.t, r.Apply(core.Pause{}))
		r.pass(period)
		assert.Equal(r.t, core.Paused, d.lasting().Run.Phase)
	})
}

func TestAMissionThatADiskBrokeOffCanBeGivenUp(t *testing.T) {
	d := &disk{}
	runOn(t, d, `<Sequence><Drive/><Tell/><Dock/></Sequence>`, func(r *rig) {
		r.pass(time.Second)
		d.with(func() { d.err = errors.New("no space left") })
		r.finish(r.goals[0], ros.GoalSucceeded)
		r.pass(2 * host.DiskPatience)
		assert.Equal(r.t, 1, r.logged("last messages were not published"))
		r.GiveUp()
		r.pass(time.Second)
		require.ErrorContains(r.t, r.Unsaved(), "no space left")
		require.NotZero(r.t, d.lasting())
		d.with(func() { d.err = nil })
		r.pass(time.Second)
		require.NoError(r.t, r.Unsaved())
		assert.Zero(r.t, d.lasting())
	})
}
