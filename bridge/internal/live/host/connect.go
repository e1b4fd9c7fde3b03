package host

import (
	"fmt"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

// discoveryTime is how long something may be missing from the graph before that is reported.
const discoveryTime = 3 * time.Second

// connect makes the endpoints that the plan has and the host lacks.
func (h *Host) connect() error {
	plan := h.Core.Plan
	for ; h.topics < len(plan.Topics); h.topics++ {
		if err := h.connectTopic(h.topics); err != nil {
			return err
		}
	}
	for len(h.actions) < len(plan.Actions) {
		if err := h.connectAction(len(h.actions)); err != nil {
			return err
		}
	}
	for len(h.services) < len(plan.Services) {
		if err := h.connectService(len(h.services)); err != nil {
			return err
		}
	}
	for len(h.publishers) < len(plan.Publishers) {
		if err := h.connectPublisher(len(h.publishers)); err != nil {
			return err
		}
	}
	return nil
}

func (h *Host) connectTopic(index int) error {
	topic := h.Core.Plan.Topics[index]
	publishers := 0
	options := ros.SubscribeOptions{
		Message: func(m *msgs.Message) { h.receive(core.Event{Kind: core.Sample, Endpoint: index, Message: m}) },
		Invalid: func(err error) {
			h.receive(core.Event{Kind: core.Sample, Endpoint: index, Text: "a sample cannot be read: " + err.Error()})
		},
		Publishers: func(count int) {
			publishers = count
			h.receive(core.Event{Kind: core.Publishers, Endpoint: index, Count: count})
		},
		Mismatch: func(err error) {
			h.log.Error(err.Error())
			if publishers == 0 {
				h.receive(core.Event{Kind: core.Publishers, Endpoint: index, Text: "no publisher fits in type and QoS"})
			}
		},
		Lost: func(samples int) { h.report.lost(topic.Resolved, samples) },
	}
	if topic.QoS != (ros.QoS{}) {
		options.QoS = &topic.QoS
	}
	subscription, err := h.node.Subscribe(topic.Name, topic.Type, options)
	if err == nil {
		h.closers = append(h.closers, subscription)
	}
	return err
}

func (h *Host) connectAction(index int) error {
	action := h.Core.Plan.Actions[index]
	forGoal := func(id ros.GoalID, event core.Event) {
		if number, ours := h.ids.number(id); ours {
			event.Endpoint, event.Goal = index, number
			h.receive(event)
		}
	}
	client, err := h.node.ActionClient(action.Name, action.Type, ros.ActionHandler{
		Ready: func(ready bool) { h.receive(core.Event{Kind: core.ActionReady, Endpoint: index, Flag: ready}) },
		Servers: func(ids [][16]byte) {
			if len(ids) > 1 {
				h.report.warn(action.Resolved, fmt.Sprintf("%s has %d servers: unless one has just restarted, each will run every goal", action.Resolved, len(ids)))
			}
			h.receive(core.Event{Kind: core.ActionServerChanged, Endpoint: index})
		},
		Unreachable: func(unreachable bool) {
			if unreachable {
				h.log.Error(fmt.Sprintf("the server of %s is on another DDS vendor, and actions do not cross vendors: "+
					"run it with RMW_IMPLEMENTATION=rmw_cyclonedds_cpp, or build Espalier with colcon", action.Resolved))
			}
		},
		Response: func(id ros.GoalID, accepted bool) { forGoal(id, core.Event{Kind: core.GoalResponse, Flag: accepted}) },
		CancelReply: func(id ros.GoalID, code ros.CancelCode, listed bool) {
			forGoal(id, core.Event{Kind: core.CancelReply, Code: goals.CancelCode(code), Flag: listed})
		},
		Result: func(id ros.GoalID, status ros.GoalStatus, result *msgs.Message) {
			if result == nil && status.Ended() {
				// The goal has ended, but its leaf will fail for want of a result.
				h.report.warn("result "+action.Resolved, fmt.Sprintf("a result from %s is not a %s: do both ends have the same definition?", action.Resolved, action.Type.Result.Name))
				forGoal(id, core.Event{Kind: core.GoalStatus, Status: goals.Status(status)})
				return
			}
			forGoal(id, core.Event{Kind: core.GoalResult, Status: goals.Status(status), Message: result})
		},
		WantFeedback: h.tracks,
		Feedback:     func(id ros.GoalID, m *msgs.Message) { forGoal(id, core.Event{Kind: core.GoalFeedback, Message: m}) },
		Status: func(list []ros.GoalState) {
			for _, state := range list {
				if h.tracks(state.ID) {
					forGoal(state.ID, core.Event{Kind: core.GoalStatus, Status: goals.Status(state.Status)})
				}
			}
		},
	})
	if err != nil {
		return err
	}
	h.actions, h.closers = append(h.actions, client), append(h.closers, client)
	if h.guardian != nil {
		h.guardian.Match(client.CancelName())
	}
	h.expect("action", action.Resolved, client.Ready)
	return nil
}

// tracks spares the core and the taps the goals of others, and our own that ended long ago.
func (h *Host) tracks(id ros.GoalID) bool {
	_, tracked := h.goal(id)
	return tracked
}

func (h *Host) goal(id ros.GoalID) (*goals.Goal, bool) {
	if number, ours := h.ids.number(id); ours {
		for i := range h.Core.Tracker.Goals {
			if g := &h.Core.Tracker.Goals[i]; g.ID == number {
				return g, true
			}
		}
	}
	return nil, false
}

func (h *Host) registered(id ros.GoalID) {
	if g, tracked := h.goal(id); tracked && !h.closed {
		h.receive(core.Event{Kind: core.GoalRegistered, Endpoint: g.Action, Goal: g.ID})
	}
}

// expect reports a server that discovery does not find. Only a leaf that needs it fails.
func (h *Host) expect(kind, name string, ready func() bool) {
	h.after(discoveryTime, func() {
		if !ready() && !h.finishing {
			h.log.Warn(fmt.Sprintf("no %s server for %s yet: a leaf that needs it waits up to its server_timeout", kind, name))
		}
	})
}

func (h *Host) perform(effect core.Effect) {
	id := h.ids.of(effect.Goal)
	var err error
	switch effect.Kind {
	case core.CancelGoal:
		err = h.actions[effect.Endpoint].Cancel(id)
	case core.AskResult:
		err = h.actions[effect.Endpoint].AskResult(id)
	case core.RegisterGoal:
		h.guardian.Register(id, h.actions[effect.Endpoint].CancelName(), effect.Exclusive)
	case core.SendGoal:
		err = h.actions[effect.Endpoint].SendGoal(id, effect.Message)
	case core.ForgetGoal:
		h.actions[effect.Endpoint].Forget(id)
		if h.guardian != nil {
			h.guardian.Forget(id)
		}
	case core.CallService:
		err = h.services[effect.Endpoint].call(effect)
	case core.Publish:
		err = h.publishers[effect.Endpoint].publish(effect.Message)
	}
	if err != nil {
		// To the core a failed write is a lost one, which it retries or times out.
		h.report.warn("write", "a write to the graph failed: "+err.Error())
	}
}
