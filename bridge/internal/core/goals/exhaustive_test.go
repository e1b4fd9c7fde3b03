package goals_test

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

// budget is how often each thing may still happen. Messages need none: any that
// was ever sent may arrive at any later point, many times or never.
type budget struct {
	goals, leaps, outages int
	// quirks counts refusals, acceptances that cannot be sent, parked goals, and results that expire.
	quirks int
	// children counts the goals at the driven server, and drivenOutages its troubles.
	children, drivenOutages int
	// replacing makes the second goal replace the first.
	replacing bool
	// leap is one step of time. The default is past the accept timeout, and two are past the others.
	leap time.Duration
}

// state is a system with two leaves, and what may yet happen to it.
type state struct {
	system
	left budget
}

// move is one thing that can happen. Its text is formatted only for a counterexample.
type move struct {
	what string
	with any
}

type trial func(move, func(*state))

func (s *state) start(owner int) {
	s.left.goals--
	s.system.start(owner)
}

// successors calls try for each thing that can happen next.
func (s *state) successors(try trial) {
	try(move{"tick", ""}, func(s *state) { s.step(true) })
	if leap := cmp.Or(s.left.leap, 600*time.Millisecond); s.left.leaps > 0 {
		try(move{"wait", leap}, func(s *state) { s.left.leaps--; s.wait(s.world.now + leap); s.step(false) })
	}
	s.leafMoves(try)
	s.drivenMoves(try)
	s.serverMoves(try)
}

func (s *state) leafMoves(try trial) {
	leaves := s.world.leaves
	for owner, l := range leaves {
		if l.running {
			try(move{"halt leaf", owner}, func(s *state) { s.halt(owner); s.step(true) })
		}
		if l.running && l.stream {
			try(move{"finish leaf", owner}, func(s *state) { s.finish(owner); s.step(true) })
		}
		first := s.tracker.Last == 0
		if s.left.goals == 0 || first && owner > 0 && l.binding == leaves[0].binding || !first && l.running != s.left.replacing {
			continue
		}
		try(move{"start leaf", owner}, func(s *state) { s.start(owner); s.step(true) })
		if leaves[1-owner].running {
			try(move{"start, and then halt the other: leaf", owner}, func(s *state) { s.start(owner); s.halt(1 - owner); s.step(true) })
		}
	}
}

func (s *state) drivenMoves(try trial) {
	w := &s.world
	for id := range w.goals {
		if s.left.children > 0 && w.mayRelay(goals.ID(id)) {
			try(move{"the server passes on goal", id}, func(s *state) { s.left.children--; s.world.relay(goals.ID(id)) })
		}
	}
	if s.left.children > 0 && !w.drivenCutOff {
		try(move{"a stranger drives", ""}, func(s *state) { s.left.children--; s.world.children = append(s.world.children, child{active: true}) })
	}
	for i, c := range w.children {
		if c.active {
			try(move{"the driven server ends child", i}, func(s *state) { s.world.children[i].active = false })
		}
	}
	if w.listIsStale() {
		try(move{"deliver the driven server's list", ""}, (*state).deliverList)
	}
	if s.left.drivenOutages > 0 {
		try(move{"the driven server is cut off", ""}, func(s *state) { s.left.drivenOutages--; s.connectDriven(false) })
		try(move{"the driven server restarts", ""}, func(s *state) { s.left.drivenOutages--; s.world.restartDriven() })
	}
}

func (s *state) serverMoves(try trial) {
	for i, g := range s.world.goals {
		id := goals.ID(i)
		for _, to := range g.nextStatuses() {
			if to != goals.StatusUnknown {
				try(move{"the server ends goal, as", [2]int{i, int(to)}}, func(s *state) { s.world.progress(id, to) })
			} else if s.left.quirks > 0 && s.world.library != nav2 {
				try(move{"the server forgets goal", id}, func(s *state) { s.left.quirks--; s.world.progress(id, to) })
			}
		}
		if s.world.feedback != never && g.active() && !g.parked && !g.gaveFeedback {
			try(move{"deliver feedback of goal", id}, func(s *state) { s.deliver(message{kind: feedback, goal: id}) })
		}
	}
	if s.world.servers[0].cutOff {
		try(move{"the server is back", ""}, func(s *state) { s.apply(s.world.connect(0, true)); s.step(false) })
		return
	}
	if s.left.outages > 0 {
		try(move{"the server is cut off", ""}, func(s *state) { s.left.outages--; s.apply(s.world.connect(0, false)); s.step(false) })
		try(move{"the server restarts", ""}, func(s *state) { s.left.outages--; s.apply(s.world.restart(0)); s.step(false) })
	}
	for _, m := range s.world.flight {
		if m.isAnswer() {
			try(move{"deliver", m}, func(s *state) { s.deliver(m) })
			continue
		}
		for _, how := range s.world.manners(m) {
			if how == willingly {
				try(move{how.String(), m}, func(s *state) { s.world.serve(m, how) })
			} else if s.left.quirks > 0 {
				try(move{how.String(), m}, func(s *state) { s.left.quirks--; s.world.serve(m, how) })
			}
		}
	}
}

// become makes s a copy of another, in the memory that it has.
func (s *state) become(other *state) {
	t, w, from := s.tracker.State, s.world, &other.tracker.State
	s.tracker.State, s.world, s.left = *from, other.world, other.left
	s.tracker.SetQueueDepth(s.world.queue)
	s.tracker.Goals, s.tracker.Outcomes = append(t.Goals[:0], from.Goals...), append(t.Outcomes[:0], from.Outcomes...)
	s.tracker.Servers, s.tracker.Locks = append(t.Servers[:0], from.Servers...), append(t.Locks[:0], from.Locks...)
	s.tracker.DrivenServers = append(t.DrivenServers[:0], from.DrivenServers...)
	s.tracker.DrivenServers[0].Goals = slices.Clone(from.DrivenServers[0].Goals)
	s.world.goals, s.world.leaves = append(w.goals[:0], s.world.goals...), append(w.leaves[:0], s.world.leaves...)
	s.world.flight, s.world.children = append(w.flight[:0], s.world.flight...), append(w.children[:0], s.world.children...)
}

func (s *state) hash(seed maphash.Seed) uint64 {
	t, w := &s.tracker, &s.world
	sum := maphash.Comparable(seed, s.left) + 3*maphash.Comparable(seed, w.facts) + uint64(t.Last)
	for _, m := range w.flight {
		sum += maphash.Comparable(seed, m)
	}
	sum = hashList(seed, hashList(seed, hashList(seed, sum, t.Goals), t.Outcomes), t.Servers)
	sum = hashList(seed, hashList(seed, sum, t.Locks), t.DrivenServers[0].Goals)
	return hashList(seed, hashList(seed, hashList(seed, sum, w.goals), w.leaves), w.children)
}

func hashList[T comparable](seed maphash.Seed, sum uint64, list []T) uint64 {
	for _, item := range list {
		sum = maphash.Comparable(seed, sum) + maphash.Comparable(seed, item)
	}
	return sum
}

// search visits every state, depth first.
type search struct {
	t    *testing.T
	seed maphash.Seed
	seen map[uint64]struct{}
	path []move
}

func (x *search) visit(s *state) {
	var next state
	next.become(s)
	next.settle()
	x.check(&next, move{"halt all, lose every message, and settle", ""})

	s.successors(func(m move, happen func(*state)) {
		next.become(s)
		happen(&next)
		x.check(&next, m)
		next.world.dropSpent(&next.tracker)
		hash := next.hash(x.seed)
		if _, seen := x.seen[hash]; !seen {
			x.seen[hash], x.path = struct{}{}, append(x.path, m)
			x.visit(&next)
			x.path = x.path[:len(x.path)-1]
		}
	})
}

// dropSpent erases a goal that has ended at both ends, but for a late success,
// which must reach no other goal. That is what keeps the states countable.
func (w *world) dropSpent(t *goals.Tracker) {
	w.flight = slices.DeleteFunc(w.flight, func(m message) bool { return m.kind == sendGoal && !w.goals[m.goal].onItsWay })
	for i, g := range w.goals {
		id := goals.ID(i)
		unread := w.leaves[g.owner].running && w.leaves[g.owner].last == id
		if !g.sent || !g.orphaned || g.active() || g.onItsWay || g.stream || unread || t.Goal(id) != nil {
			continue
		}
		spent := record{owner: g.owner, run: g.run, sent: true, orphaned: true, abandoned: true, ended: true, forgotten: true}
		spent.gaveFeedback = g.gaveFeedback
		if g.relays {
			spent.relays, spent.sentAt, spent.relayRecord = true, g.sentAt, g.relayRecord
		}
		w.goals[i] = spent
		w.flight = slices.DeleteFunc(w.flight, func(m message) bool { return m.goal == id && !m.aboutChild() })
		w.post(message{kind: result, goal: id, status: goals.StatusSucceeded})
	}
}

func (x *search) check(s *state, last move) {
	if s.world.violation == "" {
		return
	}
	var steps strings.Builder
	for _, m := range append(x.path, last) {
		fmt.Fprintf(&steps, "\n%s %+v", m.what, m.with)
	}
	// The stack of a deep search would bury the steps.
	x.t.Fatal(s.world.violation, steps.String())
}

// explore tries every order of events for two leaves on one resource. By default both send goals to one server.
func explore(t *testing.T, name string, first *state) {
	t.Run(name, func(t *testing.T) {
		first.world.keepsMessages = true
		x := &search{t: t, seed: maphash.MakeSeed(), seen: map[uint64]struct{}{}}
		x.visit(first)
		t.Logf("%d states", len(x.seen))
		require.Greater(t, len(x.seen), 100)
	})
}

func fresh(set setting, left budget, bindings ...binding) *state {
	return &state{*newSystem(set, append(bindings, binding{}, binding{})[:2]), left}
}

// afterAGoal starts just as a first goal has given feedback, if its server does, and has succeeded.
func afterAGoal(set setting, left budget) *state {
	s := fresh(set, left)
	s.system.start(0)
	s.step(true)
	s.world.serve(message{kind: sendGoal, goal: 1}, willingly)
	if set.feedback != never {
		s.deliver(message{kind: feedback, goal: 1})
	}
	s.world.progress(1, goals.StatusSucceeded)
	s.deliver(message{kind: result, goal: 1, status: goals.StatusSucceeded})
	s.step(true)
	s.world.flight = nil
	return s
}

func TestEveryOrderOfEvents(t *testing.T) {
	explore(t, "quirks", fresh(setting{library: rclpy}, budget{goals: 1, quirks: 1}))
	explore(t, "two guarded goals", fresh(setting{guarded: true}, budget{goals: 2}))
	explore(t, "timeouts", fresh(setting{}, budget{goals: 1, leaps: 1}))
	explore(t, "a parked goal", afterAGoal(setting{library: nav2, feedback: always}, budget{goals: 1, quirks: 1, leaps: 1, leap: cancelTimeout}))
	explore(t, "a goal passed on", fresh(setting{}, budget{goals: 1, children: 1}, binding{relays: true}))
	explore(t, "streams", fresh(setting{guarded: true, locked: true}, budget{goals: 2, leaps: 4, leap: stopGap}, binding{stream: true}, binding{stream: true}))
}
