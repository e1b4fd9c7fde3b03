package goals

import "slices"

// Flush appends the effects and notices that are due. Goals are admitted only
// if admit is set, which the driver does at the end of a tick: its guards have
// then just been read, and its halts are known.
func (t *Tracker) Flush(admit bool, out *Output) {
	if admit {
		t.refuseBusy()
	}
	t.cancel(out)
	t.stopStreams(out)
	t.cancelDriven(out)
	asks := t.pacer.leaving(&t.State, AskResult)
	for i := range t.Goals {
		g := &t.Goals[i]
		if len(asks) > 0 && asks[0] == g {
			asks = asks[1:]
			g.Ask.postpone(t.Now, longestGap)
			out.Effects = append(out.Effects, g.effect(AskResult))
		}
		if admit && g.unsent() {
			t.admit(g, out)
		}
	}
	t.publishLocks(out)
	t.publishStreams(out)
	t.sweep(out)
	out.Notices = append(out.Notices, t.notices...)
	t.notices = t.notices[:0]
}

func (t *Tracker) cancel(out *Output) {
	for _, g := range t.pacer.leaving(&t.State, Cancel) {
		gap := longestCancelGap
		if g.Phase == Watched {
			gap = longestWatchGap
		}
		g.Cancel.postpone(t.Now, gap)
		out.Effects = append(out.Effects, g.effect(Cancel))
		if !g.Cancelled {
			// A stall between the halt and its first cancel is not the server's time.
			g.Cancelled, g.HaltedAt, g.DeniedSince, g.DeniedAt = true, t.Now, t.Now, t.Now
		}
	}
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
	if _, stopping := t.rivals(g); stopping || !t.reachable(g) {
		return
	}
	if g.Phase == Queued {
		g.Parking.Possible = t.mayPark(g)
	}
	switch {
	case g.Phase == Queued && t.Guarded:
		g.Phase, g.Since = Registering, t.Now
		out.Effects = append(out.Effects, g.effect(Register))
	case g.Phase == Registering:
	case g.IsStream():
		g.Phase, g.Since, g.Streaming.Next = Active, t.Now, t.Now
		t.notice(NoticeSent, g, "")
	default:
		g.Phase, g.Since = Sent, t.Now
		if g.AlsoCancel != 0 {
			g.Driven.Since = min(g.Driven.Since, t.Now)
		}
		out.Effects = append(out.Effects, g.effect(Send))
		t.notice(NoticeSent, g, "")
	}
}

// rivals tells whether a running leaf holds a goal's resource, and whether a halted goal still does.
func (s *State) rivals(g *Goal) (running, stopping bool) {
	if g.Resource == NoResource && !g.IsStream() {
		return false, false
	}
	for i := range s.Goals {
		other := &s.Goals[i]
		sameResource := g.Resource != NoResource && other.Resource == g.Resource
		switch {
		case other.Run == g.Run:
		case other.Claim == Halted:
			// Whatever the resources, a repeated stop would cut into a stream on its topic.
			sameTopic := g.IsStream() && other.IsStream() && other.Action == g.Action
			stopping = stopping || other.Out() && (sameResource || sameTopic)
		case sameResource && (other.Out() || other.unsent() && other.Run < g.Run):
			running = true
		}
	}
	return running, stopping
}

// sweep forgets the goals that need no more care, and the oldest watched ones past their limit.
func (s *State) sweep(out *Output) {
	watched := 0
	for i := range s.Goals {
		if s.Goals[i].Phase == Watched {
			watched++
		}
	}
	kept := 0
	for i := range s.Goals {
		g := &s.Goals[i]
		surplus := g.Phase == Watched && watched > maxWatched
		if g.Out() || !surplus && (g.Phase != Ended || g.Claim != Halted) {
			if kept != i {
				s.Goals[kept] = *g
			}
			kept++
			continue
		}
		if surplus {
			watched--
		}
		out.Effects = append(out.Effects, g.effect(Forget))
	}
	s.Goals = slices.Delete(s.Goals, kept, len(s.Goals))
}
