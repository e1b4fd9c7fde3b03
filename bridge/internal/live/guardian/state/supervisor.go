package state

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

// Supervisor is the executive's side. It knows what the guardian and the
// journal should hold, and when an entry may start. The zero value is ready.
type Supervisor struct {
	// setup holds the orders that every guardian gets first. The present one has had setupTold of them.
	setup     []Message
	setupTold int
	// entries has those of earlier runs first, so that a guardian lets no new one go ahead of them.
	entries []supervised
	// forgotten are the entries that the guardian holds and should not.
	forgotten []uuid.UUID
	// started are the goals that the guardian takes for silent, and should not.
	started []uuid.UUID
	others  []other
}

type supervised struct {
	// order is a Watch, or a Stop for an entry of an earlier run.
	order                              Message
	told, watched, journaled, released bool
	// unstopped is set for an earlier run's goal once the guardian, which so holds it, has found its server.
	unstopped bool
	// unanswered is set for such a goal until the guardian has said that it lacks the server. Till then it may run.
	unanswered bool
}

// Progress is what has come of a step in an entry's registration.
type Progress uint8

const (
	// Pending needs nothing of the driver.
	Pending Progress = iota
	// AwaitsJournal lacks only the journal. The driver may lose patience, and call Journaled.
	AwaitsJournal
	// Released may start. It comes once for each entry.
	Released
)

// SetUp adds a Prepare or an AddLock.
func (s *Supervisor) SetUp(order Message) { s.setup = append(s.setup, order) }

// Register takes an entry that the executive wants to start.
func (s *Supervisor) Register(entry journal.Entry, exclusive bool, age time.Duration) {
	order := Message{Verb: Watch, Entry: entry, Exclusive: exclusive, Age: age}
	s.entries = append(s.entries, supervised{order: order})
}

// Started takes back a goal's Silence.
func (s *Supervisor) Started(id uuid.UUID) {
	e := s.find(id)
	if e == nil {
		return
	}
	e.order.Silence = nil
	if e.told {
		s.started = append(s.started, id)
	}
}

// Forget drops an entry that has ended, or that the operator has written off.
func (s *Supervisor) Forget(id uuid.UUID) {
	if e := s.find(id); e != nil && (e.told || e.unstopped) {
		s.forgotten = append(s.forgotten, id)
	}
	s.remove(id)
}

func (s *Supervisor) remove(id uuid.UUID) {
	s.entries = slices.DeleteFunc(s.entries, func(e supervised) bool { return e.order.ID == id })
}

// Orders gives what the guardian has not been told yet.
func (s *Supervisor) Orders() []Message {
	orders := slices.Clone(s.setup[s.setupTold:])
	s.setupTold = len(s.setup)
	for _, id := range s.forgotten {
		orders = append(orders, Message{Verb: Forget, Entry: journal.Entry{ID: id}})
	}
	for _, id := range s.started {
		orders = append(orders, Message{Verb: Started, Entry: journal.Entry{ID: id}})
	}
	s.forgotten, s.started = nil, nil
	for i := range s.entries {
		if e := &s.entries[i]; !e.told && !s.waitsForOthers(e) {
			e.told = true
			orders = append(orders, e.order)
		}
	}
	return orders
}

// LastOrders is Orders for an exit. It tells whether the guardian has to stay.
func (s *Supervisor) LastOrders() (orders []Message, stays bool) {
	if len(s.entries) > 0 {
		return s.Orders(), true
	}
	return append(s.Orders(), Message{Verb: Leave}), false
}

// GuardianLost says that the guardian has gone, and that all its reports have been taken.
// The next one is told everything, and an entry that has not started waits for its word.
func (s *Supervisor) GuardianLost() {
	s.setupTold, s.forgotten, s.started = 0, nil, nil
	for i := range s.entries {
		s.entries[i].told = false
		s.entries[i].watched = false
		s.entries[i].order.Age = Never
	}
}

// Report takes what the guardian says.
func (s *Supervisor) Report(report Message) Progress {
	if report.Verb == Unstopped {
		s.Inherit([]journal.Entry{report.Entry})
	}
	e := s.find(report.ID)
	switch {
	case e == nil:
	case report.Verb == Unstopped:
		e.unstopped = true
	case report.Verb == NoServer:
		e.unanswered = false
	case report.Verb == Watching:
		e.watched = true
		return e.progress()
	case report.Verb == Stopped:
		// The guardian keeps it, in case it shows up again.
		s.remove(report.ID)
	}
	return Pending
}

// Entries gives what the journal should list.
func (s *Supervisor) Entries() []journal.Entry {
	entries := make([]journal.Entry, len(s.entries))
	for i, e := range s.entries {
		entries[i] = e.order.Entry
	}
	return entries
}

// Journaled says that the journal lists an entry, or that it is not worth waiting for.
// It reports whether that is news.
func (s *Supervisor) Journaled(id uuid.UUID) (progress Progress, news bool) {
	e := s.find(id)
	if e == nil || e.journaled {
		return Pending, false
	}
	e.journaled = true
	return e.progress(), true
}

func (e *supervised) progress() Progress {
	switch {
	case e.released || !e.watched:
		return Pending
	case !e.journaled:
		return AwaitsJournal
	}
	e.released = true
	return Released
}

func (s *Supervisor) find(id uuid.UUID) *supervised {
	if i := slices.IndexFunc(s.entries, func(e supervised) bool { return e.order.ID == id }); i >= 0 {
		return &s.entries[i]
	}
	return nil
}
