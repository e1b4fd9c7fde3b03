package sources

import "time"

const (
	// jitter is how far apart a stamp and an arrival may drift without a jump of the publisher's clock.
	jitter = 100 * time.Millisecond
	// longestStep is the longest time between two stamps that a backlog is taken to prove.
	longestStep = time.Second
)

// arrivals dates one publisher's samples. Only after a stall does it read
// their stamps, and then as intervals, since the publisher's clock may be
// offset from ours. In doubt a sample arrived when the stall began.
type arrivals struct {
	last stamped
	step time.Duration // between the last two stamps
	// sure is the last sample that no stall bore on.
	sure stamped
}

type stamped struct {
	stamp   int64
	arrived time.Time
}

// date tells when the next sample reached this machine.
func (a *arrivals) date(c *Clock, stamp int64) time.Time {
	step := time.Duration(stamp - a.last.stamp)
	if a.last.arrived.IsZero() {
		step = 0
	}
	earliest, backlog := c.earliest()
	arrived := c.looked
	switch {
	case backlog:
		arrived = a.last.arrived
		// A pause in the stamps may be a clock that has jumped ahead.
		if step <= min(max(2*a.step, jitter), longestStep) {
			arrived = arrived.Add(max(step, 0))
		}
	case c.stalled():
		arrived = a.expected(c.looked, stamp)
	default:
		a.sure = stamped{stamp, arrived}
	}
	if arrived.After(c.looked) {
		arrived = c.looked
	}
	arrived = latest(arrived, latest(earliest, a.last.arrived))
	a.last, a.step = stamped{stamp, arrived}, step
	return arrived
}

// expected is when a sample with this stamp first arrived, or zero if the stamp cannot be right.
func (a *arrivals) expected(now time.Time, stamp int64) time.Time {
	known := a.sure
	if known.arrived.IsZero() {
		known = stamped{now.UnixNano(), now}
	}
	at := known.arrived.Add(time.Duration(stamp - known.stamp))
	if at.Sub(now) > jitter {
		return time.Time{}
	}
	return at
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
