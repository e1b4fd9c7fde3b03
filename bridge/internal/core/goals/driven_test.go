package goals_test

import (
	"slices"
	"strconv"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

// This file models a server that passes goals on and loses every cancel on the
// way, as Nav2's BtActionNode does for a goal that is not yet acknowledged.

// collectBound is how long after the end of a goal a child of it may show up.
const collectBound = 500 * time.Millisecond

// child is a goal at the driven server.
type child struct {
	// run is the run of our goal that it comes from, or zero for a stranger's.
	run    goals.ID
	active bool
	// listed is set while the client's last status list has it.
	listed, seen bool
	seenAt       time.Duration
	// due is set once the guarantee covers it.
	due, cancelled bool
	// late is set if it was first seen after the halted goals of that time had been closed.
	late bool
}

func (c child) mustStop() bool { return c.active && c.due }

// relayRecord is what is known of a goal whose server passes it on.
type relayRecord struct {
	// covered is set if it was halted while it was out, so that its children must stop.
	covered bool
	// closesAt is when a new goal at the driven server stops counting as its child, once that is known.
	closesAt time.Duration
	closed   bool
}

func (w *world) mayRelay(id goals.ID) bool {
	g := w.goals[id]
	return g.relays && g.moving() && !w.drivenAbsent && !w.drivenCutOff
}

func (w *world) relay(id goals.ID) {
	g := w.goals[id]
	w.children = append(w.children, child{run: g.run, active: true, due: g.covered && !g.excused})
}

// cover notes the end of a leaf's run, which must also stop what its unfinished goals have passed on.
func (w *world) cover(owner int) {
	for id := range w.goals {
		g := &w.goals[id]
		if !g.sent || !g.relays || g.owner != owner || g.ended || g.excused || g.covered {
			continue
		}
		g.covered = true
		for i := range w.children {
			c := &w.children[i]
			c.due = c.due || c.run == g.run && !w.drivenCutOff
		}
	}
}

// drivesOn tells whether a goal's halt has left a child running.
func (w *world) drivesOn(id goals.ID) bool {
	g := w.goals[id]
	return g.covered && !g.excused && slices.ContainsFunc(w.children, func(c child) bool { return c.run == g.run && c.mustStop() })
}

func (w *world) listIsStale() bool {
	return !w.drivenCutOff && slices.ContainsFunc(w.children, func(c child) bool { return c.listed != c.active })
}

// list gives the client the driven server's status list.
func (w *world) list() (ids []string) {
	open := slices.ContainsFunc(w.goals, func(g record) bool { return g.sent && g.relays && !g.closed })
	for i := range w.children {
		c := &w.children[i]
		c.listed = c.active
		if !c.active {
			continue
		}
		ids = append(ids, strconv.Itoa(i))
		if !c.seen {
			c.seen, c.seenAt, c.late = true, w.now, !open
		}
	}
	return ids
}

// restartDriven ends every child, and publishes no list that says so.
func (w *world) restartDriven() {
	for i := range w.children {
		c := &w.children[i]
		c.active, c.listed = false, false
	}
}

func (w *world) cutOffDriven(cutOff bool) {
	w.drivenCutOff = cutOff
	for i := range w.children {
		w.children[i].due = w.children[i].due && !cutOff
	}
}

func (w *world) cancelChild(e goals.Effect) {
	index, err := strconv.Atoi(e.Foreign)
	w.require(err == nil && e.Action == 0, "a cancel went to a goal that was never listed", 0)
	c := &w.children[index]
	ours := slices.ContainsFunc(w.goals, func(g record) bool {
		return g.relays && g.abandoned && w.goals[g.run].sentAt <= c.seenAt && (!c.late || g.sentAt >= c.seenAt)
	})
	w.require(ours, "another client's goal was cancelled that did not begin with a halted one of ours", 0)
	c.cancelled = true
	w.post(message{kind: cancelChild, goal: goals.ID(index)})
}

func (w *world) takeChildCancel(index goals.ID) {
	if !w.children[index].active {
		w.post(message{kind: childUnknown, goal: index})
	}
}

func (w *world) checkChildren() {
	for _, c := range w.children {
		w.require(!c.mustStop() || !c.listed || c.cancelled, "a goal that was passed on was not cancelled at once", c.run)
	}
	for id := range w.goals {
		g := &w.goals[id]
		if !g.relays || !g.ended {
			continue
		}
		if g.closesAt == 0 {
			g.closesAt = w.now + collectBound
		}
		g.closed = w.now >= g.closesAt
		w.require(!w.drivenAbsent || !g.abandoned || g.forgotten, "a goal waited for a driven server that is absent", goals.ID(id))
	}
}
