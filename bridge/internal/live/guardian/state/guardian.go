package state

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

// Guardian is the guardian process's side. In each turn its driver gives it the
// orders and the news of the graph, calls Step, and carries out the Output.
type Guardian struct {
	timing Timing
	now    time.Duration

	entries []guarded
	// servers lists the actions whose cancel service can be reached.
	servers    []string
	publishers []publisher
	locks      []lock

	executive executiveState
	// last is the latest reading of the heartbeat.
	last Reading
	// checkedTurns is the heartbeat at the last check, and stillChecks how often it has been seen so since.
	checkedTurns uint64
	stillChecks  int
	nextCheck    time.Duration
	goneAt       time.Duration
}

type executiveState uint8

const (
	turning executiveState = iota
	frozen
	// leaving has promised a clean exit.
	leaving
	// going has closed its pipe, and the next Step takes over.
	going
	gone
	left
)

type guarded struct {
	Message
	phase phase
	// reported is set from an Unstopped until the next Stopped.
	reported bool
	// askedAgain is set from a second Stop for a goal until the next Step.
	askedAgain bool
	// A stream's stop is next sent at nextStop, and repeated until stopUntil at least.
	nextStop, stopUntil time.Duration
}

type phase uint8

const (
	// waiting is not released by this guardian. An earlier one may have released it.
	waiting phase = iota
	watched
	// inherited is of an earlier run, and the next Step starts to stop it.
	inherited
	stopping
	// stopped is a stream whose stop was sent, or a goal that has probably ended.
	stopped
)

// GoalState is what the cancelling of a goal has shown.
type GoalState uint8

const (
	// Running may be moving the robot.
	Running GoalState = iota
	// ProbablyEnded has lost its server, or its server does not know it. It may yet show up.
	ProbablyEnded
	// Ended has ended for certain.
	Ended
)

// Cause says why an entry is stopped.
type Cause uint8

// The causes.
const (
	EarlierRun Cause = iota
	Freeze
	Death
)

// Takeover is an entry that the guardian starts to stop. A goal is to be cancelled until it has ended.
type Takeover struct {
	journal.Entry
	Cause Cause
}

// Output is what the driver must do, in the order of its fields.
type Output struct {
	// Frozen calls for Heartbeat.TakeOver, so that the executive cannot see a goal end and not know why.
	Frozen bool
	// Stops are published once each.
	Stops []*journal.Stream
	// Unheard are the streams of earlier runs whose stop has found no subscriber.
	Unheard []*journal.Stream
	Taken   []Takeover
	// Locks get one true each.
	Locks   []journal.Topic
	Reports []Message
}

// NewGuardian returns a guardian that holds nothing.
func NewGuardian(timing Timing) *Guardian { return &Guardian{timing: timing} }

// Obey takes an order.
func (g *Guardian) Obey(order Message) {
	switch order.Verb {
	case AddLock:
		g.locks = append(g.locks, lock{Lock: order.Lock, next: Never})
	case Watch:
		g.entries = append(g.entries, guarded{Message: order, phase: waiting})
	case Stop:
		g.inherit(order)
	case Started:
		if i := slices.IndexFunc(g.entries, func(e guarded) bool { return e.ID == order.ID }); i >= 0 {
			g.entries[i].Silence = nil
		}
	case Forget:
		g.entries = slices.DeleteFunc(g.entries, func(e guarded) bool { return e.ID == order.ID })
	case Leave:
		g.executive = leaving
	}
}

// inherit may get an entry again, if its executive has thawed in between. Each order needs its answer.
func (g *Guardian) inherit(order Message) {
	switch i := slices.IndexFunc(g.entries, func(e guarded) bool { return e.ID == order.ID }); {
	case i < 0:
		g.entries = append(g.entries, guarded{Message: order, phase: inherited})
	case order.Stream != nil:
		g.entries[i].phase = inherited
	default:
		g.entries[i].askedAgain = true
	}
}

// OrdersEnded says that the executive has died or exited.
func (g *Guardian) OrdersEnded() {
	if g.executive == leaving {
		g.executive = left
	} else {
		g.executive = going
	}
}

// ServerReady says whether an action's goals can be cancelled.
func (g *Guardian) ServerReady(action string, ready bool) {
	g.servers = slices.DeleteFunc(g.servers, func(name string) bool { return name == action })
	if ready {
		g.servers = append(g.servers, action)
	}
}

// GoalIs takes news of a goal that was taken over. It gives what to report.
func (g *Guardian) GoalIs(id uuid.UUID, state GoalState) (reports []Message) {
	i := slices.IndexFunc(g.entries, func(e guarded) bool { return e.ID == id })
	if i < 0 {
		return nil
	}
	if state == Running {
		g.entries[i].phase = stopping
		return nil
	}
	reports = g.entries[i].finish(nil)
	if state == Ended {
		g.entries = slices.Delete(g.entries, i, i+1)
	}
	return reports
}

// finish reports only the entries of earlier runs. The executive's own stay until it has seen them end.
func (e *guarded) finish(reports []Message) []Message {
	e.phase, e.reported = stopped, false
	if e.Verb == Stop {
		reports = append(reports, Message{Verb: Stopped, Entry: journal.Entry{ID: e.ID}})
	}
	return reports
}

// Done tells whether the process may exit, and if so whether all has stopped.
func (g *Guardian) Done() (done, allStopped bool) {
	allStopped = !slices.ContainsFunc(g.entries, func(e guarded) bool { return e.phase == stopping })
	if g.executive != gone {
		return g.executive == left, allStopped
	}
	// A goal of this run that only seems to have ended counts too: a slow
	// server may yet accept it, and a frozen one may thaw.
	inDoubt := slices.ContainsFunc(g.entries, func(e guarded) bool { return e.Verb == Watch && e.Stream == nil })
	holdsLocks := g.now < g.goneAt+g.timing.LockTime && slices.ContainsFunc(g.locks, lock.held)
	return allStopped && !inDoubt && !holdsLocks || g.now >= g.goneAt+g.timing.LingerTime, allStopped
}
