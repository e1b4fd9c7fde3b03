package core

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	// DefaultRate is that of a stream or a lock that sets none, in Hz. LeastRate and MostRate bound it.
	DefaultRate, LeastRate, MostRate = 20, 0.1, 1000
	// DefaultGrace is how long a lock stays open for a halted goal to brake.
	DefaultGrace = 500 * time.Millisecond
	// MaxStopSize is the most bytes that the guardian keeps of a stream's stop.
	MaxStopSize = 4096
)

// motionQoS keeps one message, so that a link that comes back brings no old command.
var motionQoS = transport.QoS{Reliable: true, Depth: 1}

// StreamSpec says what a leaf publishes while it runs.
type StreamSpec struct {
	Name string
	Type *msgs.Type
	// Resource is empty for the default, which is the topic.
	Resource string
	// Duration is zero for a stream that runs until it is halted.
	Period, Duration time.Duration
	Stop             *msgs.Message
}

// Stream is a leaf's handle on a topic that it publishes at its own rate. The tracker holds it as it does a goal.
type Stream struct {
	StreamSpec
	// Steps is set if Run with them is all that the leaf does. Their Message then makes each message, between ticks too.
	Steps   *Steps
	request goals.Request
	timer   executive.Timer
	naming  *Naming
}

// Stream gives a leaf its handle.
func (l *Linker) Stream(b *executive.Builder, spec StreamSpec) *Stream {
	if size := len(spec.Stop.Encode()); size > MaxStopSize {
		b.Errorf("make it shorter", "the stop of %s has %d bytes, and may have %d", b.ID(), size, MaxStopSize)
	}
	endpoint := Endpoint[msgs.Type]{
		Name: spec.Name, TypeName: spec.Type.Name, Type: spec.Type, QoS: motionQoS, IsStream: true,
	}
	index, naming := l.publisher(b, endpoint)
	s := &Stream{StreamSpec: spec, naming: naming, request: goals.Request{
		Owner: goals.Owner(b.Node()), Name: b.Name(), Action: index,
		Resource: resourceOf(l, b, spec.Resource, l.tree.Publishers[index], naming),
		Timeouts: goals.Timeouts{Server: DefaultServerTimeout, Cancel: DefaultCancelTimeout},
		Stream:   goals.Stream{Period: spec.Period, Stop: spec.Stop},
	}}
	if spec.Duration > 0 {
		s.timer = b.Timer()
	}
	b.Traits().Takes = executive.Long
	l.attach(b, StreamLeaf, func(leaf *Leaf) { leaf.Stream = s })
	return s
}

// Send starts the stream, or gives the running one its next message.
func (s *Stream) Send(c *executive.Context, message *msgs.Message, _ time.Duration) {
	request := s.request
	request.Message = message
	if s.naming != nil {
		aim(c, &request, s.naming)
	}
	coreOf(c).request(c, request)
}

// Poll tells how the stream is doing, and ends one whose duration has passed since its first message.
func (s *Stream) Poll(c *executive.Context) Progress {
	tracker := &coreOf(c).tracker
	// A tick gives the stream its next message.
	coreOf(c).reads.unrepeatable = true
	stream := tracker.Poll(s.request.Owner)
	switch {
	case s.Duration == 0:
	case stream.Done:
		s.timer.Stop(c)
	case s.timer.Expired(c):
		s.timer.Stop(c)
		tracker.Finish(s.request.Owner)
		return Progress{Done: true}
	case stream.Started && !s.timer.Started(c):
		s.timer.Start(c, s.Duration)
	}
	return Progress{Running: stream.Running, Done: stream.Done, Reason: stream.Reason}
}

// Cancel publishes the stop. A stream that starts after it has its whole duration again.
func (s *Stream) Cancel(c *executive.Context) {
	if s.Duration > 0 {
		s.timer.Stop(c)
	}
	coreOf(c).haltGoals(c.Node())
}

// Run is the tick of a leaf that is RUNNING while its stream is.
func (s *Stream) Run(c *executive.Context, steps *Steps) executive.Status { return steps.run(c, s) }

// StreamRegistered answers RegisterStream.
type StreamRegistered struct {
	Goal goals.ID `json:"goal"`
}

func (e StreamRegistered) apply(c *Core) error {
	if g := c.tracker.Goal(e.Goal); g != nil {
		c.tracker.Registered(g.Action, g.ID)
	}
	return nil
}

// streamEffect completes an effect of the tracker's on a stream. It reports false for a message that must not leave.
func (c *Core) streamEffect(e *goals.Effect, effect *Effect, admitted bool) bool {
	switch e.Kind {
	case goals.Register:
		effect.Kind, effect.Message = RegisterStream, e.Stream.Stop
	case goals.Forget:
		effect.Kind = ForgetStream
	case goals.StopStream:
		effect.Kind, effect.Message = StopStream, e.Stream.Stop
	default:
		// A tick whose guards were out of date may have changed the message, and the next comes at once.
		if c.run.Phase != Running || c.out.Ticked && !admitted {
			return false
		}
		effect.Kind, effect.Message = PublishStream, e.Message
		// The first message is made again too, as the stream may have waited long for its resource or the guardian.
		if !c.renew(effect) {
			return false
		}
		if start := c.startOf(e.Goal); start != nil {
			// The leaf's next tick starts its duration.
			effect.Kind, start.Message, c.schedule.Woken = StartStream, effect.Message, true
		}
	}
	return true
}

// startOf gives the notice of a stream that starts in this step, or nil.
func (c *Core) startOf(id goals.ID) *goals.Notice {
	for i := range c.goalsOut.Notices {
		if n := &c.goalsOut.Notices[i]; n.Goal == id && n.Kind == goals.NoticeSent {
			return n
		}
	}
	return nil
}

// renew has the leaf make its message again. A fault in that ends the mission, as one in a tick does.
func (c *Core) renew(effect *Effect) bool {
	steps := c.tree.Leaves[effect.Node].Stream.Steps
	if steps == nil || c.explored {
		return true
	}
	err := c.machine.With(effect.Node, func(ctx *executive.Context) { effect.Message = steps.Message(ctx) })
	if err != nil {
		c.end(Faulted, err.Error())
	}
	return err == nil
}

// describeStream tells the notices that differ for a stream.
func (n Notice) describeStream() (text string, differs bool) {
	switch {
	case !n.OfStream:
	case n.Kind == GoalSent:
		return n.Leaf + ": streaming " + n.Message.String() + " on " + n.Endpoint, true
	case n.Kind == GoalSucceeded:
		return n.Leaf + " has run for its duration: publishing its stop", true
	case n.Kind == GoalHalted && n.Cause != executive.NoNode:
		return n.Leaf + " halted, as " + n.Text + " is " + n.Truth.String() + ": publishing its stop", true
	case n.Kind == GoalHalted:
		return n.Leaf + " halted: publishing its stop", true
	case n.Kind == GoalStopped:
		return n.Leaf + ": its last stop has left on " + n.Endpoint, true
	}
	return "", false
}
