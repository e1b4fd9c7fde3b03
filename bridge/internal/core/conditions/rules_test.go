package conditions

import (
	"slices"
	"time"
)

// This file states the rules over a record of what happened, which forgets nothing.
// It shares no code with the state machine.

// source is a publisher from its joining on. Its numbers are places in the order of events.
type source struct {
	joined, left, spoke        int
	latched, heard, initial    bool
	truth                      Truth
	joinedAt, arrived, stamped time.Duration
	// sent is its last sample's true place in the order of sending.
	sent int
	// lifted is set once a publisher that joined after it left has said true.
	lifted bool
}

type record struct {
	Rules
	now                  time.Duration
	events               int
	sources              []source
	discovering, settled bool
	forced               *Truth
	// value is the condition's. What the publishers say has been true since trueSince, if saidTrue.
	value     Truth
	saidTrue  bool
	trueSince time.Duration
}

func (r *record) current(s source) Truth {
	tooOld := r.MaxAge > 0 && r.now-s.arrived > r.MaxAge
	badStamp := r.MaxStampAge > 0 && (r.now-min(s.stamped, s.arrived) > r.MaxStampAge || s.stamped-s.arrived > r.MaxStampAge)
	if tooOld || badStamp {
		return Unknown
	}
	return s.truth
}

func (r *record) any(test func(source) bool) bool { return slices.ContainsFunc(r.sources, test) }

func (r *record) newest() Truth {
	var last, lastLive source
	for _, s := range r.sources {
		if s.spoke > 0 && (last.spoke == 0 || s.sent > last.sent) {
			last = s
		}
		if s.left == 0 && s.spoke > lastLive.spoke {
			lastLive = s
		}
	}
	switch {
	case last.left == 0:
		return r.current(last)
	case r.any(func(s source) bool { return s.left == 0 && s.spoke > 0 && s.truth != last.truth }):
		return Unknown
	}
	return r.current(lastLive)
}

func (r *record) all() Truth {
	says := func(truth Truth) bool {
		return r.any(func(s source) bool {
			if s.left > 0 {
				return s.spoke > 0 && s.truth == truth && truth != True && !s.lifted
			}
			return s.spoke > 0 && r.current(s) == truth
		})
	}
	unheard := r.any(func(s source) bool { return s.left == 0 && s.latched && !s.heard && r.now-s.joinedAt >= LatchedWait })
	switch {
	case says(False):
		return False
	case says(Unknown) || unheard || !says(True):
		return Unknown
	}
	return True
}

// update works out the value after an event.
func (r *record) update() {
	said := r.newest()
	if r.All {
		said = r.all()
	}
	searching := r.discovering ||
		r.any(func(s source) bool { return s.left == 0 && s.latched && !s.heard && r.now-s.joinedAt < LatchedWait })
	r.settled = r.settled || !searching
	// A false is final under all, and is a stop under on_unknown: success.
	stops := said == False && (r.value != Unknown || r.All || r.OnUnknown == True)
	if !r.settled || searching && said != r.value && !stops {
		said = Unknown
	}
	if r.forced != nil {
		said = *r.forced
	}
	if said == True && !r.saidTrue {
		r.trueSince = r.now
	}
	r.saidTrue = said == True
	if said != True || r.now-r.trueSince >= r.HoldFor {
		r.value = said
	}
}
