package core

import (
	"errors"
	"fmt"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/executive"
)

// TransformHistory subscribes to TF for LocateAt. Only then is the past of each link kept.
func (l *Linker) TransformHistory() (int, error) { return l.subscribeToTF(Feed{Kind: HistoryFeed}) }

// Lookup asks for a transform at a stamp, or for the newest if that is 0.
type Lookup struct {
	// Topic comes from Linker.TransformHistory.
	Topic         int
	Pair          tf.Pair
	Stamp, MaxAge time.Duration
	// MayWait is set while the node would rather wait than fail.
	MayWait bool
}

// LocateAt is Locate as tf2 does it, with every link taken at one stamp, which it also gives.
func LocateAt(c *executive.Context, l Lookup) (tf.Transform, time.Duration, executive.Status) {
	core := coreOf(c)
	core.reads.unrepeatable = true
	tooOld := func(stamp time.Duration) error {
		if age := core.clock.ROS - stamp; stamp != 0 && age > l.MaxAge {
			return fmt.Errorf("the pose of %q in %q is %w by its stamp: %v, with a limit of %v",
				l.Pair.Of, l.Pair.In, tf.ErrTooOld, age.Round(time.Millisecond), l.MaxAge)
		}
		return nil
	}
	if err := tooOld(l.Stamp); err != nil {
		return tf.Transform{}, 0, FailForPose(c, err)
	}
	pose, stamp, err := core.inputs.Frames.At(l.Pair, l.Stamp)
	if err == nil {
		err = tooOld(stamp)
	}
	if err == nil {
		// A stamp that lies ahead, or is 0, does not show that its publisher has gone quiet.
		_, err = core.inputs.Frames.Recent(l.Pair, core.world, l.MaxAge)
	}
	discovering := core.world-core.inputs.Topics[l.Topic].OpenedAt < core.setup.Poses.Discovery
	switch {
	case err == nil:
		return pose, stamp, executive.Success
	case errors.Is(err, tf.ErrForgotten) && l.Stamp != 0:
	case l.MayWait, discovering && errors.Is(err, tf.ErrUnconnected):
		return tf.Transform{}, 0, executive.Running
	}
	return tf.Transform{}, 0, FailForPose(c, err)
}

// FailForPose reports why a node has no pose, and gives Failure.
func FailForPose(c *executive.Context, cause error) executive.Status {
	coreOf(c).notify(Notice{Kind: LeafFailed, Node: c.Node(), Reason: NoPose, Text: cause.Error()})
	return executive.Failure
}
