package nav2

import (
	"fmt"
	"math"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

func (l library) registerPathNodes() {
	add(l, "TruncatePath", bt.Action, sensor(success),
		"Ends a path a distance short of its goal, facing the goal.", l.buildTruncatePath)
	add(l, "PathExpiringTimer", bt.Condition, sensor(success|failure),
		"Succeeds once each time that a path has gone unchanged for some seconds.", l.buildPathExpiringTimer)
	add(l, "PathLongerOnApproach", bt.Decorator, gate(bt.Senses, success),
		"Runs its child when, close to the goal, a new path is much longer than the last. Otherwise it succeeds without ticking the child.", l.buildPathLonger)
}

func poseOf(stamped *msgs.Message) tf.Transform { return tf.OfPose(stamped.Message("pose")) }

// PathLength adds up the steps between poses, on the floor.
func PathLength(poses []*msgs.Message) (length float64) {
	for i := 1; i < len(poses); i++ {
		length += poseOf(poses[i-1]).Distance(poseOf(poses[i]))
	}
	return length
}

func (l library) buildTruncatePath(b *bt.Builder) stateless {
	input := newMessagePort(b, "input_path", pathType, "the whole path")
	distance := bt.In(b, "distance", 1.0, "metres in a straight line")
	output := bt.Out[bt.Value](b, "output_path", "the shorter path")
	return stateless{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
		path := input.orEmpty(c)
		if poses := path.Messages("poses"); len(poses) > 0 {
			last := len(poses) - 1
			goal := poseOf(poses[last])
			for last > 1 && poseOf(poses[last]).Distance(goal) < distance.Get(c) {
				last--
			}
			end := poseOf(poses[last])
			facing := tf.Planar(end.X, end.Y, math.Atan2(goal.Y-end.Y, goal.X-end.X))
			facing.Z = end.Z
			poses[last] = with(c, poses[last], "pose", facing.PoseFields())
			path = with(c, path, "poses", poses[:last+1])
		}
		output.Set(c, values.Of(path))
		return bt.Success
	}}
}

func (l library) buildPathExpiringTimer(b *bt.Builder) stateless {
	lifetime := bt.In(b, "seconds", 1.0, "how long a path lasts")
	path := newMessagePort(b, "path", pathType, "the path to watch")
	seen, timer := b.Slot(), b.Timer()
	return stateless{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
		current := values.Of(path.orEmpty(c))
		changed := !values.Same(current, seen.Get(c))
		expired := !changed && timer.Expired(c)
		if changed || expired {
			seen.Set(c, current)
			timer.Start(c, seconds(lifetime.Get(c)))
		}
		return verdict(expired)
	}}
}

func (l library) buildPathLonger(b *bt.Builder) stateless {
	port := newMessagePort(b, "path", pathType, "the planned path")
	proximity := bt.In(b, "prox_len", 3.0, "metres of path left within which it applies")
	factor := bt.In(b, "length_factor", 2.0, "how many times longer the new path must be")
	stored := b.Slot()
	isDetour := func(c *bt.Context, old, path *msgs.Message) bool {
		if old.Len("poses") == path.Len("poses") {
			return false
		}
		before, after := old.Messages("poses"), path.Messages("poses")
		if len(before) == 0 || len(after) == 0 || poseOf(before[len(before)-1]) != poseOf(after[len(after)-1]) {
			return false
		}
		left := PathLength(before)
		return left < proximity.Get(c) && PathLength(after) > factor.Get(c)*left
	}
	return stateless{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
		path, result := port.orEmpty(c), bt.Success
		if old, ok := values.Message(stored.Get(c)); ok && isDetour(c, old, path) {
			result = c.TickChild(0)
		}
		if result.Finished() {
			stored.Set(c, values.Of(path))
		}
		return result
	}}
}

func (l library) registerRemovePassedGoals() {
	const doc = "Drops the leading goals that the robot is close to, and always keeps the last. It fails without a pose."
	add(l, "RemovePassedGoals", bt.Action, sensor(success|failure|running), doc, func(b *bt.Builder) stateless {
		input := bt.Required[bt.Value](b, "input_goals", "a list of poses")
		radius := bt.In(b, "radius", 0.5, "metres within which a goal is passed")
		output := bt.Out[bt.Value](b, "output_goals", "the goals that are left")
		// As in Nav2, global_frame is unused: the first goal's frame counts.
		_, base := l.framePorts(b)
		pose, topic := leaf.MessageType(b, poseType), l.transforms(b)
		return stateless{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			goals := input.Get(c)
			list, isList := goals.List()
			if !isList {
				return c.Fault(fmt.Errorf("input_goals is %v, not a list of poses", goals))
			}
			passed := 0
			if list.Len() > 0 {
				goal := func(i int) *msgs.Message { return leaf.Build(c, pose, list.Index(i)) }
				robot, found := core.Locate(c, topic, tf.Pair{Of: base(c), In: goal(0).Text("header.frame_id")})
				if found != bt.Success {
					return found
				}
				for passed < list.Len()-1 && robot.Distance(poseOf(goal(passed))) <= radius.Get(c) {
					passed++
				}
			}
			output.Set(c, tail(goals, passed))
			return bt.Success
		}}
	})
}

func tail(items bt.Value, from int) bt.Value {
	if from == 0 {
		return items
	}
	list, _ := items.List()
	rest := make([]bt.Value, list.Len()-from)
	for i := range rest {
		rest[i] = list.Index(from + i)
	}
	return bt.NewList(rest...)
}
