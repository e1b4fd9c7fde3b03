package sources_test

import (
	"fmt"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/sources"
	"github.com/espalier-bt/espalier/bridge/transport"
)

const ms = time.Millisecond

// rig is a tracker on a graph and a clock that the test moves. Publishers are named by one byte.
type rig struct {
	*sources.Tracker
	clock *sources.Clock
	now   time.Time

	discovered, undescribed bool
	node                    string

	events  []string
	over    bool
	latched bool          // of the last join
	age     time.Duration // of the last sample
}

func newRig(latches bool) *rig {
	r := &rig{now: time.Unix(1_700_000_000, 0)}
	r.clock = sources.NewClock(r.now)
	note := func(format string, args ...any) { r.events = append(r.events, fmt.Sprintf(format, args...)) }
	r.Tracker = sources.NewTracker(r.clock, r.now, r, latches, sources.Handler{
		Sample: func(payload []byte, publisher uint64, _ int64, arrived time.Time) {
			r.age = r.now.Sub(arrived)
			note("%d says %s", publisher, payload)
		},
		Joined: func(publisher uint64, node string, latched bool) {
			r.latched = latched
			note("%d joins%s", publisher, node)
		},
		Left:      func(publisher uint64) { note("%d leaves", publisher) },
		Lost:      func() { note("lost") },
		Discovery: func(over bool) { r.over = over },
	})
	return r
}

func (r *rig) Discovered() bool { return r.discovered }

// Describe gives an origin that is not the ID, as Cyclone DDS does.
func (r *rig) Describe(id [16]byte) (origin [16]byte, node string) {
	if r.undescribed {
		return origin, ""
	}
	return [16]byte{1: id[0]}, r.node
}

func (r *rig) list(latched bool, names ...byte) {
	var publishers []sources.Publisher
	for _, name := range names {
		publishers = append(publishers, sources.Publisher{ID: [16]byte{name}, Latched: latched})
	}
	r.Listed(publishers)
}

func sample(name byte, text string) sources.Sample {
	return sources.Sample{Payload: []byte(text), Origin: transport.Origin{Publisher: [16]byte{1: name}}}
}

// stamped delivers a sample that was stamped at a time, and returns its age.
func (r *rig) stamped(at time.Time) time.Duration {
	s := sample('a', "")
	s.Stamp = at.UnixNano()
	r.Sample(s)
	return r.age
}

// wait is one wait of 10 ms, which takes as long as it is told.
func (r *rig) wait(takes time.Duration) {
	r.clock.Wait(r.now, 10*ms)
	r.now = r.now.Add(takes)
	r.clock.Look(r.now)
}

// busy keeps the node from waiting.
func (r *rig) busy(d time.Duration) {
	r.now = r.now.Add(d)
	r.wait(0)
}

func (r *rig) pass(d time.Duration) {
	for ; d > 0; d -= 10 * ms {
		r.wait(10 * ms)
		r.Settle()
	}
}

func (r *rig) untilOver() (took time.Duration) {
	for r.Settle(); !r.over && took < time.Minute; took += 10 * ms {
		r.pass(10 * ms)
	}
	return took
}
