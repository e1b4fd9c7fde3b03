package node_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/node"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
)

const twoLegs = `<Sequence><GoTo x="7"/><GoTo name="Home"/></Sequence>`

func withState(r *nodetest.Rig, more ...string) []string {
	return append([]string{"-p", "state:=" + filepath.Join(r.Folder, "state")}, more...)
}

// interruptSecondLeg leaves a stored mission.
func interruptSecondLeg(b *robot, x float64) {
	b.end(b.next(7), ros.GoalSucceeded)
	second := b.next(x)
	require.NoError(b, b.Interrupt())
	require.Equal(b, ros.GoalCanceled, second.Status())
}

func TestAMissionThatASignalEndedWaitsForResumeAndThenStartsAfresh(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b, status, mission := newRobot(r), listenToStatus(r), writeMission(r, twoLegs)
		r.Start(nil, mission, withState(r, "-p", "blackboard.x:=3.0")...)
		interruptSecondLeg(b, 3)

		r.Start(nil, mission, withState(r)...)
		status.Await(in(core.Paused, "Home"))
		r.AwaitLog("ros2 service call /r1/espalier/resume")
		r.Spin(10 * time.Second)
		require.Len(r, b.goals, 2, "nothing moves")
		require.True(r, trigger(r, "resume").Bool("success"))
		b.end(b.next(3), ros.GoalSucceeded)
		require.NoError(r, r.Exit())

		r.Start(nil, mission, withState(r)...)
		b.next(7)
		require.True(r, trigger(r, "stop").Bool("success"))
		require.NoError(r, r.Exit())

		r.Start(nil, mission, withState(r)...)
		b.end(b.next(7), ros.GoalSucceeded)
		b.next(1)
	})
}

func TestResumeAutoCarriesOnUnlessAnOperatorPaused(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b, mission := newRobot(r), writeMission(r, twoLegs)
		r.Start(nil, mission, withState(r)...)
		interruptSecondLeg(b, 1)
		r.Start(nil, mission, withState(r)...)
		r.AwaitLog("and is paused")
		require.NoError(r, r.Interrupt())

		r.Start(nil, mission, withState(r, "-p", "resume:=auto")...)
		b.next(1)
		require.True(r, trigger(r, "pause").Bool("success"))
		require.NoError(r, r.Interrupt())
		r.Start(nil, mission, withState(r, "-p", "resume:=auto")...)
		r.Spin(10 * time.Second)
		require.Len(r, b.goals, 3)
		trigger(r, "resume")
		b.next(1)
	})
}

func TestTheStateOfAnotherTreeWaitsForResumeNever(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b := newRobot(r)
		r.Start(nil, writeMission(r, twoLegs), withState(r)...)
		interruptSecondLeg(b, 1)
		mission := writeMission(r, `<GoTo x="5"/>`)
		r.Start(nil, mission, withState(r, "-p", "resume:=auto")...)
		require.ErrorAs(r, r.Exit(), &executive.Diagnostics{})
		assert.Regexp(r, "the tree Main has changed.*--resume never", r.Exit().Error())
		r.Start(nil, mission, withState(r, "-p", "resume:=later")...)
		assert.ErrorContains(r, r.Exit(), "it must be paused, auto or never")

		r.Start(&node.TreeServer{}, mission, withState(r, "-p", "run_on_activate:=true")...)
		require.False(r, r.Transition("configure"))
		require.Empty(r, r.Set("resume", fields{"type": 4, "string_value": "never"}))
		require.True(r, r.Transition("configure") && r.Transition("activate"))
		b.next(5)
		assert.FileExists(r, filepath.Join(r.Folder, "state", "set-aside", "mission.0.state"))
	})
}

func TestARequestOutlastsItsClientAndNotADeactivation(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b, status := newRobot(r), listenToStatus(r)
		mission := writeMission(r, `<AlwaysFailure/>`, `<BehaviorTree ID="Errand">`+twoLegs+`</BehaviorTree>`)
		errand := fields{"target_tree": "Errand", "payload": "{x: 4}"}
		client := startActive(r, mission, withState(r)...)
		client.Send(errand)
		interruptSecondLeg(b, 4)

		r.Start(&node.TreeServer{}, mission, withState(r, "-p", "resume:=auto")...)
		require.True(r, r.Transition("configure"))
		r.Spin(5 * time.Second)
		require.Len(r, b.goals, 2, "an inactive node moves nothing")
		require.True(r, r.Transition("activate"))
		b.end(b.next(4), ros.GoalSucceeded)
		assert.Equal(r, "Errand", status.Await(in(core.Succeeded)).Text("tree"))

		client.Send(errand)
		b.next(7)
		for _, transition := range []string{"deactivate", "cleanup", "configure", "activate"} {
			require.True(r, r.Transition(transition), transition)
		}
		r.Spin(5 * time.Second)
		require.Len(r, b.goals, 4)
	})
}

func TestAStopGivesUpAMissionThatHasNotBeenTakenUp(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b, mission := newRobot(r), writeMission(r, twoLegs)
		auto := withState(r, "-p", "resume:=auto")
		r.Start(nil, mission, auto...)
		interruptSecondLeg(b, 1)

		r.Start(&node.TreeServer{}, mission, auto...)
		require.Contains(r, trigger(r, "stop").Text("message"), "a stored mission is kept")
		require.True(r, r.Transition("configure"))
		require.True(r, trigger(r, "stop").Bool("success"))
		require.True(r, r.Transition("activate"))
		r.Spin(5 * time.Second)
		require.Len(r, b.goals, 2, "nothing moves")
		require.NoError(r, r.Interrupt())
		r.Start(nil, mission, auto...)
		interruptSecondLeg(b, 1)

		r.Start(nil, mission, withState(r, "-p", "use_sim_time:=true")...)
		r.AwaitLog("nothing publishes /clock")
		require.True(r, trigger(r, "stop").Bool("success"))
		require.NoError(r, r.Exit())
		r.Start(nil, mission, auto...)
		b.next(7)
	})
}

func TestAParameterThatTheStoredBlackboardOverridesIsLogged(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b, mission := newRobot(r), writeMission(r, twoLegs)
		r.Start(nil, mission, withState(r)...)
		interruptSecondLeg(b, 1)
		r.Start(nil, mission, withState(r, "-p", "resume:=auto", "-p", "blackboard.x:=0.5")...)
		r.AwaitLog("as it was stored, and not 0.5")
		b.next(1)
	})
}

func TestAQueueOutlastsAChangeOfRemapping(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		b, offer := newRobot(r), r.Advertise("jobs", "std_msgs/msg/Float64", ros.LatchedQoS())
		writeMission(r, `<Sequence><GoTo x="7"/><HasJob/><GoTo/></Sequence>`)
		mission := r.File("mission.yaml", strings.Replace(bindings, "conditions:\n", `conditions:
  HasJob: {topic: jobs, type: std_msgs/msg/Float64, qos: latched, when: "true", queue: 3, store: {data: "{x}"}}
`, 1))
		offer(fields{"data": 4.0})
		r.Start(nil, mission, withState(r)...)
		b.next(7)
		r.AwaitLog("HasJob: queued")
		require.NoError(r, r.Interrupt())
		r.Start(nil, mission, withState(r, "-p", "resume:=auto", "-r", "jobs:=/fleet/jobs")...)
		b.end(b.next(7), ros.GoalSucceeded)
		b.next(4)
	})
}
