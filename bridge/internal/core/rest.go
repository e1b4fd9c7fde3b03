package core

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

const (
	// longestRest keeps the timer ticking at 20 Hz, so that a mistake here could delay a tick by no more than that.
	longestRest = 50 * time.Millisecond
	// mostRestingNodes is about where looking for a change costs more than the wake-up that it saves.
	mostRestingNodes = 10_000
)

// Rest is a Tap that tells a live driver which of the timer's ticks it may sleep through: those that would
// repeat the last one, which changed nothing. Most do, and waking for them is nearly all that an idle node costs.
//
// No stop rests on it. A changed guard, an ended goal and a deadline ask for their own tick.
type Rest struct {
	core *Core
	// resting is set while the next tick is known to change nothing, and tickedAt is the steady time of the last.
	resting  bool
	tickedAt time.Duration
	// compared is set if the last tick ended with a call of Machine.Unchanged, and only a tick can have changed it.
	compared bool
}

// Started implements Tap.
func (r *Rest) Started(view View) { *r = Rest{core: view.core} }

// Applied implements Tap.
func (r *Rest) Applied(_ Clock, event Event) {
	switch e := event.(type) {
	case Sample:
		r.resting = r.resting && !r.core.inputs.showsToLeaves(e.Topic)
	case GoalFeedback:
		r.resting = r.resting && !r.core.readsFeedback(e.Goal)
	default:
		r.resting, r.compared = false, false
	}
}

// Stepped implements Tap.
func (r *Rest) Stepped(now Clock, out *Output) {
	// A lock is repeated by the clock, and the tree does not hear of it.
	isNews := func(e Effect) bool { return e.Kind != OpenLock && e.Kind != ShutLock }
	switch {
	case len(out.Notices) > 0 || slices.ContainsFunc(out.Effects, isNews) || !r.core.mayRest():
		r.resting, r.compared = false, false
	case out.Ticked:
		unchanged := r.core.machine.Unchanged()
		r.resting = unchanged && r.compared && !r.core.reads.unrepeatable
		r.compared, r.tickedAt = true, now.Steady
	}
}

// Resting tells whether the timer's next tick would change nothing.
func (r *Rest) Resting() bool { return r.resting }

// Next is Core.Next without the ticks that may be slept through. A Rest that is told nothing spares none.
func (r *Rest) Next(c *Core) Clock {
	if !r.resting {
		return c.Next()
	}
	return c.next(max(c.schedule.NextTick, r.tickedAt+longestRest))
}

func (c *Core) mayRest() bool {
	if c.run.Phase != Running || c.setup.TickPeriod >= longestRest ||
		c.tree.HasGoNodes || len(c.tree.Nodes) > mostRestingNodes || c.schedule.wantsTick(c) {
		return false
	}
	// Only a tick lets a goal or a call leave.
	return !slices.ContainsFunc(c.tracker.Goals, func(g goals.Goal) bool { return g.Claim == goals.Wanted && !g.Out() }) &&
		!slices.ContainsFunc(c.calls.Open, func(call Call) bool { return call.ID == 0 })
}

// showsToLeaves is false for a sample that only a tick which is unrepeatable anyway could read.
func (r *readings) showsToLeaves(topic int) bool {
	switch r.feed(topic) {
	case OdometryFeed:
		return false
	case PoseFeed, StaticFeed, HistoryFeed:
		return slices.ContainsFunc(r.core.tree.conditions, func(leaf *Condition) bool { return r.feed(leaf.Topic) == PoseFeed })
	default:
		return true
	}
}

// readsFeedback is false only for a goal whose leaf is known to pass its feedback over.
func (c *Core) readsFeedback(id goals.ID) bool {
	g := c.tracker.Goal(id)
	if g == nil || g.Claim != goals.Wanted {
		return true
	}
	return c.tree.Leaves[executive.NodeID(g.Owner)].Action.readsFeedback()
}

func (a *Action) readsFeedback() bool { return a.Steps == nil || a.Steps.Feedback != nil }
