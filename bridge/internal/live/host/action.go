package host

import (
	"fmt"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

// actionEvents turns what an action's client hears into events.
type actionEvents struct {
	host   *Host
	index  int
	action core.Endpoint[msgs.Action]
}

func (h *Host) openAction(index int, action core.Endpoint[msgs.Action]) (*ros.ActionClient, error) {
	a := actionEvents{h, index, action}
	return h.node.ActionClient(action.Name, action.Type, ros.ActionHandler{
		Ready:   func(ready bool) { h.receive(core.ActionReady{Action: index, Ready: ready}) },
		Servers: a.servers, Unreachable: a.unreachable, Response: a.response, CancelReply: a.cancelReply,
		Result: a.result, WantFeedback: h.tracks, Feedback: a.feedback, Status: a.status,
	})
}

func (a actionEvents) servers(ids [][16]byte) {
	if name := a.action.Resolved; len(ids) > 1 {
		a.host.report.warn(name,
			fmt.Sprintf("%s has %d servers: unless one has just restarted, each will run every goal", name, len(ids)))
	}
	a.host.receive(core.ActionServerChanged{Action: a.index})
}

func (a actionEvents) unreachable(unreachable bool) {
	a.host.reportUnreachable(a.action.Resolved, unreachable)
}

func (h *Host) reportUnreachable(action string, unreachable bool) {
	if unreachable {
		h.log.Error(fmt.Sprintf("the server of %s is on another DDS vendor, and actions do not cross vendors: "+
			"run it with RMW_IMPLEMENTATION=rmw_cyclonedds_cpp, or build Espalier with colcon", action))
	}
}

// ref reports false for another client's goal.
func (a actionEvents) ref(id ros.GoalID) (core.GoalRef, bool) {
	number, ours := a.host.ids.number(id)
	return core.GoalRef{Action: a.index, Goal: number}, ours
}

func (a actionEvents) response(id ros.GoalID, accepted bool) {
	if ref, ours := a.ref(id); ours {
		a.host.receive(core.GoalResponse{GoalRef: ref, Accepted: accepted})
	}
}

func (a actionEvents) cancelReply(id ros.GoalID, code ros.CancelCode, listed bool) {
	if ref, ours := a.ref(id); ours {
		a.host.receive(core.CancelReply{GoalRef: ref, Code: goals.CancelCode(code), Listed: listed})
	}
}

func (a actionEvents) result(id ros.GoalID, status ros.GoalStatus, result *msgs.Message) {
	switch ref, ours := a.ref(id); {
	case !ours:
	case result == nil && status.Ended():
		// The goal has ended, but its leaf will fail for want of a result.
		a.host.report.warn("result "+a.action.Resolved, fmt.Sprintf(
			"a result from %s is not a %s: do both ends have the same definition?", a.action.Resolved, a.action.Type.Result.Name))
		a.host.receive(core.GoalStatus{GoalRef: ref, Status: goals.Status(status)})
	default:
		a.host.receive(core.GoalResult{GoalRef: ref, Status: goals.Status(status), Result: result})
	}
}

func (a actionEvents) feedback(id ros.GoalID, feedback *msgs.Message) {
	if ref, ours := a.ref(id); ours {
		a.host.noteFeedback(ref.Goal)
		a.host.receive(core.GoalFeedback{GoalRef: ref, Feedback: feedback})
	}
}

func (a actionEvents) status(list []ros.GoalState) {
	for _, state := range list {
		if ref, _ := a.ref(state.ID); a.host.tracks(state.ID) {
			a.host.receive(core.GoalStatus{GoalRef: ref, Status: goals.Status(state.Status)})
		}
	}
}

// tracks spares the core and the taps the goals of others, and our own that ended long ago.
func (h *Host) tracks(id ros.GoalID) bool {
	_, tracked := h.goal(id)
	return tracked
}

func (h *Host) goal(id ros.GoalID) (goals.Goal, bool) {
	number, ours := h.ids.number(id)
	if !ours {
		return goals.Goal{}, false
	}
	return h.View().Goal(number)
}

// registered takes the guardian's word that it has a goal or a stream.
func (h *Host) registered(id ros.GoalID) {
	if g, tracked := h.goal(id); tracked && g.IsStream() {
		h.receive(core.StreamRegistered{Goal: g.ID})
	} else if tracked {
		h.receive(core.GoalRegistered{GoalRef: core.GoalRef{Action: g.Action, Goal: g.ID}})
	}
}
