package goals

import "github.com/espalier-bt/espalier/msgs"

// The methods in this file take what servers say. Any of it may come late,
// twice, out of order or never, so a goal only moves on what proves a step.

// Registered says that the guardian and the journal know of a goal or a stream.
func (t *Tracker) Registered(action int, id ID) {
	if g := t.Goal(id); g != nil && g.Action == action && g.Phase == Registering {
		g.Phase = Registered
		t.WantsTick = true
	}
}

// ServerReady says whether an action's server can be reached.
func (t *Tracker) ServerReady(action int, ready bool) {
	server := t.server(action)
	if server.Ready == ready {
		return
	}
	server.Ready = ready
	if ready {
		t.ServerChanged(action)
		t.wakeQueued()
	} else {
		server.GoneAt = t.Now
	}
}

// ServerChanged says that a server of this name came or went. A restarted
// server is found out by asking it for results that it cannot have.
func (t *Tracker) ServerChanged(action int) {
	t.server(action).GivesFeedback = false
	for i := range t.Goals {
		g := &t.Goals[i]
		if g.Action != action || g.IsStream() || g.unsent() || g.Phase == Ended {
			continue
		}
		g.ServerChanged = true
		if g.Phase == Active {
			g.Ask = retryFrom(t.Now, urgentAskGap)
		}
		if g.Claim == Halted {
			g.Cancel = retryFrom(t.Now, firstCancelGap)
		}
	}
}

// Response takes a server's answer to a goal.
func (t *Tracker) Response(action int, id ID, accepted bool) {
	g := t.find(action, id)
	switch {
	case g == nil:
	case accepted:
		t.acknowledge(g)
	case g.Phase == Sent || g.Phase == Watched:
		t.end(g)
		t.fail(g, Rejected)
	}
}

// Feedback takes a goal's progress.
func (t *Tracker) Feedback(action int, id ID, feedback *msgs.Message) {
	if g := t.find(action, id); g != nil && !g.unsent() {
		t.noteStarted(g)
		t.acknowledge(g)
		if g.Claim == Wanted {
			g.Feedback = feedback
		}
	}
}

// Status takes one entry of a server's status list.
func (t *Tracker) Status(action int, id ID, status Status) {
	g := t.find(action, id)
	if g == nil || g.unsent() || g.Phase == Ended || status == StatusUnknown {
		return
	}
	if !status.Final() {
		g.Parking.Canceling = g.Parking.Canceling || g.Parking.Possible && status == StatusCanceling
		t.acknowledge(g)
		return
	}
	g.Status = status
	asked := g.Phase == Active && g.Ask.due() > t.Now
	t.end(g)
	if g.Claim == Wanted {
		g.Since, g.Ask = t.Now, retryFrom(t.Now, urgentAskGap)
		if asked {
			g.Ask.At += urgentAskGap
		}
	}
}

// Result takes a server's answer to AskResult.
func (t *Tracker) Result(action int, id ID, status Status, result *msgs.Message) {
	g := t.find(action, id)
	if g == nil || g.unsent() {
		return
	}
	g.AskQueuedUntil = 0
	switch {
	case status.Final():
		g.Status, g.Result = status, result
		t.end(g)
		if g.Claim == Wanted {
			t.conclude(g, reasonFor(status))
		}
	case g.Phase == Active && g.ServerChanged:
		t.lose(g, ServerLost)
	case g.Phase == Active:
		t.lose(g, Unknown)
	}
}

// CancelReply takes a server's answer to a cancel. No answer proves an end: a
// goal that is still stopping is also called terminated.
func (t *Tracker) CancelReply(action int, id ID, code CancelCode, listed bool) {
	g := t.find(action, id)
	if g == nil {
		return
	}
	g.CancelQueuedUntil = 0
	switch {
	case g.Claim != Halted || g.Phase == Ended || g.parked():
	case listed || code == CancelTerminated:
		g.Parking.Canceling = g.Parking.Possible
		t.acknowledge(g)
		g.Cancel = retryFrom(t.Now+longestCancelGap, longestCancelGap)
	case code == CancelUnknownGoal:
		t.denied(g)
	default:
		// rclpy refuses with no error code and an empty list.
		t.refused(g)
	}
}

// refused notes that the server has the goal and keeps it running. The cancels keep their pace.
func (t *Tracker) refused(g *Goal) {
	next := min(g.Cancel.At, t.Now+longestCancelGap)
	t.acknowledge(g)
	g.Cancel.At = next
	if !g.Refused {
		g.Refused = true
		t.notice(NoticeRefused, g, "")
	}
}

// denied notes that the server does not know a goal. The cancel may have
// overtaken it, so that counts only if it goes on.
func (t *Tracker) denied(g *Goal) {
	if g.Phase == Active {
		g.Ask.At = min(g.Ask.At, t.Now+urgentAskGap)
		return
	}
	if t.Now-g.DeniedAt > longestSilence {
		g.DeniedSince = t.Now
	}
	g.Denied, g.DeniedAt = true, t.Now
}

// acknowledge notes that the server has the goal.
func (t *Tracker) acknowledge(g *Goal) {
	if g.Phase != Sent && g.Phase != Watched || g.parked() {
		return
	}
	kind := NoticeAccepted
	if g.Phase == Watched {
		kind = NoticeResurfaced
		g.HaltedAt, g.Unconfirmed, g.Doubt = t.Now, false, ""
		g.Driven.reopen()
	} else {
		t.answered(g)
		t.expectParkedToEnd(g)
	}
	g.expectFeedback(t.Now)
	g.Phase, g.Denied = Active, false
	g.Ask = retryFrom(t.Now, firstAskGap)
	if g.Claim == Halted {
		// An earlier cancel may have overtaken the goal.
		g.Cancel = retryFrom(t.Now, firstCancelGap)
		g.Ask.Gap = longestCancelGap
	}
	t.notice(kind, g, "")
}

// answered notes that a goal's server is alive, so that its leaf need not wait for word of older goals.
func (s *State) answered(g *Goal) {
	for i := range s.Goals {
		if older := &s.Goals[i]; older.Run == g.Run && older.ID <= g.ID {
			older.Awaited = false
		}
	}
}

// end notes that a goal has ended for certain.
func (t *Tracker) end(g *Goal) {
	if g.Phase == Ended {
		return
	}
	g.Phase, g.Cancel, g.Ask = Ended, Retry{}, Retry{}
	t.answered(g)
	t.noteEnded(g)
	switch g.Claim {
	case Halted:
		t.release(g)
	case Replaced:
		t.notice(NoticeReplaced, g, "")
		t.halt(g, Superseded)
	}
	t.wakeQueued()
}

// lose gives a goal up as ended without proof. A server that was only frozen
// or cut off may come back with it, so it stays watched.
func (t *Tracker) lose(g *Goal, reason Reason) {
	t.fail(g, reason)
	g.Phase, g.Ask, g.Doubt = Watched, Retry{}, reason
	if reason == ServerLost {
		// Its feedback may go unheard.
		g.Parking = Parking{Started: g.Parking.Started}
	}
	t.release(g)
}

// release tells that a halted goal no longer holds its resource, unless goals that it drives still do.
func (t *Tracker) release(g *Goal) {
	switch {
	case g.Out():
		return
	case g.Phase == Watched:
		t.notice(NoticeWatched, g, g.Doubt)
	default:
		t.notice(NoticeStopped, g, "")
	}
	t.wakeQueued()
}

func reasonFor(final Status) Reason {
	switch final {
	case StatusSucceeded:
		return ""
	case StatusCanceled:
		return Canceled
	default:
		return Aborted
	}
}
