package nav2

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

func (l library) registerPathNodes() {
	add(l, bt.Spec{
		ID: "TruncatePath", Kind: bt.Action, Traits: sensor(success), Example: `input_path="{path}"`,
		Doc: "Ends a path a distance short of its goal, facing the goal.",
	}, l.buildTruncatePath)
	add(l, bt.Spec{
		ID: "PathExpiringTimer", Kind: bt.Condition, Traits: sensor(success | failure), Example: `path="{path}"`,
		Doc: "Succeeds once each time that a path has gone unchanged for some seconds.",
	}, l.buildPathExpiringTimer)
	add(l, bt.Spec{
		ID: "PathLongerOnApproach", Kind: bt.Decorator, Traits: gate(bt.Senses, success), Example: `path="{path}"`,
		Doc: "Runs its child when, close to the goal, a new path is much longer than the last. " +
			"Otherwise it succeeds without ticking the child.",
	}, l.buildPathLonger)
	add(l, bt.Spec{
		ID: "GetPoseFromPath", Kind: bt.Action, Traits: sensor(success | failure), Example: `path="{path}"`,
		Doc: "Writes one pose of a path. It fails if there is no such pose.",
	}, buildGetPoseFromPath)
	add(l.only(sinceJazzy), bt.Spec{
		ID: "ConcatenatePaths", Kind: bt.Action, Traits: sensor(success | failure),
		Example: `input_path1="{path}" input_path2="{path}"`, Doc: "Joins two paths. It fails if both are empty.",
	}, buildConcatenatePaths)
}

// pathLength adds up the steps between poses, on the floor.
func pathLength(poses []*msgs.Message) (length float64) {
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
		left := pathLength(before)
		return left < proximity.Get(c) && pathLength(after) > factor.Get(c)*left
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

func buildGetPoseFromPath(b *bt.Builder) stateless {
	input := newMessagePort(b, "path", pathType, "a path")
	index, output := bt.In(b, "index", 0, "from 0, or from -1 for the last"), bt.Out[bt.Value](b, "pose", "that pose")
	return ticking(func(c *bt.Context) bt.Status {
		path, at := input.orEmpty(c), index.Get(c)
		if at < 0 {
			at += path.Len("poses")
		}
		if at < 0 || at >= path.Len("poses") {
			return bt.Failure
		}
		pose := path.Message(fmt.Sprintf("poses[%d]", at))
		output.Set(c, values.Of(with(c, pose, "header.frame_id", cmp.Or(frameOf(pose), frameOf(path)))))
		return bt.Success
	})
}

func buildConcatenatePaths(b *bt.Builder) stateless {
	head := newMessagePort(b, "input_path1", pathType, "a path")
	tail := newMessagePort(b, "input_path2", pathType, "the next")
	output := bt.Out[bt.Value](b, "output_path", "both")
	return ticking(func(c *bt.Context) bt.Status {
		path, rest := head.orEmpty(c), tail.orEmpty(c)
		poses := slices.Concat(path.Messages("poses"), rest.Messages("poses"))
		if len(poses) == 0 {
			return bt.Failure
		}
		if frameOf(path) == "" && tf.Stamp(path) == 0 {
			path = rest
		}
		output.Set(c, values.Of(with(c, path, "poses", poses)))
		return bt.Success
	})
}
