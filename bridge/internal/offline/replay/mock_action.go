package replay

import (
	"cmp"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// goal is a goal at its mock server.
type goal struct {
	core.Effect
	mock GoalMock
	// status is unknown until the goal is accepted.
	status  goals.Status
	result  *msgs.Message
	cancels int
	dropped bool
}

func (g *goal) ref() core.GoalRef { return core.GoalRef{Action: g.Endpoint, Goal: g.Goal} }

func (g *goal) open() bool   { return !g.dropped && !g.status.Final() }
func (g *goal) active() bool { return g.open() && g.status != goals.StatusUnknown }

// SetActionServer starts an action's server, or ends it with the goals that it has.
func (m *Mocks) SetActionServer(action int, up bool) {
	m.actionsDown[action] = !up
	if !up {
		m.dropGoals(func(g *goal) bool { return g.Endpoint == action })
	}
	m.driver.Apply(core.ActionReady{Action: action, Ready: up})
}

// Goal is a handle on one goal at its server, to move it on ahead of its mock.
type Goal struct {
	mocks *Mocks
	goal  *goal
}

// OpenGoal finds the newest goal of some leaves that has not ended, or the one with a number.
func (m *Mocks) OpenGoal(leaves []executive.NodeID, number goals.ID) (Goal, bool) {
	for _, g := range slices.Backward(m.goals) {
		if g.open() && slices.Contains(leaves, g.Node) && (number == 0 || number == g.Goal) {
			return Goal{m, g}, true
		}
	}
	return Goal{}, false
}

func (m *Mocks) receive(effect core.Effect) {
	d := m.driver
	name := d.Endpoints().Actions[effect.Endpoint].Resolved
	g := Goal{m, &goal{Effect: effect, mock: pick(m.Goals, m.goalsSeen, &d.Tree().Nodes[effect.Node], name, DefaultGoalMock())}}
	m.goals = append(m.goals, g.goal)
	d.After(g.goal.mock.AnswerAfter, func() { g.Answer(!g.goal.mock.Reject) })
}

// Answer accepts or rejects the goal, unless it has had its answer.
func (h Goal) Answer(accept bool) {
	m, g := h.mocks, h.goal
	if g.dropped || g.status != goals.StatusUnknown {
		return
	}
	m.driver.Apply(core.GoalResponse{GoalRef: g.ref(), Accepted: accept})
	if !accept {
		m.dropGoals(func(other *goal) bool { return other == g })
		return
	}
	g.status = goals.StatusExecuting
	for _, old := range m.goals {
		// Nav2's servers abort a goal that its leaf replaces.
		if old.Goal < g.Goal && old.Node == g.Node && old.active() && old.cancels == 0 {
			m.finish(old, goals.StatusAborted, nil)
		}
	}
	for _, feedback := range g.mock.Feedback {
		m.driver.After(feedback.After, func() { h.Feed(feedback.Message) })
	}
	m.driver.After(g.mock.EndAfter, func() { h.End(g.mock.Ending, nil) })
}

// Accepted tells whether the server has accepted the goal.
func (h Goal) Accepted() bool { return h.goal.status != goals.StatusUnknown }

// Feed sends feedback, if the goal is active.
func (h Goal) Feed(feedback *msgs.Message) {
	if h.goal.active() {
		h.mocks.driver.Apply(core.GoalFeedback{GoalRef: h.goal.ref(), Feedback: feedback})
	}
}

// Announce lists the goal as SUCCEEDED. Its result does not come until End.
func (h Goal) Announce() {
	h.mocks.driver.Apply(core.GoalStatus{GoalRef: h.goal.ref(), Status: goals.StatusSucceeded})
}

// End accepts the goal if need be, and ends it. A nil result is the mock's.
func (h Goal) End(ending Ending, result *msgs.Message) {
	m, g := h.mocks, h.goal
	h.Answer(true)
	if !g.open() {
		return
	}
	result = cmp.Or(result, g.mock.Result)
	switch ending {
	case Succeed:
		m.finish(g, goals.StatusSucceeded, result)
	case Abort:
		m.finish(g, goals.StatusAborted, result)
	case Preempt:
		m.finish(g, goals.StatusCanceled, result)
	case Forget:
		m.dropGoals(func(other *goal) bool { return other == g })
		m.driver.Apply(core.GoalResult{GoalRef: g.ref()})
	case Die:
		m.SetActionServer(g.Endpoint, false)
	}
}

func (m *Mocks) finish(g *goal, status goals.Status, result *msgs.Message) {
	if !g.open() {
		return
	}
	resultType := m.driver.Endpoints().Actions[g.Endpoint].Type.Result
	g.status, g.result = status, cmp.Or(result, DefaultAnswer(resultType, status == goals.StatusSucceeded))
	m.driver.Apply(core.GoalResult{GoalRef: g.ref(), Status: status, Result: g.result})
}

func (m *Mocks) cancel(effect core.Effect) {
	g := m.find(effect)
	if m.actionsDown[effect.Endpoint] || g.mock.Cancel == IgnoreCancel {
		return
	}
	reply := core.CancelReply{GoalRef: g.ref()}
	switch {
	case g.status == goals.StatusUnknown:
		reply.Code = goals.CancelUnknownGoal
	case g.status >= goals.StatusCanceling:
		reply.Code = goals.CancelTerminated
	case g.mock.Cancel == RefuseCancel || g.cancels < g.mock.Refusals:
		g.cancels++
		reply.Code = goals.CancelRejected
	default:
		g.cancels++
		g.status, reply.Listed = goals.StatusCanceling, true
		m.driver.After(g.mock.StopAfter, func() { m.finish(g, goals.StatusCanceled, nil) })
	}
	m.driver.Apply(reply)
}

func (m *Mocks) askResult(effect core.Effect) {
	if g := m.find(effect); !m.actionsDown[effect.Endpoint] && !g.active() {
		m.driver.Apply(core.GoalResult{GoalRef: g.ref(), Status: g.status, Result: g.result})
	}
}

// find gives a goal of unknown status for one that the server does not have.
func (m *Mocks) find(effect core.Effect) *goal {
	if i := slices.IndexFunc(m.goals, func(g *goal) bool { return g.Goal == effect.Goal }); i >= 0 {
		return m.goals[i]
	}
	return &goal{Effect: effect}
}

func (m *Mocks) dropGoals(match func(*goal) bool) {
	m.goals = slices.DeleteFunc(m.goals, func(g *goal) bool {
		g.dropped = match(g)
		return g.dropped
	})
}
