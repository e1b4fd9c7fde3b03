package node_test

import (
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/node"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

func TestALifecycleFromABadMissionToShutdown(t *testing.T) {
	nodetest.Everywhere(t, func(r *nodetest.Rig) {
		b, status, bond := newRobot(r), listenToStatus(r), r.Listen("bond", "bond/msg/Status")
		health := r.Listen("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
		r.Start(&node.TreeServer{}, "", "-p", "bond:=true")
		client := executeTree(r)
		r.HasDefaultsOf("../../../../config/params/managed.yaml", "bond")
		assert.False(r, client.Send(nil).Accepted)

		require.Empty(r, r.Set("mission", fields{"type": 4, "string_value": writeMission(r, `<GoToo/>`)}))
		assert.False(r, r.Transition("configure"))
		assert.Equal(r, "unconfigured", r.State())
		assert.Regexp(r, `trees.xml:1:\d+: .*GoToo`, status.Await(in(core.Faulted)).Text("reason"))
		health.Await(diagnosed("mission", 2))

		writeMission(r, `<GoTo/>`)
		require.True(r, r.Transition("configure"))
		assert.Contains(r, r.Set("use_sim_time", fields{"type": 1, "bool_value": true}), "only while the node is unconfigured")
		assert.False(r, client.Send(nil).Accepted)

		for _, end := range []string{"deactivate", "shutdown"} {
			require.True(r, r.Transition("activate"))
			bond.Await(func(m *msgs.Message) bool { return m.Bool("active") && m.Text("id") == "espalier" })
			request := client.Send(nil)
			goal := b.next(1)
			require.True(r, r.Transition(end))
			assert.Equal(r, ros.GoalCanceled, goal.Status(), "the transition waits for the goal's end")
			assert.Equal(r, ros.GoalAborted, request.End())
			bond.Await(func(m *msgs.Message) bool { return !m.Bool("active") })
		}
		assert.Equal(r, "finalized", r.State())
		assert.NoError(r, r.Interrupt())
	})
}

func TestCleanupAndConfigureReadTheFilesAgain(t *testing.T) {
	nodetest.Everywhere(t, func(r *nodetest.Rig) {
		b := newRobot(r)
		startActive(r, writeMission(r, `<GoTo x="1"/>`), "-p", "run_on_activate:=true")
		b.next(1)
		writeMission(r, `<GoTo x="2"/>`)
		for _, transition := range []string{"deactivate", "cleanup", "configure", "activate"} {
			require.True(r, r.Transition(transition), transition)
		}
		b.next(2)
	})
}

func TestExecuteTreeRunsTheNamedTreeFromFreshState(t *testing.T) {
	nodetest.Everywhere(t, func(r *nodetest.Rig) {
		b := newRobot(r)
		client := startActive(r, writeMission(r, `<AlwaysFailure/>`,
			`<BehaviorTree ID="Twice"><Sequence><GoTo name="Out"/><Script code="x := x + 1"/><GoTo/></Sequence></BehaviorTree>`))
		for _, c := range []struct {
			payload string
			x       float64
		}{{`{"x": 5}`, 5}, {"", 1}, {"x: 2.5", 2.5}} {
			request := client.Send(fields{"target_tree": "Twice", "payload": c.payload})
			goal := b.next(c.x)
			request.AwaitFeedback("RUNNING: Out")
			b.end(goal, ros.GoalSucceeded)
			b.end(b.next(c.x+1), ros.GoalSucceeded)
			assert.Equal(r, ros.GoalSucceeded, request.End())
			assert.Equal(r, constant(r, request.Result, "SUCCESS"), request.Result.Uint("node_status.status"))
		}
		failing := client.Send(nil)
		assert.Equal(r, ros.GoalAborted, failing.End())
		assert.Equal(r, constant(r, failing.Result, "FAILURE"), failing.Result.Uint("node_status.status"))
	})
}

func constant(r *nodetest.Rig, result *msgs.Message, name string) any {
	constants := result.Message("node_status").Type().Constants
	i := slices.IndexFunc(constants, func(c msgs.Constant) bool { return c.Name == name })
	require.NotEqual(r, -1, i)
	return constants[i].Value
}

func TestATreeThatReadsThePayloadGetsItAsText(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		client := startActive(r, writeMission(r, `<ScriptCondition code="payload == '{kitchen'"/>`))
		assert.Equal(r, ros.GoalSucceeded, client.Send(fields{"payload": "{kitchen"}).End())
		assert.Equal(r, ros.GoalAborted, client.Send(fields{"payload": "hall"}).End())
	})
}

func TestAGoalThatCannotBeUsedIsAbortedAndDisturbsNothing(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b := newRobot(r)
		client := startActive(r, writeMission(r, `<GoTo/>`, `<BehaviorTree ID="Broken"><Fly/></BehaviorTree>`), "-p", "preempt:=true")
		running := client.Send(nil)
		goal := b.next(1)
		for want, request := range map[string]fields{
			`has no tree "Mian"`:  {"target_tree": "Mian"},
			"Fly":                 {"target_tree": "Broken"},
			`did you mean "spot"`: {"payload": "{spott: 1}"},
			"malformed YAML":      {"payload": "{x: 1"},
			"not a mapping":       {"payload": "kitchen"},
			"larger than 1 MiB":   {"payload": strings.Repeat(" ", 1<<20+1)},
		} {
			refused := client.Send(request)
			assert.Equal(r, ros.GoalAborted, refused.End())
			assert.Contains(r, refused.Result.Text("return_message"), want)
		}
		b.end(goal, ros.GoalSucceeded)
		assert.Equal(r, ros.GoalSucceeded, running.End())
	})
}

func TestAnUnusedBadTreeHarmsNoOther(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		r.Unopenable = "/r1/beep"
		b := newRobot(r)
		safe, err := r.Peer.Config().Types.Message("std_msgs/msg/Bool")
		require.NoError(r, err)
		publisher, err := r.Peer.Publisher("safe", safe, ros.LatchedQoS())
		require.NoError(r, err)
		client := startActive(r, writeMission(r, `<AlwaysSuccess/>`,
			`<BehaviorTree ID="BadName"><FollowPath path="{path}" server_name="follow-path"/></BehaviorTree>`,
			`<BehaviorTree ID="BadType"><Sequence><Spin/><Beep/></Sequence></BehaviorTree>`,
			`<BehaviorTree ID="Good"><Sequence><GoTo/><IsSafe/></Sequence></BehaviorTree>`))
		r.Until("a good tree's topic to be open before its first goal", func() bool { return publisher.Subscribers() > 0 })
		for tree, want := range map[string]string{"BadName": "follow-path", "BadType": "no type support"} {
			refused := client.Send(fields{"target_tree": tree})
			assert.Equal(r, ros.GoalAborted, refused.End())
			assert.Contains(r, refused.Result.Text("return_message"), want)
			assert.Equal(r, ros.GoalSucceeded, client.Send(nil).End())
		}
		client.Send(fields{"target_tree": "Good"})
		b.next(1)
	})
}

func TestASecondGoalIsRejectedUnlessItMayPreempt(t *testing.T) {
	nodetest.Everywhere(t, func(r *nodetest.Rig) {
		b := newRobot(r)
		client := startActive(r, writeMission(r, `<GoTo/>`))
		first := client.Send(nil)
		goal := b.next(1)
		assert.False(r, client.Send(nil).Accepted)

		require.Empty(r, r.Set("preempt", fields{"type": 1, "bool_value": true}))
		second := client.Send(fields{"payload": "x: 2"})
		next := b.next(2)
		assert.Equal(r, ros.GoalCanceled, goal.Status(), "the second tree starts once the first one's goal has ended")
		assert.Equal(r, ros.GoalAborted, first.End())
		assert.Contains(r, first.Result.Text("return_message"), node.Preempted)

		second.Cancel()
		assert.Equal(r, ros.GoalCanceled, second.End())
		assert.Equal(r, ros.GoalCanceled, next.Status())
	})
}

func TestACancelEndsAsCanceledOnlyIfTheRobotStopped(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b := newRobot(r)
		b.slow = true
		client := startActive(r, writeMission(r, `<GoTo/>`))
		request := client.Send(nil)
		goal := b.next(1)
		request.Cancel()
		r.Spin(2 * time.Second)
		assert.False(r, request.Status.Ended())
		b.end(goal, ros.GoalCanceled)
		assert.Equal(r, ros.GoalCanceled, request.End())

		request = client.Send(nil)
		b.next(1)
		request.Cancel()
		assert.Equal(r, ros.GoalAborted, request.End())
		assert.Contains(r, request.Result.Text("return_message"), "may still be moving")
		assert.True(r, r.Transition("deactivate"))
		assert.ErrorContains(r, r.Interrupt(), "may still be moving")
	})
}

func TestAManagedNodePausesAndStopsItsTree(t *testing.T) {
	nodetest.Everywhere(t, func(r *nodetest.Rig) {
		b := newRobot(r)
		client := startActive(r, writeMission(r, `<GoTo/>`))
		assert.Equal(r, "no mission is running", trigger(r, "pause").Text("message"))
		request := client.Send(nil)
		b.next(1)
		assert.True(r, trigger(r, "pause").Bool("success"))
		request.AwaitFeedback("PAUSED")
		assert.True(r, trigger(r, "resume").Bool("success"))
		goal := b.next(1)
		assert.True(r, trigger(r, "stop").Bool("success"))
		assert.Equal(r, ros.GoalCanceled, goal.Status())
		assert.Equal(r, ros.GoalAborted, request.End())
		assert.Equal(r, "active", r.State())
	})
}

func TestAnInterruptCancelsAndAnswersTheClient(t *testing.T) {
	nodetest.Everywhere(t, func(r *nodetest.Rig) {
		b := newRobot(r)
		request := startActive(r, writeMission(r, `<GoTo/>`)).Send(nil)
		goal := b.next(1)
		assert.NoError(r, r.Interrupt())
		assert.Equal(r, ros.GoalCanceled, goal.Status())
		assert.Equal(r, ros.GoalAborted, request.End())
	})
}

func TestAnExitingNodeAnswersALateRequestForTheResult(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b := newRobot(r)
		request := startActive(r, writeMission(r, `<GoTo/>`)).Offer(nil)
		goal := b.next(1)
		r.Signal()
		r.AwaitLog("the node is finalized")
		assert.Equal(r, ros.GoalCanceled, goal.Status(), "the robot does not wait for the client")
		r.Spin(500 * time.Millisecond)
		request.AskResult()
		asked := time.Now()
		assert.Equal(r, ros.GoalAborted, request.End())
		assert.NoError(r, r.Exit())
		assert.Less(r, time.Since(asked), 100*time.Millisecond)
	})
}

func TestAClientThatNeverAsksDelaysTheExitByASecond(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b := newRobot(r)
		startActive(r, writeMission(r, `<GoTo/>`)).Offer(nil)
		accepted := time.Now()
		b.next(1)
		assert.NoError(r, r.Interrupt())
		assert.InDelta(r, 1, time.Since(accepted).Seconds(), 0.05)
	})
}

func TestASlowDiskDoesNotStallTheNode(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		var reading atomic.Bool
		disk := make(chan struct{})
		r.Loading.ReadFile = func(path string) ([]byte, error) {
			reading.Store(true)
			<-disk
			return os.ReadFile(path)
		}
		r.Start(&node.TreeServer{}, writeMission(r, `<GoTo/>`), "-p", "autostart:=true")
		r.Until("the read", reading.Load)
		assert.Equal(r, "configuring", r.State())
		close(disk)
		r.AwaitLog("the node is active")
	})
}

func TestABadActionNameIsBadInput(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		r.Start(&node.TreeServer{}, "", "-p", "action_name:=not a name")
		assert.ErrorAs(r, r.Exit(), &executive.Diagnostics{})
	})
}
