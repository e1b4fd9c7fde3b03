package conditions

import (
	"cmp"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/msgs"
)

// order places p's new sample among those of the other publishers.
//
// Two things tell which was sent last: the stamps, which lie if a clock is wrong, and the order of
// arrival, which lies for a latched sample. Where neither can be trusted over the other, neither
// sample is superseded, and the condition is unknown if they disagree.
func (t *Topic) order(p *Publisher) {
	mayBeLatched := p.Latched || !p.Announced
	fromBeforeUs := mayBeLatched && p.Initial && (t.Discovering || !p.Heard)
	mayBeOld := fromBeforeUs || mayBeLatched && !p.Heard
	p.Superseded = false
	for i := range t.Publishers {
		other := &t.Publishers[i]
		if other == p || other.Spoke == 0 || other.Superseded {
			continue
		}
		switch {
		case p.Last.Sent == 0 || other.Last.Sent == 0:
			other.Superseded = true
		case p.Last.Sent >= other.Last.Sent:
			other.Superseded = !p.Last.Ahead || !mayBeOld
		case fromBeforeUs && !other.Last.Ahead:
			p.Superseded = true
		}
	}
}

// evaluate brings each publisher's value up to date.
func (t *Topic) evaluate(rules *Rules, evaluate Evaluate) {
	for i := range t.Publishers {
		p := &t.Publishers[i]
		// No change of the blackboard lifts the false of a publisher that has left.
		again := rules.ReadsBlackboard && (p.live() || !rules.All)
		if p.Spoke == 0 || p.Evaluated && !again {
			continue
		}
		p.Value, p.Evaluated = Reading{Why: cmp.Or(p.Last.Problem, whyNoSample)}, true
		if p.Last.Message != nil {
			p.Value = evaluate(p.Last.Message)
		}
	}
}

// WouldChange tells whether some publisher's last sample has another value now than when it was last evaluated.
func (t *Topic) WouldChange(evaluate Evaluate) bool {
	for i := range t.Publishers {
		if p := &t.Publishers[i]; p.Last.Message != nil && evaluate(p.Last.Message).Truth != p.Value.Truth {
			return true
		}
	}
	return false
}

// dropDeparted forgets the publishers that have left and no longer count.
func (t *Topic) dropDeparted(rules *Rules) {
	var lastTrueJoined uint64
	anyDeparted := false
	for i := range t.Publishers {
		p := &t.Publishers[i]
		anyDeparted = anyDeparted || !p.live()
		if p.Spoke > 0 && p.Value.Truth == True {
			lastTrueJoined = p.Joined
		}
	}
	if !anyDeparted {
		return
	}
	t.Publishers = slices.DeleteFunc(t.Publishers, func(p Publisher) bool {
		if rules.All {
			return !p.live() && (p.Value.Truth == True || p.Left < lastTrueJoined)
		}
		return !p.live() && p.Superseded
	})
}

// newest gives the value under sources: newest, and the time at which age may change it.
func (t *Topic) newest(rules *Rules, now time.Duration) (Reading, time.Duration) {
	// A candidate may have sent the newest sample.
	var candidate, liveCandidate, live *Publisher
	departed := false
	for i := range t.Publishers {
		p := &t.Publishers[i]
		if p.live() {
			live = later(live, p)
		}
		if p.Spoke == 0 || p.Superseded {
			continue
		}
		if candidate != nil && candidate.Value.Truth != p.Value.Truth {
			return Reading{Why: whyUnordered}, Never
		}
		candidate, departed = p, departed || !p.live()
		if p.live() {
			liveCandidate = later(liveCandidate, p)
		}
	}
	if live == nil || t.Gone {
		return t.silence(), Never
	}
	if departed && t.liveOneDiffers(candidate.Value.Truth) {
		return Reading{Why: whyLeft}, Never
	}
	return cmp.Or(liveCandidate, live).aged(rules, now)
}

func (t *Topic) liveOneDiffers(truth Truth) bool {
	for i := range t.Publishers {
		if p := &t.Publishers[i]; p.live() && p.Spoke > 0 && p.Value.Truth != truth {
			return true
		}
	}
	return false
}

// all gives the value under sources: all, and the time at which age may change it.
func (t *Topic) all(rules *Rules, now time.Duration) (Reading, time.Duration) {
	// Each value is given with the last sample that has it.
	var readings [3]Reading
	var sources [3]*Publisher
	next := Never
	for i := range t.Publishers {
		p := &t.Publishers[i]
		if p.Spoke == 0 {
			continue
		}
		reading := p.Value
		if p.live() {
			var until time.Duration
			reading, until = p.aged(rules, now)
			next = min(next, until)
		}
		if later(sources[reading.Truth], p) == p {
			sources[reading.Truth], readings[reading.Truth] = p, reading
		}
	}
	switch {
	case sources[False] != nil:
		return readings[False], next
	case sources[Unknown] != nil:
		return readings[Unknown], next
	case sources[True] == nil || t.Gone:
		return t.silence(), next
	}
	return readings[True], next
}

// silence is the reading when no live publisher has spoken.
func (t *Topic) silence() Reading {
	why := whyNoSample
	switch anyLive := slices.ContainsFunc(t.Publishers, func(p Publisher) bool { return p.live() }); {
	case t.Gone, t.Samples > 0 && !anyLive:
		why = whyNoPublisher
	case t.Samples > 0:
		why = whyLeft
	}
	return Reading{Why: cmp.Or(t.Problem, why)}
}

// aged gives a publisher's value unless its sample is too old, and the time at which it will be.
func (p *Publisher) aged(rules *Rules, now time.Duration) (Reading, time.Duration) {
	sample, until := &p.Last, Never
	if sample.Message == nil || sample.Timeless {
		return p.Value, Never
	}
	if rules.MaxAge > 0 {
		until = sample.ReceivedAt + rules.MaxAge + 1
		if now >= until {
			return Reading{Why: whyTooOld}, Never
		}
	}
	if rules.MaxStampAge > 0 {
		if sample.StampedAt-sample.ReceivedAt > rules.MaxStampAge {
			return Reading{Why: whyStampAhead}, Never
		}
		// Nothing was measured after it arrived, whatever its stamp says.
		until = min(until, min(sample.StampedAt, sample.ReceivedAt)+rules.MaxStampAge+1)
		if now >= until {
			return Reading{Why: whyStampOld}, Never
		}
	}
	return p.Value, until
}

// awaiting tells when the wait for a latched sample next runs out, or Never if none is expected,
// and whether one is overdue.
func (t *Topic) awaiting(now time.Duration) (until time.Duration, overdue bool) {
	until = Never
	for i := range t.Publishers {
		if p := &t.Publishers[i]; p.awaited() && now < p.JoinedAt+LatchedWait {
			until = min(until, p.JoinedAt+LatchedWait)
		} else if p.awaited() {
			overdue = true
		}
	}
	return until, overdue
}

// Disagreement gives a live publisher whose last sample is true and one whose last is false, if there are both.
func (t *Topic) Disagreement() (saysTrue, saysFalse *Publisher) {
	var says [3]*Publisher
	for i := range t.Publishers {
		if p := &t.Publishers[i]; p.live() && p.Spoke > 0 {
			says[p.Value.Truth] = later(says[p.Value.Truth], p)
		}
	}
	if says[True] == nil || says[False] == nil {
		return nil, nil
	}
	return says[True], says[False]
}

// Unheard gives a latched publisher that has not spoken, or nil.
func (t *Topic) Unheard() *Publisher {
	for i := range t.Publishers {
		if p := &t.Publishers[i]; p.awaited() {
			return p
		}
	}
	return nil
}

// Departed gives the publisher whose last sample this is, if that has left.
func (t *Topic) Departed(sample *msgs.Message) *Publisher {
	for i := range t.Publishers {
		if p := &t.Publishers[i]; !p.live() && sample != nil && p.Last.Message == sample {
			return p
		}
	}
	return nil
}
