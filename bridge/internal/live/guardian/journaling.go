package guardian

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

func openJournal(stateDir string, domain int, fullName string) (*journal.Journal, error) {
	if stateDir == "" {
		rosHome := os.Getenv("ROS_HOME")
		if rosHome == "" {
			home, err := os.UserHomeDir()
			if err != nil {
				return nil, err
			}
			rosHome = filepath.Join(home, ".ros")
		}
		stateDir = filepath.Join(rosHome, "espalier")
	}
	return journal.Open(filepath.Join(stateDir, "journal"), domain, fullName)
}

// keepJournal writes each change of the entries, until Close. The journal may be nil.
func (s *Supervisor) keepJournal(file *journal.Journal) {
	defer close(s.journalDone)
	unsynced := make(chan struct{}, 1)
	defer close(unsynced)
	if file != nil {
		// Flushing to the disk is slow, and matters only for a loss of power, so no goal waits for it.
		go func() {
			for range unsynced {
				_ = file.Sync()
			}
		}()
	}
	complaints := rate.Sometimes{Interval: complaintGap}
	others, shows := time.NewTicker(othersPoll), time.NewTicker(showGap)
	defer others.Stop()
	defer shows.Stop()
	var entries []journal.Entry
	for open := true; open; {
		var poll, show <-chan time.Time
		if file != nil && file.HasOthers() {
			poll = others.C
		}
		if file != nil && len(entries) > 0 {
			show = shows.C
		}
		select {
		case <-show:
			s.showHealth(file)
			continue
		case <-poll:
			if !s.checkOthers(file) {
				continue
			}
		case <-s.journalNews:
		case <-s.closing:
			open = false
		}
		s.mu.Lock()
		entries = s.state.Entries()
		s.mu.Unlock()
		if file != nil {
			// Another run must not see a new entry beside the health from before it.
			s.showHealth(file)
		}
		err := write(file, entries)
		if !open && file != nil {
			err = errors.Join(err, file.Close())
		}
		if err != nil {
			complaints.Do(func() {
				s.log.Error("cannot write the goal journal, so goals would outlive a kill of both processes: " + err.Error())
			})
		}
		for _, entry := range entries {
			s.journaled(entry.ID)
		}
		wake(unsynced)
	}
}

// write makes the journal list these entries and no others.
func write(file *journal.Journal, entries []journal.Entry) (err error) {
	if file == nil {
		return nil
	}
	wanted := map[uuid.UUID]bool{}
	for _, entry := range entries {
		wanted[entry.ID] = true
	}
	for _, entry := range file.Entries() {
		if !wanted[entry.ID] {
			err = errors.Join(err, file.Remove(entry.ID))
		}
	}
	for _, entry := range entries {
		err = errors.Join(err, file.Add(entry))
	}
	return err
}

func (s *Supervisor) journaled(id uuid.UUID) (news bool) {
	s.mu.Lock()
	progress, news := s.state.Journaled(id)
	s.mu.Unlock()
	s.advance(id, progress)
	return news
}

func (s *Supervisor) giveUpOnJournal(id uuid.UUID) {
	unwritten := s.journaled(id)
	if unwritten {
		s.slowDisk.Do(func() {
			s.log.Warn(fmt.Sprintf("the journal's disk is slow: %s starts before it is written", id))
		})
	}
}
