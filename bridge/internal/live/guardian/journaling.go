package guardian

import (
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

const (
	// diskPatience is how long a goal or an exit waits for the journal. The guardian covers the goal meanwhile.
	diskPatience = 500 * time.Millisecond
	complaintGap = 30 * time.Second
)

// keepJournal writes each change of the goals, until Close. The journal may be nil.
func (s *Supervisor) keepJournal(book *journal.Journal) {
	defer close(s.journalDone)
	unsynced := make(chan struct{}, 1)
	defer close(unsynced)
	if book != nil {
		// Flushing to the disk is slow, and matters only for a loss of power, so no goal waits for it.
		go func() {
			for range unsynced {
				_ = book.Sync()
			}
		}()
	}
	complaints := rate.Sometimes{Interval: complaintGap}
	for open := true; open; {
		select {
		case <-s.journalNews:
		case <-s.closing:
			open = false
		}
		_, goals := s.wanted()
		err := record(book, goals)
		if !open && book != nil {
			err = errors.Join(err, book.Close())
		}
		if err != nil {
			complaints.Do(func() {
				s.log.Error(fmt.Sprintf("cannot write the goal journal, so goals would outlive a kill of both processes: %v", err))
			})
		}
		for id := range goals {
			s.advance(id, func(g *goal) { g.journaled = true })
		}
		nudge(unsynced)
	}
}

func record(book *journal.Journal, goals map[uuid.UUID]goal) (err error) {
	if book == nil {
		return nil
	}
	for _, entry := range book.Entries() {
		if _, wanted := goals[entry.Goal]; !wanted {
			err = errors.Join(err, book.Remove(entry.Goal))
		}
	}
	for id, g := range goals {
		err = errors.Join(err, book.Add(journal.Entry{Goal: id, Action: g.action}))
	}
	return err
}

func (s *Supervisor) giveUpOnJournal(id uuid.UUID) {
	s.advance(id, func(g *goal) {
		if g.action != "" && !g.journaled {
			s.slowDisk.Do(func() {
				s.log.Warn(fmt.Sprintf("the journal's disk is slow: goal %s is sent before it is written", id))
			})
		}
		g.journaled = true
	})
}
