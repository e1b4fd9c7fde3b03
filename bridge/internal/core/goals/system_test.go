package goals_test

import (
	"slices"
	"strconv"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/msgs"
)

// system is a tracker, its leaves and their servers.
type system struct {
	tracker goals.Tracker
	world   world
	out     goals.Output
	// seen counts what has happened, if it is not nil.
	seen map[string]int
}

// streamMessages stand for a stream's messages, which the tracker only passes on.
var streamMessages [2]msgs.Message

func newSystem(set setting, bindings []binding) *system {
	s := &system{world: world{facts: facts{setting: set, now: time.Second}, goals: make([]record, 1)}}
	for _, b := range bindings {
		s.world.leaves = append(s.world.leaves, leaf{binding: b})
	}
	s.tracker.Guarded, s.tracker.Now = set.guarded, s.world.now
	s.tracker.SetQueueDepth(set.queue)
	s.tracker.ServerReady(0, true)
	s.tracker.ServerReady(1, true)
	s.tracker.DrivenReady(0, !set.drivenAbsent)
	if set.locked {
		s.tracker.AddLock(goals.LockRule{Resource: 0, Period: lockPeriod, Grace: grace})
	}
	s.step(false)
	return s
}

func (s *system) apply(m message) {
	t := &s.tracker
	t.Now = s.world.now
	switch m.kind {
	case serverReady:
		t.ServerReady(m.action, m.flag)
	case serverChanged:
		t.ServerChanged(m.action)
	case registered:
		t.Registered(m.action, m.goal)
	case response:
		t.Response(m.action, m.goal, m.flag)
	case feedback:
		t.Feedback(m.action, m.goal, nil)
	case status:
		t.Status(m.action, m.goal, m.status)
	case result:
		t.Result(m.action, m.goal, m.status, nil)
	case cancelReply:
		t.CancelReply(m.action, m.goal, m.code, m.flag)
	case childUnknown:
		t.DrivenUnknown(0, strconv.Itoa(int(m.goal)))
	}
}

// deliver gives the tracker an answer, and a turn.
func (s *system) deliver(m message) {
	s.apply(s.world.hear(m))
	s.step(false)
}

func (s *system) deliverList() {
	s.tracker.DrivenGoals(0, s.world.list())
	s.step(false)
}

func (s *system) connectDriven(reachable bool) {
	s.world.cutOffDriven(!reachable)
	s.tracker.DrivenReady(0, reachable)
	s.step(false)
}

// step is a driver's turn, and one more if that asks for it.
func (s *system) step(tick bool) {
	s.flush(tick)
	if s.tracker.Deadline() <= s.world.now {
		s.flush(false)
	}
	s.world.require(s.tracker.Deadline() > s.world.now, "the tracker keeps asking for another turn at once", 0)
}

// flush with a tick lets the leaves read their outcomes, and admits goals.
func (s *system) flush(tick bool) {
	t, w := &s.tracker, &s.world
	t.Now = w.now
	t.Expire()
	for owner := range w.leaves {
		if !tick || !w.leaves[owner].running {
			continue
		}
		if progress := t.Poll(goals.Owner(owner)); progress.Done && progress.Reason == "" {
			w.succeeded(owner)
		} else if progress.Done {
			w.release(owner)
		}
	}
	s.out = goals.Output{Effects: s.out.Effects[:0], Notices: s.out.Notices[:0]}
	t.Flush(tick, &s.out)
	for i := range t.Goals {
		if g := &t.Goals[i]; g.Phase == goals.Watched && g.Doubt == goals.Parked && !w.goals[g.ID].takenAsParked {
			w.takeAsParked(g.ID)
		}
	}
	for i := range s.out.Notices {
		s.judge(&s.out.Notices[i], tick)
	}
	w.perform(s.out.Effects)
}

func (s *system) judge(n *goals.Notice, tick bool) {
	w, owner := &s.world, int(n.Owner)
	g := w.record(n.Goal)
	switch n.Kind {
	case goals.NoticeSent:
		w.require(tick, "a goal or a stream started with no tick", n.Goal)
	case goals.NoticeSucceeded:
		w.cover(owner)
		w.orphan(owner)
	case goals.NoticeFailed:
		w.failed(owner, n.Goal, n.Reason)
		w.cover(owner)
		w.orphan(owner)
	case goals.NoticeHalted:
		w.require(n.Reason != "" || g.graced, "a goal that its leaf gave up was reported as a halt", n.Goal)
	case goals.NoticeResurfaced:
		g.resurfaced = true
	case goals.NoticeStopped, goals.NoticeWatched:
		w.require(!w.drivesOn(n.Goal) || slices.ContainsFunc(s.tracker.Goals, func(other goals.Goal) bool {
			return other.Run == g.run && other.Out()
		}), "a run was reported as stopped while a goal that it passed on ran", n.Goal)
		g.resurfaced = false
	}
	if s.seen != nil {
		s.seen[noticeName(n)]++
	}
}

func noticeName(n *goals.Notice) string {
	switch {
	case n.Reason != "":
		return string(n.Reason)
	case n.IsStream() && n.Kind == goals.NoticeStopped:
		return "stream stopped"
	case n.Kind == goals.NoticeDriven:
		return "driven"
	case n.Kind == goals.NoticeResurfaced:
		return "resurfaced"
	}
	return "other"
}

// start has a leaf ask for a goal. One that is running replaces its goal, or changes its stream's message.
func (s *system) start(owner int) {
	w := &s.world
	l := &w.leaves[owner]
	if last := w.record(l.last); l.running && !last.abandoned {
		l.replacing = !l.stream
	} else {
		w.start(owner, false)
	}
	r := goals.Request{
		Owner: goals.Owner(owner), Action: l.action, Resource: l.resource,
		Timeouts: goals.Timeouts{Server: cancelTimeout, Accept: acceptTimeout, Cancel: cancelTimeout},
	}
	if l.relays {
		r.AlsoCancel = goals.DrivenSet(0).With(0)
	}
	if l.stream {
		r.Stream.Period, r.Message = streamPeriod, &streamMessages[0]
		if l.message == r.Message {
			r.Message = &streamMessages[1]
		}
		l.message = r.Message
	}
	s.tracker.Start(r)
}

// halted tells the world of a halt that the tracker is given.
func (s *system) halted(owner int) {
	w := &s.world
	for i := range w.goals {
		if g := &w.goals[i]; g.sent && g.owner == owner && !g.orphaned {
			g.graced = true
		}
	}
	w.cover(owner)
	w.release(owner)
}

func (s *system) halt(owner int) {
	s.tracker.Halt(goals.Owner(owner))
	s.halted(owner)
}

func (s *system) finish(owner int) {
	s.tracker.Finish(goals.Owner(owner))
	s.halted(owner)
}

// wait lets time pass, once the news has come that the guarantees expect to be prompt.
func (s *system) wait(until time.Duration) {
	w := &s.world
	for id := range w.goals {
		if g := w.goals[id]; w.feedback == always && g.active() && !g.parked && !g.gaveFeedback {
			s.deliver(message{kind: feedback, goal: goals.ID(id)})
		}
	}
	if w.listIsStale() {
		s.deliverList()
	}
	w.checkPunctual(min(until, s.tracker.Deadline()))
	w.now = until
}

func (s *system) settled() bool           { return s.tracker.Settled() }
func (s *system) deadline() time.Duration { return s.tracker.Deadline() }

// turn has the operator write off the parked goals that nothing else can tell from running ones.
func (s *system) turn() {
	s.tracker.Now = s.world.now
	for id := range s.world.goals {
		if g := &s.world.goals[id]; g.parked && g.active() && !g.recognizable && !g.forgotten {
			g.excused, g.ended = true, true
			s.tracker.WriteOff(goals.ID(id))
			for i := range s.world.children {
				c := &s.world.children[i]
				c.due = c.due && c.run != g.run
			}
		}
	}
	s.step(false)
	if s.world.listIsStale() {
		s.deliverList()
	}
}

// settle halts every leaf, and sees that everything then stops.
func (s *system) settle() {
	s.tracker.Now = s.world.now
	s.tracker.HaltAll()
	for owner := range s.world.leaves {
		s.halted(owner)
	}
	if s.world.drivenCutOff {
		s.connectDriven(true)
	}
	s.world.settle(s)
	s.world.require(!s.world.lock.open, "a lock was left open", 0)
}
