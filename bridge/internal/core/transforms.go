package core

import (
	"errors"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// staticDepth is that of tf2's listener: each static broadcaster has one message to give.
const staticDepth = 100

// WatchTransforms adds the topics that Core.Pose needs, where no tree may have done so.
func (p *Plan) WatchTransforms() error {
	_, err := p.linkPose(p.Mission.Nav2.Robot)
	return err
}

// linkPose gives a subscription to TF whose sample is the pose of one pair of frames.
func (p *Plan) linkPose(pair tf.Pair) (int, error) {
	t, err := p.Mission.Types.Message(tf.MessageType)
	if err != nil {
		return 0, err
	}
	index := p.linkFeed(tf.Topic, t, transport.QoS{}, Feed{Kind: PoseFeed, Frames: pair})
	p.linkFeed(tf.StaticTopic, t, transport.QoS{Reliable: true, TransientLocal: true, Depth: staticDepth}, Feed{Kind: StaticFeed})
	return index, nil
}

// buildPoseCondition is buildCondition on such a subscription.
func (p *Plan) buildPoseCondition(b *executive.Builder, binding *mission.Condition) behavior {
	// The mission has looked the type up already.
	_, _ = p.linkPose(binding.Pose)
	p.feed = Feed{Kind: PoseFeed, Frames: binding.Pose}
	defer func() { p.feed = Feed{} }()
	return p.buildCondition(b, binding)
}

// Pose tells where one frame is in another, unless TF's word on that is older than the mission's pose_max_age.
func (c *Core) Pose(pair tf.Pair) (tf.Transform, error) {
	return c.Frames.Recent(pair, c.World, c.Plan.Mission.Nav2.PoseMaxAge)
}

// RobotPose is the Pose of the robot's base in the global frame.
func (c *Core) RobotPose() (tf.Transform, error) { return c.Pose(c.Plan.Mission.Nav2.Robot) }

// awaitsTransforms tells whether an error of Pose may only mean that TF's publishers have not been discovered yet.
func (c *Core) awaitsTransforms(topic int, err error) bool {
	return !errors.Is(err, tf.ErrTooOld) && c.World-c.Topics[topic].OpenedAt < c.Plan.Mission.Nav2.Timeouts.Server
}

func (c *Core) addTransforms(message *msgs.Message, static bool) {
	if message == nil {
		return
	}
	c.Frames.Add(message, c.World, static)
	for i := range c.Topics {
		if endpoint := &c.Plan.Topics[i]; endpoint.Feed.Kind == PoseFeed {
			c.samplePose(i, endpoint)
		}
	}
}

// samplePose dates a pose by its stalest link, so that news of other frames does not keep it fresh.
func (c *Core) samplePose(index int, endpoint *Endpoint[msgs.Type]) {
	pair, topic := endpoint.Feed.Frames, &c.Topics[index]
	pose, receivedAt, err := c.Frames.Lookup(pair, c.World)
	var sample *msgs.Message
	if err == nil {
		sample, err = endpoint.Type.New(map[string]any{"transforms": []map[string]any{{
			"header": map[string]any{"frame_id": pair.In}, "child_frame_id": pair.Of, "transform": pose.TransformFields(),
		}}})
	}
	if err != nil {
		c.sample(index, nil, err.Error())
	} else if receivedAt != topic.ReceivedAt || !sample.Equal(topic.Sample) {
		topic.Sample, topic.ReceivedAt, topic.Problem = sample, receivedAt, ""
		topic.Samples++
		c.reviewTopic(index)
	}
}
