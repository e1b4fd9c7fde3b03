// Package sources tells the publishers of one topic apart: who is there, who
// sent a sample, when it arrived, whether one is missing, and whether all that
// was latched has been heard. It has no clock or I/O of its own.
package sources

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	// listTime is how long after a publisher's sample the graph may still not list it.
	listTime = 250 * time.Millisecond
	// lateTime is how long after a publisher has left a sample of its may still come.
	lateTime = 5 * time.Second
	// nameTime is how long a new publisher's node is asked for at each look. Later it is asked for that often.
	nameTime = time.Second
)

// Handler is told what a Tracker finds. Every field must be set.
type Handler struct {
	Sample    func(payload []byte, publisher uint64, sent int64, arrived time.Time)
	Joined    func(publisher uint64, node string, latched bool)
	Left      func(publisher uint64)
	Lost      func()
	Discovery func(over bool)
}

// Publisher is one that the graph lists, and that fits the subscription.
type Publisher struct {
	// ID is a transport.Peer's.
	ID [16]byte
	// Latched is set if its last sample from before the subscription will come.
	Latched bool
}

// Sample is one sample, without its copies on other readers.
type Sample struct {
	Payload []byte
	transport.Origin
	transport.Receipt
	// Reliable is set if it came on a reliable reader.
	Reliable bool
}

// Tracker follows one subscription.
type Tracker struct {
	clock   *Clock
	graph   transport.Graph
	handler Handler
	opened  time.Time

	sources    []*source
	lastNumber uint64
	// undescribed is set while the graph lists a publisher whose samples cannot be told.
	undescribed bool
	matched     int
	unmatched   bool // matched has fallen
	discovery   discovery
}

// source is a publisher that is present, or has just left.
type source struct {
	Publisher
	origin [16]byte
	// number is zero once it has left.
	number uint64
	node   string
	// askedAt is the running time at which its node was last asked for.
	askedAt time.Duration
	listed  bool
	// since is the running time at which it joined or left.
	since time.Duration
	// heard is set by its first sample, at the running time heardAt.
	heard    bool
	heardAt  time.Duration
	sequence uint64
	arrivals arrivals
	// late is the last sample that came after it had left.
	late *Sample
}

// NewTracker starts with discovery under way. With latches unset, the
// subscription gets no latched samples, and so has none to wait for.
func NewTracker(c *Clock, now time.Time, graph transport.Graph, latches bool, h Handler) *Tracker {
	h.Discovery(false)
	return &Tracker{
		clock: c, graph: graph, handler: h, opened: now,
		discovery: discovery{latches: latches, freezes: c.freezes},
	}
}

// Listed takes the publishers that are on the graph now.
func (t *Tracker) Listed(publishers []Publisher) {
	t.noteFreeze()
	t.discovery.listed, t.undescribed = true, false
	for _, s := range t.sources {
		if s.listed && !slices.Contains(publishers, s.Publisher) {
			t.leave(s)
		}
	}
	for _, p := range publishers {
		origin, node := t.graph.Describe(p.ID)
		if origin == [16]byte{} {
			t.undescribed = true
			continue
		}
		s := t.source(origin)
		if s.listed {
			continue
		}
		s.Publisher, s.node, s.listed = p, node, true
		t.join(s)
		if late := s.late; late != nil {
			// It had only been out of reach, and its latched sample came before this news.
			s.late = nil
			t.Sample(*late)
		}
	}
}

// Matched takes the number of publishers that the readers have matched.
func (t *Tracker) Matched(count int) {
	t.matched, t.unmatched = count, t.unmatched || count < t.matched
}

// Lost takes the news that a reader has overwritten samples.
func (t *Tracker) Lost() { t.handler.Lost() }

// Sample takes the next sample.
func (t *Tracker) Sample(sample Sample) {
	t.noteFreeze()
	known := len(t.sources)
	s := t.source(sample.Publisher)
	if len(t.sources) > known {
		// Until the graph lists its QoS, its sample must not pass for one that was just sent.
		s.Latched = t.discovery.latches
		t.join(s)
	}
	if s.number == 0 {
		// As the word of a new publisher, it could overrule what was said since.
		s.late = new(sample)
		t.handler.Lost()
		return
	}
	// A best-effort sample that the network drops is no fault of ours, but a stall fills our sockets.
	skipped := s.sequence != 0 && sample.Sequence > s.sequence+1
	if skipped && (sample.Reliable || t.clock.stalled()) {
		t.handler.Lost()
	}
	s.sequence = sample.Sequence
	if !s.heard {
		s.heard, s.heardAt = true, t.clock.running
	}
	arrived := sample.Arrived
	if arrived.IsZero() {
		arrived = latest(s.arrivals.date(t.clock, sample.Stamp), t.opened)
	}
	t.handler.Sample(sample.Payload, s.number, sample.Stamp, arrived)
}

// Settle follows each look at the input, once all of that has been taken.
func (t *Tracker) Settle() {
	t.noteFreeze()
	listed := 0
	for _, s := range t.sources {
		if s.listed {
			listed++
			t.learnNode(s)
		}
	}
	// A publisher can be so brief that the graph never lists it.
	noneUnlisted := t.unmatched && t.matched <= listed
	for _, s := range t.sources {
		overdue := t.clock.running-s.since >= listTime && !t.undescribed
		if s.number != 0 && !s.listed && (overdue || noneUnlisted) {
			t.leave(s)
		}
	}
	t.unmatched = false
	t.sources = slices.DeleteFunc(t.sources, func(s *source) bool {
		return s.number == 0 && t.clock.running-s.since >= lateTime
	})
	t.endDiscovery()
}

// source finds a source, or adds one that has not joined.
func (t *Tracker) source(origin [16]byte) *source {
	for _, s := range t.sources {
		if s.origin == origin {
			return s
		}
	}
	t.sources = append(t.sources, &source{origin: origin})
	return t.sources[len(t.sources)-1]
}

func (t *Tracker) join(s *source) {
	if s.number == 0 {
		t.lastNumber++
		s.number, s.since = t.lastNumber, t.clock.running
	}
	t.handler.Joined(s.number, s.node, s.Latched)
}

func (t *Tracker) leave(s *source) {
	number := s.number
	*s = source{origin: s.origin, since: t.clock.running}
	t.handler.Left(number)
}

// learnNode asks again, because a node announces its endpoints after DDS has. Some never do.
func (t *Tracker) learnNode(s *source) {
	now := t.clock.running
	if s.node != "" || now-s.since > nameTime && now-s.askedAt < nameTime {
		return
	}
	s.askedAt = now
	_, s.node = t.graph.Describe(s.ID)
	if s.node != "" {
		t.join(s)
	}
}
