package goals_test

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

// This file models action servers, after rcl's action_server.c and Nav2's
// simple_action_server.hpp. It shares no logic with the tracker.

// library is what a server is written on.
type library uint8

const (
	// rclcpp refuses a cancel with an error code, and discards a goal whose acceptance it cannot send.
	rclcpp library = iota
	// rclpy refuses with no error code, and runs such a goal.
	rclpy
	// nav2 is rclcpp, but may park a goal until the next arrives.
	nav2
)

func (l library) String() string { return [...]string{"rclcpp", "rclpy", "nav2"}[l] }

// feedbackHabit is when the goals that a server runs give feedback.
type feedbackHabit uint8

const (
	never feedbackHabit = iota
	// always is heard before any time passes.
	always
	// sometimes is the one habit that can make a running goal pass for a parked one.
	sometimes
)

type kind uint8

const (
	// Requests to a server.
	sendGoal kind = iota
	cancelGoal
	askResult
	cancelChild
	// Answers, and other news for the tracker.
	registered
	response
	feedback
	status
	result
	cancelReply
	childUnknown
	serverReady
	serverChanged
)

// message is a request or an answer. For a child, goal is its index.
type message struct {
	kind   kind
	goal   goals.ID
	action int
	status goals.Status
	code   goals.CancelCode
	flag   bool
}

func (m message) isAnswer() bool { return m.kind >= registered }

func (m message) aboutChild() bool { return m.kind == cancelChild || m.kind == childUnknown }

// manner is the way in which a server takes a request.
type manner uint8

const (
	willingly manner = iota
	refusing
	mutely
	parking
)

func (m manner) String() string {
	return [...]string{"serve", "refuse", "serve with no reply", "park"}[m]
}

func (w *world) manners(m message) []manner {
	switch {
	case m.kind == sendGoal && w.library == nav2:
		return []manner{willingly, parking}
	case m.kind == sendGoal:
		return []manner{willingly, refusing, mutely}
	case m.kind == cancelGoal && w.library != nav2:
		return []manner{willingly, refusing}
	}
	return []manner{willingly}
}

func (w *world) post(m message) {
	if !w.keepsMessages || !slices.Contains(w.flight, m) {
		w.flight = append(w.flight, m)
	}
}

// serve has a server take a request.
func (w *world) serve(m message, how manner) {
	switch m.kind {
	case sendGoal:
		w.takeGoal(m.goal, how)
	case cancelGoal:
		w.takeCancel(m.goal, how)
	case cancelChild:
		w.takeChildCancel(m.goal)
	case askResult:
		g := &w.goals[m.goal]
		g.asked = g.active()
		if !g.asked {
			w.post(message{kind: result, goal: m.goal, status: g.status})
		}
	}
}

func (w *world) takeGoal(id goals.ID, how manner) {
	g := &w.goals[id]
	if !g.onItsWay {
		return
	}
	g.onItsWay, g.rejected = false, how == refusing
	if how != mutely {
		w.post(message{kind: response, goal: id, flag: !g.rejected})
	}
	if g.rejected || how == mutely && w.library != rclpy {
		return
	}
	for i, other := range w.goals {
		switch {
		case !other.parked || !other.active() || other.action != g.action:
		case other.status == goals.StatusCanceling:
			w.setStatus(goals.ID(i), goals.StatusCanceled)
		default:
			w.setStatus(goals.ID(i), goals.StatusAborted)
		}
	}
	g.parked = how == parking
	w.setStatus(id, goals.StatusExecuting)
}

func (w *world) takeCancel(id goals.ID, how manner) {
	reply := message{kind: cancelReply, goal: id}
	switch status := w.goals[id].status; {
	case status == goals.StatusUnknown:
		reply.code = goals.CancelUnknownGoal
	case status != goals.StatusExecuting:
		reply.code = goals.CancelTerminated
	case how != refusing:
		reply.flag = true
		w.setStatus(id, goals.StatusCanceling)
	case w.library != rclpy:
		reply.code = goals.CancelRejected
	}
	w.post(reply)
}

func (w *world) setStatus(id goals.ID, to goals.Status) {
	g := &w.goals[id]
	g.status = to
	w.post(message{kind: status, goal: id, status: to})
	if g.active() {
		return
	}
	g.outcome = to
	if g.asked {
		g.asked = false
		w.post(message{kind: result, goal: id, status: to})
	}
}

// nextStatuses lists where a server can take a goal by itself. Unknown is the expiry of its result.
func (g record) nextStatuses() []goals.Status {
	switch {
	case g.status == goals.StatusUnknown || g.parked && g.active():
		return nil
	case g.status == goals.StatusExecuting:
		return []goals.Status{goals.StatusSucceeded, goals.StatusAborted}
	case g.status == goals.StatusCanceling:
		return []goals.Status{goals.StatusCanceled, goals.StatusSucceeded, goals.StatusAborted}
	}
	return []goals.Status{goals.StatusUnknown}
}

func (w *world) progress(id goals.ID, to goals.Status) {
	if to == goals.StatusUnknown {
		w.goals[id].status = to
	} else {
		w.setStatus(id, to)
	}
}

// restart replaces a server before its lease has run out, so that it never looks absent.
func (w *world) restart(action int) message {
	w.servers[action].givesFeedback = false
	for i := range w.goals {
		if g := &w.goals[i]; g.sent && !g.stream && g.action == action {
			g.status, g.asked, g.disrupted = goals.StatusUnknown, false, true
			g.owesAsk = g.heard
		}
	}
	return message{kind: serverChanged, action: action}
}

// connect cuts a server off, with its goals running, or brings it back.
func (w *world) connect(action int, reachable bool) message {
	s := &w.servers[action]
	if !s.cutOff {
		s.cutOffAt = w.now
	}
	s.cutOff, s.givesFeedback = !reachable, false
	for i := range w.goals {
		if g := &w.goals[i]; g.sent && !g.stream && g.action == action && !reachable {
			g.disrupted, g.excused, g.recognizable = true, true, false
		}
	}
	return message{kind: serverReady, action: action, flag: reachable}
}

// client is a tracker, alone or inside a core.
type client interface {
	apply(message)
	// turn is a step that admits nothing.
	turn()
	settled() bool
	deadline() time.Duration
	// wait lets time pass.
	wait(until time.Duration)
}

// settle loses all that is on its way, and then lets a sound network and
// willing servers run. Everything that nobody wants must then stop.
func (w *world) settle(c client) {
	w.flight, w.keepsMessages = w.flight[:0], false
	for action, s := range w.servers {
		if s.cutOff {
			c.apply(w.connect(action, true))
		}
	}
	for range 1000 {
		c.turn()
		if len(w.flight) == 0 {
			if w.violation != "" || c.settled() && !w.anythingMoves() {
				return
			}
			if c.deadline() == goals.Never {
				break
			}
			c.wait(max(w.now, c.deadline()))
		}
		for i := 0; i < len(w.flight); i++ {
			if m := w.flight[i]; m.isAnswer() {
				c.apply(w.hear(m))
			} else {
				w.obey(m)
			}
		}
		w.flight = w.flight[:0]
	}
	w.require(!w.anythingMoves(), "something was left moving with no cancel or stop to come", 0)
	w.require(false, "a goal that has ended, or is parked, was never given up", 0)
}

// obey serves a request, and ends at once what that cancels.
func (w *world) obey(m message) {
	w.serve(m, willingly)
	if m.aboutChild() {
		w.children[m.goal].active = false
	} else if g := w.goals[m.goal]; g.status == goals.StatusCanceling && !g.parked {
		w.setStatus(m.goal, goals.StatusCanceled)
	}
}

func (w *world) anythingMoves() bool {
	return slices.ContainsFunc(w.goals, record.moving) || slices.ContainsFunc(w.children, child.mustStop)
}
