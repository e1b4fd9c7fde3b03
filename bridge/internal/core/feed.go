package core

import (
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// FeedKind says what the core does with a subscription's samples. Drivers treat all alike.
type FeedKind uint8

const (
	// ConditionFeed is read by conditions.
	ConditionFeed FeedKind = iota
	// CommandFeed keeps its last sample after the publisher has left, as `ros2 topic pub --once` does.
	CommandFeed
	// OdometryFeed goes to State.Odometry.
	OdometryFeed
	// PoseFeed goes to State.Frames. Conditions on it see the pose of one pair of frames.
	PoseFeed
	// StaticFeed goes to State.Frames, and never ages.
	StaticFeed
)

// Feed is the use of a subscription.
type Feed struct {
	Kind   FeedKind
	Frames tf.Pair
}

func (p *Plan) linkFeed(name string, t *msgs.Type, qos transport.QoS, feed Feed) int {
	p.feed = feed
	defer func() { p.feed = Feed{} }()
	return link(p, &p.Topics, name, t.Name, t, qos)
}

func (c *Core) receive(index int, sample *msgs.Message, problem string) {
	switch kind := c.Plan.Topics[index].Feed.Kind; kind {
	case PoseFeed, StaticFeed:
		c.addTransforms(sample, kind == StaticFeed)
	case OdometryFeed:
		if sample != nil {
			c.Odometry.Add(sample, c.World)
		}
	default:
		c.sample(index, sample, problem)
	}
}

func (c *Core) countPublishers(index, count int, problem string) {
	if c.Plan.Topics[index].Feed.Kind == CommandFeed {
		c.Topics[index].Publishers = count
		return
	}
	c.publishers(index, count, problem)
}
