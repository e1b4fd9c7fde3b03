package core

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/conditions"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// FeedKind says what the core does with a subscription's samples.
type FeedKind uint8

const (
	// ConditionFeed is read by conditions.
	ConditionFeed FeedKind = iota
	// CommandFeed keeps its last sample after the publisher has left, as `ros2 topic pub --once` does.
	CommandFeed
	// OdometryFeed goes to Inputs.Odometry.
	OdometryFeed
	// PoseFeed goes to Inputs.Frames. Conditions on it see the pose of one pair of frames.
	PoseFeed
	// StaticFeed goes to Inputs.Frames, and never ages.
	StaticFeed
	// RequestFeed is a service that the live driver offers and answers. Each request is a sample.
	RequestFeed
	// HistoryFeed goes to Inputs.Frames, which keeps its past.
	HistoryFeed
)

// Feed is the use of a subscription.
type Feed struct {
	Kind   FeedKind
	Frames tf.Pair
}

// Subscription is a node's handle on the last sample of a topic.
type Subscription struct {
	topic  int
	maxAge time.Duration
}

// Subscription gives a node a topic's last sample. With a maxAge, an older one does not count.
func (l *Linker) Subscription(b *executive.Builder, name string, t *msgs.Type, qos transport.QoS, maxAge time.Duration) *Subscription {
	l.checkName(b, name)
	if b.Traits().Effect == executive.Pure {
		b.Traits().Effect = executive.Senses
	}
	return &Subscription{l.Topic(name, t, qos, Feed{Kind: CommandFeed}), maxAge}
}

// Latest gives the last sample, or nil.
func (s *Subscription) Latest(c *executive.Context) *msgs.Message {
	core := coreOf(c)
	topic := core.View().Topic(s.topic)
	core.reads.unrepeatable = core.reads.unrepeatable || s.maxAge > 0
	if s.maxAge > 0 && core.world-topic.ReceivedAt > s.maxAge {
		return nil
	}
	return topic.Sample
}

// Requests gives a node the requests to a service that is offered on its behalf.
func (l *Linker) Requests(b *executive.Builder, name string, t *msgs.Service) *Subscription {
	l.checkName(b, name)
	return &Subscription{topic: l.Topic(name, t.Request, transport.QoS{}, Feed{Kind: RequestFeed})}
}

// ReceivedAt gives the time of the last sample, if there is one.
func (s *Subscription) ReceivedAt(c *executive.Context) (time.Duration, bool) {
	topic := ViewOf(c).Topic(s.topic)
	return topic.ReceivedAt, topic.Sample != nil
}

// Odometry subscribes to the topic from which View.Speed comes.
func (l *Linker) Odometry(b *executive.Builder, name string, t *msgs.Type) {
	l.checkName(b, name)
	l.Topic(name, t, transport.QoS{}, Feed{Kind: OdometryFeed})
}

// Speed is the robot's, from the topic that an OdometryFeed reads.
func (v View) Speed() float64 { return v.core.inputs.Odometry.Speed() }

func (r *readings) feed(topic int) FeedKind { return r.core.endpoints.Topics[topic].Feed.Kind }

func (r *readings) receive(e Sample) {
	sample := r.dated(e)
	switch kind := r.feed(e.Topic); kind {
	case ConditionFeed:
		for _, leaf := range r.readers(e.Topic) {
			r.core.queues.enqueue(leaf, sample, e.Sent != 0 && e.Arrived != 0)
		}
		r.deliver(e.Topic, e.Publisher, sample)
	case CommandFeed:
		// What several publishers have latched comes in any order.
		topic := &r.Topics[e.Topic]
		if last := topic.Last(); last == nil || !topic.Discovering || sample.Sent >= last.Sent {
			r.deliver(e.Topic, 0, sample)
		}
	case RequestFeed:
		r.deliver(e.Topic, 0, sample)
	case PoseFeed, StaticFeed, HistoryFeed:
		r.addTransforms(sample, kind)
	case OdometryFeed:
		if sample.Message != nil {
			r.Odometry.Add(sample.Message, sample.ReceivedAt)
		}
	}
}

func (r *readings) countPublishers(index, count int, problem string) {
	last := r.Topics[index].Last()
	if kind := r.feed(index); kind != CommandFeed && kind != RequestFeed && (last == nil || !last.Timeless) {
		r.changeTopic(index, func(t *conditions.Topic) { t.Match(count, problem, r.core.world) })
	}
}
