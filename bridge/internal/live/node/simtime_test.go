package node_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

// simClock publishes /clock 100 times a second, at a speed that the test sets.
type simClock struct {
	now   time.Duration
	speed time.Duration
}

func newSimClock(r *nodetest.Rig) *simClock {
	const period = 10 * time.Millisecond
	c, publish := &simClock{now: 1000 * time.Second}, r.Advertise("/clock", "rosgraph_msgs/msg/Clock", ros.DefaultQoS())
	r.Peer.Every(period, func() {
		c.now += c.speed * period
		publish(fields{"clock": time.Unix(0, int64(c.now))})
	})
	return c
}

// run goes at ten times speed for so much simulated time, and then stands still.
func (c *simClock) run(r *nodetest.Rig, d time.Duration) {
	end := c.now + d
	c.speed = 10
	r.Until("simulated time to pass", func() bool { return c.now >= end })
	c.speed = 0
}

// reach waits until the node's stamps show that it has read the clock.
func (c *simClock) reach(health *nodetest.Topic) {
	health.Await(func(m *msgs.Message) bool { return stamp(m.Message("header")) == c.now })
}

func stamp(m *msgs.Message) time.Duration {
	return time.Duration(m.Int("stamp.sec"))*time.Second + time.Duration(m.Int("stamp.nanosec"))
}

const timedTree = `<ReactiveSequence><IsSafe/><Timeout msec="10000"><GoTo/></Timeout></ReactiveSequence>`

func startOnSimTime(r *nodetest.Rig) (*robot, *simClock, func(fields)) {
	b, clock, safe := newRobot(r), newSimClock(r), r.Advertise("safe", "std_msgs/msg/Bool", ros.LatchedQoS())
	safe(fields{"data": true})
	r.Start(nil, writeMission(r, timedTree), "-p", "use_sim_time:=true")
	return b, clock, safe
}

func TestFieldReport16TimeoutCountsSimulatedSeconds(t *testing.T) {
	nodetest.Everywhere(t, func(r *nodetest.Rig) {
		status, health := listenToStatus(r), r.Listen("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
		b, clock, _ := startOnSimTime(r)
		goal, began := b.next(1), clock.now
		clock.run(r, 9900*time.Millisecond)
		clock.reach(health)
		assert.Equal(r, ros.GoalExecuting, goal.Status())

		clock.run(r, 100*time.Millisecond)
		assert.Equal(r, 10*time.Second, stamp(status.Await(in(core.Failed)))-began)
		assert.ErrorIs(r, r.Exit(), host.ErrFailed)
		assert.Equal(r, ros.GoalCanceled, goal.Status())
	})
}

func TestFieldReport16APausedClockFiresNoTimeoutButCancelsGoOut(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b, clock, safe := startOnSimTime(r)
		goal := b.next(1)
		clock.run(r, 5*time.Second)
		r.Spin(time.Minute)
		require.Equal(r, ros.GoalExecuting, goal.Status())

		safe(fields{"data": false})
		b.await(goal, ros.GoalCanceled)
		assert.ErrorIs(r, r.Exit(), host.ErrFailed)
	})
}

func TestFieldReport16ABackwardJumpKeepsTimersAndForgetsSamples(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b, clock := newRobot(r), newSimClock(r)
		safe := r.Advertise("safe", "std_msgs/msg/Bool", ros.LatchedQoS())
		safe(fields{"data": true})
		r.Start(nil, writeMission(r, `<Timeout msec="10000"><ReactiveSequence><IsSafe/><GoTo/></ReactiveSequence></Timeout>`), "-p", "use_sim_time:=true")
		first := b.next(1)
		clock.run(r, 6*time.Second)

		r.Spin(time.Second)
		clock.now = time.Second
		b.await(first, ros.GoalCanceled)
		r.AwaitLog("jumped back")
		safe(fields{"data": true})
		second := b.next(1)

		clock.run(r, 3900*time.Millisecond)
		r.Spin(time.Second)
		require.Equal(r, ros.GoalExecuting, second.Status())
		clock.run(r, 100*time.Millisecond)
		b.await(second, ros.GoalCanceled)
	})
}

func TestAGoalWaitsForTheClockAndCanBeCancelledMeanwhile(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b := newRobot(r)
		client := startActive(r, writeMission(r, `<GoTo/>`), "-p", "use_sim_time:=true")
		first := client.Send(nil)
		r.AwaitLog("nothing publishes /clock")
		first.Cancel()
		assert.Equal(r, ros.GoalCanceled, first.End())

		second := client.Send(fields{"payload": "{x: 2}"})
		newSimClock(r)
		b.end(b.next(2), ros.GoalSucceeded)
		assert.Equal(r, ros.GoalSucceeded, second.End())
	})
}
