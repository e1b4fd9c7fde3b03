package sources

import (
	"slices"
	"time"
)

const (
	// LongestWait bounds a wait for input, because a freeze that ends within a wait goes unseen.
	LongestWait = 50 * time.Millisecond
	// lateness is how long past its wait a node may look at its input without having stalled.
	lateness = 30 * time.Millisecond
	// longFreeze is a stall within a wait, after which the middleware may have missed anything.
	longFreeze = time.Second

	// backlogTime is how long a middleware takes to empty its sockets after a stall.
	backlogTime = 200 * time.Millisecond
	// repairTime is how long a publisher takes to send again what a full socket dropped.
	repairTime = 5 * time.Second
	// mostPerLook is how much of those times one look uses up, so that another stall cannot use up all.
	mostPerLook = 100 * time.Millisecond
)

// Clock knows when a node has not been looking at its input: because the
// process was frozen, with the middleware's threads, or its goroutine was busy.
// No stamp taken in this process can tell when a sample arrived meanwhile.
type Clock struct {
	// looked is when the node last took its input.
	looked time.Time
	// running is the node's age without its stalls.
	running time.Duration
	stalls  []stall // oldest first
	freezes int

	waiting bool
	began   time.Time
	timeout time.Duration
}

// stall is kept while samples that arrived during it may still be delivered.
type stall struct {
	began time.Time
	// What is left of backlogTime and of repairTime. Neither outlasts the stall's own length.
	backlog, repair time.Duration
}

// NewClock starts a clock.
func NewClock(now time.Time) *Clock { return &Clock{looked: now} }

// Wait notes that the node starts to wait for input.
func (c *Clock) Wait(now time.Time, timeout time.Duration) {
	c.waiting, c.began, c.timeout = true, now, max(timeout, 0)
}

// Look notes that the wait is over. Only the first call after Wait counts.
func (c *Clock) Look(now time.Time) {
	if !c.waiting {
		return
	}
	gap := now.Sub(c.looked)
	for i := range c.stalls {
		c.stalls[i].backlog -= min(gap, mostPerLook)
		c.stalls[i].repair -= min(gap, mostPerLook)
	}
	c.stalls = slices.DeleteFunc(c.stalls, func(s stall) bool { return s.repair <= 0 })
	if gap-lateness > c.timeout {
		c.stalls = append(c.stalls, stall{c.looked, min(gap, backlogTime), min(gap, repairTime)})
		gap = c.timeout + lateness
	}
	if now.Sub(c.began)-longFreeze >= c.timeout {
		c.freezes++
	}
	c.waiting, c.looked, c.running = false, now, c.running+gap
}

// earliest is when a sample that is delivered now can have arrived. With
// backlog, it is likely to have waited; otherwise only if it was sent again.
func (c *Clock) earliest() (at time.Time, backlog bool) {
	for _, s := range c.stalls {
		if s.backlog > 0 {
			return s.began, true
		}
	}
	if c.stalled() {
		return c.stalls[0].began, false
	}
	return c.looked, false
}

// stalled tells whether a stall still bears on what is delivered.
func (c *Clock) stalled() bool { return len(c.stalls) > 0 }
