package core

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

const (
	// wokenTickCost caps woken ticks at 1,000 a second, so that no tree or topic can spin a core.
	wokenTickCost = time.Millisecond
	// Woken ticks may run this far ahead of that rate. Guards may go further,
	// so that a tree that keeps waking itself never delays a halt.
	wakeBurst  = 20 * time.Millisecond
	guardBurst = 40 * time.Millisecond
)

// Schedule says when the tree is ticked. Its times are steady.
type Schedule struct {
	NextTick time.Duration
	// Budget is the time up to which woken ticks have been spent.
	Budget time.Duration
	// Woken and GuardChanged ask for a tick ahead of the timer.
	Woken, GuardChanged bool
}

// takeTurn tells whether to tick now, and books the tick.
func (c *Core) takeTurn() bool {
	if c.Phase != Running {
		return false
	}
	now, period := c.Clock.Steady, c.Plan.Mission.TickPeriod
	if late := now - c.NextTick; late >= 0 {
		// Missed ticks are skipped, not made up for.
		c.NextTick += (late/period + 1) * period
		return true
	}
	if now < c.wokenAt() {
		return false
	}
	c.Budget = max(c.Budget, now) + wokenTickCost
	return true
}

// wokenAt is when a woken tick may run, or Never if none is wanted.
func (c *Core) wokenAt() time.Duration {
	if c.GuardChanged {
		return c.Budget - guardBurst
	}
	deadline, pending := c.Machine.NextDeadline()
	if c.Woken || c.Tracker.WantsTick || pending && deadline <= c.TreeTime {
		return c.Budget - wakeBurst
	}
	return goals.Never
}

// Next gives the steady time and the ROS time by which Step must be called,
// whichever comes first. Either may be past, or goals.Never.
func (c *Core) Next() Clock {
	next := Clock{Steady: c.Tracker.Deadline(), ROS: goals.Never}
	for i := range c.Calls {
		if !c.Calls[i].Done {
			next.Steady = min(next.Steady, c.Calls[i].Deadline)
		}
	}
	if c.Phase != Running {
		return next
	}
	next.Steady = min(next.Steady, c.NextTick, c.wokenAt())
	if c.ReviewAt != goals.Never {
		next.ROS = c.Clock.ROS + c.ReviewAt - c.World
	}
	if deadline, pending := c.Machine.NextDeadline(); pending && deadline > c.TreeTime {
		next.ROS = min(next.ROS, c.Clock.ROS+min(deadline-c.TreeTime, time.Hour))
	}
	return next
}
