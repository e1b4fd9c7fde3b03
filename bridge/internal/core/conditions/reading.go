// Package conditions decides whether a condition is true, false or unknown,
// from what each publisher of its topic has said. It is a state machine over
// plain data, with no clock or I/O.
//
// A Topic lists publishers and their last samples. A Condition has a Topic of
// its own, since select may pass over samples. After each change to that, and
// when the time that it gave has come, call Review. A leaf calls Tick, and
// every tick of the tree is followed by EndTick.
package conditions

import (
	"math"
	"time"

	"github.com/espalier-bt/espalier/msgs"
)

// Never is a time that does not come.
const Never = time.Duration(math.MaxInt64)

// Truth is the value of a condition.
type Truth uint8

// The three values.
const (
	Unknown Truth = iota
	False
	True
)

func (t Truth) String() string { return [...]string{"unknown", "false", "true"}[t] }

// Reading is a value with its grounds.
type Reading struct {
	Truth Truth `json:"truth"`
	// Why says why it is unknown.
	Why string `json:"why"`
	// Sample is what was evaluated, if anything was.
	Sample *msgs.Message `json:"sample"`
}

// WhyHolding is the reason of a value that has yet to become true.
const WhyHolding = "true for less than hold_for"

// The other reasons for Unknown that arise in this package.
const (
	whyNoSample    = "no sample yet"
	whyNoPublisher = "no publisher is left"
	whyDiscovering = "publishers are still being discovered"
	whyAwaited     = "a latched publisher has not been heard yet"
	whyTooOld      = "the last sample is older than max_age"
	whyStampOld    = "the last sample's stamp is older than max_stamp_age"
	whyStampAhead  = "the last sample's stamp lies more than max_stamp_age in the future"
	whyLeft        = "the publisher of the last sample has left, and the others have not said the same"
	whyUnordered   = "publishers disagree, and their clocks do not show which spoke last"
	whyReselected  = "no sample has been selected since the blackboard changed"
	whyLost        = "samples were lost"
	whyForgotten   = "too many publishers have left to remember what each said"
	whyCrowded     = "there are too many publishers"
	whyNotFresh    = "waiting for a new sample"
	whyForced      = "set to unknown"
)

// Rules are a condition's keys. A zero duration is not set.
type Rules struct {
	// All is sources: all.
	All                 bool
	MaxAge, MaxStampAge time.Duration
	HoldFor             time.Duration
	GiveUpAfter         time.Duration
	// OnUnknown is the value that the leaf returns in place of Unknown.
	OnUnknown Truth
	Fresh     bool
	// ReadsBlackboard is set if one sample may be evaluated differently at different times.
	ReadsBlackboard bool
}

// result is what the leaf returns for a value, once on_unknown applies.
func (r *Rules) result(truth Truth) Truth {
	if truth == Unknown {
		return r.OnUnknown
	}
	return truth
}

// Evaluate gives the value of a condition's expression for one sample.
type Evaluate func(*msgs.Message) Reading
