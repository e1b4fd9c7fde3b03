//go:build cgo && linux

package guarantees_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

const (
	guardBinding = "conditions:\n  Guard: {topic: guard, type: std_msgs/msg/Bool, when: data}\n"
	// guardedDrive drives whenever the guard is true.
	guardedDrive = "<KeepRunningUntilFailure><ForceSuccess><ReactiveSequence><Guard/><Drive/></ReactiveSequence>" +
		"</ForceSuccess></KeepRunningUntilFailure>"
)

func navigateType(w *harness.World) *msgs.Action {
	action, err := w.Node.Config().Types.Action("nav2_msgs/action/NavigateToPose")
	require.NoError(w.T, err)
	return action
}

// relay is a scene whose server passes its goal on to a controller, and no cancel after it.
type relay struct {
	*scene
	guard      *harness.Topic
	controller *harness.Server
	client     *ros.ActionClient
}

func newRelay(t *testing.T) *relay {
	t.Parallel()
	r := &relay{scene: newScene(t)}
	r.guard, r.controller = r.Topic("guard", ros.DefaultQoS()), r.Server("follow_path")
	binding := strings.Replace(driveBinding, "action: drive,", "action: drive, also_cancel: [follow_path],", 1)
	r.mission = r.Mission(guardBinding+binding, guardedDrive)
	r.guard.Hold(true)
	ready := make(chan bool, 1)
	r.Do(func() (err error) {
		r.client, err = r.Node.ActionClient("follow_path", navigateType(r.World), ros.ActionHandler{
			Ready: func(bool) { ready <- true },
		})
		return err
	})
	harness.Next(t, ready, "the controller")
	return r
}

func (r *relay) passOn() *ros.ServerGoal {
	r.Do(func() error { return r.client.SendGoal(uuid.New(), navigateType(r.World).Goal.Zero()) })
	return r.Accept(r.controller)
}

func (r *relay) awaitCancelOf(goal *ros.ServerGoal) {
	r.T.Helper()
	require.Equal(r.T, goal.ID, harness.Next(r.T, r.controller.Cancels, "a cancel at the controller").ID)
}

func TestAHaltCancelsTheGoalThatWasPassedOn(t *testing.T) {
	r := newRelay(t)
	s := r.start("--record", "run")
	passedOn := r.passOn()
	r.guard.Hold(false)
	s.awaitCancel()
	r.awaitCancelOf(passedOn)
	s.executive.Stderr.Await("goal 1: also cancelling " + passedOn.ID.String() + " on /follow_path")
	s.executive.Stderr.Await("goal 1 stopped")

	require.NoError(t, s.executive.Signal(os.Interrupt))
	require.Equal(t, 0, s.executive.Exit())
	replay := r.Start("replay", "run")
	assert.Equal(t, 0, replay.Exit())
	assert.Contains(t, replay.Stdout.String(), "also cancelling "+passedOn.ID.String())
	assert.Contains(t, replay.Stdout.String(), "Repeated the recorded run tick for tick")
}

func TestTheGuardianCancelsTheGoalThatWasPassedOn(t *testing.T) {
	r := newRelay(t)
	s := r.start()
	passedOn := r.passOn()
	require.NoError(t, s.executive.Kill())
	s.awaitCancel()
	r.awaitCancelOf(passedOn)
	awaitGone(t, s.guardian)
}

func TestTheNextStartCancelsTheGoalThatWasPassedOnBeforeItSendsOne(t *testing.T) {
	r := newRelay(t)
	s := r.start()
	passedOn := r.passOn()
	s.killBoth()
	r.Run(r.mission)
	harness.Next(t, r.server.Goals, "the new goal")
	r.Do(func() error {
		assert.Equal(t, ros.GoalCanceled, passedOn.Status())
		return nil
	})
}

// stubborn is a server whose goals take a cancel and do not end. The test says which of them run.
type stubborn struct {
	*scene
	guard *harness.Topic
}

func newStubborn(t *testing.T) *stubborn {
	t.Parallel()
	w := harness.NewWorld(t)
	server := &harness.Server{Goals: make(chan *ros.ServerGoal, 16), Cancels: make(chan *ros.ServerGoal, 16)}
	w.Do(func() (err error) {
		server.ActionServer, err = w.Node.ActionServer("drive", navigateType(w), ros.ActionServerOptions{
			Goal:      func(goal *ros.ServerGoal) { server.Goals <- goal },
			Canceling: func(goal *ros.ServerGoal) { server.Cancels <- goal },
		})
		return err
	})
	binding := strings.Replace(driveBinding, "cancel_timeout: 1m", "cancel_timeout: 2s", 1)
	s := &stubborn{&scene{World: w, server: server}, w.Topic("guard", ros.DefaultQoS())}
	s.mission = w.Mission(guardBinding+binding, guardedDrive)
	s.guard.Hold(true)
	return s
}

func (s *stubborn) giveFeedback(goal *ros.ServerGoal) {
	s.Do(func() error { return goal.Feedback(navigateType(s.World).Feedback.Zero()) })
}

// park ends goals after one feedback each, and leaves one that follows on their heels with none.
func (s *stubborn) park() {
	// On a busy machine a goal can be too slow to count as prompt, and the journal tells whether it was.
	for s.scene = s.start(); !strings.Contains(s.journal(), "silent "+s.goal.ID.String()); s.goal = s.Accept(s.server) {
		s.giveFeedback(s.goal)
		time.Sleep(50 * time.Millisecond)
		s.Do(func() error { return s.goal.Finish(ros.GoalSucceeded, nil) })
	}
}

func TestAParkedGoalDoesNotLockTheMissionOut(t *testing.T) {
	s := newStubborn(t)
	s.park()
	s.guard.Hold(false)
	s.awaitCancel()
	s.guard.Hold(true)
	harness.Next(t, s.server.Goals, "the goal that clears the parked one")
	s.executive.Stderr.Await("counts as ended, since /drive has parked it")
}

func TestAParkedGoalDoesNotLockTheNextStartOut(t *testing.T) {
	s := newStubborn(t)
	s.park()
	s.killBoth()
	next := s.Run(s.mission)
	harness.Next(t, s.server.Goals, "the goal that clears the parked one")
	next.Stderr.Await("counts as ended (parked)")
}

func (s *stubborn) writeOff(executive *harness.Process) (message string) {
	replies := make(chan *msgs.Message, 1)
	s.Do(func() error {
		trigger, err := s.Node.Config().Types.Service("std_srvs/srv/Trigger")
		if err != nil {
			return err
		}
		var client *ros.Client
		client, err = s.Node.Client("/espalier/write_off", trigger, ros.ClientHandler{
			Reply: func(_ int64, reply *msgs.Message) { replies <- reply },
			Ready: func(ready bool) {
				if ready {
					_, err := client.Call(trigger.Request.Zero())
					assert.NoError(s.T, err)
				}
			},
		})
		return err
	})
	reply := harness.Next(s.T, replies, "the write-off's reply")
	require.True(s.T, reply.Bool("success"), executive.Stderr.String())
	return reply.Text("message")
}

func TestAGoalThatGaveFeedbackHoldsItsResourceUntilItIsWrittenOff(t *testing.T) {
	s := newStubborn(t)
	s.park()
	s.giveFeedback(s.goal)
	s.guard.Hold(false)
	s.awaitCancel()
	s.guard.Hold(true)
	s.executive.Stderr.Await("Drive failed (stop_timeout)")
	require.Empty(t, s.server.Goals)
	assert.Contains(t, s.writeOff(s.executive), s.goal.ID.String())
	harness.Next(t, s.server.Goals, "the next goal")
}

func TestAnEarlierRunsGoalThatGaveFeedbackHoldsTheNextStartUntilItIsWrittenOff(t *testing.T) {
	s := newStubborn(t)
	s.park()
	s.giveFeedback(s.goal)
	eventually(t, "the journal to learn of the feedback", func() bool { return !strings.Contains(s.journal(), "silent") })
	s.killBoth()
	next := s.Run(s.mission)
	next.Stderr.Await("has not stopped")
	require.Empty(t, s.server.Goals)
	assert.Contains(t, s.writeOff(next), s.goal.ID.String())
	harness.Next(t, s.server.Goals, "the next goal")
	eventually(t, "the journal to lose it", func() bool { return !strings.Contains(s.journal(), s.goal.ID.String()) })
}
