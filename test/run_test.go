//go:build cgo

package test

import (
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/test/internal/cpeer"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

const doorBindings = `
conditions:
  IsDoorOpen: {topic: door/open, type: std_msgs/msg/Bool, when: data}
actions:
  Drive: &drive
    action: drive
    type: nav2_msgs/action/NavigateToPose
    goal: {behavior_tree: door.xml, pose: {header: {frame_id: odom, stamp: 12}, pose: {position: {x: 6.5, y: -2}}}}
    accept_timeout: 1m
    cancel_timeout: 1m
    server_timeout: 1m
  Wave: {<<: *drive, action: wave}
`

func TestAServerInCGetsTheMissionsGoalAndItsCancel(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	server := cpeer.Start(t, cpeer.NavigateServer, w.Domain, "/drive")
	door := w.Topic("door/open", ros.DefaultQoS())
	door.Hold(true)
	run := w.Run(w.Mission(doorBindings, `<ReactiveSequence><IsDoorOpen/><Drive/></ReactiveSequence>`))

	goal := server.Next()
	id := regexp.MustCompile(`id=(\S+)`).FindStringSubmatch(goal)[1]
	assert.Equal(t, "goal id="+id+" stamp=12.000000000 frame=odom position=6.5,-2,0 orientation=0,0,0,1 tree=door.xml", goal)
	run.Stderr.Await(id)
	door.Hold(false)
	assert.Equal(t, "cancel id="+id+" stamp=0.000000000", server.Next())
	assert.Equal(t, 1, run.Exit())
	assert.Contains(t, run.Stderr.String(), "Drive halted, as IsDoorOpen is false")
}

func TestFieldReport5SignalsCancelRunningAndUnacceptedGoals(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			w := harness.NewWorld(t)
			drive, wave := w.Server("drive"), w.Server("wave")
			// With no guardian, only the executive can have sent the cancels.
			run := w.Run(w.Mission(doorBindings, `<Parallel><Drive/><Wave/></Parallel>`), "--no-guardian")
			running, unaccepted := w.Accept(drive), harness.Next(t, wave.Goals, "the second goal")
			require.NoError(t, run.Signal(signal))
			assert.Equal(t, running, harness.Next(t, drive.Cancels, "the first cancel"))
			w.Do(unaccepted.Accept)
			assert.Equal(t, unaccepted, harness.Next(t, wave.Cancels, "the second cancel"))
			assert.Equal(t, 0, run.Exit())
		})
	}
}

func TestFieldReport5AnUnconfirmedGoalIsNamedAndTheExitIsBounded(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	drive := w.Server("drive")
	run := w.Run(w.Mission(doorBindings, `<Drive/>`), "--no-guardian")
	goal := harness.Next(t, drive.Goals, "the goal")
	require.NoError(t, run.Signal(syscall.SIGINT))
	assert.Equal(t, 1, run.Exit())
	assert.Contains(t, run.Stderr.String(), "unconfirmed goals, so the robot may still be moving: Drive ("+goal.ID.String()+" on /drive)")
}

func TestFieldReport12AServerMayComeLateOrNever(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	run := w.Run(w.Mission(doorBindings, `<Fallback><Drive/><Wave/></Fallback>`))
	run.Stderr.Await("no action server for /drive yet")
	run.Stderr.Await("no action server for /wave yet")
	goal := w.Accept(w.Server("drive"))
	w.Do(func() error { return goal.Finish(ros.GoalSucceeded, nil) })
	assert.Equal(t, 0, run.Exit())
}

func TestFieldReport15QoSAdaptsAndAForcedMismatchIsNamed(t *testing.T) {
	t.Parallel()
	const bindings = `
conditions:
  Sensor: {topic: sensor, type: std_msgs/msg/Bool, when: data}
  Latched: {topic: latched, type: std_msgs/msg/Bool, when: data}
  Forced: {topic: sensor, type: std_msgs/msg/Bool, when: data, qos: reliable}`
	w := harness.NewWorld(t)
	w.Topic("sensor", ros.SensorQoS()).Hold(true)
	w.Topic("latched", ros.LatchedQoS()).Once(true)
	assert.Equal(t, 0, w.Run(w.Mission(bindings, `<Sequence><Sensor/><Latched/></Sequence>`)).Exit())

	forced := w.Run(w.Mission(bindings, `<Forced/>`))
	forced.Stderr.Await("Forced has been unknown")
	forced.Stderr.Await("ERROR")
	assert.Regexp(t, `(?i)ERROR.*/sensor.*reliab`, forced.Stderr.String())
	require.NoError(t, forced.Signal(syscall.SIGINT))
	assert.Equal(t, 0, forced.Exit())
}

func TestBadInputExits2BeforeAnythingMoves(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	drive := w.Server("drive")
	run := w.Run(w.Mission(doorBindings+"tick_rat: 5", `<Sequence><Drive/><Drve/></Sequence>`))
	assert.Equal(t, 2, run.Exit())
	lines := strings.Split(strings.TrimSpace(run.Stderr.String()), "\n")
	require.Len(t, lines, 2)
	assert.Regexp(t, `mission.yaml:15:1: .*"tick_rat".*"tick_rate"`, lines[0])
	assert.Regexp(t, `tree.xml:1:\d+: .*"Drve".*"Drive"`, lines[1])
	assert.Empty(t, drive.Goals)

	missing := w.Run("nowhere.yaml")
	assert.Equal(t, 2, missing.Exit())
	assert.Contains(t, missing.Stderr.String(), "nowhere.yaml: cannot read the file")
}
