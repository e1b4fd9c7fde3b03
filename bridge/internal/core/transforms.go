package core

import (
	"errors"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/conditions"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// staticDepth is that of tf2's listener: each static broadcaster has one message to give.
const staticDepth = 100

// PoseLimits say which poses from TF count.
type PoseLimits struct {
	MaxAge time.Duration
	// Discovery is how long a leaf waits for TF's publishers to be found.
	Discovery time.Duration
}

// Transforms subscribes to TF, and gives a topic whose sample is the pose of one pair of frames.
func (l *Linker) Transforms(pair tf.Pair) (int, error) {
	return l.subscribeToTF(Feed{Kind: PoseFeed, Frames: pair})
}

func (l *Linker) subscribeToTF(feed Feed) (int, error) {
	t, err := l.Types.Message(tf.MessageType)
	if err != nil {
		return 0, err
	}
	index := l.Topic(tf.Topic, t, transport.QoS{}, feed)
	l.Topic(tf.StaticTopic, t, transport.QoS{Reliable: true, TransientLocal: true, Depth: staticDepth}, Feed{Kind: StaticFeed})
	return index, nil
}

// Pose tells where one frame is in another, unless TF's word on that is older than PoseLimits allow.
func (v View) Pose(pair tf.Pair) (tf.Transform, error) {
	return v.core.inputs.Frames.Recent(pair, v.core.world, v.core.setup.Poses.MaxAge)
}

// Locate gives a node a pose with Success, or Running while TF may still be starting
// up. Otherwise it reports the node's Failure. The topic comes from Linker.Transforms.
func Locate(c *executive.Context, topic int, pair tf.Pair) (tf.Transform, executive.Status) {
	core := coreOf(c)
	pose, err := ViewOf(c).Pose(pair)
	switch {
	case err == nil:
		return pose, executive.Success
	case !errors.Is(err, tf.ErrTooOld) && core.world-core.inputs.Topics[topic].OpenedAt < core.setup.Poses.Discovery:
		return pose, executive.Running
	}
	return pose, FailForPose(c, err)
}

func (r *readings) addTransforms(sample conditions.Sample, kind FeedKind) {
	if sample.Message == nil {
		return
	}
	if kind == HistoryFeed {
		r.Frames.Remember(sample.Message, sample.ReceivedAt)
	} else {
		r.Frames.Add(sample.Message, sample.ReceivedAt, kind == StaticFeed)
	}
	for i := range r.Topics {
		endpoint := &r.core.endpoints.Topics[i]
		if endpoint.Feed.Kind == PoseFeed && (!endpoint.IsLate || len(r.readers(i)) > 0) {
			r.samplePose(i, endpoint)
		}
	}
}

// samplePose dates a pose by its stalest link, so that news of other frames does not keep it fresh.
func (r *readings) samplePose(index int, endpoint *Endpoint[msgs.Type]) {
	pair, topic := endpoint.Feed.Frames, &r.Topics[index]
	pose, receivedAt, err := r.Frames.Lookup(pair, Never)
	sample := conditions.Sample{ReceivedAt: min(receivedAt, r.core.world), Timeless: receivedAt == Never}
	if err == nil {
		sample.Message, err = endpoint.Type.New(map[string]any{"transforms": []map[string]any{{
			"header": map[string]any{"frame_id": pair.In}, "child_frame_id": pair.Of, "transform": pose.TransformFields(),
		}}})
	}
	if err != nil {
		r.deliver(index, 0, conditions.Sample{Problem: err.Error(), ReceivedAt: r.core.world})
		return
	}
	if sample.Timeless && topic.Gone {
		// A chain of static links needs no publisher on /tf.
		r.countPublishers(index, 1, "")
	}
	last := topic.Last()
	if last == nil || last.ReceivedAt != sample.ReceivedAt || last.Timeless != sample.Timeless ||
		!sample.Message.Equal(last.Message) {
		r.deliver(index, 0, sample)
	}
}
