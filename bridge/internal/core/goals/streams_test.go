package goals_test

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

const (
	streamPeriod = 50 * time.Millisecond
	// A stream's stop is published stopCount times, stopGap apart.
	stopCount, stopGap = 3, 25 * time.Millisecond
	lockPeriod, grace  = 100 * time.Millisecond, 300 * time.Millisecond
)

// streamRecord is what a stream has published.
type streamRecord struct {
	messages, stops int
	publishedAt     time.Duration
	// beat counts the periods from its first message to its last.
	beat time.Duration
}

// streaming tells whether a stream has started, and has stops to come.
func (g record) streaming() bool { return g.stream && g.sent && g.stops < stopCount }

func (w *world) publish(e goals.Effect) {
	g := &w.goals[e.Goal]
	if !g.sent {
		w.begin(e)
		for id, other := range w.goals {
			w.require(!other.streaming() || !other.orphaned || other.action != e.Action,
				"a stream started on a topic with stops to come", goals.ID(id))
		}
	}
	w.require(g.stream && !g.orphaned, "a stream published after its halt", e.Goal)
	w.require(e.Message == w.leaves[g.owner].message, "a stream published an old message", e.Goal)
	g.messages, g.publishedAt = g.messages+1, w.now
	w.require(g.messages <= 1+int((w.now-g.sentAt)/streamPeriod), "a stream outran its rate", e.Goal)
	w.require(g.messages == 1 || g.beat != (w.now-g.sentAt)/streamPeriod, "a stream made up for missed messages", e.Goal)
	g.beat = (w.now - g.sentAt) / streamPeriod
}

func (w *world) stop(e goals.Effect) {
	g := &w.goals[e.Goal]
	w.require(g.streaming() && g.orphaned && g.action == e.Action, "a stop was published out of turn", e.Goal)
	w.require(g.stops == 0 || w.now-g.publishedAt >= stopGap, "a stop was repeated too soon to outlast a loss", e.Goal)
	g.stops, g.publishedAt = g.stops+1, w.now
	g.ended = g.stops == stopCount
}

func (w *world) checkStream(id goals.ID) {
	switch g := &w.goals[id]; {
	case !g.streaming():
	case g.orphaned:
		w.require(g.stops > 0 && w.now-g.publishedAt < stopGap, "a stream was left without its stop", id)
	default:
		w.require(g.beat == (w.now-g.sentAt)/streamPeriod, "a stream fell behind its rate", id)
	}
}

// lockRecord is the last value of the lock of resource 0.
type lockRecord struct {
	published, open bool
	at              time.Duration
}

func (w *world) publishLock(e goals.Effect) {
	w.lock = lockRecord{published: true, open: e.Open, at: w.now}
}

func (w *world) checkLock() {
	if !w.locked {
		return
	}
	w.require(w.lock.published && w.now-w.lock.at < lockPeriod, "a lock was not repeated at its rate", 0)
	w.require(!w.lock.open || w.lockMayOpen(), "a lock was open with no holder and no grace", 0)
	w.require(w.lock.open || !w.lockMustOpen(), "a lock was shut on its holder", 0)
}

func (w *world) lockMayOpen() bool {
	var run goals.ID
	for _, g := range w.goals {
		holds := g.sent && g.resource == 0 && !g.forgotten && (!g.ended || g.relays && g.orphaned)
		// A replaced goal that counts as ended is not orphaned until there is room for its cancel.
		if holds && (!g.orphaned || w.now < g.orphanedAt+grace) {
			run = g.run
		}
	}
	for _, g := range w.goals {
		if g.resurfaced && !g.ended && g.resource == 0 && g.run != run {
			return false
		}
	}
	return run != 0
}

func (w *world) lockMustOpen() bool {
	var run goals.ID
	for id, g := range w.goals {
		braking := g.abandoned && g.moving() && w.now < g.orphanedAt+grace && g.graced
		isLast := g.sent && w.leaves[g.owner].last == goals.ID(id)
		if isLast && g.resource == 0 && !g.ended && !g.excused && (!g.orphaned || braking) {
			run = g.run
		}
	}
	for _, g := range w.goals {
		if g.sent && g.resource == 0 && g.run != run && !g.forgotten && g.excused {
			// It may have shown up again.
			return false
		}
	}
	return run != 0
}

// checkPunctual is for a time up to which the tracker has said that it needs no turn.
func (w *world) checkPunctual(until time.Duration) {
	now := w.now
	w.now = until - 1
	if w.now > now {
		for id, g := range w.goals {
			if g.stream {
				w.checkStream(goals.ID(id))
			}
		}
		w.require(!w.locked || w.now-w.lock.at < lockPeriod, "no turn was asked for to repeat a lock", 0)
		w.require(!w.lock.open || w.lockMayOpen(), "no turn was asked for to shut a lock", 0)
	}
	w.now = now
}
