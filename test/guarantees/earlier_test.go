//go:build cgo && linux

package guarantees_test

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

const lockedBindings = `actions:
  Drive:
    {action: drive, type: nav2_msgs/action/NavigateToPose, resource: base, server_timeout: 1m, accept_timeout: 1m}
streams:
  Creep: {topic: cmd_vel, type: geometry_msgs/msg/Twist, message: {linear: {x: 0.1}}, resource: base}
locks:
  base: {topic: lock, grace: 0s}
`

// handover is a run with a goal and a lock, and a next run that streams on the same resource.
type handover struct {
	*scene
	// lock has an o for each open message, and an s for each shut one. It belongs to the world's goroutine.
	lock string
}

// newHandover has the first run send its goal, to a server that refuses every cancel.
func newHandover(t *testing.T) *handover {
	w := harness.NewWorld(t)
	server := &harness.Server{Goals: make(chan *ros.ServerGoal, 1)}
	h := &handover{scene: &scene{World: w, server: server}}
	types := w.Node.Config().Types
	w.Do(func() (err error) {
		server.ActionServer = must(w.Node.ActionServer("drive", must(types.Action("nav2_msgs/action/NavigateToPose")),
			ros.ActionServerOptions{
				Goal:   func(goal *ros.ServerGoal) { server.Goals <- goal },
				Cancel: func(_ *ros.ServerGoal, decide func(bool)) { decide(false) },
			}))
		must(w.Node.Subscribe("cmd_vel", must(types.Message("geometry_msgs/msg/Twist")),
			ros.SubscribeOptions{Message: func(*msgs.Message) {}}))
		_, err = w.Node.Subscribe("lock", must(types.Message("std_msgs/msg/Bool")), ros.SubscribeOptions{
			Message: func(m *msgs.Message) { h.lock += map[bool]string{false: "o", true: "s"}[m.Bool("data")] },
		})
		return err
	})
	h.executive = w.Run(w.Mission(lockedBindings, "<Drive/>"))
	h.goal, h.guardian = harness.Next(t, server.Goals, "a goal"), guardianOf(t, h.executive.Pid, 0)
	h.awaitLock("o")
	return h
}

// newFrozenHandover leaves an accepted goal with nobody to stop it: its run is frozen, and has no guardian.
func newFrozenHandover(t *testing.T) *handover {
	h := newHandover(t)
	h.Do(h.goal.Accept)
	h.freezeAndKillGuardian()
	return h
}

func (h *handover) freezeAndKillGuardian() {
	require.NoError(h.T, h.executive.Signal(sigstop))
	eventually(h.T, "the executive to stop", func() bool { return stat(h.executive.Pid)[0] == "T" })
	require.NoError(h.T, h.guardian.Kill())
	awaitGone(h.T, h.guardian)
}

func (h *handover) kill() {
	require.NoError(h.T, h.executive.Kill())
	h.executive.Exit()
}

func (h *handover) startNext(args ...string) *harness.Process {
	// A timeout of the leaf only has it try again.
	next := h.Run(h.Mission(lockedBindings, "<KeepRunningUntilFailure><ForceSuccess><Creep/></ForceSuccess></KeepRunningUntilFailure>"), args...)
	guardianOf(h.T, next.Pid, 0)
	h.T.Cleanup(func() { _ = next.Kill() }) // It goes before its guardian, or it would start another.
	return next
}

// awaitLock waits for a run of messages, and gives all that came since the last such wait.
func (h *handover) awaitLock(run string) (heard string) {
	eventually(h.T, "the lock to say "+run, func() (found bool) {
		h.Do(func() error {
			if found = strings.Contains(h.lock, run); found {
				heard, h.lock = h.lock, ""
			}
			return nil
		})
		return found
	})
	return heard
}

// requireShutUntilTheGoalEnds allows for open messages from before the lock first shut.
func (h *handover) requireShutUntilTheGoalEnds() {
	require.Regexp(h.T, "^o*s+$", h.awaitLock(strings.Repeat("s", 30)))
	h.Do(func() error { return h.goal.Finish(ros.GoalAborted, nil) })
	h.awaitLock("ooo")
}

func (h *handover) call(service string) *msgs.Message {
	trigger := must(h.Node.Config().Types.Service("std_srvs/srv/Trigger"))
	replies := make(chan *msgs.Message, 1)
	var client *ros.Client
	h.Do(func() (err error) {
		client, err = h.Node.Client(service, trigger, ros.ClientHandler{
			Reply: func(_ int64, reply *msgs.Message) { replies <- reply },
		})
		return err
	})
	eventually(h.T, service, func() (ready bool) {
		h.Do(func() (err error) {
			if ready = client.Ready(); ready {
				_, err = client.Call(trigger.Request.Zero())
			}
			return err
		})
		return ready
	})
	return harness.Next(h.T, replies, "the reply")
}

func TestAnEarlierRunsGoalThatGoesOnIsNoAllClear(t *testing.T) {
	t.Parallel()
	h := newFrozenHandover(t)
	h.kill()
	next := h.startNext("--metrics=0", "--ros-args", "-r", "~/pause:=next/pause")
	next.Stderr.Await("has not stopped")

	named := "an earlier run's goal " + h.goal.ID.String()
	reply := h.call("next/pause")
	assert.False(t, reply.Bool("success"))
	assert.Contains(t, reply.Text("message"), named)

	response := must(http.Get(regexp.MustCompile(`http://\S+/metrics`).FindString(next.Stderr.String())))
	assert.Contains(t, string(must(io.ReadAll(response.Body))), "\nespalier_unconfirmed_stops 1\n")
	require.NoError(t, response.Body.Close())

	require.NoError(t, next.Signal(os.Interrupt))
	assert.Equal(t, 1, next.Exit())
	assert.Contains(t, next.Stderr.String(), named)
}

func TestTheLockStaysShutForTheGoalOfAFrozenRun(t *testing.T) {
	t.Parallel()
	h := newFrozenHandover(t)
	next := h.startNext("--ros-args", "-r", "~/pause:=next/pause", "-r", "~/resume:=next/resume")
	reply := h.call("next/pause")
	assert.False(t, reply.Bool("success"))
	assert.Contains(t, reply.Text("message"), "an earlier run's goal "+h.goal.ID.String())
	require.True(t, h.call("next/resume").Bool("success"))
	next.Stderr.Await("goal " + h.goal.ID.String() + " on /drive has not stopped")
	h.requireShutUntilTheGoalEnds()
}

func TestAFrozenRunsGoalThatHasEndedIsTakenOverOnce(t *testing.T) {
	t.Parallel()
	h := newFrozenHandover(t)
	h.Do(func() error { return h.goal.Finish(ros.GoalAborted, nil) })
	// With Drive in its tree, the next run knows the goal's end before it takes the goal over.
	next := h.Run(h.Mission(lockedBindings, "<Fallback><Creep/><Drive/></Fallback>"))
	next.Stderr.Await("has stopped")
	h.awaitLock("s" + strings.Repeat("o", 20))
	assert.Equal(t, 1, strings.Count(next.Stderr.String(), "cancelling goal"))
}

func TestARunThatHasAnEarlierGoalToStopDoesNotPassForHealthy(t *testing.T) {
	t.Parallel()
	h := newFrozenHandover(t)
	h.kill()
	h.startNext().Stderr.Await("cancelling goal")
	third := h.Run(h.Mission(lockedBindings, "<AlwaysSuccess/>"))
	assert.Equal(t, 1, third.Exit())
	assert.Contains(t, third.Stderr.String(), "an earlier run's goal "+h.goal.ID.String())
}

func TestTheLockStaysShutForTheGoalOfARunThatIsStillExiting(t *testing.T) {
	t.Parallel()
	h := newHandover(t)
	h.Do(h.goal.Accept)
	require.NoError(t, h.executive.Signal(os.Interrupt))
	h.awaitLock("s")
	h.startNext().Stderr.Await("goal " + h.goal.ID.String() + " on /drive has not stopped")
	h.requireShutUntilTheGoalEnds()
}

func TestAHealthyRunOfTheSameNameIsLeftAloneUntilItExits(t *testing.T) {
	t.Parallel()
	h := newHandover(t)
	h.Do(h.goal.Accept)
	briefly := h.Mission(strings.Replace(lockedBindings, "topic: lock", "topic: own_lock", 1),
		`<ForceSuccess><Timeout msec="1"><Creep/></Timeout></ForceSuccess>`)
	assert.Equal(t, 0, h.Run(briefly).Exit())

	require.NoError(t, h.executive.Signal(os.Interrupt))
	h.awaitLock("s")
	second := h.Run(briefly)
	assert.Equal(t, 1, second.Exit())
	assert.Contains(t, second.Stderr.String(), "an earlier run's goal "+h.goal.ID.String())
}

func TestTheLockShutsForAnEarlierRunsGoalThatShowsUpLate(t *testing.T) {
	t.Parallel()
	h := newHandover(t)
	h.freezeAndKillGuardian()
	h.kill()
	h.startNext().Stderr.Await("counts as ended")
	h.awaitLock("sooo")
	h.Do(h.goal.Accept)
	h.requireShutUntilTheGoalEnds()
}
