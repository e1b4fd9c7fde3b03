package ros

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/sources"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// sourceDepth is the least depth of a subscription that has a SourceHandler.
// A reader has one history for all publishers, so in a shallow one
// a publisher's sample can overwrite another's.
const sourceDepth = 1024

// SourceHandler receives a topic publisher by publisher, for a caller that must
// not miss what any of them says. Every field must be set.
//
// Publishers are numbered from 1, and no number is used again. A publisher
// joins before its first sample, and leaves after its last.
type SourceHandler struct {
	// Sample takes each sample, also a latched one that is older than others.
	Sample func(Sample)
	// Joined gives the publisher's node, if that is known, and tells whether its
	// first sample may be a latched one. It comes again when either is learnt later.
	Joined func(publisher uint64, node string, latched bool)
	Left   func(publisher uint64)
	// Lost comes before the first sample that follows a loss on this machine.
	Lost func()
	// Discovery tells whether all that was latched before the subscription has
	// come. It says false in Subscribe, and again after the process was frozen.
	Discovery func(over bool)
}

// Sample is a message and its origin.
type Sample struct {
	// Message is nil if the sample is not of the type, and Err then says why.
	Message   *msgs.Message
	Err       error
	Publisher uint64
	// Sent is by the publisher's clock.
	Sent time.Time
	// Arrived is when it reached this machine. Where that is in doubt, as after a freeze, it is the earliest possible.
	Arrived time.Time
}

func (s *Subscription) trackSources(h SourceHandler) {
	n := s.node
	graph, knows := n.transport.(transport.Graph)
	if !knows {
		graph = unknownGraph{n.opened}
	}
	s.sources = sources.NewTracker(n.clock, time.Now(), graph, s.latches(), sources.Handler{
		Sample: func(payload []byte, publisher uint64, sent int64, arrived time.Time) {
			if !s.closed {
				m, err := s.typ.Decode(payload)
				h.Sample(Sample{Message: m, Err: err, Publisher: publisher, Sent: time.Unix(0, sent), Arrived: arrived})
			}
		},
		Joined: func(publisher uint64, node string, latched bool) {
			s.unlessClosed(func() { h.Joined(publisher, node, latched) })
		},
		Left:      func(publisher uint64) { s.unlessClosed(func() { h.Left(publisher) }) },
		Lost:      func() { s.unlessClosed(h.Lost) },
		Discovery: func(over bool) { s.unlessClosed(func() { h.Discovery(over) }) },
	})
	n.trackers = append(n.trackers, s.sources)
}

func (s *Subscription) unlessClosed(f func()) {
	if !s.closed {
		f()
	}
}

// latches tells whether the subscription gets latched samples.
func (s *Subscription) latches() bool { return s.options.QoS == nil || s.options.QoS.TransientLocal }

// tracker returns the tracker, for input that a Spin has just found.
func (s *Subscription) tracker() *sources.Tracker {
	s.node.clock.Look(time.Now())
	return s.sources
}

func (s *Subscription) listSources(peers []transport.Peer) {
	var fitting []sources.Publisher
	for _, p := range peers {
		if s.mismatch(p) == nil {
			fitting = append(fitting, sources.Publisher{ID: p.ID, Latched: p.QoS.TransientLocal && s.latches()})
		}
	}
	s.tracker().Listed(fitting)
}

// unknownGraph stands in for a transport that is no transport.Graph.
type unknownGraph struct{ opened time.Time }

func (g unknownGraph) Discovered() bool { return time.Since(g.opened) >= 500*time.Millisecond }

func (unknownGraph) Describe([16]byte) (origin [16]byte, node string) { return origin, "" }
