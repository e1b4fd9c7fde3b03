package state

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

// In the model, time moves in steps of 1. A process that does nothing for a while is frozen,
// so every ordering of the moves holds every freeze and thaw.
var modelTiming = Timing{
	Checks: 2, CheckGap: 1, StopGap: 1, StopTime: 1, MatchTime: 1, DiscoveryTime: 2, NoSubscriberTime: 3,
	LockDelay: 1, LockTime: 2, LingerTime: 12,
}

var (
	modelTopic = journal.Topic{Name: "/cmd_vel"}
	modelLock  = Lock{Topic: journal.Topic{Name: "/lock"}, Period: 1}
)

const (
	modelAction = "/drive"
	maxLeaves   = 2
)

// leafPlan is a goal or stream that the first or the second run may start.
type leafPlan struct {
	run            int
	stream, shared bool
}

type leafPhase uint8

const (
	idle leafPhase = iota
	registered
	released
	started
	halted
	// ended has been stopped by its executive.
	ended
	forgotten
)

type motion uint8

const (
	// onItsWay is a goal that its server does not know yet. Zero is one that never left.
	onItsWay motion = iota + 1
	moving
	still
)

type leaf struct {
	phase  leafPhase
	motion motion
	// onDisk and inWrite say that the journal lists it, and that the write under way does.
	onDisk, inWrite bool
	// awaitsDisk may lose patience, which makes it unjournaled.
	awaitsDisk, unjournaled bool
	// takenOver was halted for a takeover. It may still try to open the lock, as for its grace.
	takenOver bool
}

// executive is one run of the executive's process.
type executive struct {
	alive      bool
	run        int
	supervisor Supervisor
	// sending is the leaf, from 1, that is between BeginSend and EndSend.
	sending          int
	allowed, writing bool
}

// guardianProcess is one guardian, with its pipes and what it has discovered.
type guardianProcess struct {
	Guardian
	alive bool
	// lost is set once the supervisor has noticed its death.
	lost, replacement bool
	orders, reports   []Message
	ordersEnded       bool
	serverReady       bool
	opened, matched   bool
	// age is the time since its publisher was opened, or matched.
	age time.Duration
	// told has its order in the pipe or behind it, and denied has been reported as ProbablyEnded.
	told, cancelling, denied [maxLeaves]bool
}

// faults says what may happen beside freezes.
type faults struct {
	// kills is how many more guardians may be killed.
	kills int
	// death has every order tried after the executive's death too, and not only one.
	death    bool
	slowDisk bool
	// inherited starts with the second run, and the first leaf moving the robot.
	inherited bool
}

// world is both processes, the disk and the robot.
type world struct {
	plans     []leafPlan
	now       time.Duration
	leaves    [maxLeaves]leaf
	executive executive
	heartbeat Heartbeat
	guardian  guardianProcess
	lockOpen  bool
	faults

	// These serve one check, and are no part of the state.
	loseStop  bool
	lockedAt  []time.Duration
	takeovers int
	violation string
}

func (w *world) require(holds bool, violation string) {
	if !holds && w.violation == "" {
		w.violation = violation
	}
}

func (w *world) entry(i int) journal.Entry {
	if w.plans[i].stream {
		return journal.Entry{ID: uuid.UUID{byte(i + 1)}, Stream: &journal.Stream{Topic: modelTopic}}
	}
	return journal.Entry{ID: uuid.UUID{byte(i + 1)}, Action: modelAction}
}

func leafOf(id uuid.UUID) int { return int(id[0]) - 1 }

func (w *world) moves(i int) bool {
	return w.leaves[i].motion == onItsWay || w.leaves[i].motion == moving
}

// own tells whether a leaf belongs to the executive that is alive.
func (w *world) own(i int) bool { return w.executive.alive && w.plans[i].run == w.executive.run }

// heard tells whether the base gets what the guardian publishes.
func (g *guardianProcess) heard() bool { return g.matched && g.age >= modelTiming.MatchTime }

func (w *world) clone() *world {
	c := *w
	s, g := &c.executive.supervisor, &c.guardian
	s.setup, s.entries, s.forgotten = slices.Clip(s.setup), slices.Clone(s.entries), slices.Clone(s.forgotten)
	g.entries, g.servers = slices.Clone(g.entries), slices.Clone(g.servers)
	g.publishers, g.locks = slices.Clone(g.publishers), slices.Clone(g.locks)
	g.orders, g.reports = slices.Clip(g.orders), slices.Clip(g.reports)
	c.lockedAt, c.takeovers = nil, 0
	return &c
}

type key []byte

func (k *key) add(values ...int) {
	for _, v := range values {
		*k = append(*k, byte(v))
	}
}

func (k *key) flags(flags ...bool) {
	bits := 0
	for _, flag := range flags {
		bits *= 2
		if flag {
			bits++
		}
	}
	k.add(bits, bits>>8)
}

func (k *key) messages(list []Message) {
	k.add(len(list))
	for _, m := range list {
		k.add(int(m.Verb[0]), len(m.Verb), int(m.ID[0]))
	}
}

// key is equal for worlds with the same future. Times are relative, and counters only compared.
func (w *world) key() string {
	k := make(key, 0, 96)
	e, g, h := &w.executive, &w.guardian, &w.heartbeat
	k.add(w.kills, e.run)
	k.flags(w.lockOpen, e.alive, g.alive, g.lost, g.replacement)
	for _, l := range w.leaves {
		k.add(int(l.phase), int(l.motion))
		k.flags(l.onDisk, l.inWrite, l.awaitsDisk, l.unjournaled, l.takenOver)
	}
	k.flags(h.muted, h.sends%2 == 1, h.takeovers == h.takeoversSeen)
	if e.alive {
		k.add(e.sending, e.supervisor.setupTold, len(e.supervisor.entries), len(e.supervisor.forgotten))
		k.flags(e.allowed, e.writing)
		for _, s := range e.supervisor.entries {
			k.add(int(s.order.ID[0]))
			k.flags(s.told, s.watched, s.journaled, s.released)
		}
		for _, id := range e.supervisor.forgotten {
			k.add(int(id[0]))
		}
		k.messages(g.reports)
	}
	if g.alive {
		w.guardianKey(&k)
	}
	return string(k)
}

func (w *world) guardianKey(k *key) {
	g, h := &w.guardian, &w.heartbeat
	until := func(at time.Duration) int { return int(min(max(at-w.now, -1), 100)) }
	k.messages(g.orders)
	k.add(int(g.executive), int(min(g.age, modelTiming.NoSubscriberTime)), until(g.Deadline()), len(g.entries))
	k.flags(g.ordersEnded, g.serverReady, g.opened, g.matched)
	for i := range w.plans {
		k.flags(g.told[i], g.cancelling[i], g.denied[i])
	}
	switch g.executive {
	case gone:
		k.add(until(g.goneAt + modelTiming.LingerTime))
	case frozen:
		k.flags(h.sends == g.last.Sends)
	default:
		k.add(g.stillChecks, until(g.nextCheck))
		k.flags(h.turns == g.checkedTurns)
	}
	for _, e := range g.entries {
		k.add(int(e.ID[0]), int(e.phase))
		if e.Stream != nil && e.phase == stopping {
			k.add(until(e.nextStop), until(e.stopUntil))
		}
	}
	for _, l := range g.locks {
		k.add(until(l.next))
		k.flags(l.passedOn)
	}
}

func (p leafPlan) String() string {
	kind := map[bool]string{false: "goal", true: "stream"}[p.stream]
	if p.shared {
		kind += " with no resource"
	}
	return fmt.Sprintf("%s in run %d", kind, p.run)
}
