package nav2

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// recheckGap spaces the calls of an IsPathValid that guards a running node.
const recheckGap = 100 * time.Millisecond

func (l library) registerServices() {
	add(l, "ClearEntireCostmap", bt.Action, bt.Traits{Effect: bt.Acts, Takes: bt.Brief, Returns: running | success | failure},
		"Clears a costmap, and is RUNNING until the reply.", l.buildClearCostmap)
	add(l, "IsPathValid", bt.Condition, bt.Traits{Effect: bt.Acts, Returns: running | success | failure},
		"Asks the planner server whether a path is still free.", l.buildIsPathValid)
}

// caller makes one leaf's calls.
type caller struct {
	library
	messages *msgs.Service
	service  int
	timeout  func(*bt.Context) time.Duration
}

func (l library) caller(b *bt.Builder, kind, name string) (caller, bool) {
	messages := lookUp(b, l.Types().Service, "nav2_msgs/srv/"+kind)
	if messages == nil {
		return caller{}, false
	}
	return caller{l, messages, l.ServiceLeaf(b, name, messages), timeoutPort(b, l.Settings().ReplyTimeout)}, true
}

func (n caller) call(c *bt.Context, request *msgs.Message) {
	n.Host(c).StartCall(c.Node(), n.service, request, n.Settings().Timeouts.Server, n.timeout(c))
}

func (n caller) result(c *bt.Context, succeeded bool) bt.Status {
	if succeeded {
		n.Host(c).LeafSucceeded(c.Node())
	}
	return verdict(succeeded)
}

func (l library) buildClearCostmap(b *bt.Builder) stateless {
	n, ok := l.caller(b, "ClearEntireCostmap", namePort(b, "service_name", "", "the costmap's service, such as local_costmap/clear_entirely_local_costmap"))
	if !ok {
		return stateless{}
	}
	recoveries, reason := countRecoveries(b), l.FailureReason(b)
	return stateless{
		Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			if c.Status() != bt.Running {
				recoveries.add(c)
			}
			reply := l.Host(c).Reply(c.Node())
			if !reply.Asked {
				n.call(c, n.messages.Request.Zero())
			}
			if !reply.Done {
				return bt.Running
			}
			if reply.Reason != "" {
				reason.Set(c, bt.String(string(reply.Reason)))
			}
			return n.result(c, reply.Reason == "")
		},
		Halt: func(c *bt.Context, _ *bt.NoState) { l.Host(c).HaltCall(c.Node()) },
	}
}

// pathCheck is IsPathValid, whose state is the server's last answer.
//
// Nav2's node blocks the tick. This one is RUNNING until the reply, except where
// that would halt a running sibling. There it gives the last answer at once, and asks again meanwhile.
type pathCheck struct {
	caller
	path *messagePort
	// asked holds the path that a RUNNING leaf waits to hear about.
	asked bt.Slot
	rest  bt.Timer
}

func (l library) buildIsPathValid(b *bt.Builder) bt.Behavior[bool] {
	calls, ok := l.caller(b, "IsPathValid", "is_path_valid")
	if !ok {
		return bt.Behavior[bool]{}
	}
	n := pathCheck{calls, l.messagePort(b, "path", pathType, "the path to check"), b.Slot(), b.Timer()}
	return bt.Behavior[bool]{Tick: n.tick, Halt: func(c *bt.Context, _ *bool) { n.forget(c) }}
}

func (n pathCheck) tick(c *bt.Context, valid *bool) bt.Status {
	path := n.path.orEmpty(c)
	if path.Len("poses") == 0 {
		n.forget(c)
		*valid = false
		return bt.Failure
	}
	guarding := n.Host(c).Guarding(c.Node())
	if !guarding && !values.Same(values.Of(path), n.asked.Get(c)) {
		// A call that is still out is about an earlier path, or an earlier moment.
		n.forget(c)
		n.asked.Set(c, values.Of(path))
	}
	reply := n.Host(c).Reply(c.Node())
	switch {
	case reply.Done:
		*valid = reply.Response != nil && reply.Response.Bool("is_valid")
		n.asked.Set(c, bt.Value{})
		n.rest.Start(c, recheckGap)
	case !reply.Asked && (!n.rest.Started(c) || n.rest.Expired(c)):
		n.call(c, with(c, n.messages.Request.Zero(), "path", path))
	}
	if !reply.Done && !guarding {
		return bt.Running
	}
	return n.result(c, *valid)
}

func (n pathCheck) forget(c *bt.Context) {
	n.Host(c).HaltCall(c.Node())
	n.asked.Set(c, bt.Value{})
	n.rest.Stop(c)
}
