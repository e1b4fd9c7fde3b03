package state

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

// This file has the supervisor's rules for another executive of this name that is still there.
// A healthy one is left alone, a frozen one's entries are stopped, and any other is waited for.

// frozenLooks is how many looks in a row must find another executive unchanged.
// Counting looks, not time, keeps a pause of the whole machine from passing for a freeze.
const frozenLooks = 10

type other struct {
	journal.Other
	// hasBeaten is set once two looks have found different beats.
	hasBeaten  bool
	stillLooks int
}

// frozen is never true of one that shows no beats, as those of the first release do not.
func (o other) frozen() bool { return o.Beats > 0 && o.stillLooks >= frozenLooks }

func (o other) inDoubt() bool { return !o.frozen() && (o.Stopping || !o.hasBeaten) }

// SeeOthers takes one look at the other executives: the entries left by those that have gone,
// and the journals of the rest. It reports whether there is news for this run's journal.
func (s *Supervisor) SeeOthers(left []journal.Entry, seen []journal.Other) (news bool) {
	before := s.others
	s.others, news = nil, len(left) > 0
	// To stop a goal again would have its also_cancel hit this run's goals.
	s.Inherit(slices.DeleteFunc(slices.Clone(left), func(e journal.Entry) bool {
		return e.Stream == nil && slices.ContainsFunc(before, func(o other) bool { return o.frozen() && o.lists(e) })
	}))
	for _, now := range seen {
		o := other{Other: now}
		if i := slices.IndexFunc(before, func(o other) bool { return o.Path == now.Path }); i >= 0 {
			o = before[i].after(now)
		}
		if o.frozen() && o.stillLooks == frozenLooks {
			s.Inherit(o.Entries)
			news = true
		}
		s.others = append(s.others, o)
	}
	return news
}

func (o other) after(now journal.Other) other {
	switch {
	case now.Beats != o.Beats:
		return other{Other: now, hasBeaten: true}
	case !slices.EqualFunc(now.Entries, o.Entries, func(a, b journal.Entry) bool { return a.ID == b.ID }):
		return other{Other: now}
	}
	o.Other = now
	o.stillLooks++
	return o
}

func (o other) lists(entry journal.Entry) bool {
	return slices.ContainsFunc(o.Entries, func(e journal.Entry) bool { return e.ID == entry.ID })
}

// inDoubt gives the entries of the executives that are neither known to be healthy nor frozen.
func (s *Supervisor) inDoubt() (entries []journal.Entry) {
	for _, o := range s.others {
		if o.inDoubt() {
			entries = append(entries, o.Entries...)
		}
	}
	return entries
}

func (s *Supervisor) waitsForOthers(e *supervised) bool {
	return e.order.Exclusive && !e.released && len(s.inDoubt()) > 0
}
