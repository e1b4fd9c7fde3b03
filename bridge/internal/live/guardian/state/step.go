package state

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

// Step acts on the time, a fresh reading of the heartbeat, and all input since the last Step.
func (g *Guardian) Step(now time.Duration, heartbeat Reading) (out Output) {
	g.now = now
	g.followJoins(heartbeat)
	switch g.executive {
	case turning:
		if g.isFrozen(heartbeat) {
			g.executive, out.Frozen = frozen, true
			g.takeOver(Freeze, &out)
		}
	case frozen:
		g.followThaw(heartbeat, &out)
	case going:
		g.executive, g.goneAt = gone, now
		g.takeOver(Death, &out)
	}
	g.last = heartbeat
	for i := range g.entries {
		e := &g.entries[i]
		asked := e.phase == inherited || e.askedAgain
		switch {
		case e.phase == inherited:
			g.stop(e, EarlierRun, &out)
		case e.phase == stopped && e.askedAgain:
			out.Reports = e.finish(out.Reports)
		}
		if asked && e.Stream == nil && !g.canStop(e.Entry) && e.phase == stopping {
			out.Reports = append(out.Reports, Message{Verb: NoServer, Entry: journal.Entry{ID: e.ID}})
		}
		e.askedAgain = false
	}
	g.sendStops(&out)
	g.sendLocks(&out)
	g.reportUnstopped(&out)
	g.release(&out)
	return out
}

// isFrozen makes a check if one is due. An executive with nothing to stop may stand still.
func (g *Guardian) isFrozen(heartbeat Reading) bool {
	if heartbeat.Turns != g.checkedTurns || !g.watches() {
		g.checkedTurns, g.stillChecks, g.nextCheck = heartbeat.Turns, 0, g.now+g.timing.CheckGap
	}
	if g.now >= g.nextCheck {
		g.stillChecks++
		g.nextCheck = g.now + g.timing.CheckGap
	}
	return g.stillChecks >= g.timing.Checks
}

func (g *Guardian) watches() bool {
	return slices.ContainsFunc(g.entries, func(e guarded) bool { return e.phase <= watched })
}

func (g *Guardian) takeOver(cause Cause, out *Output) {
	for i := range g.entries {
		switch e := &g.entries[i]; {
		case e.phase <= watched:
			g.stop(e, cause, out)
		case e.Verb == Watch && e.Stream != nil:
			// It was stopped for a freeze, but the executive may have published since.
			g.repeatStop(e)
		}
	}
	delay := time.Duration(0)
	if slices.ContainsFunc(g.entries, func(e guarded) bool { return e.Stream != nil && e.phase == stopping }) {
		delay = g.timing.LockDelay
	}
	for i := range g.locks {
		l := &g.locks[i]
		l.passedOn = l.passedOn || l.joined && cause == Freeze
		if !l.passedOn {
			l.next = g.now + delay
		}
	}
}

func (g *Guardian) stop(e *guarded, cause Cause, out *Output) {
	out.Taken = append(out.Taken, Takeover{Entry: e.Entry, Cause: cause})
	if e.Stream != nil {
		g.repeatStop(e)
	}
	e.phase = stopping
}

// followThaw answers a message that was on its way out when the executive froze,
// and hands the locks back, shut, once the executive knows what has happened.
func (g *Guardian) followThaw(heartbeat Reading, out *Output) {
	if heartbeat.Sends != g.last.Sends || heartbeat.Sends%2 == 1 {
		for i := range g.entries {
			if e := &g.entries[i]; e.Verb == Watch && e.Stream != nil && e.phase >= stopping {
				g.repeatStop(e)
			}
		}
	}
	if !heartbeat.Aware {
		// An order can come late, for an entry that an earlier guardian released.
		for i := range g.entries {
			if e := &g.entries[i]; e.phase == waiting {
				g.stop(e, Freeze, out)
			}
		}
		return
	}
	g.executive = turning
	for i := range g.locks {
		l := &g.locks[i]
		if l.held() {
			out.Locks = append(out.Locks, l.Topic)
		}
		l.next, l.passedOn = Never, false
	}
}

// reportUnstopped gives the whole entry, as the supervisor has dropped one that counted as ended.
func (g *Guardian) reportUnstopped(out *Output) {
	for i := range g.entries {
		e := &g.entries[i]
		if e.Verb == Stop && e.phase == stopping && !e.reported && slices.Contains(g.servers, e.Action) {
			e.reported = true
			out.Reports = append(out.Reports, Message{Verb: Unstopped, Entry: e.Entry})
		}
	}
}

// release lets the executive start each entry that can be stopped, once older ones are out of its way.
// One that claims no resource, such as a safe stop, waits only until the old goals have had their cancel.
func (g *Guardian) release(out *Output) {
	anyStopping, anyUnreached := false, false
	for _, e := range g.entries {
		if e.phase == stopping {
			anyStopping = true
			anyUnreached = anyUnreached || e.Stream != nil || !g.canStop(e.Entry)
		}
	}
	for i := range g.entries {
		e := &g.entries[i]
		if e.phase != waiting || !g.canStop(e.Entry) || anyUnreached || anyStopping && e.Exclusive {
			continue
		}
		e.phase = watched
		out.Reports = append(out.Reports, Message{Verb: Watching, Entry: journal.Entry{ID: e.ID}})
	}
}

func (g *Guardian) canStop(e journal.Entry) bool {
	if e.Stream == nil {
		return slices.Contains(g.servers, e.Action)
	}
	return g.now >= g.readyAt(e.Stream.Topic)
}

// Deadline is when Step is next due if no input comes, or Never.
func (g *Guardian) Deadline() time.Duration {
	next := Never
	switch {
	case g.executive == turning && g.watches():
		next = g.nextCheck
	case g.executive == frozen:
		next = g.now + g.timing.StopGap
	case g.executive == gone && g.now < g.goneAt+g.timing.LockTime:
		next = g.goneAt + g.timing.LockTime
	case g.executive == gone:
		next = g.goneAt + g.timing.LingerTime
	}
	for _, e := range g.entries {
		switch {
		case e.Stream == nil:
		case e.phase == stopping:
			next = min(next, e.nextStop)
		case e.phase == waiting && !g.canStop(e.Entry):
			next = min(next, g.readyAt(e.Stream.Topic))
		}
	}
	for _, l := range g.locks {
		next = min(next, l.next)
	}
	return next
}
