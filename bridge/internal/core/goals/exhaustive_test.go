package goals_test

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// leap is one step of time: past the accept timeout, and two are past the others.
const leap = 600 * time.Millisecond

// budget is how often each thing may still happen. Messages need none: any that
// was ever sent may arrive at any later point, many times or never.
type budget struct {
	goals, leaps, outages int
	// quirks counts refusals, acceptances that cannot be sent, and results that expire.
	quirks int
	// replacing makes the second goal replace the first.
	replacing bool
}

// system is a tracker, two leaves on one resource, and their server.
type system struct {
	tracker goals.Tracker
	world   world
	left    budget
}

func (s *system) apply(e core.Event) {
	t := &s.tracker
	switch t.Now = s.world.now; e.Kind {
	case core.ActionReady:
		t.ServerReady(e.Endpoint, e.Flag)
	case core.ActionServerChanged:
		t.ServerChanged(e.Endpoint)
	case core.GoalRegistered:
		t.Registered(e.Endpoint, e.Goal)
	case core.GoalResponse:
		t.Response(e.Endpoint, e.Goal, e.Flag)
	case core.GoalStatus:
		t.Status(e.Endpoint, e.Goal, e.Status)
	case core.GoalResult:
		t.Result(e.Endpoint, e.Goal, e.Status, nil)
	case core.CancelReply:
		t.CancelReply(e.Endpoint, e.Goal, e.Code, e.Flag)
	}
}

// step is one turn of a driver. With a tick, the leaves read their outcomes and goals are admitted.
func (s *system) step(tick bool) {
	s.tracker.Now = s.world.now
	s.tracker.Expire()
	for owner := range s.world.leaves {
		if tick && s.world.leaves[owner].running {
			if progress := s.tracker.Poll(goals.Owner(owner)); progress.Done && progress.Reason == "" {
				s.world.succeeded(owner)
			} else if progress.Done {
				s.world.release(owner)
			}
		}
	}
	var out goals.Output
	s.tracker.Flush(tick, &out)
	for _, n := range out.Notices {
		if n.Kind == goals.NoticeFailed {
			s.world.failed(n.Goal, n.Reason)
			s.world.orphan(int(n.Owner))
		}
	}
	effects := make([]core.Effect, len(out.Effects))
	for i, e := range out.Effects {
		effects[i] = core.Effect{Kind: core.EffectKind(e.Kind), Endpoint: e.Action, Node: executive.NodeID(e.Owner), Goal: e.Goal}
	}
	s.world.perform(effects)
}

func (s *system) start(owner int) {
	s.left.goals--
	if l := &s.world.leaves[owner]; l.running && !s.world.record(l.last).orphaned {
		l.replacing = true
	} else {
		s.world.start(owner, false)
	}
	s.tracker.Start(goals.Request{Owner: goals.Owner(owner), Timeouts: goals.Timeouts{Server: cancelTimeout, Accept: acceptTimeout, Cancel: cancelTimeout}})
}

func (s *system) halt(owner int) {
	s.tracker.Halt(goals.Owner(owner))
	s.world.release(owner)
}

// move is one thing that can happen. Its text is formatted only for a counterexample.
type move struct {
	what string
	with any
}

// successors calls try for each thing that can happen next.
func (s *system) successors(try func(move, func(*system))) {
	try(move{"tick", ""}, func(s *system) { s.step(true) })
	for owner, l := range s.world.leaves {
		if l.running {
			try(move{"halt leaf", owner}, func(s *system) { s.halt(owner); s.step(true) })
		}
		// The leaves are alike, so the first goal is always leaf 0's.
		if s.left.goals == 0 || owner > 0 && s.tracker.Last == 0 || s.tracker.Last > 0 && l.running != s.left.replacing {
			continue
		}
		try(move{"start leaf", owner}, func(s *system) { s.start(owner); s.step(true) })
		if s.world.leaves[1-owner].running {
			try(move{"start, and then halt the other: leaf", owner}, func(s *system) { s.start(owner); s.halt(1 - owner); s.step(true) })
		}
	}
	if s.left.leaps > 0 {
		try(move{"wait", leap}, func(s *system) { s.left.leaps--; s.world.now += leap; s.step(false) })
	}
	for id, g := range s.world.goals {
		for _, to := range nextStatuses(g.status) {
			if to != goals.StatusUnknown {
				try(move{"the server ends goal, as", [2]int{id, int(to)}}, func(s *system) { s.world.progress(goals.ID(id), to) })
			} else if s.left.quirks > 0 {
				try(move{"the server forgets goal", id}, func(s *system) { s.left.quirks--; s.world.progress(goals.ID(id), to) })
			}
		}
	}
	if s.world.cutOff[0] {
		try(move{"the server is back", ""}, func(s *system) { s.apply(s.world.connect(0, true)); s.step(false) })
		return
	}
	if s.left.outages > 0 {
		try(move{"the server is cut off", ""}, func(s *system) { s.left.outages--; s.apply(s.world.connect(0, false)); s.step(false) })
		try(move{"the server restarts", ""}, func(s *system) { s.left.outages--; s.apply(s.world.restart(0)); s.step(false) })
	}
	for _, m := range s.world.flight {
		if m.answer != 0 {
			try(move{"deliver", m}, func(s *system) { s.apply(s.world.hear(m)); s.step(false) })
			continue
		}
		for manner := range map[core.EffectKind]int{core.SendGoal: 3, core.CancelGoal: 2, core.AskResult: 1}[m.request] {
			if manner != willingly && s.left.quirks == 0 {
				break
			}
			try(move{[...]string{"serve", "refuse", "serve with no reply"}[manner], m}, func(s *system) {
				s.left.quirks -= min(manner, 1)
				s.world.serve(m, manner)
			})
		}
	}
}

// become makes s a copy of another, in the memory that it has.
func (s *system) become(other *system) {
	t, w := s.tracker.State, s.world
	*s = system{tracker: goals.Tracker{State: other.tracker.State}, world: other.world, left: other.left}
	s.tracker.Goals, s.tracker.Outcomes = append(t.Goals[:0], s.tracker.Goals...), append(t.Outcomes[:0], s.tracker.Outcomes...)
	s.tracker.Servers = append(t.Servers[:0], s.tracker.Servers...)
	s.world.goals, s.world.leaves = append(w.goals[:0], s.world.goals...), append(w.leaves[:0], s.world.leaves...)
	s.world.flight = append(w.flight[:0], s.world.flight...)
}

func (s *system) hash(seed maphash.Seed) uint64 {
	sum := maphash.Comparable(seed, s.left) + 3*maphash.Comparable(seed, s.world.facts) + 5*maphash.Comparable(seed, s.tracker.Servers[0]) + uint64(s.tracker.Last)
	for _, m := range s.world.flight {
		sum += maphash.Comparable(seed, m)
	}
	return hashList(seed, hashList(seed, hashList(seed, hashList(seed, sum, s.tracker.Goals), s.tracker.Outcomes), s.world.goals), s.world.leaves)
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

func (x *search) visit(s *system) {
	var next system
	next.become(s)
	for owner := range next.world.leaves {
		next.halt(owner)
	}
	next.world.settle(&next.tracker, next.apply, func() { next.step(false) })
	x.check(&next, move{"halt all, lose every message, and settle", ""})

	s.successors(func(m move, happen func(*system)) {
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
	w.flight = slices.DeleteFunc(w.flight, func(m message) bool { return m.request == core.SendGoal && !w.goals[m.goal].onItsWay })
	for i, g := range w.goals {
		id := goals.ID(i)
		if !g.sent || !g.orphaned || g.active() || g.onItsWay || slices.ContainsFunc(t.Goals, func(g goals.Goal) bool { return g.ID == id }) {
			continue
		}
		w.goals[i] = record{owner: g.owner, sent: true, orphaned: true, ended: true}
		w.flight = slices.DeleteFunc(w.flight, func(m message) bool { return m.goal == id })
		w.post(message{goal: id, answer: core.GoalResult, status: goals.StatusSucceeded})
	}
}

func (x *search) check(s *system, last move) {
	if s.world.violation == "" {
		return
	}
	var steps strings.Builder
	for _, m := range append(x.path, last) {
		fmt.Fprintf(&steps, "\n%s %+v", m.what, m.with)
	}
	require.FailNow(x.t, s.world.violation, steps.String())
}

func explore(t *testing.T, of library, guarded bool, left budget) {
	t.Run(fmt.Sprintf("%v,guarded=%v,%+v", of, guarded, left), func(t *testing.T) {
		first := &system{left: left, world: world{facts: facts{library: of, guarded: guarded, keepsMessages: true}, leaves: make([]leaf, 2)}}
		first.tracker.Guarded = guarded
		first.tracker.ServerReady(0, true)
		x := &search{t: t, seed: maphash.MakeSeed(), seen: map[uint64]struct{}{}}
		x.visit(first)
		t.Logf("%d states", len(x.seen))
		require.Greater(t, len(x.seen), 100)
	})
}

func TestEveryOrderOfEvents(t *testing.T) {
	explore(t, rclpy, false, budget{goals: 1, quirks: 1})
	explore(t, rclcpp, true, budget{goals: 2})
	explore(t, rclcpp, false, budget{goals: 1, leaps: 1})
}
