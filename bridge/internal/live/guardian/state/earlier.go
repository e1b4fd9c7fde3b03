package state

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

// This file has the supervisor's rules for what an earlier run of this node has left.

// Inherit takes what an earlier run has left. That may come late, from a run that was exiting or frozen.
func (s *Supervisor) Inherit(entries []journal.Entry) {
	for _, entry := range entries {
		if s.find(entry.ID) == nil {
			order := Message{Verb: Stop, Entry: entry}
			s.entries = slices.Insert(s.entries, 0, supervised{order: order, unanswered: entry.Stream == nil})
		}
	}
}

// HasInherited tells whether an earlier run's entry has still to stop.
func (s *Supervisor) HasInherited() bool {
	return slices.ContainsFunc(s.entries, func(e supervised) bool { return e.order.Verb == Stop })
}

// Earlier is how things stand with the other runs of this node.
type Earlier struct {
	// Stopping is set while something of theirs may move the robot with no healthy executive to guard it.
	// The locks then stay shut.
	Stopping bool
	// Unstopped has those entries, but for goals whose server the guardian has not found.
	Unstopped []journal.Entry
}

// Earlier gives how things stand now.
func (s *Supervisor) Earlier() Earlier {
	inDoubt := s.inDoubt()
	earlier := Earlier{Stopping: len(inDoubt) > 0, Unstopped: inDoubt}
	for i := range s.entries {
		e := &s.entries[i]
		earlier.Stopping = earlier.Stopping || e.isEarlierGoal()
		if e.unstopped || e.unanswered {
			earlier.Unstopped = append(earlier.Unstopped, e.order.Entry)
		}
	}
	return earlier
}

func (e *supervised) isEarlierGoal() bool { return e.order.Verb == Stop && e.order.Stream == nil }

// WriteOff forgets the goals of earlier runs that have not stopped, and gives them.
func (s *Supervisor) WriteOff() (written []journal.Entry) {
	for _, e := range slices.Clone(s.entries) {
		if e.isEarlierGoal() {
			written = append(written, e.order.Entry)
			s.Forget(e.order.ID)
		}
	}
	return written
}
