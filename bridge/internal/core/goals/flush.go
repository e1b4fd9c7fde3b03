package goals

import "slices"

// Flush appends the effects and notices that are due. Goals are admitted only
// if admit is set, which the driver does at the end of a tick: its guards have
// then just been read, and its halts are known.
func (t *Tracker) Flush(admit bool, out *Output) {
	if admit {
		t.refuseBusy()
	}
	for i := range t.Goals {
		g := &t.Goals[i]
		gap := longestCancelGap
		if g.Phase == Watched {
			gap = longestWatchGap
		}
		if g.Cancel.fire(t.Now, gap) {
			out.Effects = append(out.Effects, g.effect(Cancel))
			if !g.Cancelled {
				// A stall between the halt and its first cancel is not the server's time.
				g.Cancelled, g.HaltedAt, g.DeniedSince, g.DeniedAt = true, t.Now, t.Now, t.Now
			}
		}
	}
	for i := range t.Goals {
		g := &t.Goals[i]
		if g.Ask.fire(t.Now, longestGap) && (g.Claim != Halted || g.Out()) {
			out.Effects = append(out.Effects, g.effect(AskResult))
		}
		if admit && g.unsent() {
			t.admit(g, out)
		}
	}
	t.sweep(out)
	out.Notices = append(out.Notices, t.notices...)
	t.notices = t.notices[:0]
}

func (t *Tracker) refuseBusy() {
	for i := range t.Goals {
		if g := &t.Goals[i]; g.unsent() {
			if running, _ := t.rivals(g); running {
				t.fail(g, Busy)
			}
		}
	}
}

func (t *Tracker) admit(g *Goal, out *Output) {
	if _, stopping := t.rivals(g); stopping || !t.server(g.Action).Ready {
		return
	}
	switch {
	case g.Phase == Queued && t.Guarded:
		g.Phase, g.Since = Registering, t.Now
		out.Effects = append(out.Effects, g.effect(Register))
	case g.Phase != Registering:
		g.Phase, g.Since = Sent, t.Now
		out.Effects = append(out.Effects, g.effect(Send))
		t.notice(NoticeSent, g, "")
	}
}

// rivals tells whether a running leaf holds a goal's resource, and whether a halted goal still does.
func (t *Tracker) rivals(g *Goal) (running, stopping bool) {
	if g.Resource == NoResource {
		return false, false
	}
	for i := range t.Goals {
		other := &t.Goals[i]
		if other.Resource != g.Resource || other.Run == g.Run {
			continue
		}
		if other.Claim == Halted {
			stopping = stopping || other.Out()
		} else if other.Out() || other.unsent() && other.Run < g.Run {
			running = true
		}
	}
	return running, stopping
}

// sweep forgets the goals that need no more care, and the oldest watched ones past their limit.
func (t *Tracker) sweep(out *Output) {
	watched := 0
	for i := range t.Goals {
		if t.Goals[i].Phase == Watched {
			watched++
		}
	}
	t.Goals = slices.DeleteFunc(t.Goals, func(g Goal) bool {
		if g.Phase == Watched && watched > maxWatched {
			watched--
		} else if g.Phase != Ended || g.Claim != Halted {
			return false
		}
		out.Effects = append(out.Effects, g.effect(Forget))
		return true
	})
}
