package guardian

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	// DefaultFreezeTimeout leaves room to cancel within a second of a freeze.
	DefaultFreezeTimeout = 700 * time.Millisecond
	// Below leastFreezeTimeout, ordinary scheduling would pass for a freeze.
	leastFreezeTimeout = 100 * time.Millisecond
)

// CheckFreezeTimeout refuses a timeout that a healthy executive would not meet.
func CheckFreezeTimeout(d time.Duration) error {
	if d < leastFreezeTimeout {
		return fmt.Errorf("the freeze timeout is %v: use at least %v, or ordinary scheduling would pass for a freeze", d, leastFreezeTimeout)
	}
	return nil
}

// Options configures a Supervisor.
type Options struct {
	// FreezeTimeout is how long the executive may go without a Beat.
	FreezeTimeout time.Duration
	// StateDir holds the journals. The default is espalier under ROS_HOME, or under ~/.ros.
	StateDir string
}

// Supervisor keeps a guardian running, and keeps it and the journal told of
// every goal. Its methods only note what is wanted, and never wait for a pipe
// or a disk: two goroutines bring the guardian and the journal up to date.
type Supervisor struct {
	settings   settings
	log        *zap.Logger
	registered func(uuid.UUID)
	slowDisk   rate.Sometimes

	pulseFile *os.File
	pulse     *pulse
	unmap     func() error
	trips     uint64

	mu      sync.Mutex
	actions []string
	goals   map[uuid.UUID]goal

	linkNews, journalNews chan struct{}
	closing               chan struct{}
	linkDone, journalDone chan struct{}
}

type goal struct {
	action    string
	exclusive bool
	// stale is set for a goal of an earlier run.
	stale bool
	// A goal may be sent once it is both.
	watched, journaled bool
}

// Start opens the journal and starts the guardian. Once a goal given to
// Register may be sent, registered is called, on another goroutine.
func Start(node transport.Config, fullName string, options Options, log *zap.Logger, registered func(uuid.UUID)) (*Supervisor, error) {
	s := &Supervisor{
		settings: settings{Node: node, FreezeTimeout: cmp.Or(options.FreezeTimeout, DefaultFreezeTimeout)},
		log:      log, registered: registered, goals: map[uuid.UUID]goal{},
		slowDisk: rate.Sometimes{Interval: complaintGap},
		linkNews: make(chan struct{}, 1), journalNews: make(chan struct{}, 1),
		closing: make(chan struct{}), linkDone: make(chan struct{}), journalDone: make(chan struct{}),
	}
	err := CheckFreezeTimeout(s.settings.FreezeTimeout)
	if err != nil {
		return nil, err
	}
	if s.pulseFile, err = newPulseFile(); err != nil {
		return nil, err
	}
	if s.pulse, s.unmap, err = mapPulse(s.pulseFile); err != nil {
		return nil, errors.Join(err, s.pulseFile.Close())
	}
	first, err := s.spawn()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the guardian: %w", err), s.unmap(), s.pulseFile.Close())
	}
	book, err := openJournal(options.StateDir, node.Domain, fullName)
	if err != nil {
		log.Error(fmt.Sprintf("running with no goal journal, so goals would outlive a kill of both processes: %v; set ROS_HOME to a writable folder", err))
	} else {
		for _, entry := range book.Entries() {
			s.goals[entry.Goal] = goal{action: entry.Action, stale: true}
		}
	}
	go s.keepGuardian(first)
	go s.keepJournal(book)
	return s, nil
}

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

// BeatEvery is the longest that the executive may wait between two calls of Beat.
func (s *Supervisor) BeatEvery() time.Duration { return s.settings.FreezeTimeout / 5 }

// Beat shows that the executive is turning. It reports, once, that the guardian
// has taken it for frozen and cancelled its goals.
func (s *Supervisor) Beat() (tripped bool) {
	s.pulse.executive.Add(1)
	trips := s.pulse.trips.Load()
	tripped, s.trips = trips != s.trips, trips
	return tripped
}

// Match has the guardian get ready to cancel an action's goals.
func (s *Supervisor) Match(action string) {
	s.change(func() { s.actions = append(s.actions, action) })
}

// Register hands over a goal that is about to be sent.
func (s *Supervisor) Register(id uuid.UUID, action string, exclusive bool) {
	s.change(func() { s.goals[id] = goal{action: action, exclusive: exclusive} })
}

// Forget takes back a goal that has ended.
func (s *Supervisor) Forget(id uuid.UUID) {
	s.change(func() { delete(s.goals, id) })
}

// Close ends the supervision. Goals that were not forgotten stay in the journal, and
// the guardian stays for a while to cancel them. With none, it has gone when Close returns.
func (s *Supervisor) Close() error {
	close(s.closing)
	<-s.linkDone
	var err error
	select {
	case <-s.journalDone:
	case <-time.After(diskPatience):
		err = errors.New("the goal journal could not be brought up to date, as its disk does not answer")
	}
	return errors.Join(err, s.unmap(), s.pulseFile.Close())
}

func (s *Supervisor) change(edit func()) {
	s.mu.Lock()
	edit()
	s.mu.Unlock()
	nudge(s.linkNews)
	nudge(s.journalNews)
}

func nudge(news chan<- struct{}) {
	select {
	case news <- struct{}{}:
	default:
	}
}

func (s *Supervisor) wanted() ([]string, map[uuid.UUID]goal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.actions), maps.Clone(s.goals)
}

// advance notes a step of a goal's registration, and announces the last.
func (s *Supervisor) advance(id uuid.UUID, step func(*goal)) {
	s.mu.Lock()
	before, known := s.goals[id]
	after := before
	if step(&after); known {
		s.goals[id] = after
	}
	s.mu.Unlock()
	switch {
	case !known || after == before || !after.watched:
	case after.journaled:
		s.registered(id)
	default:
		time.AfterFunc(diskPatience, func() { s.giveUpOnJournal(id) })
	}
}
