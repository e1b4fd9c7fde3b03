package guardian

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/espalier-bt/espalier/bridge/internal/live/guardian/state"
	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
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
		return fmt.Errorf("the freeze timeout is %v: use at least %v, or ordinary scheduling would pass for a freeze",
			d, leastFreezeTimeout)
	}
	return nil
}

// Options configures a Supervisor.
type Options struct {
	// FreezeTimeout is how long the executive may go without a Beat.
	FreezeTimeout time.Duration
	// StateDir holds the journals. The default is espalier under ROS_HOME, or under ~/.ros.
	StateDir string
	// Realtime has the guardian ask for real-time priority.
	Realtime bool
}

// Supervisor keeps a guardian running, and keeps it and the journal told of every goal and stream.
// Its methods are for the tick's goroutine. They only note what is wanted, and never wait for a
// pipe or a disk: two goroutines bring the guardian and the journal up to date.
type Supervisor struct {
	settings   settings
	log        *zap.Logger
	registered func(uuid.UUID)
	slowDisk   rate.Sometimes
	heartbeat  *sharedHeartbeat
	// beats is apart from the heartbeat, whose memory the journal's goroutine can outlast.
	beats   atomic.Int64
	exiting atomic.Bool
	// othersActions are those of other executives that have been matched. It belongs to the journal's goroutine.
	othersActions []string

	mu    sync.Mutex
	state state.Supervisor

	linkNews, journalNews chan struct{}
	closing               chan struct{}
	linkDone, journalDone chan struct{}
}

// Start opens the journal and starts the guardian. Once a goal or stream that
// was registered may start, registered is called, on another goroutine.
func Start(
	node transport.Config, fullName string, options Options, log *zap.Logger, registered func(uuid.UUID),
) (*Supervisor, error) {
	s := &Supervisor{
		settings: settings{
			Node: node, FreezeTimeout: cmp.Or(options.FreezeTimeout, DefaultFreezeTimeout), Realtime: options.Realtime,
		},
		log: log, registered: registered,
		slowDisk: rate.Sometimes{Interval: complaintGap},
		linkNews: make(chan struct{}, 1), journalNews: make(chan struct{}, 1),
		closing: make(chan struct{}), linkDone: make(chan struct{}), journalDone: make(chan struct{}),
	}
	err := CheckFreezeTimeout(s.settings.FreezeTimeout)
	if err != nil {
		return nil, err
	}
	if s.heartbeat, err = newHeartbeat(); err != nil {
		return nil, err
	}
	first, err := s.spawn()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the guardian: %w", err), s.heartbeat.close())
	}
	file, err := openJournal(options.StateDir, node.Domain, fullName)
	if err != nil {
		log.Error(fmt.Sprintf("running with no goal journal, so goals would outlive a kill of both processes: %v; "+
			"set ROS_HOME to a writable folder", err))
	} else {
		s.inherit(file)
	}
	go s.keepGuardian(first)
	go s.keepJournal(file)
	return s, nil
}

// BeatEvery is the longest that the executive may wait between two calls of Beat.
func (s *Supervisor) BeatEvery() time.Duration { return min(s.settings.FreezeTimeout/5, showGap) }

// Beat shows that the executive is turning. It reports, once, that the guardian has taken it
// for frozen, and has stopped its goals and streams. The executive must then halt them all.
func (s *Supervisor) Beat() (takenOver bool) {
	s.beats.Add(1)
	return s.heartbeat.Beat()
}

// PublishMotion runs publish for a message that lets the robot move: a stream's, or a lock's false.
// It does not from a takeover until the next goal or stream is registered. Stops need not come here.
func (s *Supervisor) PublishMotion(publish func() error) error {
	defer s.heartbeat.EndSend()
	if !s.heartbeat.BeginSend() {
		return nil
	}
	return publish()
}

// Match has the guardian get ready to cancel an action's goals.
func (s *Supervisor) Match(action string) {
	s.setUp(state.Message{Verb: state.Prepare, Entry: journal.Entry{Action: action}})
}

// MatchDriven has the guardian follow the goals of an action that an also_cancel names.
func (s *Supervisor) MatchDriven(action string) {
	s.setUp(state.Message{Verb: state.Prepare, Entry: journal.Entry{AlsoCancel: []string{action}}})
}

// MatchStream has the guardian make its publisher for a stream, so that discovery is over before it is needed.
func (s *Supervisor) MatchStream(topic Topic) {
	s.setUp(state.Message{Verb: state.Prepare, Entry: journal.Entry{Stream: &journal.Stream{Topic: topic}}})
}

// AddLock has the guardian publish true on a lock, once in each period, when it has taken over.
func (s *Supervisor) AddLock(topic Topic, period time.Duration) {
	s.setUp(state.Message{Verb: state.AddLock, Lock: state.Lock{Topic: topic, Period: period}})
}

// Goal is a goal that is about to be sent. Its names are full ones, after remapping.
type Goal struct {
	ID         uuid.UUID
	Action     string
	AlsoCancel []string
	// Exclusive is set if it claims a resource.
	Exclusive bool
	// Age is how long ago its leaf sent the first of the goals that it replaces.
	Age time.Duration
	// Feedback is the type of the action's feedback topic if the goal may be parked, and otherwise nil.
	Feedback      *msgs.Type
	CancelTimeout time.Duration
}

// Register hands over a goal.
func (s *Supervisor) Register(goal Goal) {
	entry := journal.Entry{ID: goal.ID, Action: goal.Action, AlsoCancel: goal.AlsoCancel}
	if t := goal.Feedback; t != nil {
		entry.Silence = &journal.Silence{Type: t.Name, Hash: t.Hash(), CancelTimeout: goal.CancelTimeout}
	}
	s.register(entry, goal.Exclusive, goal.Age)
}

// Started says that a goal which might have been parked has given feedback.
func (s *Supervisor) Started(id uuid.UUID) {
	s.change(func() { s.state.Started(id) })
}

// RegisterStream hands over one run of a stream, before its first message. The stop is CDR of at most
// MaxStopSize bytes. It is sent as it is, so a stamp in it should be zero, which drivers read as now.
func (s *Supervisor) RegisterStream(id uuid.UUID, topic Topic, stop []byte, exclusive bool) {
	s.register(journal.Entry{ID: id, Stream: &journal.Stream{Topic: topic, Stop: stop}}, exclusive, 0)
}

// Forget takes back a goal that has ended, or a stream whose stop has been sent for the last time.
func (s *Supervisor) Forget(id uuid.UUID) {
	s.change(func() { s.state.Forget(id) })
}

// Close ends the supervision. What was not forgotten stays in the journal, and the guardian
// stays for a while to stop it. With nothing left, the guardian has gone when Close returns.
func (s *Supervisor) Close() error {
	close(s.closing)
	<-s.linkDone
	var err error
	select {
	case <-s.journalDone:
	case <-time.After(diskPatience):
		err = errors.New("the goal journal could not be brought up to date, as its disk does not answer")
	}
	return errors.Join(err, s.heartbeat.close())
}

func (s *Supervisor) setUp(order state.Message) {
	s.change(func() { s.state.SetUp(order) })
}

func (s *Supervisor) register(entry journal.Entry, exclusive bool, age time.Duration) {
	s.heartbeat.Unmute()
	s.change(func() { s.state.Register(entry, exclusive, age) })
}

func (s *Supervisor) change(edit func()) {
	s.mu.Lock()
	edit()
	s.mu.Unlock()
	wake(s.linkNews)
	wake(s.journalNews)
}

func wake(news chan<- struct{}) {
	select {
	case news <- struct{}{}:
	default:
	}
}

// advance acts on a step of an entry's registration.
func (s *Supervisor) advance(id uuid.UUID, progress state.Progress) {
	switch progress {
	case state.Released:
		s.registered(id)
	case state.AwaitsJournal:
		time.AfterFunc(diskPatience, func() { s.giveUpOnJournal(id) })
	}
}
