package goals_test

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

// This file models action servers, after rcl's action_server.c. It shares no logic with the tracker.

// library is the client library that a server is written on.
type library uint8

const (
	// rclcpp refuses a cancel with an error code, and discards a goal whose acceptance it cannot send.
	rclcpp library = iota
	// rclpy refuses with no error code, and runs such a goal.
	rclpy
)

func (l library) String() string { return [...]string{"rclcpp", "rclpy"}[l] }

// message is a request to a server, or else an answer of the given kind.
type message struct {
	goal    goals.ID
	request core.EffectKind
	answer  core.EventKind
	status  goals.Status
	code    goals.CancelCode
	flag    bool
}

// The ways in which a server can take a request.
const (
	willingly = iota
	refusing
	mutely
)

func (w *world) post(m message) {
	if !w.keepsMessages || !slices.Contains(w.flight, m) {
		w.flight = append(w.flight, m)
	}
}

// serve has a server take a request.
func (w *world) serve(m message, manner int) {
	g := &w.goals[m.goal]
	switch m.request {
	case core.SendGoal:
		w.takeGoal(m.goal, manner)
	case core.CancelGoal:
		w.takeCancel(m.goal, manner)
	case core.AskResult:
		if g.asked = g.active(); !g.asked {
			w.post(message{goal: m.goal, answer: core.GoalResult, status: g.status})
		}
	}
}

func (w *world) takeGoal(id goals.ID, manner int) {
	g := &w.goals[id]
	if !g.onItsWay {
		return
	}
	g.onItsWay = false
	if manner != mutely {
		w.post(message{goal: id, answer: core.GoalResponse, flag: manner == willingly})
	}
	if g.rejected = manner == refusing; manner == willingly || manner == mutely && w.library == rclpy {
		w.setStatus(id, goals.StatusExecuting)
	}
}

func (w *world) takeCancel(id goals.ID, manner int) {
	reply := message{goal: id, answer: core.CancelReply}
	switch status := w.goals[id].status; {
	case status == goals.StatusUnknown:
		reply.code = goals.CancelUnknownGoal
	case status != goals.StatusExecuting:
		reply.code = goals.CancelTerminated
	case manner != refusing:
		reply.flag = true
		w.setStatus(id, goals.StatusCanceling)
	case w.library == rclcpp:
		reply.code = goals.CancelRejected
	}
	w.post(reply)
}

func (w *world) setStatus(id goals.ID, status goals.Status) {
	g := &w.goals[id]
	g.status = status
	w.post(message{goal: id, answer: core.GoalStatus, status: status})
	if g.active() {
		return
	}
	g.outcome = status
	if g.asked {
		g.asked = false
		w.post(message{goal: id, answer: core.GoalResult, status: status})
	}
}

// nextStatuses lists where a server can take a goal by itself. Unknown is the expiry of its result.
func nextStatuses(from goals.Status) []goals.Status {
	switch from {
	case goals.StatusUnknown:
		return nil
	case goals.StatusExecuting:
		return []goals.Status{goals.StatusSucceeded, goals.StatusAborted}
	case goals.StatusCanceling:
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
func (w *world) restart(action int) core.Event {
	for i := range w.goals {
		if g := &w.goals[i]; g.sent && g.action == action {
			g.status, g.asked, g.disrupted = goals.StatusUnknown, false, true
			g.owesAsk = g.heard
		}
	}
	return core.Event{Kind: core.ActionServerChanged, Endpoint: action}
}

// connect cuts a server off, with its goals running, or brings it back.
func (w *world) connect(action int, reachable bool) core.Event {
	if !w.cutOff[action] {
		w.cutOffAt[action] = w.now
	}
	w.cutOff[action] = !reachable
	for i := range w.goals {
		if g := &w.goals[i]; g.sent && g.action == action && !reachable {
			g.disrupted, g.excused = true, true
		}
	}
	return core.Event{Kind: core.ActionReady, Endpoint: action, Flag: reachable}
}

// settle loses all that is on its way, and then lets a sound network and
// willing servers run. Every goal that nobody wants must then stop.
func (w *world) settle(tracker *goals.Tracker, apply func(core.Event), step func()) {
	w.flight, w.keepsMessages = w.flight[:0], false
	for action, cutOff := range w.cutOff {
		if cutOff {
			apply(w.connect(action, true))
		}
	}
	for range 100 {
		step()
		if len(w.flight) == 0 {
			if w.violation != "" || tracker.Settled() && !slices.ContainsFunc(w.goals, record.active) {
				return
			}
			if tracker.Deadline() == goals.Never {
				break
			}
			w.now = max(w.now, tracker.Deadline())
		}
		for i := 0; i < len(w.flight); i++ {
			m := w.flight[i]
			if m.answer != 0 {
				apply(w.hear(m))
			} else if w.serve(m, willingly); w.goals[m.goal].status == goals.StatusCanceling {
				w.setStatus(m.goal, goals.StatusCanceled)
			}
		}
		w.flight = w.flight[:0]
	}
	w.require(!slices.ContainsFunc(w.goals, record.active), "a goal was left active with no cancel to come", 0)
	w.require(false, "a goal that has ended was never given up", 0)
}
