package core

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Calls is what is known of services, and of the calls to them.
type Calls struct {
	// Ready is indexed by service.
	Ready []bool `json:"ready"`
	Open  []Call `json:"open"`
	// Last is the ID of the last call to be sent.
	Last uint64 `json:"last"`
}

// Call is a leaf's service call, from its start until the leaf reads its end.
type Call struct {
	Node    executive.NodeID `json:"node"`
	Service int              `json:"service"`
	Request *msgs.Message    `json:"request"`
	// ID is zero until the call is sent.
	ID           uint64        `json:"id"`
	ReplyTimeout time.Duration `json:"reply_timeout"`
	// Deadline is the steady time at which the wait for the server, or for the reply, fails.
	Deadline time.Duration `json:"deadline"`

	Done     bool          `json:"done"`
	Reason   goals.Reason  `json:"reason"`
	Response *msgs.Message `json:"response"`
}

func (call *Call) notify(c *Core, n Notice) {
	n.Node, n.Endpoint = call.Node, c.endpoints.Services[call.Service].Resolved
	c.notify(n)
}

func (call *Call) fail(c *Core, reason goals.Reason, problem string) {
	call.Done, call.Reason, c.schedule.Woken = true, reason, true
	call.notify(c, Notice{Kind: LeafFailed, Reason: reason, Text: problem})
}

func (e ServiceReady) apply(c *Core) error {
	c.calls.Ready[e.Service] = e.Ready
	if e.Ready && slices.ContainsFunc(c.calls.Open, func(call Call) bool { return call.Service == e.Service && call.ID == 0 }) {
		c.schedule.Woken = true
	}
	return nil
}

func (e ServiceReply) apply(c *Core) error {
	for i := range c.calls.Open {
		switch call := &c.calls.Open[i]; {
		case call.Service != e.Service || call.ID != e.Call || e.Call == 0 || call.Done:
		case e.Response == nil:
			call.fail(c, TaskFailed, e.Problem)
		default:
			call.Done, call.Response, c.schedule.Woken = true, e.Response, true
			call.notify(c, Notice{Kind: CallAnswered, Message: e.Response})
		}
	}
	return nil
}

func (s Calls) clone() Calls {
	s.Ready, s.Open = slices.Clone(s.Ready), slices.Clone(s.Open)
	return s
}

func (s *Calls) find(node executive.NodeID) int {
	return slices.IndexFunc(s.Open, func(call Call) bool { return call.Node == node })
}

func (s *Calls) dropUnsent() {
	s.Open = slices.DeleteFunc(s.Open, func(call Call) bool { return call.ID == 0 && !call.Done })
}

func (s *Calls) deadline() time.Duration {
	next := Never
	for i := range s.Open {
		if !s.Open[i].Done {
			next = min(next, s.Open[i].Deadline)
		}
	}
	return next
}

func (s *Calls) expire(c *Core) {
	for i := range s.Open {
		switch call := &s.Open[i]; {
		case call.Done || c.clock.Steady < call.Deadline:
		case call.ID == 0:
			call.fail(c, goals.NoServer, "")
		default:
			call.fail(c, NoReply, "")
		}
	}
}

func (s *Calls) send(c *Core) {
	for i := range s.Open {
		call := &s.Open[i]
		if call.Done || call.ID != 0 || !s.Ready[call.Service] {
			continue
		}
		s.Last++
		call.ID, call.Deadline = s.Last, c.clock.Steady+call.ReplyTimeout
		c.out.Effects = append(c.out.Effects, Effect{Kind: CallService, Endpoint: call.Service, Node: call.Node, Call: call.ID, Message: call.Request})
		call.notify(c, Notice{Kind: CallSent, Message: call.Request})
	}
}
