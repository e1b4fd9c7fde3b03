package randomrun

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

// serve is the guardian and the server of a goal, which may answer late, wrongly or never.
func (r *Run) serve(goal *goals.Goal) {
	ref := core.GoalRef{Action: goal.Action, Goal: goal.ID}
	switch {
	case goal.Phase == goals.Registering && r.chance(r.odds.answer) && goal.IsStream():
		r.apply(core.StreamRegistered{Goal: goal.ID})
	case goal.IsStream():
	case goal.Phase == goals.Registering && r.chance(r.odds.answer):
		r.apply(core.GoalRegistered{GoalRef: ref})
	case goal.Phase < goals.Sent || r.chance(3*r.odds.outage):
	case goal.Phase == goals.Sent && r.chance(r.odds.failure/4):
		r.apply(core.GoalResponse{GoalRef: ref})
	default:
		if goal.Phase == goals.Sent {
			r.apply(core.GoalResponse{GoalRef: ref, Accepted: true})
		}
		r.pursue(goal, ref)
	}
}

func (r *Run) pursue(goal *goals.Goal, ref core.GoalRef) {
	action := r.Endpoints().Actions[goal.Action].Type
	if r.chance(0.4) {
		r.apply(core.GoalFeedback{GoalRef: ref, Feedback: r.messages.Of(r.Rand, action.Feedback)})
	}
	if r.chance(r.odds.outage) {
		r.apply(core.ActionServerChanged{Action: goal.Action})
	}
	status := goals.StatusSucceeded
	switch {
	case goal.Claim == goals.Halted && r.chance(0.7):
		status = goals.StatusCanceled
	case !r.chance(r.odds.answer):
		return
	case r.chance(r.odds.failure):
		status = OneOf(r.Rand, goals.StatusAborted, goals.StatusAborted, goals.StatusCanceled, goals.StatusUnknown)
	}
	switch {
	case status == goals.StatusUnknown:
		r.apply(core.GoalResult{GoalRef: ref})
	case r.chance(0.1):
		r.apply(core.GoalStatus{GoalRef: ref, Status: status})
	default:
		r.apply(core.GoalResult{GoalRef: ref, Status: status, Result: r.messages.Of(r.Rand, action.Result)})
	}
}

// reply tells whether a call has had its reply.
func (r *Run) reply(call core.Effect) bool {
	if !r.chance(r.odds.answer) {
		return false
	}
	response := r.messages.Of(r.Rand, r.Endpoints().Services[call.Endpoint].Type.Response)
	r.apply(core.ServiceReply{Service: call.Endpoint, Call: call.Call, Response: response})
	return true
}
