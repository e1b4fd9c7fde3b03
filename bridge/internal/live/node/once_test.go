package node_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

func TestANodeThatRunsOnceIsAWholeROSNode(t *testing.T) {
	nodetest.Everywhere(t, func(r *nodetest.Rig) {
		b, status := newRobot(r), listenToStatus(r)
		rosout, health := r.Listen("/rosout", "rcl_interfaces/msg/Log"), r.Listen("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
		r.Start(nil, "", "-p", "mission:="+writeMission(r, `<GoTo name="Out"/>`))
		goal := b.next(1)

		assert.Equal(r, "Main", status.Await(in(core.Running, "Out")).Text("tree"))
		line := rosout.Await(func(m *msgs.Message) bool { return strings.Contains(m.Text("msg"), "Out: goal") })
		assert.Equal(r, "r1.espalier", line.Text("name"))
		health.Await(diagnosed("mission", 0))
		r.HasDefaultsOf("../../../../config/params/espalier.yaml", "mission")
		assert.Contains(r, r.Set("mission", fields{"type": 4}), "read-only")

		b.end(goal, ros.GoalAborted)
		assert.ErrorIs(r, r.Exit(), host.ErrFailed)
		assert.Regexp(r, "Out.*aborted", status.Await(in(core.Failed)).Text("reason"))
	})
}

func TestParametersChooseTheTreeAndItsEntries(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b := newRobot(r)
		mission := writeMission(r, `<AlwaysFailure/>`, `<BehaviorTree ID="Other"><Sequence><GoTo/><GoToSpot/></Sequence></BehaviorTree>`)
		file := r.File("params.yaml", `
/**:
  ros__parameters: {for_another_node: 1}
/**/espalier:
  ros__parameters:
    tree: Other
    use_sim_tim: true
    blackboard: {x: 4, spot: {x: 7.5}}
`)
		r.Start(nil, mission, "--params-file", file)
		b.end(b.next(4), ros.GoalSucceeded)
		spot := b.next(7.5)
		assert.Equal(r, 2.0, spot.Goal.Float("pose.pose.position.y"), "the record's other field stays")
		b.end(spot, ros.GoalSucceeded)
		require.NoError(r, r.Exit())
		assert.Contains(r, r.Logged(), `params.yaml:7: unknown parameter "use_sim_tim" (did you mean "use_sim_time"?)`)
		assert.NotContains(r, r.Logged(), "for_another_node")
	})
}

func TestBadParametersStopTheNodeBeforeAnythingMoves(t *testing.T) {
	for parameter, want := range map[string]string{
		"blackboard.spott:=1": `an entry "spott" (did you mean "spot"?)`,
		"tree:=Mian":          `has no tree "Mian"`,
		"use_sim_time:=1":     "takes a bool",
		"mission:=''":         "no mission is given",
	} {
		nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
			b := newRobot(r)
			r.Start(nil, "", "-p", "mission:="+writeMission(r, `<GoTo/>`), "-p", parameter)
			err := r.Exit()
			assert.ErrorAs(r, err, &executive.Diagnostics{})
			assert.ErrorContains(r, err, want)
			assert.Empty(r, b.goals)
		})
	}
}

func TestLogsCanBeTurnedOff(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		rosout := r.Listen("/rosout", "rcl_interfaces/msg/Log")
		r.Start(nil, writeMission(r, `<Sleep msec="500"/>`), "--disable-stdout-logs", "--disable-rosout-logs")
		require.NoError(r, r.Exit())
		assert.Empty(r, r.Logged())
		assert.Empty(r, rosout.Messages)
	})
}

func TestFieldReport19PauseDuringTheSecondOfThreeWaypoints(t *testing.T) {
	nodetest.Everywhere(t, func(r *nodetest.Rig) {
		b, status := newRobot(r), listenToStatus(r)
		r.Start(nil, writeMission(r, `<Sequence><GoTo x="1"/><GoTo name="Second" x="2"/><GoTo x="3"/></Sequence>`))
		b.end(b.next(1), ros.GoalSucceeded)
		second := b.next(2)

		assert.True(r, trigger(r, "pause").Bool("success"))
		assert.Equal(r, ros.GoalCanceled, second.Status(), "the reply waits for the goal's end")
		status.Await(in(core.Paused, "Second"))
		assert.Len(r, b.goals, 2)

		assert.True(r, trigger(r, "resume").Bool("success"))
		b.end(b.next(2), ros.GoalSucceeded)
		b.end(b.next(3), ros.GoalSucceeded)
		require.NoError(r, r.Exit())
		assert.Len(r, b.goals, 4)
		status.Await(in(core.Succeeded))
	})
}

func TestAPauseFreezesTimeAndResumingReadsTheGuardsAgain(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b, safe := newRobot(r), r.Advertise("safe", "std_msgs/msg/Bool", ros.LatchedQoS())
		safe(fields{"data": true})
		r.Start(nil, writeMission(r, `<ReactiveSequence><IsSafe/><Timeout msec="5000"><GoTo/></Timeout></ReactiveSequence>`))
		b.next(1)
		trigger(r, "pause")
		r.Spin(time.Minute)
		trigger(r, "resume")
		b.next(1)

		trigger(r, "pause")
		safe(fields{"data": false})
		r.Spin(time.Second)
		assert.False(r, r.Exited())
		trigger(r, "resume")
		assert.ErrorIs(r, r.Exit(), host.ErrFailed)
		assert.Len(r, b.goals, 2)
	})
}

func TestAPauseSaysWhenAGoalDoesNotStop(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b, health := newRobot(r), r.Listen("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
		b.slow = true
		r.Start(nil, writeMission(r, `<GoTo/>`))
		goal := b.next(1)
		reply := trigger(r, "pause")
		assert.False(r, reply.Bool("success"))
		assert.Contains(r, reply.Text("message"), "may still be moving")
		health.Await(diagnosed("goals", 2))
		b.end(goal, ros.GoalCanceled)
		health.Await(diagnosed("goals", 0))
	})
}

func TestTheStopServiceEndsTheRunCleanly(t *testing.T) {
	nodetest.Everywhere(t, func(r *nodetest.Rig) {
		b := newRobot(r)
		r.Start(nil, writeMission(r, `<GoTo/>`))
		goal := b.next(1)
		assert.True(r, trigger(r, "stop").Bool("success"))
		assert.Equal(r, ros.GoalCanceled, goal.Status())
		assert.NoError(r, r.Exit())
	})
}

func TestABusyTreeDoesNotFloodTheStatusTopic(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		status := listenToStatus(r)
		r.Start(nil, writeMission(r, `<Repeat num_cycles="300"><Sequence><Sleep name="A" msec="3"/><Sleep name="B" msec="4"/></Sequence></Repeat>`))
		require.NoError(r, r.Exit())
		status.Await(in(core.Succeeded))
		assert.InDelta(r, 27, len(status.Messages), 20)
	})
}
