package sources

import "time"

const (
	// latchTime is how long a latched publisher has to give its sample. It may have none.
	latchTime = 600 * time.Millisecond
	// historyTime is how long the newer samples of a latched history take to follow the first.
	historyTime = 20 * time.Millisecond
	// thawTime is how long the middleware takes to catch up after a freeze.
	thawTime = 300 * time.Millisecond
	// discoveryWait bounds a wait for input while discovery is under way.
	discoveryWait = 10 * time.Millisecond
)

// discovery is a subscription's wait for what was latched before it. Its times are running times.
type discovery struct {
	latches, over bool
	// listed is set by the first report of the graph.
	listed    bool
	freezes   int
	notBefore time.Duration
	// found is set, at foundAt, once the graph has every publisher that was there.
	found   bool
	foundAt time.Duration
}

// Wait is how long the node may wait for input before the next Settle.
func (t *Tracker) Wait() time.Duration {
	if t.discovery.over {
		return LongestWait
	}
	return discoveryWait
}

// noteFreeze starts afresh after a long freeze. Publishers may have come and
// gone in it, and a middleware drops what it has from one that it knows to have left.
func (t *Tracker) noteFreeze() {
	d := &t.discovery
	if d.freezes == t.clock.freezes {
		return
	}
	d.freezes, d.notBefore, d.found = t.clock.freezes, t.clock.running+thawTime, false
	t.handler.Lost()
	if d.over {
		d.over = false
		t.handler.Discovery(false)
	}
}

func (t *Tracker) endDiscovery() {
	d, now := &t.discovery, t.clock.running
	if d.over || !d.listed || now < d.notBefore || d.latches && !t.graph.Discovered() {
		return
	}
	if !d.found {
		d.found, d.foundAt = true, now
	}
	for _, s := range t.sources {
		due := s.since + latchTime
		if s.heard {
			due = s.heardAt + historyTime
		}
		if s.Latched && s.since <= d.foundAt && now < due {
			return
		}
	}
	d.over = true
	t.handler.Discovery(true)
}
