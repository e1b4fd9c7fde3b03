package replay

import (
	"context"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
)

// maxFeedback bounds the feedback that is kept for mocks, over all goals.
const maxFeedback = 100_000

// Servers is how the servers of a recorded run behaved, as mocks by the name
// of each leaf. With it, another tree meets nearly the world that was recorded.
type Servers struct {
	// Start is the run's first Start, or a plain one if that was dropped.
	Start core.Event
	Goals map[string][]GoalMock
	Calls map[string][]CallMock
	// Changes says when each server came and went.
	Changes []ServerChange
}

// ServerChange is an action's or a service's server, by its full name, coming or going.
type ServerChange struct {
	At   time.Duration
	Name string
	Up   bool
}

// RecordedServers plays a recording with its own mission, and studies the goals and
// calls from a time on. Times count from then, as bag time does.
func RecordedServers(ctx context.Context, r *recording.Recording, options core.Options, from time.Duration) (*Servers, error) {
	plan, err := r.Plan("", options)
	if err != nil {
		return nil, err
	}
	s := &study{
		Servers: Servers{Goals: map[string][]GoalMock{}, Calls: map[string][]CallMock{}},
		opening: from, goals: map[goals.ID]*exchange{}, calls: map[uint64]*exchange{},
	}
	if _, err := r.Play(ctx, plan, recording.PlayOptions{Taps: []Tap{s}, RecordedEffects: true}); err != nil {
		return nil, err
	}
	s.Start.Kind = core.Start
	return &s.Servers, nil
}

type study struct {
	Servers
	core *core.Core
	// opening is the world time from which exchanges count.
	opening  time.Duration
	goals    map[goals.ID]*exchange
	calls    map[uint64]*exchange
	feedback int
}

// exchange is a goal or a call, and the place of its mock.
type exchange struct {
	leaf                         string
	index                        int
	sentAt, acceptedAt, haltedAt time.Duration
	accepted, halted, ended      bool
}

func (s *study) now() time.Duration { return s.core.World - s.opening }

func (s *study) Started(c *core.Core) {
	s.core, s.opening = c, s.opening+c.World
	for i, action := range c.Plan.Actions {
		s.change(action.Resolved, i < len(c.Tracker.Servers) && c.Tracker.Servers[i].Ready)
	}
	for i, ready := range c.ServicesReady {
		s.change(c.Plan.Services[i].Resolved, ready)
	}
}

func (s *study) change(name string, up bool) {
	s.Changes = append(s.Changes, ServerChange{max(0, s.now()), name, up})
}

func (s *study) Stepped(_ core.Clock, out *core.Output) {
	for _, e := range out.Effects {
		switch {
		case s.now() < 0:
		case e.Kind == core.SendGoal:
			leaf := s.core.Tree.Nodes[e.Node].Name
			s.goals[e.Goal] = &exchange{leaf: leaf, index: len(s.Goals[leaf]), sentAt: s.now()}
			s.Goals[leaf] = append(s.Goals[leaf], GoalMock{AnswerAfter: Never, EndAfter: Never, StopAfter: DefaultDelay})
		case e.Kind == core.CallService:
			leaf := s.core.Tree.Nodes[e.Node].Name
			s.calls[e.Call] = &exchange{leaf: leaf, index: len(s.Calls[leaf]), sentAt: s.now()}
			s.Calls[leaf] = append(s.Calls[leaf], CallMock{ReplyAfter: Never})
		case e.Kind == core.CancelGoal && s.goals[e.Goal] != nil && !s.goals[e.Goal].halted:
			s.goals[e.Goal].halted, s.goals[e.Goal].haltedAt = true, s.now()
		}
	}
}

func (s *study) Applied(_ core.Clock, e core.Event) {
	switch e.Kind {
	case core.Start:
		if s.Start.Kind != core.Start {
			s.Start = e
		}
	case core.ActionReady:
		s.change(s.core.Plan.Actions[e.Endpoint].Resolved, e.Flag)
	case core.ServiceReady:
		s.change(s.core.Plan.Services[e.Endpoint].Resolved, e.Flag)
	case core.ServiceReply:
		if call := s.calls[e.Call]; call != nil {
			delete(s.calls, e.Call)
			s.Calls[call.leaf][call.index] = CallMock{ReplyAfter: s.now() - call.sentAt, Response: e.Message}
		}
	case core.GoalResponse, core.GoalFeedback, core.GoalStatus, core.GoalResult, core.CancelReply:
		if g := s.goals[e.Goal]; g != nil {
			s.learn(g, &s.Goals[g.leaf][g.index], e)
		}
	}
}

func (s *study) learn(g *exchange, mock *GoalMock, e core.Event) {
	if !g.accepted && (e.Kind == core.GoalResponse || e.Kind == core.GoalFeedback || e.Status != goals.StatusUnknown) {
		g.accepted, g.acceptedAt = true, s.now()
		mock.AnswerAfter, mock.Reject = s.now()-g.sentAt, e.Kind == core.GoalResponse && !e.Flag
	}
	if e.Kind == core.GoalResult && e.Status.Final() {
		mock.Result = e.Message
	}
	switch {
	case g.ended || !g.accepted:
	case e.Kind == core.GoalFeedback && s.feedback < maxFeedback:
		s.feedback++
		mock.Feedback = append(mock.Feedback, Feedback{After: s.now() - g.acceptedAt, Message: e.Message})
	case e.Kind == core.CancelReply && !e.Flag && e.Code <= goals.CancelRejected:
		mock.Refusals++
	case e.Status == goals.StatusCanceled && g.halted:
		g.ended, mock.StopAfter = true, s.now()-max(g.haltedAt, g.acceptedAt)
	case e.Status.Final() || e.Kind == core.GoalResult:
		g.ended, mock.EndAfter = true, s.now()-g.acceptedAt
		mock.Ending = map[goals.Status]Ending{
			goals.StatusAborted: Abort, goals.StatusCanceled: Preempt, goals.StatusUnknown: Forget,
		}[e.Status]
	}
}
