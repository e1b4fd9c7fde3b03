package ros

import (
	"maps"
	"time"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// maxSources bounds the publishers that a merger remembers. Past it, those silent the longest go.
const maxSources = 1024

// latchedWindow is how long a new subscription takes to find the publishers that were there before it.
const latchedWindow = 5 * time.Second

// merger makes one stream out of the readers of an adaptive subscription. A
// publisher matches every reader that asks no more than it offers, so each
// sample can come several times. The merger follows one reader for each
// publisher, and moves to a more demanding one when that has caught up. It
// never compares stamps within a reader, so a publisher's clock may jump.
type merger struct {
	sources  map[[16]byte]source
	admitted uint64
	// started is zero for a merger that leaves out no latched sample.
	started time.Time
	latest  int64 // the stamp of the last sample admitted
}

type source struct {
	demand int   // of the reader that is followed
	stamp  int64 // of its last sample
	heard  uint64
}

func demand(reader QoS) (rank int) {
	if reader.Reliable {
		rank += 2
	}
	if reader.TransientLocal {
		rank++
	}
	return rank
}

func (m *merger) admit(reader QoS, from transport.Origin) bool {
	rank := demand(reader)
	s, known := m.sources[from.Publisher]
	switch {
	case !known && reader.TransientLocal && from.Stamp < m.latest && time.Since(m.started) < latchedWindow:
		// Drop a latched sample that is older than one already delivered from another publisher. If it is a live
		// sample from a slow clock, it comes on the volatile reader too. After latchedWindow, stamps are ignored.
		return false
	case !known:
		m.makeRoom()
	case rank < s.demand, rank > s.demand && from.Stamp < s.stamp:
		return false
	case rank > s.demand && from.Stamp == s.stamp:
		s.demand = rank
		m.sources[from.Publisher] = s
		return false
	}
	m.admitted++
	m.latest = from.Stamp
	m.sources[from.Publisher] = source{rank, from.Stamp, m.admitted}
	return true
}

func (m *merger) makeRoom() {
	if m.sources == nil {
		m.sources = map[[16]byte]source{}
	}
	if len(m.sources) < maxSources {
		return
	}
	oldest := m.admitted
	for _, s := range m.sources {
		oldest = min(oldest, s.heard)
	}
	maps.DeleteFunc(m.sources, func(_ [16]byte, s source) bool { return s.heard == oldest })
}
