package goals

import (
	"slices"
	"time"
)

// Nav2's SimpleActionServer parks a goal that arrives just as its worker ends:
// it accepts the goal and later its cancel, but never runs or ends it until
// another goal arrives. Only feedback tells that from a goal which runs on after
// its cancel, so a server that gives none is never taken to have parked one.

const (
	// parkingTime is how long after the end of one goal the next may be parked. It allows for a busy machine.
	parkingTime = time.Second
	// clearingTime is how long a server has to end a parked goal, once it has accepted the next.
	clearingTime = 250 * time.Millisecond
)

// Parking is the evidence on whether a goal was ever started.
type Parking struct {
	// Possible is set if the goal followed on the heels of another, at a
	// server that gives feedback, and nothing has shown it running.
	Possible bool `json:"possible"`
	// Started is set by its first feedback.
	Started bool `json:"started"`
	// FeedbackBy is when a goal that runs will have given some. It is set once its server has acknowledged it.
	FeedbackBy time.Duration `json:"feedback_by"`
	// Canceling is set once its server has taken the cancel.
	Canceling bool `json:"canceling"`
	// EndsBy is set once a newer goal has been accepted, which clears a parked one.
	EndsBy time.Duration `json:"ends_by"`
}

func (s *State) mayPark(g *Goal) bool {
	if g.IsStream() || !s.server(g.Action).GivesFeedback {
		return false
	}
	for i := range s.Goals {
		if other := &s.Goals[i]; other.Action == g.Action && other.atServer() {
			return true
		}
	}
	return s.Now < s.server(g.Action).ParksUntil
}

// parked tells whether the goal is watched as a parked one. Its server still lists it, so that is no news.
func (g *Goal) parked() bool { return g.Phase == Watched && g.Doubt == Parked }

func (g *Goal) parkedAt() time.Duration {
	if g.Phase != Active || g.Claim != Halted || !g.Parking.Canceling {
		return Never
	}
	return max(g.HaltedAt+g.Timeouts.Cancel, g.Parking.FeedbackBy)
}

func (g *Goal) unparkedAt() time.Duration {
	if !g.parked() || g.Parking.EndsBy == 0 {
		return Never
	}
	return g.Parking.EndsBy
}

// promptFor tells whether a goal was sent so lately that its first feedback would be well within cancel_timeout.
func (g *Goal) promptFor(now time.Duration) bool { return now-g.Since <= g.Timeouts.Cancel/2 }

// noteStarted takes a feedback as proof that a goal runs.
func (t *Tracker) noteStarted(g *Goal) {
	if g.Parking.Started {
		return
	}
	if g.underWay() {
		t.server(g.Action).GivesFeedback = g.promptFor(t.Now)
	}
	if g.parked() {
		t.unpark(g)
	}
	g.Parking = Parking{Started: true}
}

func (s *State) noteEnded(g *Goal) {
	server := s.server(g.Action)
	server.ParksUntil = s.Now + parkingTime
	if g.Status == StatusSucceeded && !g.Parking.Started && !g.promptFor(s.Now) {
		server.GivesFeedback = false
	}
}

func (g *Goal) expectFeedback(now time.Duration) {
	if g.Parking.Possible {
		// Less than the whole timeout, so that a leaf which waits since an early halt need not fail.
		g.Parking.FeedbackBy = max(g.Parking.FeedbackBy, now+g.Timeouts.Cancel*3/4)
	}
}

func (s *State) expectParkedToEnd(accepted *Goal) {
	for i := range s.Goals {
		if g := &s.Goals[i]; g.parked() && g.Action == accepted.Action && g.Parking.EndsBy == 0 {
			g.Parking.EndsBy = s.Now + clearingTime
		}
	}
}

// unpark takes back the belief that a goal is parked, and stops what has started on its resource since.
func (t *Tracker) unpark(g *Goal) {
	g.Parking, g.Doubt = Parking{}, ""
	t.acknowledge(g)
	t.failWhere(StopTimeout, func(newer *Goal) bool {
		return g.Resource != NoResource && newer.Resource == g.Resource && newer.Run != g.Run && t.hasLeft(newer.Run)
	})
}

// hasLeft tells whether a goal of a run is out. That can be a replaced one, while the wanted one is still unsent.
func (s *State) hasLeft(run ID) bool {
	return slices.ContainsFunc(s.Goals, func(g Goal) bool { return g.Run == run && g.Out() })
}

// WriteOff takes the operator's word that a halted goal has ended, and forgets it.
func (t *Tracker) WriteOff(id ID) {
	g := t.Goal(id)
	if g == nil || g.Claim != Halted || g.IsStream() || g.Phase == Ended && !g.Out() {
		return
	}
	g.Phase, g.Cancel, g.Ask, g.Driven = Ended, Retry{}, Retry{}, DrivenWait{}
	t.notice(NoticeWrittenOff, g, WrittenOff)
	t.wakeQueued()
}
