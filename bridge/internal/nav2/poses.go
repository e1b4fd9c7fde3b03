package nav2

import (
	"cmp"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

func (l library) registerPoseNodes() {
	located := sensor(success | failure | running)
	add(l, bt.Spec{
		ID: "GoalReached", Kind: bt.Condition, Traits: located, Example: `goal="{goal}"`,
		Doc: "Succeeds while the robot is within goal_reached_tol of a pose.",
	}, l.buildGoalReached)
	add(l, bt.Spec{
		ID: "DistanceTraveled", Kind: bt.Condition, Traits: located,
		Doc: "Succeeds once each time that the robot is a distance from where it started or last succeeded.",
	}, l.buildDistanceTraveled)
	add(l, bt.Spec{
		ID: "TransformAvailable", Kind: bt.Condition, Traits: sensor(success | failure),
		Example: `child="base_link" parent="map"`, Doc: "Succeeds once TF has linked two frames, and from then on.",
	}, l.buildTransformAvailable)
	add(l.only(sinceJazzy), bt.Spec{
		ID: "GetCurrentPose", Kind: bt.Action, Traits: located, Doc: "Writes the robot's pose. It fails without one.",
	}, l.buildGetCurrentPose)
	add(l.only(sinceJazzy), bt.Spec{
		ID: "ArePosesNear", Kind: bt.Condition, Traits: located, Example: `ref_pose="{goal}" target_pose="0;0"`,
		Doc: "Succeeds if two poses are within a tolerance on the floor.",
	}, l.buildArePosesNear)
}

// locator asks TF for poses, by a node's frames.
type locator struct {
	topic        int
	global, base func(*bt.Context) string
}

// newLocator declares the ports global_frame and robot_base_frame.
func (l library) newLocator(b *bt.Builder) locator {
	robot := l.settings.Robot
	global, base := framePort(b, "global_frame", robot.In), framePort(b, "robot_base_frame", robot.Of)
	return locator{l.transforms(b), global, base}
}

// transforms subscribes to TF, for core.Locate.
func (l library) transforms(b *bt.Builder) int {
	topic, err := linker(b).Transforms(l.settings.Robot)
	if err != nil {
		b.Errorf("", "%v", err)
	}
	return topic
}

func framePort(b *bt.Builder, name, fallback string) func(*bt.Context) string {
	b.OmitEmpty(name)
	port := bt.In(b, name, fallback, "a frame of TF")
	return func(c *bt.Context) string { return cmp.Or(port.Get(c), fallback) }
}

// robot gives the robot's pose in a frame, or in the global one for none. The status is as from core.Locate.
func (t locator) robot(c *bt.Context, frame string) (tf.Transform, bt.Status) {
	return core.Locate(c, t.topic, tf.Pair{Of: t.base(c), In: cmp.Or(frame, t.global(c))})
}

func frameOf(stamped *msgs.Message) string { return stamped.Text("header.frame_id") }

func poseOf(stamped *msgs.Message) tf.Transform { return tf.OfPose(stamped.Message("pose")) }

func (l library) buildGoalReached(b *bt.Builder) stateless {
	port, frames := newMessagePort(b, "goal", poseType, "the pose to reach"), l.newLocator(b)
	return ticking(func(c *bt.Context) bt.Status {
		goal := port.get(c)
		robot, found := frames.robot(c, frameOf(goal))
		if found != bt.Success {
			return found
		}
		return verdict(robot.Distance(poseOf(goal)) <= l.settings.GoalTolerance)
	})
}

type departure struct {
	From  tf.Transform
	Known int64
}

func (l library) buildDistanceTraveled(b *bt.Builder) bt.Behavior[departure] {
	distance, frames := bt.In(b, "distance", 1.0, "metres in a straight line"), l.newLocator(b)
	return bt.Behavior[departure]{Tick: func(c *bt.Context, s *departure) bt.Status {
		if restarts(c) {
			*s = departure{}
		}
		robot, found := frames.robot(c, "")
		if found != bt.Success {
			return found
		}
		travelled := s.Known == 1 && robot.Distance(s.From) >= distance.Get(c)
		if travelled || s.Known == 0 {
			*s = departure{robot, 1}
		}
		return verdict(travelled)
	}}
}

func (l library) buildTransformAvailable(b *bt.Builder) bt.Behavior[bool] {
	child, parent := bt.Required[string](b, "child", "a frame of TF"), bt.Required[string](b, "parent", "another")
	l.transforms(b)
	return bt.Behavior[bool]{Tick: func(c *bt.Context, found *bool) bt.Status {
		if !*found {
			_, err := core.ViewOf(c).Pose(tf.Pair{Of: child.Get(c), In: parent.Get(c)})
			*found = err == nil
		}
		return verdict(*found)
	}}
}

func (l library) buildGetCurrentPose(b *bt.Builder) stateless {
	frames, of := l.newLocator(b), leaf.MessageType(b, poseType)
	output := bt.Out[bt.Value](b, "current_pose", "the pose, in the global frame")
	return ticking(func(c *bt.Context) bt.Status {
		robot, found := frames.robot(c, "")
		if found == bt.Success {
			header := map[string]any{"stamp": leaf.Now(c), "frame_id": frames.global(c)}
			output.Set(c, leaf.Value(leaf.New(c, of, map[string]any{"header": header, "pose": robot.PoseFields()})))
		}
		return found
	})
}

func (l library) buildArePosesNear(b *bt.Builder) stateless {
	ports := [2]*messagePort{
		newMessagePort(b, "ref_pose", poseType, "a pose"), newMessagePort(b, "target_pose", poseType, "another"),
	}
	tolerance := bt.In(b, "tolerance", 0.5, "metres")
	global, topic := framePort(b, "global_frame", l.settings.Robot.In), l.transforms(b)
	return ticking(func(c *bt.Context) bt.Status {
		stamped := [2]*msgs.Message{ports[0].get(c), ports[1].get(c)}
		var poses [2]tf.Transform
		for i, one := range stamped {
			poses[i] = poseOf(one)
			if frame := cmp.Or(frameOf(one), global(c)); frameOf(stamped[0]) != frameOf(stamped[1]) && frame != global(c) {
				origin, found := core.Locate(c, topic, tf.Pair{Of: frame, In: global(c)})
				if found != bt.Success {
					return found
				}
				poses[i] = origin.Apply(poses[i])
			}
		}
		return verdict(poses[0].Distance(poses[1]) <= tolerance.Get(c))
	})
}
