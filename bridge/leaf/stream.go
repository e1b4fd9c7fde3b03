package leaf

import (
	"cmp"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// StreamOptions are the keys of a stream's binding. Those left at zero have the same defaults.
type StreamOptions struct {
	Name string
	Type *msgs.Type
	// Rate is in Hz, whatever the tick rate.
	Rate float64
	// Stop is published however the stream ends, by the guardian if need be. The default has every field at its default.
	Stop *msgs.Message
	// Duration, if set, ends the stream as a success.
	Duration time.Duration
	// Resource is what only one goal or stream may use at a time. The default is the topic.
	Resource string
}

// RegisterStream adds a leaf that publishes while it is RUNNING. Its function makes each message, between ticks too.
// If the options' Type is nil, as after a failed MessageType, the function is not used.
func RegisterStream(
	r *executive.Registry, spec executive.Spec,
	build func(*executive.Builder) (StreamOptions, func(*executive.Context) *msgs.Message),
) error {
	spec.Kind, spec.Traits.Effect, spec.Traits.Takes = executive.Action, executive.Acts, executive.Long
	return executive.Register(r, spec, func(b *executive.Builder) stateless {
		options, message := build(b)
		handle := NewStream(b, options).handle
		if handle == nil {
			return unusable()
		}
		if options.Duration == 0 {
			b.Traits().Returns = executive.OneOf(executive.Running, executive.Failure)
		}
		handle.Steps = Steps{Message: message}.bind(b, options.Type)
		return stateless{
			Tick: func(c *executive.Context, _ *executive.NoState) executive.Status { return handle.Run(c, handle.Steps) },
		}
	})
}

// Stream is a leaf's handle on a stream, for a leaf with a tick of its own.
// Its stop is published when the leaf is halted or returns anything but RUNNING.
type Stream struct{ handle *core.Stream }

// NewStream gives a leaf its handle.
func NewStream(b *executive.Builder, options StreamOptions) *Stream {
	if !typed(b, options.Type) {
		return &Stream{}
	}
	rate, stop := cmp.Or(options.Rate, core.DefaultRate), cmp.Or(options.Stop, options.Type.Zero())
	if inRange := rate >= core.LeastRate && rate <= core.MostRate; !inRange || options.Duration < 0 {
		b.Errorf("set Rate and Duration in the handle's options",
			"the stream of %s needs a rate from %v to %v Hz, and no duration below zero", b.ID(), core.LeastRate, core.MostRate)
	}
	if stop.Type() != options.Type {
		b.Errorf("make it from the handle's Type", "the stop of %s is not a %s", b.ID(), options.Type.Name)
	} else if err := values.CheckVelocity(stop); err != nil {
		b.Errorf("make it zero", "the stop of %s: %v", b.ID(), err)
	}
	return &Stream{linker(b).Stream(b, core.StreamSpec{
		Name: options.Name, Type: options.Type, Resource: options.Resource,
		Period: time.Duration(float64(time.Second) / rate), Duration: options.Duration, Stop: stop,
	})}
}

// Send starts the stream, or changes the message that it repeats. After a pause it must be started again.
// Poll first: Send after a failure starts the stream anew, and the failure is then never given.
func (s *Stream) Send(c *executive.Context, message *msgs.Message) {
	s.handle.Send(c, checked(c, message, s.handle.Type), 0)
}

// Poll tells how the stream is doing. It is Done with no Reason once its Duration has passed.
func (s *Stream) Poll(c *executive.Context) Progress { return progressOf(s.handle.Poll(c)) }

// Stop ends the stream, and publishes its stop.
func (s *Stream) Stop(c *executive.Context) { s.handle.Cancel(c) }
