package guardian

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/live/guardian/state"
	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	// absentServerTime is how long a goal's server has to show up before the goal counts as ended with it.
	absentServerTime = 3 * time.Second
	// denialTime is how long a server must call a goal unknown. The goal may still have been on its way.
	denialTime = 2 * time.Second
)

// stopper cancels goals that another process sent, with the executive's own tracker.
type stopper struct {
	node   *ros.Node
	log    *zap.Logger
	events stopperEvents
	began  time.Time

	tracker goals.Tracker
	out     goals.Output
	actions []*action
	numbers map[uuid.UUID]goals.ID
	ids     map[goals.ID]uuid.UUID
	// denied holds the goals whose last cancel was answered with "unknown goal".
	denied map[goals.ID]bool
	// driven lists the actions that an also_cancel names, as the tracker numbers them.
	driven []*action
	// runBegan holds the executive's goals, each with the time at which its leaf sent the first of its run.
	runBegan map[uuid.UUID]time.Duration
}

// stopperEvents receives what a stopper learns.
type stopperEvents struct {
	serverReady func(action string, ready bool)
	goalIs      func(uuid.UUID, state.GoalState)
}

type action struct {
	name string
	// client is nil if it could not be made.
	client *ros.CancelClient
	status []ros.GoalState
	// hearsFeedback is set once its feedback is subscribed to.
	hearsFeedback bool
}

func newStopper(node *ros.Node, log *zap.Logger, events stopperEvents) *stopper {
	return &stopper{
		node: node, log: log, events: events, began: time.Now(),
		numbers: map[uuid.UUID]goals.ID{}, ids: map[goals.ID]uuid.UUID{}, denied: map[goals.ID]bool{},
		runBegan: map[uuid.UUID]time.Duration{},
	}
}

// at gives the tracker, with its clock set.
func (s *stopper) at() *goals.Tracker {
	s.tracker.Now = time.Since(s.began)
	return &s.tracker
}

// match makes an action's cancel client, so that discovery is over before it is needed.
func (s *stopper) match(name string) int {
	if index := slices.IndexFunc(s.actions, func(a *action) bool { return a.name == name }); index >= 0 {
		return index
	}
	index, a := len(s.actions), &action{name: name}
	s.actions = append(s.actions, a)
	var err error
	a.client, err = s.node.CancelClient(name, ros.ActionHandler{
		Ready: func(ready bool) {
			s.at().ServerReady(index, ready)
			s.events.serverReady(name, ready)
			if server := slices.Index(s.driven, a); server >= 0 {
				s.at().DrivenReady(server, ready)
			}
		},
		Servers: func([][16]byte) {
			// A restarted server publishes no list until its first goal, and the dead one's proves only ends.
			a.status = slices.DeleteFunc(a.status, func(goal ros.GoalState) bool { return !goal.Status.Ended() })
			s.at().ServerChanged(index)
		},
		CancelReply: func(id ros.GoalID, code ros.CancelCode, listed bool) {
			if number, ours := s.numbers[id]; ours {
				s.denied[number] = code == ros.CancelUnknownGoal
				s.at().CancelReply(index, number, goals.CancelCode(code), listed)
			} else if server := slices.Index(s.driven, a); server >= 0 && code == ros.CancelUnknownGoal {
				s.at().DrivenUnknown(server, id.String())
			}
		},
		Status: func(list []ros.GoalState) {
			a.status = slices.Clone(list)
			s.readStatus(index)
			s.readDriven(a)
		},
	})
	if err != nil {
		s.log.Error(fmt.Sprintf("cannot reach %s: %v", name, err))
	}
	return index
}

func (s *stopper) readStatus(index int) {
	for _, goal := range s.actions[index].status {
		if number, ours := s.numbers[goal.ID]; ours {
			s.at().Status(index, number, goals.Status(goal.Status))
		}
	}
}

// obey takes what an order says about goals that may have to be stopped later.
func (s *stopper) obey(order state.Message) {
	s.drivenSet(order.AlsoCancel)
	switch order.Verb {
	case state.Watch:
		s.runBegan[order.ID] = max(0, s.at().Now-order.Age)
	case state.Forget:
		delete(s.runBegan, order.ID)
		s.at().WriteOff(s.numbers[order.ID])
	}
}

func (s *stopper) stop(goal journal.Entry, why string) {
	id, name := goal.ID, goal.Action
	if _, stopping := s.numbers[id]; stopping {
		return
	}
	index := s.match(name)
	orphan := goals.Orphan{
		Action: index, Timeouts: goals.Timeouts{Server: absentServerTime, Cancel: denialTime},
		AlsoCancel: s.drivenSet(goal.AlsoCancel), Since: s.runBegan[id],
	}
	if goal.Silence != nil && s.hearFeedback(index, goal.Silence) {
		orphan.ParkedAfter = goal.Silence.CancelTimeout
	}
	number := s.at().TakeOver(orphan)
	s.numbers[id], s.ids[number] = number, id
	s.readStatus(index)
	s.log.Warn(fmt.Sprintf("cancelling goal %s on %s: %s", id, name, why))
}

// hearFeedback listens for the one sign that tells a goal which is slow to stop from a parked one.
func (s *stopper) hearFeedback(index int, silence *journal.Silence) bool {
	a := s.actions[index]
	if a.hearsFeedback {
		return true
	}
	// A feedback message starts with its goal's ID, after the four bytes of CDR's header.
	const idStart, idEnd = 4, 4 + len(uuid.UUID{})
	_, err := s.node.Transport().Subscription(a.name+"/_action/feedback",
		transport.MessageType{Name: silence.Type, Hash: silence.Hash}, ros.DefaultQoS(),
		transport.SubscriptionHandler{Sample: func(payload []byte, _ transport.Origin) {
			if len(payload) >= idEnd {
				s.at().Feedback(index, s.numbers[uuid.UUID(payload[idStart:idEnd])], nil)
			}
		}})
	if err != nil {
		s.log.Error(fmt.Sprintf("cannot hear the feedback of %s: %v", a.name, err))
	}
	a.hearsFeedback = err == nil
	return a.hearsFeedback
}

func (s *stopper) untilDue() time.Duration { return s.tracker.Deadline() - time.Since(s.began) }

func (s *stopper) step() {
	s.at().Expire()
	s.out.Effects, s.out.Notices = s.out.Effects[:0], s.out.Notices[:0]
	s.tracker.Flush(false, &s.out)
	// The notices need the IDs that a Forget drops, and should not hold up a cancel.
	cancels := 0
	for ; cancels < len(s.out.Effects) && s.out.Effects[cancels].Kind.Urgent(); cancels++ {
		s.perform(s.out.Effects[cancels])
	}
	for _, n := range s.out.Notices {
		id := s.ids[n.Goal]
		switch n.Kind {
		case goals.NoticeStopped:
			s.log.Info(fmt.Sprintf("goal %s has stopped (%v)", id, n.Status))
			s.events.goalIs(id, state.Ended)
		case goals.NoticeWatched:
			s.log.Info(fmt.Sprintf("goal %s counts as ended (%s)", id, n.Reason))
			s.events.goalIs(id, state.ProbablyEnded)
		case goals.NoticeResurfaced:
			s.events.goalIs(id, state.Running)
		case goals.NoticeDriven:
			s.log.Warn(fmt.Sprintf("cancelling goal %s on %s, which goal %s drove", n.Foreign, s.driven[n.Server].name, id))
		case goals.NoticeUnconfirmed:
			s.reportUnconfirmed(n)
		}
	}
	for _, effect := range s.out.Effects[cancels:] {
		s.perform(effect)
	}
}

func (s *stopper) reportUnconfirmed(n goals.Notice) {
	goal, a := s.ids[n.Goal].String(), s.actions[n.Action]
	if n.Foreign != "" {
		goal, a = n.Foreign, s.driven[n.Server]
	} else if !s.tracker.Servers[n.Action].Ready || n.Status.Final() {
		return
	}
	s.log.Error(fmt.Sprintf("goal %s on %s has not stopped, and the robot may still be moving", goal, a.name))
}

func (s *stopper) perform(effect goals.Effect) {
	if effect.Kind == goals.CancelDriven {
		s.cancelDriven(effect)
		return
	}
	a, id := s.actions[effect.Action], s.ids[effect.Goal]
	switch {
	case effect.Kind == goals.Forget:
		s.events.goalIs(id, state.Ended)
		delete(s.numbers, id)
		delete(s.ids, effect.Goal)
		delete(s.denied, effect.Goal)
	case effect.Kind == goals.Cancel && a.client != nil:
		// The tracker repeats a cancel that is lost.
		_ = a.client.Cancel(id)
	case effect.Kind == goals.AskResult && s.denied[effect.Goal]:
		// With no type there is no result to ask for, but a goal that is denied and not listed is unknown.
		if !slices.ContainsFunc(a.status, func(goal ros.GoalState) bool { return goal.ID == id }) {
			s.tracker.Result(effect.Action, effect.Goal, goals.StatusUnknown, nil)
		}
	}
}
