package goals

import "time"

// longestSilence is how long a server may say nothing and still count as
// having called a goal unknown throughout.
const longestSilence = 2 * longestCancelGap

// Expire acts on every deadline that has passed.
func (t *Tracker) Expire() {
	// Goals that are out go first, so that a resource freed now is not waited for in vain.
	for i := range t.Goals {
		g := &t.Goals[i]
		if t.Now >= t.lostAt(g) {
			t.lose(g, ServerLost)
		}
		if t.Now >= g.disownedAt() {
			t.lose(g, Unknown)
		}
		if t.Now >= g.parkedAt() {
			t.lose(g, Parked)
		}
		if t.Now >= g.unparkedAt() {
			t.unpark(g)
		}
		if t.Now >= g.graceEndsAt() {
			g.OpenUntil = 0
		}
		if t.Now >= g.unconfirmedAt() {
			g.Unconfirmed = true
			if notice := t.notice(NoticeUnconfirmed, g, ""); !g.underWay() {
				notice.Server, notice.Foreign = t.stillDriving(g)
			}
		}
	}
	for i := range t.Goals {
		g := &t.Goals[i]
		at, reason := t.failsAt(g)
		switch {
		case t.Now < at:
		case g.Awaited:
			// Otherwise a leaf that keeps replacing its goal would never notice a dead server.
			g.Awaited = false
			t.failWhere(reason, func(newer *Goal) bool { return newer.Run == g.Run })
		default:
			t.fail(g, reason)
		}
	}
}

// failWhere fails the leaves of the wanted goals that match.
func (t *Tracker) failWhere(reason Reason, match func(*Goal) bool) {
	for i := range t.Goals {
		if g := &t.Goals[i]; g.Claim == Wanted && match(g) {
			t.conclude(g, reason)
		}
	}
}

// Deadline is when the tracker next needs a turn, or Never.
func (t *Tracker) Deadline() time.Duration {
	next := min(t.pacer.deadline(&t.State, Cancel), t.pacer.deadline(&t.State, AskResult))
	for i := range t.Goals {
		g := &t.Goals[i]
		fails, _ := t.failsAt(g)
		next = min(next, fails, t.lostAt(g), g.disownedAt(), g.unconfirmedAt(), g.parkedAt(), g.unparkedAt(),
			g.graceEndsAt(), g.Driven.due(), g.publishesAt())
	}
	for i := range t.DrivenServers {
		next = min(next, t.DrivenServers[i].due())
	}
	for i := range t.Locks {
		next = min(next, t.Locks[i].Next)
	}
	return next
}

func (s *State) lostAt(g *Goal) time.Duration {
	if g.atServer() && !s.reachable(g) {
		return s.server(g.Action).GoneAt + lossGrace
	}
	return Never
}

// disownedAt is when a goal that was never acknowledged has been called unknown for long enough.
func (g *Goal) disownedAt() time.Duration {
	at := g.DeniedSince + g.Timeouts.Cancel
	// However short the timeout, the one cancel that overtook the goal must not be enough.
	if g.Phase != Sent || !g.Denied || at-g.DeniedAt > min(longestSilence, g.Timeouts.Cancel/2) {
		return Never
	}
	return at
}

func (g *Goal) unconfirmedAt() time.Duration {
	if !g.Out() || g.IsStream() || g.Claim != Halted || g.Unconfirmed {
		return Never
	}
	return g.HaltedAt + g.Timeouts.Cancel
}

// failsAt is when the goal's current wait is given up, and with what reason.
func (t *Tracker) failsAt(g *Goal) (time.Duration, Reason) {
	switch {
	case g.Awaited && g.Phase == Sent:
		return g.Since + g.Timeouts.Accept, AcceptTimeout
	case g.Claim == Halted:
	case g.unsent():
		if _, stopping := t.rivals(g); stopping {
			return g.Since + g.Timeouts.Cancel, StopTimeout
		}
		if !t.reachable(g) {
			return g.Since + g.Timeouts.Server, NoServer
		}
		if g.Phase == Registering {
			return g.Since + g.Timeouts.Server, Unguarded
		}
	case g.Phase == Sent:
		return g.Since + g.Timeouts.Accept, AcceptTimeout
	case g.Phase == Ended && g.Status == StatusSucceeded:
		return g.Since + g.Timeouts.Accept, ResultLost
	case g.Phase == Ended:
		return g.Since + g.Timeouts.Accept, reasonFor(g.Status)
	}
	return Never, ""
}
