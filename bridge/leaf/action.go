package leaf

import (
	"cmp"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// ActionOptions are the keys of an action's binding. Those left at zero have the same defaults.
type ActionOptions struct {
	Name string
	Type *msgs.Action
	// Resource is what only one goal may use at a time. The default is the action, and "none" never waits.
	Resource                                    string
	ServerTimeout, AcceptTimeout, CancelTimeout time.Duration
	// AlsoCancel names the actions to which the server passes a goal on. A halt cancels those goals too.
	AlsoCancel []string
}

// RegisterAction adds a leaf that sends a goal, and is RUNNING until that ends. A halt cancels the goal.
// If the options' Type is nil, as after a failed ActionType, the steps are not used.
func RegisterAction(r *executive.Registry, spec executive.Spec, build func(*executive.Builder) (ActionOptions, Steps)) error {
	spec.Kind, spec.Traits.Effect = executive.Action, executive.Acts
	spec.Traits.Takes = cmp.Or(spec.Traits.Takes, executive.Long)
	return executive.Register(r, spec, func(b *executive.Builder) stateless {
		options, steps := build(b)
		handle := NewAction(b, options).handle
		if handle == nil {
			return unusable()
		}
		handle.Steps = steps.bind(b, options.Type.Goal)
		return stateless{
			Tick: func(c *executive.Context, _ *executive.NoState) executive.Status { return handle.Run(c, handle.Steps) },
			Halt: handle.Steps.Halt,
		}
	})
}

// Action is a leaf's handle on an action, for a leaf with a tick of its own. It has one goal at a time,
// which is cancelled when the leaf is halted or returns anything but RUNNING.
type Action struct {
	handle *core.Action
	goal   *msgs.Type
}

// NewAction gives a leaf its handle.
func NewAction(b *executive.Builder, options ActionOptions) *Action {
	if !typed(b, options.Type) {
		return &Action{}
	}
	return &Action{goal: options.Type.Goal, handle: linker(b).Action(b, core.ActionSpec{
		Name: options.Name, Type: options.Type, Resource: options.Resource, AlsoCancel: options.AlsoCancel,
		Timeouts: goals.Timeouts{
			Server: cmp.Or(options.ServerTimeout, core.DefaultServerTimeout),
			Accept: cmp.Or(options.AcceptTimeout, core.DefaultAcceptTimeout),
			Cancel: cmp.Or(options.CancelTimeout, core.DefaultCancelTimeout),
		},
	})}
}

// Send queues a goal. It replaces the leaf's running goal, with no cancel.
func (a *Action) Send(c *executive.Context, goal *msgs.Message) {
	a.handle.Send(c, checked(c, goal, a.goal), 0)
}

// Poll tells how the goal is doing.
func (a *Action) Poll(c *executive.Context) Progress { return progressOf(a.handle.Poll(c)) }

// Cancel stops the goal. The leaf hears no more of it, and a new one waits until it has ended.
func (a *Action) Cancel(c *executive.Context) { a.handle.Cancel(c) }
