package nav2

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// recheckGap spaces the calls of an IsPathValid that guards a running node.
const recheckGap = 100 * time.Millisecond

func (l library) registerServices() {
	addWith(l, leaf.RegisterService, bt.Spec{
		ID: "ClearEntireCostmap", Traits: bt.Traits{Returns: running | success | failure},
		Doc: "Clears a costmap, and is RUNNING until the reply.",
	}, l.buildClearCostmap)
	add(l, "IsPathValid", bt.Condition, bt.Traits{Effect: bt.Acts, Returns: running | success | failure},
		"Asks the planner server whether a path is still free.", l.buildIsPathValid)
}

func (l library) service(b *bt.Builder, kind, name string) leaf.ServiceOptions {
	return leaf.ServiceOptions{
		Name: name, Type: leaf.ServiceType(b, "nav2_msgs/srv/"+kind),
		ServerTimeout: l.settings.Timeouts.Server, ReplyTimeout: l.settings.ReplyTimeout,
	}
}

func (l library) buildClearCostmap(b *bt.Builder) (leaf.ServiceOptions, leaf.Steps) {
	name := namePort(b, "service_name", "", "the costmap's service, such as local_costmap/clear_entirely_local_costmap")
	options, timeout := l.service(b, "ClearEntireCostmap", name), timeoutPort(b, l.settings.ReplyTimeout)
	recoveries := countRecoveries(b)
	return options, leaf.Steps{Timeout: timeout, Message: func(c *bt.Context) *msgs.Message {
		if c.Status() != bt.Running {
			recoveries.add(c)
		}
		return options.Type.Request.Zero()
	}}
}

// pathCheck is IsPathValid, whose state is the server's last answer.
//
// Nav2's node blocks the tick. This one is RUNNING until the reply, except where
// that would halt a running sibling. There it gives the last answer at once, and asks again meanwhile.
type pathCheck struct {
	service  *leaf.Service
	messages *msgs.Service
	timeout  func(*bt.Context) time.Duration
	path     *messagePort
	// asked holds the path that a RUNNING leaf waits to hear about.
	asked bt.Slot
	rest  bt.Timer
}

func (l library) buildIsPathValid(b *bt.Builder) bt.Behavior[bool] {
	options := l.service(b, "IsPathValid", "is_path_valid")
	n := pathCheck{
		leaf.NewService(b, options), options.Type, timeoutPort(b, options.ReplyTimeout),
		newMessagePort(b, "path", pathType, "the path to check"), b.Slot(), b.Timer(),
	}
	return bt.Behavior[bool]{Tick: n.tick, Halt: func(c *bt.Context, _ *bool) { n.forget(c) }}
}

func (n pathCheck) tick(c *bt.Context, valid *bool) bt.Status {
	path := n.path.orEmpty(c)
	if path.Len("poses") == 0 {
		n.forget(c)
		*valid = false
		return bt.Failure
	}
	guards := guarding(c)
	if !guards && !values.Same(values.Of(path), n.asked.Get(c)) {
		// A call that is still out is about an earlier path, or an earlier moment.
		n.forget(c)
		n.asked.Set(c, values.Of(path))
	}
	reply := n.service.Poll(c)
	switch {
	case reply.Done:
		*valid = reply.Answer != nil && reply.Answer.Bool("is_valid")
		n.asked.Set(c, bt.Value{})
		n.rest.Start(c, recheckGap)
	case !reply.Running && (!n.rest.Started(c) || n.rest.Expired(c)):
		n.service.CallWithin(c, with(c, n.messages.Request.Zero(), "path", path), n.timeout(c))
	}
	if !reply.Done && !guards {
		return bt.Running
	}
	return verdict(*valid)
}

func (n pathCheck) forget(c *bt.Context) {
	n.service.Forget(c)
	n.asked.Set(c, bt.Value{})
	n.rest.Stop(c)
}
