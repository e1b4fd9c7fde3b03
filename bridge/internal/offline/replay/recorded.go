package replay

import (
	"context"
	"maps"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/observe/recording"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
)

// maxFeedback bounds the feedback that is kept for mocks, over all goals.
const maxFeedback = 100_000

// Servers is how the servers of a recorded run behaved, as mocks by the name
// of each leaf. With it, another tree meets nearly the world that was recorded.
type Servers struct {
	// Blackboard is what the job that runs at the opening, or else the next, had been given by then.
	// Of a job whose start is not in the recording, it has the mission's inputs as they were first seen.
	Blackboard map[string]executive.Value
	// Writes are what that job was given later.
	Writes []Write
	Goals  map[string][]GoalMock
	Calls  map[string][]CallMock
	// Changes says when each server came and went.
	Changes []ServerChange
}

// Write is a change of entries from outside, as by a parameter.
type Write struct {
	At time.Duration
	core.SetEntries
}

// ServerChange is an action's or a service's server, by its full name, coming or going.
type ServerChange struct {
	At   time.Duration
	Name string
	Up   bool
}

// RecordedServers plays a recording with its own mission, and learns from the goals and
// calls from a time on. Times count from then, as bag time does.
func RecordedServers(ctx context.Context, r *recording.Recording, options plan.Options, from time.Duration) (*Servers, error) {
	loaded, err := r.Plan("", options)
	if err != nil {
		return nil, err
	}
	s := &learner{
		Servers: Servers{Goals: map[string][]GoalMock{}, Calls: map[string][]CallMock{}},
		inputs:  loaded.Mission.Inputs, opening: from, goals: map[goals.ID]*exchange{}, calls: map[uint64]*exchange{},
	}
	if _, err := r.Play(ctx, loaded, recording.PlayOptions{Taps: []Tap{s}, RecordedEffects: true}); err != nil {
		return nil, err
	}
	return &s.Servers, nil
}

// learner is the tap that makes Servers.
type learner struct {
	Servers
	core   core.View
	inputs []mission.Input
	// opening is the world time from which exchanges count.
	opening  time.Duration
	goals    map[goals.ID]*exchange
	calls    map[uint64]*exchange
	feedback int
	// chosen is set once the job that Blackboard is about is known, and following until another starts.
	chosen, following bool
}

// exchange is a goal or a call, and the place of its mock.
type exchange struct {
	leaf                         string
	index                        int
	sentAt, acceptedAt, haltedAt time.Duration
	accepted, halted, ended      bool
}

func (s *learner) now() time.Duration { return s.core.World() - s.opening }

func (s *learner) Started(c core.View) {
	s.core, s.opening = c, s.opening+c.World()
	s.Blackboard = map[string]executive.Value{}
	if c.Phase().Live() {
		s.begin(s.presentInputs())
	}
	for i, action := range c.Endpoints().Actions {
		s.change(action.Resolved, c.ActionReady(i))
	}
	for i, service := range c.Endpoints().Services {
		s.change(service.Resolved, c.ServiceReady(i))
	}
}

// begin notes a job, with the entries that it was given.
func (s *learner) begin(given map[string]executive.Value) {
	s.following = !s.chosen || s.now() <= 0
	if s.following {
		s.chosen = true
		clear(s.Blackboard)
		maps.Copy(s.Blackboard, given)
	}
}

func (s *learner) presentInputs() map[string]executive.Value {
	present := map[string]executive.Value{}
	for _, input := range s.inputs {
		if value := s.core.Machine().Get(input.Value); !value.IsNone() {
			present[input.Value] = value
		}
	}
	return present
}

func (s *learner) change(name string, up bool) {
	s.Changes = append(s.Changes, ServerChange{max(0, s.now()), name, up})
}

func (s *learner) Stepped(_ core.Clock, out *core.Output) {
	if s.now() <= 0 && !s.core.Phase().Live() {
		s.chosen = false
	}
	for _, e := range out.Effects {
		switch {
		case s.now() < 0:
		case e.Kind == core.SendGoal:
			leaf := s.core.Tree().Nodes[e.Node].Name
			s.goals[e.Goal] = &exchange{leaf: leaf, index: len(s.Goals[leaf]), sentAt: s.now()}
			s.Goals[leaf] = append(s.Goals[leaf], GoalMock{AnswerAfter: Never, EndAfter: Never, StopAfter: DefaultDelay})
		case e.Kind == core.CallService:
			leaf := s.core.Tree().Nodes[e.Node].Name
			s.calls[e.Call] = &exchange{leaf: leaf, index: len(s.Calls[leaf]), sentAt: s.now()}
			s.Calls[leaf] = append(s.Calls[leaf], CallMock{ReplyAfter: Never})
		case e.Kind == core.CancelGoal && s.goals[e.Goal] != nil && !s.goals[e.Goal].halted:
			s.goals[e.Goal].halted, s.goals[e.Goal].haltedAt = true, s.now()
		}
	}
}

func (s *learner) Applied(_ core.Clock, event core.Event) {
	switch e := event.(type) {
	case core.Start:
		s.begin(e.Blackboard)
	case core.Restart:
		s.begin(s.presentInputs())
	case core.SetEntries:
		if s.now() <= 0 {
			maps.Copy(s.Blackboard, e.Blackboard)
		} else if s.following {
			s.Writes = append(s.Writes, Write{s.now(), e})
		}
	case core.ActionReady:
		s.change(s.core.Endpoints().Actions[e.Action].Resolved, e.Ready)
	case core.ServiceReady:
		s.change(s.core.Endpoints().Services[e.Service].Resolved, e.Ready)
	case core.ServiceReply:
		if call := s.calls[e.Call]; call != nil {
			delete(s.calls, e.Call)
			s.Calls[call.leaf][call.index] = CallMock{ReplyAfter: s.now() - call.sentAt, Response: e.Response, Problem: e.Problem}
		}
	case interface{ Ref() core.GoalRef }:
		if g := s.goals[e.Ref().Goal]; g != nil {
			g.learn(s, &s.Goals[g.leaf][g.index], event)
		}
	}
}

func (g *exchange) learn(s *learner, mock *GoalMock, event core.Event) {
	switch e := event.(type) {
	case core.GoalResponse:
		g.answered(s.now(), mock, e.Accepted)
	case core.GoalFeedback:
		g.answered(s.now(), mock, true)
		if !g.ended && s.feedback < maxFeedback {
			s.feedback++
			mock.Feedback = append(mock.Feedback, Feedback{After: s.now() - g.acceptedAt, Message: e.Feedback})
		}
	case core.CancelReply:
		if g.accepted && !g.ended && !e.Listed && e.Code <= goals.CancelRejected {
			mock.Refusals++
		}
	case core.GoalStatus:
		if e.Status != goals.StatusUnknown {
			g.answered(s.now(), mock, true)
		}
		if e.Status.Final() {
			g.end(s.now(), mock, e.Status)
		}
	case core.GoalResult:
		if e.Status.Final() {
			g.answered(s.now(), mock, true)
			mock.Result = e.Result
		}
		g.end(s.now(), mock, e.Status)
	}
}

func (g *exchange) answered(now time.Duration, mock *GoalMock, accepted bool) {
	if !g.accepted {
		g.accepted, g.acceptedAt = true, now
		mock.AnswerAfter, mock.Reject = now-g.sentAt, !accepted
	}
}

func (g *exchange) end(now time.Duration, mock *GoalMock, status goals.Status) {
	switch {
	case g.ended || !g.accepted:
	case status == goals.StatusCanceled && g.halted:
		g.ended, mock.StopAfter = true, now-max(g.haltedAt, g.acceptedAt)
	default:
		g.ended, mock.EndAfter = true, now-g.acceptedAt
		mock.Ending = map[goals.Status]Ending{
			goals.StatusAborted: Abort, goals.StatusCanceled: Preempt, goals.StatusUnknown: Forget,
		}[status]
	}
}
