package ros

import (
	"errors"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// ActionServerOptions say what a server does with its goals. Only Goal is required.
type ActionServerOptions struct {
	// Goal is given each new goal, and must Accept or Reject it, at once or in a later turn.
	Goal func(*ServerGoal)
	// Cancel is asked whether a goal may be cancelled, and must call decide
	// once, now or in a later turn. The client's reply waits for that. By default it may.
	Cancel func(goal *ServerGoal, decide func(allow bool))
	// Canceling is told when a cancel has been allowed, and should stop the work
	// and Finish the goal. By default the goal ends as GoalCanceled at once.
	Canceling func(*ServerGoal)
	// ResultTimeout is how long a result is kept for a client that asks late. It is at least 10 s, as in rcl.
	ResultTimeout time.Duration
}

// ActionServer serves an action as rclcpp does. It rejects a repeated goal ID, on which rclcpp would abort.
type ActionServer struct {
	node             *Node
	names            actionNames
	typ              *msgs.Action
	cancelType       *msgs.Service
	options          ActionServerOptions
	endpoints        endpoints
	feedback, status transport.Publisher
	goals            map[GoalID]*ServerGoal // with those not yet accepted
	accepted         []*ServerGoal          // in order
}

// ActionServer offers an action.
func (n *Node) ActionServer(action string, t *msgs.Action, options ActionServerOptions) (*ActionServer, error) {
	names, err := n.resolveAction(action)
	if err != nil {
		return nil, err
	}
	if options.Goal == nil {
		return nil, errors.New("an action server needs a Goal handler")
	}
	cancel, status, err := n.actionTypes()
	if err != nil {
		return nil, err
	}
	s := &ActionServer{
		node: n, names: names, typ: t, cancelType: cancel, options: options, goals: map[GoalID]*ServerGoal{},
	}
	publish := func(p *transport.Publisher, name string, t *msgs.Type, qos QoS) (err error) {
		*p, err = n.transport.Publisher(name, messageType(t), qos)
		return s.endpoints.keep(*p, err)
	}
	err = errors.Join(
		s.endpoints.keep(n.serve(names.sendGoal, t.SendGoal, s.onGoal)),
		s.endpoints.keep(n.serve(names.cancelGoal, cancel, s.onCancel)),
		s.endpoints.keep(n.serve(names.getResult, t.GetResult, s.onResultRequest)),
		publish(&s.feedback, names.feedback, t.FeedbackMessage, DefaultQoS()),
		publish(&s.status, names.status, status, LatchedQoS()))
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Name returns the action's full name.
func (s *ActionServer) Name() string { return s.names.action }

// Active returns the goals that were accepted and have not ended, oldest first.
func (s *ActionServer) Active() []*ServerGoal {
	return slices.DeleteFunc(slices.Clone(s.accepted), func(g *ServerGoal) bool { return g.status.Ended() })
}

// Close withdraws the action, and leaves its goals unanswered.
func (s *ActionServer) Close() error { return s.endpoints.close() }

func (s *ActionServer) onGoal(r Request) {
	g := &ServerGoal{ID: goalIDOf(r.Message), Goal: r.Message.Message("goal"), server: s, request: &r}
	if s.goals[g.ID] != nil {
		s.node.warn("rejected a goal", s.names.action, errors.New("its ID was used before: "+g.ID.String()))
		s.node.warn("could not reply", s.names.sendGoal, respond(r, s.typ.SendGoal, nil))
		return
	}
	s.goals[g.ID] = g
	s.options.Goal(g)
}

func (s *ActionServer) onResultRequest(r Request) {
	g := s.goals[goalIDOf(r.Message)]
	var err error
	switch {
	case g == nil || g.status == GoalUnknown:
		err = respond(r, s.typ.GetResult, nil)
	case g.status.Ended():
		g.asked = true
		err = r.Reply(g.result)
	default:
		g.asked = true
		g.waiting = append(g.waiting, r)
		g.waiting = g.waiting[max(0, len(g.waiting)-maxCalls):]
	}
	s.node.warn("could not reply", s.names.getResult, err)
}

// cancelable picks the goals that a request is about: the one with its ID, and
// all accepted by its stamp. With neither, that is every goal.
func (s *ActionServer) cancelable(id GoalID, stamp time.Time) (goals []*ServerGoal, code CancelCode) {
	hasID, hasStamp := id != GoalID{}, stamp.UnixNano() != 0
	if hasID && !hasStamp {
		switch g := s.goals[id]; {
		case g == nil || g.status == GoalUnknown:
			return nil, CancelUnknownGoal
		case g.status != GoalExecuting:
			return nil, CancelTerminated
		default:
			return []*ServerGoal{g}, CancelOK
		}
	}
	for _, g := range s.accepted {
		if g.status == GoalExecuting && (!hasStamp || g.ID == id || !g.accepted.After(stamp)) {
			goals = append(goals, g)
		}
	}
	return goals, CancelOK
}

func (s *ActionServer) onCancel(r Request) {
	info := r.Message.Message("goal_info")
	goals, code := s.cancelable(goalIDOf(info), stampOf(info))
	canceling := []map[string]any{}
	reply := func() {
		if len(goals) > 0 && len(canceling) == 0 {
			code = CancelRejected
		}
		fields := map[string]any{"return_code": int8(code), "goals_canceling": canceling}
		s.node.warn("could not reply", s.names.cancelGoal, respond(r, s.cancelType, fields))
	}
	undecided := len(goals)
	if undecided == 0 {
		reply()
	}
	for _, g := range goals {
		decide := func(allow bool) {
			starts := allow && g.status == GoalExecuting
			if starts {
				s.node.warn("could not publish", s.names.status, g.setStatus(GoalCanceling))
			}
			if allow && g.status == GoalCanceling {
				canceling = append(canceling, map[string]any{"goal_id": goalIDField(g.ID), "stamp": g.accepted})
			}
			undecided--
			if undecided == 0 {
				reply()
			}
			if starts {
				s.startCanceling(g)
			}
		}
		if s.options.Cancel == nil {
			decide(true)
		} else {
			s.options.Cancel(g, decide)
		}
	}
}

func (s *ActionServer) startCanceling(g *ServerGoal) {
	if s.options.Canceling != nil {
		s.options.Canceling(g)
		return
	}
	s.node.warn("could not end a goal", s.names.action, g.Finish(GoalCanceled, nil))
}

func respond(r Request, t *msgs.Service, fields map[string]any) error {
	response, err := t.Response.New(fields)
	if err != nil {
		return err
	}
	return r.Reply(response)
}
