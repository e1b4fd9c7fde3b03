package verify

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// instant is the least time between two things that must be told apart.
const instant = time.Microsecond

// streamStopping is time enough for a stream to publish all its stops.
const streamStopping = 60 * time.Millisecond

// spacing says that the step later comes at least gap after the step earlier. A
// negative gap makes it a limit the other way. Step -1 is the mission's start.
type spacing struct {
	earlier, later int
	gap            time.Duration
}

// wait is something that began in a step, and runs out after a time.
type wait struct {
	since int
	limit time.Duration
}

// timetable gathers what a run asks of the clock.
type timetable struct {
	*world
	bounds []spacing
}

// schedule gives each step the earliest time at which the deadlines that it
// needs have passed, and no others. It fails if their lengths rule the run out.
func (w *world) schedule(run []Step) bool {
	t := timetable{world: w}
	t.followTimers(run)
	t.followRequests(run)
	t.followHolds(run)
	t.followStops(run)
	slices.SortStableFunc(t.bounds, func(a, b spacing) int { return a.later - b.later })
	return slices.ContainsFunc([]time.Duration{w.Plan.Mission.TickPeriod, time.Millisecond, 2 * instant}, func(gap time.Duration) bool {
		return t.solve(run, gap)
	})
}

func (t *timetable) at(step int, w wait, runsOut bool) {
	if runsOut {
		t.bounds = append(t.bounds, spacing{w.since, step, w.limit})
	} else {
		t.bounds = append(t.bounds, spacing{step, w.since, instant - w.limit})
	}
}

func (t *timetable) followTimers(run []Step) {
	waits := map[executive.PendingTimer]wait{}
	for i := 1; i < len(run); i++ {
		for _, timer := range run[i-1].timers {
			if _, known := waits[timer]; !known {
				waits[timer] = wait{i - 1, timer.Deadline - time.Duration(i-1)}
			}
			t.at(i, waits[timer], run[i].has(func(h Happening) bool { return h.Kind == TimerExpires && h.timer == timer.Timer }))
		}
	}
}

func (s *Step) has(match func(Happening) bool) bool { return slices.ContainsFunc(s.World, match) }

// followRequests times the waits for a server, for acceptance and for a reply.
func (t *timetable) followRequests(run []Step) {
	type phase struct {
		id   uint64
		node executive.NodeID
		sent bool
	}
	began := map[phase]int{}
	since := func(p phase, step int) int {
		if _, known := began[p]; !known {
			began[p] = step
		}
		return began[p]
	}
	for i := 1; i < len(run); i++ {
		for _, g := range run[i-1].goals {
			node := executive.NodeID(g.Owner)
			start := since(phase{uint64(g.ID), node, g.Out()}, i-1)
			ends := slices.IndexFunc(run[i].World, func(h Happening) bool { return h.Kind == GoalEnds && h.goal == g.ID })
			if ends < 0 {
				continue
			}
			switch run[i].World[ends].Reason {
			case goals.AcceptTimeout:
				t.at(i, wait{start, t.timeouts(node).Accept}, true)
			case goals.NoServer:
				t.at(i, wait{start, t.timeouts(node).Server}, true)
			case goals.ResultLost:
				t.at(i, wait{i - 1, t.timeouts(node).Accept + instant}, true)
			}
		}
		for _, call := range run[i-1].calls {
			p, limit := phase{call.ID, call.Node, call.ID != 0}, t.timeouts(call.Node).Accept
			if !p.sent {
				limit = t.timeouts(call.Node).Server
			}
			ends := slices.IndexFunc(run[i].World, func(h Happening) bool { return h.Kind == CallEnds && h.Node == call.Node })
			// A reply may come well before the tick that reads it.
			if start := since(p, i-1); ends < 0 || run[i].World[ends].Reason != "" {
				t.at(i, wait{start, limit}, ends >= 0)
			}
			if ends >= 0 {
				delete(began, p)
			}
		}
	}
}

// timeouts gives a leaf's own. A service's Accept is its reply_timeout.
func (w *world) timeouts(node executive.NodeID) goals.Timeouts {
	leaf := w.Tree.Leaves[node]
	if leaf.Action != nil {
		return leaf.Action.Timeouts()
	}
	return goals.Timeouts{Server: leaf.Service.ServerTimeout, Accept: leaf.Service.ReplyTimeout}
}

// followHolds leaves time for hold_for before a condition is read as true.
func (t *timetable) followHolds(run []Step) {
	lastUntrue := map[string]int{}
	for i := range run {
		for _, h := range run[i].World {
			leaf := t.guards.conditions[h.Node]
			switch {
			case h.Kind == ConditionGivesUp && i > 0:
				t.at(i, wait{i - 1, leaf.GiveUpAfter}, true)
			case h.Kind != ConditionIs && h.Kind != ConditionSilent || leaf.HoldFor == 0:
			case h.Truth != core.True:
				lastUntrue[leaf.id] = i + 1
			case lastUntrue[leaf.id] == 0:
				t.at(i, wait{-1, leaf.HoldFor}, true)
			default:
				t.at(i, wait{lastUntrue[leaf.id] - 1, leaf.HoldFor + instant}, true)
			}
		}
	}
}

// followStops leaves time for a stream's last stop, before the next holder of its resource can start.
func (t *timetable) followStops(run []Step) {
	for i := 1; i < len(run); i++ {
		if slices.ContainsFunc(run[i-1].Effects, func(e core.Effect) bool { return e.Kind == core.StopStream }) {
			t.at(i, wait{i - 1, streamStopping}, true)
		}
		if lead := pauseLead(run[:i+1]); lead > 0 {
			t.at(i, wait{i - 1, lead + 2*instant}, true)
		}
	}
}

// solve pushes steps later until every bound holds. If that never settles, none can.
func (t *timetable) solve(run []Step, gap time.Duration) bool {
	const maxPasses = 100
	for i := range run {
		run[i].At = 0
	}
	for range maxPasses {
		moved, next := false, 0
		push := func(step int, to time.Duration) {
			if run[step].At < to {
				run[step].At, moved = to, true
			}
		}
		for i := range run {
			if i > 0 {
				push(i, run[i-1].At+gap)
			}
			for ; next < len(t.bounds) && t.bounds[next].later == i; next++ {
				b := t.bounds[next]
				if b.earlier >= 0 {
					b.gap += run[b.earlier].At
				}
				push(i, b.gap)
			}
		}
		if !moved {
			return true
		}
	}
	return false
}
