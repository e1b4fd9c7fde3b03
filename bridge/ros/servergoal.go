package ros

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/msgs"
)

// resultTimeout is how long a goal is remembered after its end.
const resultTimeout = 10 * time.Second

// ServerGoal is one goal of an ActionServer.
type ServerGoal struct {
	ID   GoalID
	Goal *msgs.Message

	server   *ActionServer
	request  *Request // until it is answered
	status   GoalStatus
	accepted time.Time
	asked    bool
	waiting  []Request     // for the result
	result   *msgs.Message // the reply to them
}

// Status is GoalUnknown until the goal is accepted. Until then a cancel does not find it.
func (g *ServerGoal) Status() GoalStatus { return g.status }

// ResultAsked tells whether a client has asked for the result. One that asks after the node has closed gets no answer.
func (g *ServerGoal) ResultAsked() bool { return g.asked }

// Accept tells the client so, and makes the goal GoalExecuting.
func (g *ServerGoal) Accept() error {
	if g.request == nil {
		return fmt.Errorf("goal %s was already accepted or rejected", g.ID)
	}
	s, request := g.server, *g.request
	g.request, g.accepted = nil, time.Now()
	s.accepted = append(s.accepted, g)
	return errors.Join(
		respond(request, s.typ.SendGoal, map[string]any{"accepted": true, "stamp": g.accepted}),
		g.setStatus(GoalExecuting))
}

// Reject tells the client so, and forgets the goal.
func (g *ServerGoal) Reject() error {
	if g.request == nil {
		return fmt.Errorf("goal %s was already accepted or rejected", g.ID)
	}
	request := *g.request
	g.request = nil
	delete(g.server.goals, g.ID)
	return respond(request, g.server.typ.SendGoal, nil)
}

// Feedback publishes the goal's progress.
func (g *ServerGoal) Feedback(feedback *msgs.Message) error {
	m, err := g.server.typ.FeedbackMessage.New(map[string]any{"goal_id": goalIDField(g.ID), "feedback": feedback})
	if err != nil {
		return err
	}
	return g.server.feedback.Publish(g.server.node.encode(m))
}

// Finish ends the goal as GoalSucceeded, GoalAborted or, if it is
// GoalCanceling, GoalCanceled. A nil result has every field at its default.
func (g *ServerGoal) Finish(status GoalStatus, result *msgs.Message) error {
	allowed := g.status == GoalCanceling || g.status == GoalExecuting && status != GoalCanceled
	if !allowed || !status.Ended() {
		return fmt.Errorf("goal %s cannot go from %s to %s", g.ID, g.status, status)
	}
	s := g.server
	if result == nil {
		result = s.typ.Result.Zero()
	}
	reply, err := s.typ.GetResult.Response.New(map[string]any{"status": int8(status), "result": result})
	if err != nil {
		return err
	}
	var errs []error
	for _, r := range g.waiting {
		errs = append(errs, r.Reply(reply))
	}
	g.result, g.waiting = reply, nil
	s.node.After(max(resultTimeout, s.options.ResultTimeout), func() { delete(s.goals, g.ID) })
	// The list is published whole at each change, so it stays short however long results are kept.
	s.node.After(resultTimeout, func() {
		s.accepted = slices.DeleteFunc(s.accepted, func(other *ServerGoal) bool { return other == g })
	})
	return errors.Join(append(errs, g.setStatus(status))...)
}

func (g *ServerGoal) setStatus(status GoalStatus) error {
	g.status = status
	return g.server.status.Publish(encodeStatusList(g.server.accepted))
}
