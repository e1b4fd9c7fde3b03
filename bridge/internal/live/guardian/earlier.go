package guardian

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/live/guardian/state"
	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

const (
	// othersPoll is how often the journal of another executive of this name is read, while there is one.
	othersPoll = 100 * time.Millisecond
	// showGap is the longest wait for a beat, and for the journal to show it.
	showGap = 200 * time.Millisecond
)

// inherit takes what the journals of this node list at the start.
func (s *Supervisor) inherit(file *journal.Journal) {
	s.change(func() { s.state.Inherit(file.Entries()) })
	s.checkOthers(file)
	if file.HasOthers() {
		s.log.Warn("another executive has this node's name: end it, or give each a name and locks of its own")
	}
}

// checkOthers reports whether this run's journal has to be written again.
func (s *Supervisor) checkOthers(file *journal.Journal) (news bool) {
	left, others := file.CheckOthers()
	s.mu.Lock()
	news = s.state.SeeOthers(left, others)
	s.mu.Unlock()
	wake(s.linkNews)
	// With discovery over before a goal passes to this run, its server cannot pass for absent.
	for _, other := range others {
		for _, entry := range other.Entries {
			if entry.Stream == nil && !slices.Contains(s.othersActions, entry.Action) {
				s.othersActions = append(s.othersActions, entry.Action)
				s.Match(entry.Action)
			}
		}
	}
	return news
}

// Exiting tells a next run of this node, if it has started already, that this one is no longer in control.
func (s *Supervisor) Exiting() {
	s.exiting.Store(true)
	wake(s.journalNews)
}

// showHealth tells a next run of this node whether it can leave this one's entries to it.
func (s *Supervisor) showHealth(file *journal.Journal) {
	s.mu.Lock()
	health := journal.Health{Beats: s.beats.Load() + 1, Stopping: s.exiting.Load() || s.state.HasInherited()}
	s.mu.Unlock()
	// If it fails, that run waits for this one or stops its entries, which is the safe side.
	_ = file.Show(health)
}

// Earlier tells how things stand with the other runs of this node.
func (s *Supervisor) Earlier() state.Earlier {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state.Earlier()
}

// WriteOff gives up on the goals of earlier runs that have not stopped, and gives them.
func (s *Supervisor) WriteOff() (written []journal.Entry) {
	s.change(func() { written = s.state.WriteOff() })
	return written
}
