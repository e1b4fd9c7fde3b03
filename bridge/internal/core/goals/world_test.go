package goals_test

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	// The timeouts of every leaf in these checks.
	cancelTimeout, acceptTimeout = time.Second, 500 * time.Millisecond
	// lossBound is the time within which a server that has gone must be given up.
	lossBound = 200 * time.Millisecond
	// replyBound is how long a cancel with no reply may keep others waiting.
	replyBound = 100 * time.Millisecond
)

// world is the truth: what the servers do and what the leaves want. It judges each effect of the tracker.
type world struct {
	facts
	// goals is indexed by ID, and leaves by owner.
	goals     []record
	leaves    []leaf
	children  []child
	flight    []message
	violation string
}

// setting is what stays the same throughout a run.
type setting struct {
	library  library
	feedback feedbackHabit
	guarded  bool
	// queue is the depth of each server's queue, if that is not 10.
	queue int
	// locked gives resource 0 a lock.
	locked bool
	// drivenAbsent leaves out the server that goals are passed on to.
	drivenAbsent bool
}

type facts struct {
	setting
	// keepsMessages makes flight a set, whose members may be delivered any number of times.
	keepsMessages bool
	now           time.Duration
	servers       [2]server
	drivenCutOff  bool
	lock          lockRecord
}

type server struct {
	cutOff   bool
	cutOffAt time.Duration
	// givesFeedback is set while the client has every reason to think so, and endHeardAt is its last news of an end.
	givesFeedback bool
	endHeardAt    time.Duration
}

// binding is what a leaf starts.
type binding struct {
	action, resource int
	// relays is for an action with also_cancel.
	stream, relays bool
}

type leaf struct {
	binding
	running bool
	// replacing is set once the leaf may want a newer goal than the last that was sent.
	replacing   bool
	first, last goals.ID
	message     *msgs.Message
}

// record is the truth about one goal or stream.
type record struct {
	binding
	owner                       int
	run                         goals.ID
	registered, sent, forgotten bool

	// At the server.
	onItsWay, rejected, asked, parked bool
	status, outcome                   goals.Status
	disrupted                         bool

	// At the client. A goal is orphaned once it must stop, and abandoned once its leaf wants none of its run.
	orphaned, abandoned      bool
	sentAt, orphanedAt       time.Duration
	owesAsk                  bool
	owesCancel, heard, ended bool
	// unanswered is set until there is word of it, or of a later goal of its run.
	unanswered bool
	// cancelQueuedUntil is zero once its last cancel has been answered.
	cancelQueuedUntil time.Duration
	// graced is set if the tree halted it. resurfaced is set while it is back after it had counted as ended.
	graced, resurfaced bool
	// excused is set where the manual lets a goal count as ended with no proof.
	excused bool

	parkingRecord
	relayRecord
	streamRecord
}

func (g record) active() bool {
	return g.status == goals.StatusExecuting || g.status == goals.StatusCanceling
}

func (g record) moving() bool { return g.active() && !g.parked || g.streaming() }

func (g record) mayMove() bool { return (g.moving() || g.onItsWay) && !g.excused }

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

// hear notes what an answer tells the client, and addresses it.
func (w *world) hear(m message) message {
	if m.aboutChild() {
		return m
	}
	g := &w.goals[m.goal]
	w.hearOfParking(m)
	switch {
	case m.kind == registered:
		g.registered = true
	case m.kind == cancelReply && m.code == goals.CancelUnknownGoal:
		g.excused = g.excused || g.orphaned && w.now-g.orphanedAt >= cancelTimeout/2
	case m.kind == cancelReply:
		g.heard, g.owesCancel = true, g.owesCancel && !m.flag && m.code != goals.CancelTerminated
	case m.status.Final() || m.kind == response && !m.flag:
		g.ended = true
	case m.kind == result:
		// Its server does not know it.
		g.excused = g.excused || g.heard
	case !g.heard:
		// Every cancel so far may have overtaken the goal.
		g.heard, g.owesCancel = true, g.orphaned
	}
	if m.kind == cancelReply {
		g.cancelQueuedUntil = 0
	}
	for id := range w.goals[:m.goal+1] {
		if older := &w.goals[id]; older.run == g.run && (g.heard || g.ended) {
			older.unanswered = false
		}
	}
	m.action = g.action
	return m
}

// release notes that a leaf has ended, or was halted.
func (w *world) release(owner int) {
	w.leaves[owner].running = false
	w.orphan(owner)
}

// orphan notes that a leaf's goals must stop.
func (w *world) orphan(owner int) {
	for i := range w.goals {
		g := &w.goals[i]
		if !g.sent || g.owner != owner {
			continue
		}
		g.abandoned = true
		if !g.orphaned {
			g.orphaned, g.orphanedAt, g.owesCancel = true, w.now, !g.stream
		}
	}
}

func (w *world) start(owner int, replacing bool) {
	w.leaves[owner] = leaf{binding: w.leaves[owner].binding, running: true, replacing: replacing}
}

func (w *world) succeeded(owner int) {
	id := w.leaves[owner].last
	w.require(w.record(id).outcome == goals.StatusSucceeded, "SUCCESS without SUCCEEDED", id)
	w.require(w.leaves[owner].running, "SUCCESS from the goal of an earlier run", id)
	w.release(owner)
}

// failed checks that the reason for a leaf's failure is true.
func (w *world) failed(owner int, id goals.ID, reason goals.Reason) {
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
		holds = !g.heard && slices.ContainsFunc(w.goals, func(old record) bool {
			return old.owner == owner && (old.run == g.run || !g.sent) && old.unanswered && w.now-old.sentAt >= acceptTimeout
		})
	}
	w.require(holds, "a leaf failed for a reason that is not true", id)
}

// perform judges the effects of one step, and puts them on the wire.
func (w *world) perform(effects []goals.Effect) {
	for i, e := range effects {
		w.require(i == 0 || !e.Kind.Urgent() || effects[i-1].Kind.Urgent(), "a cancel or a stop was not first", e.Goal)
		switch g := w.record(e.Goal); e.Kind {
		case goals.Register:
			g.action = e.Action
			w.leave(e)
			w.post(message{kind: registered, goal: e.Goal})
		case goals.Forget:
			w.require(!g.mayMove(), "a goal that may be active was forgotten", e.Goal)
			g.forgotten, g.cancelQueuedUntil = true, 0
		case goals.Send:
			w.require(!w.servers[e.Action].cutOff, "a goal was sent to no server", e.Goal)
			w.begin(e)
			g.onItsWay, g.unanswered = true, true
			w.request(sendGoal, e)
		case goals.AskResult:
			g.owesAsk = false
			w.request(askResult, e)
		case goals.Cancel:
			w.cancel(e)
		case goals.CancelDriven:
			w.cancelChild(e)
		case goals.PublishStream:
			w.publish(e)
		case goals.StopStream:
			w.stop(e)
		case goals.PublishLock:
			w.publishLock(e)
		}
	}
	for id := range w.goals {
		w.checkGoal(goals.ID(id))
	}
	w.checkChildren()
	w.checkLock()
}

func (w *world) request(k kind, e goals.Effect) {
	g := &w.goals[e.Goal]
	w.require(g.sent && !g.stream && g.action == e.Action, "a foreign goal was touched", e.Goal)
	w.post(message{kind: k, goal: e.Goal})
}

func (w *world) cancel(e goals.Effect) {
	g := &w.goals[e.Goal]
	w.require(g.orphaned || w.leaves[g.owner].replacing, "a goal was cancelled while its leaf wanted it", e.Goal)
	g.owesCancel, g.cancelQueuedUntil = false, w.now+replyBound
	if !g.orphaned {
		g.orphaned, g.orphanedAt = true, w.now
	}
	w.require(w.roomInQueue(g.action) >= 0, "cancels overflowed a server's queue", e.Goal)
	w.request(cancelGoal, e)
}

func (w *world) roomInQueue(action int) int {
	room := cmp.Or(w.queue, 10)
	for i := range w.goals {
		if g := &w.goals[i]; g.action == action && !g.ended && w.now < g.cancelQueuedUntil {
			room--
		}
	}
	return room
}

// crowded tells whether a server has so many goals that some request may have to wait.
func (w *world) crowded(action int) bool {
	tracked := 0
	for i := range w.goals {
		if g := &w.goals[i]; g.sent && !g.stream && !g.forgotten && g.action == action {
			tracked++
		}
	}
	return tracked >= cmp.Or(w.queue, 10)-1
}

// checkGoal judges what a step has left undone.
func (w *world) checkGoal(id goals.ID) {
	g := &w.goals[id]
	if g.stream {
		w.checkStream(id)
		return
	}
	g.owesCancel = g.owesCancel && !g.ended && !g.forgotten && (g.active() || g.onItsWay)
	// The last place in the queue is not for a goal that counts as ended.
	room := w.roomInQueue(g.action)
	w.require(!g.owesCancel || room <= 0 || room == 1 && g.excused, "a goal was not cancelled as soon as there was room", id)
	if s := w.servers[g.action]; g.sent && !g.orphaned && !g.ended && !w.crowded(g.action) {
		w.require(!g.owesAsk, "a restarted server was not asked about a goal", id)
		w.require(g.heard || w.now-g.sentAt < acceptTimeout, "a goal was left unanswered past accept_timeout", id)
		w.require(!s.cutOff || w.now-s.cutOffAt < lossBound, "a leaf waited for a server that has gone", id)
	}
	if g.unanswered && !g.abandoned && !g.excused {
		w.require(w.now-g.sentAt < acceptTimeout, "a leaf waited past accept_timeout", id)
	}
	g.owesAsk = false
	w.checkParking(id)
}

// begin judges the sending of a goal, or a stream's first message.
func (w *world) begin(e goals.Effect) {
	g, owner := &w.goals[e.Goal], &w.leaves[e.Owner]
	w.require(!g.sent && e.Goal != 0, "a goal ID was sent twice, or is zero", e.Goal)
	w.require(owner.running, "a goal was sent for a leaf that is not running", e.Goal)
	w.require(g.registered || !w.guarded, "a goal was sent before the guardian knew of it", e.Goal)
	owner.first, owner.last = cmp.Or(owner.first, e.Goal), e.Goal
	for id, other := range w.goals {
		if other.resource == owner.resource && owner.resource != goals.NoResource && other.run != owner.first {
			w.require(!other.mayMove(), "two leaves' goals or streams on one resource", goals.ID(id))
			w.require(!w.drivesOn(goals.ID(id)), "a resource was taken while a goal that was passed on ran", goals.ID(id))
		}
	}
	if !w.guarded {
		w.leave(e)
	}
	g.binding, g.action = owner.binding, e.Action
	g.owner, g.run, g.sent, g.sentAt = int(e.Owner), owner.first, true, w.now
}
