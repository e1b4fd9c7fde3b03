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
		if t.Now >= g.unconfirmedAt() {
			g.Unconfirmed = true
			t.notice(NoticeUnconfirmed, g, "")
		}
	}
	for i := range t.Goals {
		g := &t.Goals[i]
		if at, reason := t.failsAt(g); t.Now >= at {
			t.fail(g, reason)
		}
	}
}

// Deadline is when the tracker next needs a turn, or Never.
func (t *Tracker) Deadline() time.Duration {
	next := Never
	for i := range t.Goals {
		g := &t.Goals[i]
		fails, _ := t.failsAt(g)
		next = min(next, fails, t.lostAt(g), g.disownedAt(), g.unconfirmedAt(), g.Cancel.due(), g.Ask.due())
	}
	return next
}

func (t *Tracker) lostAt(g *Goal) time.Duration {
	if server := t.server(g.Action); g.Out() && !server.Ready {
		return server.GoneAt + lossGrace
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
	if !g.Out() || g.Claim != Halted || g.Unconfirmed {
		return Never
	}
	return g.HaltedAt + g.Timeouts.Cancel
}

// failsAt is when the goal's current wait is given up, and with what reason.
func (t *Tracker) failsAt(g *Goal) (time.Duration, Reason) {
	switch {
	case g.Claim == Halted:
	case g.unsent():
		if _, stopping := t.rivals(g); stopping {
			return g.Since + g.Timeouts.Cancel, StopTimeout
		}
		if !t.server(g.Action).Ready {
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
