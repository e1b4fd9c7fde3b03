package state

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

// This file has the supervisor's rules for what another run of this node has started.

// Inherit takes what an earlier run has left. That may come late, from a run that was still exiting.
func (s *Supervisor) Inherit(entries []journal.Entry) {
	for _, entry := range entries {
		if s.find(entry.ID) == nil {
			s.entries = slices.Insert(s.entries, 0, supervised{order: Message{Verb: Stop, Entry: entry}})
		}
	}
}

// OthersBusy says whether a live executive of this name has a goal or stream out. It may be exiting,
// frozen or healthy, so nothing of its own is stopped. Once it has gone, Inherit comes first.
func (s *Supervisor) OthersBusy(busy bool) {
	s.othersBusy = busy
	s.waitedForOthers = s.waitedForOthers || !busy
}

// EndWaitForOthers says that an executive which was exiting would have gone by now. It reports whether one is still busy.
func (s *Supervisor) EndWaitForOthers() (busy bool) {
	s.waitedForOthers = true
	return s.othersBusy
}

func (s *Supervisor) waitsForOthers(e *supervised) bool {
	return e.order.Exclusive && s.othersBusy && !s.waitedForOthers
}

// Earlier is how things stand with the other runs of this node.
type Earlier struct {
	// Stopping is set until every goal of an earlier run has ended, or counts as ended.
	Stopping bool
	// Unstopped has those of them whose server is there.
	Unstopped  []journal.Entry
	OthersBusy bool
}

// ShutsLocks tells whether an open lock could let another run's goal move the robot.
func (e Earlier) ShutsLocks() bool { return e.Stopping || e.OthersBusy }

// Earlier gives how things stand now.
func (s *Supervisor) Earlier() Earlier {
	earlier := Earlier{OthersBusy: s.othersBusy}
	for i := range s.entries {
		e := &s.entries[i]
		earlier.Stopping = earlier.Stopping || e.isEarlierGoal()
		if e.unstopped {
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
