package leaf

import (
	"cmp"
	"context"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// ServiceOptions are the keys of a service's binding. Those left at zero have the same defaults.
type ServiceOptions struct {
	Name                        string
	Type                        *msgs.Service
	ServerTimeout, ReplyTimeout time.Duration
	// Task, if set, answers in place of a server on the graph. It is the place for a node's own I/O.
	//
	// Only a live run calls it, on a goroutine of its own, and records its answer. Scenarios mock
	// it as they do a service. Its context ends when the leaf is halted or ReplyTimeout passes.
	// An error fails the call, with the reason task_failed. Nothing stops a task's
	// effects if the process dies, so anything that moves belongs behind an action.
	Task func(ctx context.Context, request *msgs.Message) (response *msgs.Message, err error)
}

// RegisterService adds a leaf that makes a call, and is RUNNING until the reply.
// If the options' Type is nil, as after a failed ServiceType, the steps are not used.
func RegisterService(r *executive.Registry, spec executive.Spec, build func(*executive.Builder) (ServiceOptions, Steps)) error {
	spec.Kind, spec.Traits.Effect = executive.Action, executive.Acts
	spec.Traits.Takes = cmp.Or(spec.Traits.Takes, executive.Brief)
	return executive.Register(r, spec, func(b *executive.Builder) stateless {
		options, steps := build(b)
		handle := NewService(b, options).handle
		if handle == nil {
			return unusable()
		}
		handle.Steps = steps.bind(b, options.Type.Request)
		return stateless{
			Tick: func(c *executive.Context, _ *executive.NoState) executive.Status { return handle.Run(c, handle.Steps) },
			Halt: handle.Steps.Halt,
		}
	})
}

// Service is a leaf's handle on a service, for a leaf with a tick of its own. It has one call at a time.
// A halt forgets the call. One that is open when the leaf finishes can be polled in its next run.
type Service struct{ handle *core.Service }

// NewService gives a leaf its handle.
func NewService(b *executive.Builder, options ServiceOptions) *Service {
	if !typed(b, options.Type) {
		return &Service{}
	}
	return &Service{linker(b).Service(b, core.ServiceSpec{
		Name: options.Name, Type: options.Type, Task: options.Task,
		ServerTimeout: cmp.Or(options.ServerTimeout, core.DefaultServerTimeout),
		ReplyTimeout:  cmp.Or(options.ReplyTimeout, core.DefaultReplyTimeout),
	})}
}

// Call queues a call, and forgets any earlier one.
func (s *Service) Call(c *executive.Context, request *msgs.Message) { s.CallWithin(c, request, 0) }

// CallWithin is Call with a timeout in place of ReplyTimeout.
func (s *Service) CallWithin(c *executive.Context, request *msgs.Message, timeout time.Duration) {
	s.handle.Send(c, checked(c, request, s.handle.Type.Request), timeout)
}

// Poll tells how the call is doing.
func (s *Service) Poll(c *executive.Context) Progress { return progressOf(s.handle.Poll(c)) }

// Forget drops the call. It cannot undo one that was sent.
func (s *Service) Forget(c *executive.Context) { s.handle.Forget(c) }
