package goals_test

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

// clearBound is how long a goal that was taken for parked may run beside the next one on its server.
const clearBound = 250 * time.Millisecond

// parkingRecord is what the client knows of whether a goal is parked.
type parkingRecord struct {
	// recognizable is set if the client can tell, should the goal be parked. Otherwise it takes an operator.
	recognizable bool
	// afterFeedback is set if some goal had given feedback before this one left.
	afterFeedback bool
	gaveFeedback  bool
	takenAsParked bool
	// disprovedAt is when it will have shown that it is not parked, or zero.
	disprovedAt time.Duration
}

// leave notes what the client knew when it decided on a goal.
func (w *world) leave(e goals.Effect) {
	s, g := w.servers[e.Action], &w.goals[e.Goal]
	follows := s.endHeardAt != 0 && w.now-s.endHeardAt < time.Second
	for _, other := range w.goals {
		if other.sent && !other.stream && other.action == e.Action {
			follows = follows || !other.ended && !other.excused
			g.afterFeedback = g.afterFeedback || other.gaveFeedback
		}
	}
	g.recognizable = s.givesFeedback && follows
}

func (w *world) hearOfParking(m message) {
	g := &w.goals[m.goal]
	s := &w.servers[g.action]
	switch {
	case g.forgotten:
	case m.kind == feedback && !g.gaveFeedback:
		s.givesFeedback = w.now-g.sentAt <= cancelTimeout/2 && !g.ended && !g.excused
		g.gaveFeedback = true
		if g.takenAsParked {
			g.disprovedAt = w.now
		}
	case m.status.Final() && !g.ended:
		s.givesFeedback = s.givesFeedback && (g.gaveFeedback || m.status != goals.StatusSucceeded)
		if w.feedback != never {
			s.endHeardAt = w.now
		}
	case m.kind == response && m.flag && !g.heard && !g.ended && !g.excused:
		for i := range w.goals {
			if old := &w.goals[i]; old.takenAsParked && old.action == g.action && old.disprovedAt == 0 {
				old.disprovedAt = w.now + clearBound
			}
		}
	}
}

// takeAsParked judges the tracker's belief that a goal never started.
func (w *world) takeAsParked(id goals.ID) {
	g := &w.goals[id]
	w.require(!g.moving() || w.feedback == sometimes, "a running goal was taken for parked", id)
	w.require(g.afterFeedback && !g.gaveFeedback, "a goal was taken for parked with no sign of that", id)
	w.require(g.orphaned && w.now-g.orphanedAt >= cancelTimeout, "a goal was taken for parked before cancel_timeout", id)
	w.require(g.status != goals.StatusExecuting, "a goal was taken for parked though it had taken no cancel", id)
	g.takenAsParked, g.excused = true, true
	// If it ran all the same, what it passes on is covered only as far as it has been seen.
	for i := range w.children {
		c := &w.children[i]
		c.due = c.due && (c.run != g.run || c.seen || w.feedback != sometimes)
	}
}

func (w *world) checkParking(id goals.ID) {
	g := &w.goals[id]
	if !g.takenAsParked || g.disprovedAt == 0 || w.now < g.disprovedAt || g.ended {
		return
	}
	g.takenAsParked = false
	for _, other := range w.goals {
		if other.sent && other.resource == g.resource && g.resource != goals.NoResource && other.run != g.run {
			w.require(other.orphaned || other.ended || other.sentAt == w.now, "a goal ran on beside one that was not parked after all", id)
		}
	}
}
