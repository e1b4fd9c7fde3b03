package core

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Call is a leaf's service call, from its start until the leaf reads its end.
type Call struct {
	Node    executive.NodeID
	Service int
	Request *msgs.Message
	// ID is zero until the call is sent.
	ID           uint64
	ReplyTimeout time.Duration
	// Deadline is the steady time at which the wait for the server, or for the reply, fails.
	Deadline time.Duration

	Done     bool
	Reason   goals.Reason
	Response *msgs.Message
}

// buildService makes a leaf that calls a service and is RUNNING until the
// reply. A halt forgets the call; it cannot undo one that was sent.
func (p *Plan) buildService(b *executive.Builder, binding *mission.Service) behavior {
	tree := p.building
	service := link(p, &p.Services, binding.Name.Value, binding.Type.Name, binding.Type, transport.QoS{})
	tree.Leaves[b.Node()] = Leaf{Kind: ServiceLeaf, Endpoint: service, Resource: goals.NoResource}
	request := tree.bindTemplate(b, &binding.Request)
	ending := tree.bindEnding(b, binding.Response, binding.SuccessWhen, binding.Type.Response)

	return behavior{
		Tick: func(c *executive.Context, _ *executive.NoState) executive.Status {
			core := Of(c)
			call, started := core.PollCall(c.Node())
			switch {
			case !started:
				core.StartCall(c.Node(), service, request.fill(c), binding.ServerTimeout, binding.ReplyTimeout)
			case call.Done:
				return ending.finish(c, call.Reason, call.Response)
			}
			return executive.Running
		},
		Halt: func(c *executive.Context, _ *executive.NoState) { Of(c).HaltCall(c.Node()) },
	}
}

// StartCall queues a call for a leaf that has none.
func (c *Core) StartCall(node executive.NodeID, service int, request *msgs.Message, serverTimeout, replyTimeout time.Duration) {
	c.Calls = append(c.Calls, Call{Node: node, Service: service, Request: request, ReplyTimeout: replyTimeout, Deadline: c.Clock.Steady + serverTimeout})
}

// PollCall gives a leaf's call. One that is done is given once.
func (c *Core) PollCall(node executive.NodeID) (Call, bool) {
	i := c.callOf(node)
	if i < 0 {
		return Call{}, false
	}
	call := c.Calls[i]
	if call.Done {
		c.Calls = slices.Delete(c.Calls, i, i+1)
	}
	return call, true
}

// HaltCall forgets a leaf's call.
func (c *Core) HaltCall(node executive.NodeID) {
	i := c.callOf(node)
	if i < 0 {
		return
	}
	if call := c.Calls[i]; call.ID != 0 && !call.Done {
		c.notify(Notice{Kind: CallHalted, Node: node})
	}
	c.Calls = slices.Delete(c.Calls, i, i+1)
}

func (c *Core) callOf(node executive.NodeID) int {
	return slices.IndexFunc(c.Calls, func(call Call) bool { return call.Node == node })
}

func (c *Core) serviceReady(service int, ready bool) {
	c.ServicesReady[service] = ready
	if ready && slices.ContainsFunc(c.Calls, func(call Call) bool { return call.Service == service && call.ID == 0 }) {
		c.Woken = true
	}
}

func (c *Core) reply(service int, id uint64, response *msgs.Message) {
	for i := range c.Calls {
		if call := &c.Calls[i]; call.Service == service && call.ID == id && id != 0 && !call.Done {
			call.Done, call.Response, c.Woken = true, response, true
			c.notify(Notice{Kind: CallAnswered, Node: call.Node, Message: response})
		}
	}
}

func (c *Core) expireCalls() {
	for i := range c.Calls {
		call := &c.Calls[i]
		if call.Done || c.Clock.Steady < call.Deadline {
			continue
		}
		call.Done, call.Reason, c.Woken = true, NoReply, true
		if call.ID == 0 {
			call.Reason = goals.NoServer
		}
		c.notify(Notice{Kind: LeafFailed, Node: call.Node, Reason: call.Reason})
	}
}

func (c *Core) sendCalls() {
	for i := range c.Calls {
		call := &c.Calls[i]
		if call.Done || call.ID != 0 || !c.ServicesReady[call.Service] {
			continue
		}
		c.LastCall++
		call.ID, call.Deadline = c.LastCall, c.Clock.Steady+call.ReplyTimeout
		c.out.Effects = append(c.out.Effects, Effect{Kind: CallService, Endpoint: call.Service, Node: call.Node, Call: call.ID, Message: call.Request})
		c.notify(Notice{Kind: CallSent, Node: call.Node, Message: call.Request})
	}
}
