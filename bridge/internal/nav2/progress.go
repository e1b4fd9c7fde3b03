package nav2

import (
	"math"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// These nodes ask where the robot is on a path.
func (l library) registerProgressNodes() {
	located := sensor(success | failure | running)
	add(l, bt.Spec{
		ID: "TruncatePathLocal", Kind: bt.Action, Traits: located, Example: `input_path="{path}"`,
		Doc: "Keeps the part of a path that is round the robot. It fails without a pose.",
	}, l.buildTruncatePathLocal)
	add(l.only(sinceLyrical), bt.Spec{
		ID: "IsGoalNearby", Kind: bt.Condition, Traits: located, Example: `path="{path}"`,
		Doc: "Succeeds if less than some distance of a path is left.",
	}, l.buildIsGoalNearby)
	add(l.only(sinceLyrical), bt.Spec{
		ID: "IsWithinPathTrackingBounds", Kind: bt.Condition, Traits: sensor(success | failure),
		Example: `tracking_feedback="{tracking}"`,
		Doc:     "Fails when FollowPath's feedback has the robot too far off its path. With no feedback it succeeds.",
	}, buildTrackingBounds)
}

func posesOf(stamped []*msgs.Message) []tf.Transform {
	poses := make([]tf.Transform, len(stamped))
	for i := range poses {
		poses[i] = poseOf(stamped[i])
	}
	return poses
}

// beyond walks from a pose by steps of 1 or -1, to the first that is more than a distance along, or off the end.
func beyond(poses []tf.Transform, from, step int, distance float64) int {
	at := from + step
	for walked := 0.0; 0 <= at && at < len(poses); at += step {
		walked += poses[at].Distance(poses[at-step])
		if walked > distance {
			break
		}
	}
	return at
}

// pathSearch finds the pose of a path that is nearest to the robot. With a limited reach it goes on from the
// last one found, so that a path that crosses itself is followed in order.
type pathSearch struct{ path bt.Slot }

func (s pathSearch) nearest(
	c *bt.Context, last *int64, path *msgs.Message, poses []tf.Transform, reach float64, far func(tf.Transform) float64,
) int {
	if math.IsInf(reach, 1) || !values.Same(values.Of(path), s.path.Get(c)) {
		s.path.Set(c, values.Of(path))
		*last = 0
	}
	best := int(*last)
	for i, end := best+1, beyond(poses, best, 1, reach); i < end; i++ {
		if far(poses[i]) < far(poses[best]) {
			best = i
		}
	}
	*last = int64(best)
	return best
}

func (l library) buildTruncatePathLocal(b *bt.Builder) bt.Behavior[int64] {
	input := newMessagePort(b, "input_path", pathType, "the whole path")
	given := optionalMessagePort(b, "pose", poseType, "a pose in place of the robot's")
	forward := bt.In(b, "distance_forward", 8.0, "metres of path to keep ahead")
	backward := bt.In(b, "distance_backward", 4.0, "metres of path to keep behind")
	weight := bt.In(b, "angular_distance_weight", 0.0, "metres that a radian counts for, in finding the nearest pose")
	reach := bt.In(b, "max_robot_pose_search_dist", math.Inf(1), "metres of path in which to look for the nearest pose")
	bt.In(b, "transform_tolerance", 0.2, "unused: pose_max_age decides")
	output, search := bt.Out[bt.Value](b, "output_path", "the part that is kept"), pathSearch{b.Slot()}
	frames := locator{topic: l.transforms(b), global: func(*bt.Context) string { return l.settings.Robot.In }}
	for name, set := range map[string]distroSet{"robot_frame": ^sinceLyrical, "robot_base_frame": sinceLyrical} {
		if l.is(set) {
			frames.base = framePort(b, name, l.settings.Robot.Of)
		}
	}
	return bt.Behavior[int64]{Tick: func(c *bt.Context, last *int64) bt.Status {
		path, robot, found := input.orEmpty(c), tf.Transform{}, bt.Failure
		switch {
		case given.isSet(c):
			robot, found = poseOf(given.get(c)), bt.Success
		case frameOf(path) != "" || path.Len("poses") > 0:
			robot, found = frames.robot(c, frameOf(path))
		}
		if found != bt.Success {
			return found
		}
		if stamped := path.Messages("poses"); len(stamped) > 0 {
			poses, ahead, perRadian := posesOf(stamped), forward.Get(c), weight.Get(c)
			if ahead < 0 && l.is(sinceLyrical) {
				ahead = math.Inf(1)
			}
			at := search.nearest(c, last, path, poses, reach.Get(c), func(pose tf.Transform) float64 {
				return math.Hypot(robot.Distance(pose), perRadian*math.Remainder(robot.Yaw()-pose.Yaw(), 2*math.Pi))
			})
			path = with(c, path, "poses", stamped[beyond(poses, at, -1, backward.Get(c))+1:beyond(poses, at, 1, ahead)])
		}
		output.Set(c, values.Of(path))
		return bt.Success
	}}
}

func (l library) buildIsGoalNearby(b *bt.Builder) bt.Behavior[int64] {
	input := newMessagePort(b, "path", pathType, "the planned path")
	threshold := bt.In(b, "proximity_threshold", 1.0, "metres of path")
	reach := bt.In(b, "max_robot_pose_search_dist", -1.0, "metres of path in which to look for the robot, or -1 for all")
	frames, search := l.newLocator(b), pathSearch{b.Slot()}
	return bt.Behavior[int64]{Tick: func(c *bt.Context, last *int64) bt.Status {
		path := input.orEmpty(c)
		if path.Len("poses") == 0 {
			return bt.Failure
		}
		robot, found := frames.robot(c, frameOf(path))
		if found != bt.Success {
			return found
		}
		stamped, within := path.Messages("poses"), reach.Get(c)
		if within < 0 {
			within = math.Inf(1)
		}
		at := search.nearest(c, last, path, posesOf(stamped), within, robot.Distance)
		return verdict(pathLength(stamped[at:]) < threshold.Get(c))
	}}
}

func buildTrackingBounds(b *bt.Builder) stateless {
	left, right := bt.In(b, "max_error_left", 0.5, "metres"), bt.In(b, "max_error_right", 0.5, "metres")
	heading := bt.In(b, "max_error_heading", 3.14, "radians")
	input := newMessagePort(b, "tracking_feedback", "nav2_msgs/msg/TrackingFeedback", "the entry that FollowPath writes")
	return ticking(func(c *bt.Context) bt.Status {
		feedback := input.orEmpty(c)
		aside, turned := feedback.Float("position_tracking_error"), feedback.Float("heading_tracking_error")
		return verdict(-math.Abs(right.Get(c)) <= aside && aside <= math.Abs(left.Get(c)) &&
			math.Abs(turned) <= math.Abs(heading.Get(c)))
	})
}
