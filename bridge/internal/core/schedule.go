package core

import "time"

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
	NextTick time.Duration `json:"next_tick"`
	// Budget is the time up to which woken ticks have been spent.
	Budget time.Duration `json:"budget"`
	// Woken and GuardChanged ask for a tick ahead of the timer.
	Woken        bool `json:"woken"`
	GuardChanged bool `json:"guard_changed"`
}

// restart has the timer tick at once.
func (s *Schedule) restart(c *Core) {
	s.NextTick = c.clock.Steady
	if c.setup.ManualTicks {
		s.NextTick = Never
	}
}

// take tells whether to tick now, and books the tick.
func (s *Schedule) take(c *Core) bool {
	now, period := c.clock.Steady, c.setup.TickPeriod
	if late := now - s.NextTick; late >= 0 {
		// Missed ticks are skipped, not made up for.
		s.NextTick += (late/period + 1) * period
		if c.setup.ManualTicks {
			s.NextTick = Never
		}
		return true
	}
	if now < s.wokenAt(c) {
		return false
	}
	s.Budget = max(s.Budget, now) + wokenTickCost
	return true
}

// wokenAt is when a woken tick may run, or Never if none is wanted.
func (s *Schedule) wokenAt(c *Core) time.Duration {
	if c.setup.ManualTicks {
		return Never
	}
	if s.GuardChanged {
		return s.Budget - guardBurst
	}
	if s.wantsTick(c) {
		return s.Budget - wakeBurst
	}
	return Never
}

// wantsTick tells whether something has asked for a tick ahead of the timer.
func (s *Schedule) wantsTick(c *Core) bool {
	deadline, pending := c.machine.NextDeadline()
	return s.GuardChanged || s.Woken || c.tracker.WantsTick || pending && deadline <= c.run.TreeTime
}

// Next gives the steady time and the ROS time by which Step must be called,
// whichever comes first. Either may be past, or Never.
func (c *Core) Next() Clock { return c.next(c.schedule.NextTick) }

// next takes the steady time of the timer's next tick.
func (c *Core) next(timerTick time.Duration) Clock {
	next := Clock{Steady: min(c.tracker.Deadline(), c.calls.deadline()), ROS: Never}
	if c.run.Phase != Running && c.restart.ResumeBy == 0 {
		return next
	}
	if c.inputs.ReviewAt != Never {
		next.ROS = c.clock.ROS + c.inputs.ReviewAt - c.world
	}
	if c.run.Phase != Running {
		next.Steady = min(next.Steady, c.restart.ResumeBy)
		return next
	}
	next.Steady = min(next.Steady, timerTick, c.schedule.wokenAt(c))
	if deadline, pending := c.machine.NextDeadline(); pending && deadline > c.run.TreeTime {
		next.ROS = min(next.ROS, c.clock.ROS+min(deadline-c.run.TreeTime, time.Hour))
	}
	return next
}
