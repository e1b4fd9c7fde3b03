package nav2

import (
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
)

// pausePhase is the index of the child that a PauseResumeController runs.
type pausePhase int64

const (
	resumed pausePhase = iota
	paused
	pausing
	resuming
)

// heed gives the phase that follows from the last request. A resume waits until the pausing child has finished.
func (p pausePhase) heed(pause bool) pausePhase {
	switch {
	case pause && (p == resumed || p == resuming):
		return pausing
	case !pause && p == paused:
		return resuming
	}
	return p
}

func (l library) registerPauseResume() {
	add(l.only(sinceLyrical), bt.Spec{
		ID: "PauseResumeController", Kind: bt.Control, Traits: bt.Traits{Effect: bt.Senses},
		Example: `pause_service_name="pause" resume_service_name="resume"`,
		Doc: "Runs its first child, and halts that from a call of one service until a call of another. Meanwhile it runs " +
			"the second child, if any. The third runs on pausing, and the fourth on resuming. Any FAILURE ends it.",
	}, buildPauseResume)
}

func buildPauseResume(b *bt.Builder) bt.Behavior[pausePhase] {
	if b.Children() > 4 {
		b.Errorf("give it the task, and what to do while paused, on pausing and on resuming",
			"%s takes up to four children, not %d", b.ID(), b.Children())
	}
	pauseName := namePort(b, "pause_service_name", "", "a std_srvs/Trigger that it offers")
	resumeName := namePort(b, "resume_service_name", "", "a std_srvs/Trigger that it offers")
	trigger := leaf.ServiceType(b, "std_srvs/srv/Trigger")
	if trigger == nil {
		return bt.Behavior[pausePhase]{}
	}
	pause, resume := linker(b).Requests(b, pauseName, trigger), linker(b).Requests(b, resumeName, trigger)
	return bt.Behavior[pausePhase]{Halt: rewind[pausePhase], Tick: func(c *bt.Context, phase *pausePhase) bt.Status {
		// A pause outlasts a halt: its caller was told that the task would not run.
		pausedAt, wasPaused := pause.ReceivedAt(c)
		resumedAt, wasResumed := resume.ReceivedAt(c)
		next := phase.heed(wasPaused && (!wasResumed || pausedAt >= resumedAt))
		if next != *phase {
			c.ResetChildren()
			*phase = next
		}
		result := bt.Success
		if int(*phase) < c.Children() {
			result = c.TickChild(int(*phase))
		}
		switch {
		case result == bt.Running:
		case result == bt.Failure:
			*phase = resumed
			return result
		case *phase == resumed:
			return bt.Success
		case *phase == resuming:
			*phase = resumed
		default:
			*phase = paused
		}
		return bt.Running
	}}
}
