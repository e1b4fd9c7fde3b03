package goals_test

import (
	"fmt"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

// The timeouts of every leaf in these checks, and the time within which a server that has gone must be given up.
const cancelTimeout, acceptTimeout, lossBound = time.Second, 500 * time.Millisecond, 200 * time.Millisecond

// world is the truth: what the servers do and what the leaves want. It judges each effect of the tracker.
type world struct {
	facts
	// goals is indexed by ID, and leaves by owner.
	goals     []record
	leaves    []leaf
	flight    []message
	violation string
}

type facts struct {
	library library
	guarded bool
	// keepsMessages makes flight a set, whose members may be delivered any number of times.
	keepsMessages bool
	now           time.Duration
	cutOff        [2]bool
	cutOffAt      [2]time.Duration
}

type leaf struct {
	resource int
	running  bool
	// replacing is set once the leaf may want a newer goal than the last that was sent.
	replacing bool
	last      goals.ID
}

// record is the truth about one goal.
type record struct {
	action, owner, resource int
	registered, sent        bool

	// At the server.
	onItsWay, rejected, asked bool
	status, outcome           goals.Status
	disrupted                 bool

	// At the client.
	orphaned                 bool
	sentAt, orphanedAt       time.Duration
	owesAsk                  bool
	owesCancel, heard, ended bool
	// excused is set where the manual lets a goal count as ended with no proof.
	excused bool
}

func (g record) active() bool {
	return g.status == goals.StatusExecuting || g.status == goals.StatusCanceling
}

func (g record) mayMove() bool { return (g.active() || g.onItsWay) && !g.excused }

func (w *world) require(holds bool, otherwise string, id goals.ID) {
	if !holds && w.violation == "" {
		w.violation = fmt.Sprintf("%s (goal %d)", otherwise, id)
	}
}

func (w *world) record(id goals.ID) *record {
	for len(w.goals) <= int(id) {
		w.goals = append(w.goals, record{})
	}
	return &w.goals[id]
}

// hear turns an answer into the event that the tracker gets.
func (w *world) hear(m message) core.Event {
	g := &w.goals[m.goal]
	switch {
	case m.answer == core.GoalRegistered:
		g.registered = true
	case m.answer == core.CancelReply && m.code == goals.CancelUnknownGoal:
		g.excused = g.excused || g.orphaned && w.now-g.orphanedAt >= cancelTimeout/2
	case m.answer == core.CancelReply:
		g.heard, g.owesCancel = true, g.owesCancel && !m.flag && m.code != goals.CancelTerminated
	case m.status.Final() || m.answer == core.GoalResponse && !m.flag:
		g.ended = true
	case m.answer != core.GoalResult && !g.heard:
		// Every cancel so far may have overtaken the goal.
		g.heard, g.owesCancel = true, g.orphaned
	}
	return core.Event{Kind: m.answer, Endpoint: g.action, Goal: m.goal, Status: m.status, Code: m.code, Flag: m.flag}
}

// release notes that a leaf has ended, or was halted.
func (w *world) release(owner int) {
	w.leaves[owner].running = false
	w.orphan(owner)
}

// orphan notes that a leaf's goals must stop.
func (w *world) orphan(owner int) {
	for i := range w.goals {
		if g := &w.goals[i]; g.sent && g.owner == owner && !g.orphaned {
			g.orphaned, g.orphanedAt, g.owesCancel = true, w.now, true
		}
	}
}

func (w *world) start(owner int, replacing bool) {
	w.leaves[owner] = leaf{resource: w.leaves[owner].resource, running: true, replacing: replacing}
}

func (w *world) succeeded(owner int) {
	id := w.leaves[owner].last
	w.require(w.record(id).outcome == goals.StatusSucceeded, "SUCCESS without SUCCEEDED", id)
	w.require(w.leaves[owner].running, "SUCCESS from the goal of an earlier run", id)
	w.release(owner)
}

// failed checks that the reason for a leaf's failure is true.
func (w *world) failed(id goals.ID, reason goals.Reason) {
	g, holds := w.record(id), true
	switch reason {
	case goals.Rejected:
		holds = g.rejected
	case goals.Aborted:
		holds = g.outcome == goals.StatusAborted
	case goals.Canceled:
		holds = g.outcome == goals.StatusCanceled
	case goals.ResultLost:
		holds = g.outcome == goals.StatusSucceeded
	case goals.ServerLost:
		holds = g.disrupted || g.status == goals.StatusUnknown
	case goals.Unknown:
		holds = g.status == goals.StatusUnknown
	case goals.AcceptTimeout:
		holds = !g.heard
	}
	w.require(holds, "a leaf failed for a reason that is not true", id)
}

// perform judges the effects of one step, and puts them on the wire.
func (w *world) perform(effects []core.Effect) {
	for i, e := range effects {
		g := w.record(e.Goal)
		switch e.Kind {
		case core.RegisterGoal:
			g.action = e.Endpoint
			w.post(message{goal: e.Goal, answer: core.GoalRegistered})
			continue
		case core.ForgetGoal:
			w.require(!g.mayMove(), "a goal that may be active was forgotten", e.Goal)
			continue
		case core.SendGoal:
			w.send(e)
		case core.AskResult:
			g.owesAsk = false
		case core.CancelGoal:
			w.require(i == 0 || effects[i-1].Kind == core.CancelGoal, "a cancel was not first", e.Goal)
			owner := w.leaves[g.owner]
			w.require(g.orphaned || owner.replacing, "a goal was cancelled while its leaf wanted it", e.Goal)
			if g.owesCancel = false; !g.orphaned {
				g.orphaned, g.orphanedAt = true, w.now
			}
		}
		w.require(g.sent && g.action == e.Endpoint, "a foreign goal was touched", e.Goal)
		w.post(message{goal: e.Goal, request: e.Kind})
	}
	for id := range w.goals {
		g := &w.goals[id]
		w.require(!g.owesCancel || g.ended || !g.active() && !g.onItsWay, "a goal was not cancelled at once", goals.ID(id))
		if g.sent && !g.orphaned && !g.ended {
			w.require(!g.owesAsk, "a restarted server was not asked about a goal", goals.ID(id))
			w.require(g.heard || w.now-g.sentAt < acceptTimeout, "a leaf waited past accept_timeout", goals.ID(id))
			w.require(!w.cutOff[g.action] || w.now-w.cutOffAt[g.action] < lossBound, "a leaf waited for a server that has gone", goals.ID(id))
		}
		g.owesCancel, g.owesAsk = false, false
	}
}

func (w *world) send(e core.Effect) {
	g, owner := &w.goals[e.Goal], &w.leaves[e.Node]
	w.require(!g.sent && e.Goal != 0, "a goal ID was sent twice, or is zero", e.Goal)
	w.require(owner.running, "a goal was sent for a leaf that is not running", e.Goal)
	w.require(g.registered || !w.guarded, "a goal was sent before the guardian knew of it", e.Goal)
	w.require(!w.cutOff[e.Endpoint], "a goal was sent to no server", e.Goal)
	for id, other := range w.goals {
		sameRun := other.owner == int(e.Node) && owner.last != 0
		if other.resource == owner.resource && owner.resource != goals.NoResource && !sameRun {
			w.require(!other.mayMove(), "two leaves' goals on one resource", goals.ID(id))
		}
	}
	*g = record{action: e.Endpoint, owner: int(e.Node), resource: owner.resource, registered: g.registered, sent: true, sentAt: w.now, onItsWay: true}
	owner.last = e.Goal
}
