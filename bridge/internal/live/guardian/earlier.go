package guardian

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/live/guardian/state"
	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

const (
	// othersPoll is how often the journal of another executive of this name is read, while there is one.
	othersPoll = 100 * time.Millisecond
	// othersWait is longer than an executive takes to exit.
	othersWait = 4 * time.Second
)

// inherit takes what the journals of this node list at the start.
func (s *Supervisor) inherit(file *journal.Journal) {
	s.change(func() { s.state.Inherit(file.Entries()) })
	s.checkOthers(file)
	if file.HasOthers() {
		s.log.Warn("another executive has this node's name: end it, or give each a name and locks of its own")
		time.AfterFunc(othersWait, s.endWaitForOthers)
	}
}

// checkOthers reports whether an executive that has gone has left something.
func (s *Supervisor) checkOthers(file *journal.Journal) (inherited bool) {
	left, held := file.CheckOthers()
	s.mu.Lock()
	s.state.Inherit(left)
	s.state.OthersBusy(len(held) > 0)
	s.mu.Unlock()
	wake(s.linkNews)
	return len(left) > 0
}

func (s *Supervisor) endWaitForOthers() {
	var busy bool
	s.change(func() { busy = s.state.EndWaitForOthers() })
	if busy {
		s.log.Warn("the other executive of this name has a goal or stream out, which is left to it: " +
			"if it is frozen, kill it, and this one will stop them")
	}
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
