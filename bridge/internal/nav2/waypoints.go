package nav2

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// These nodes take a list of poses or a nav_msgs/Goals, and write a list.
func (l library) registerWaypointNodes() {
	add(l, bt.Spec{
		ID: "RemovePassedGoals", Kind: bt.Action, Traits: sensor(success | failure | running),
		Example: `input_goals="{goals}"`,
		Doc:     "Drops the leading goals that the robot is close to, and always keeps the last. It fails without a pose.",
	}, l.buildRemovePassedGoals)
	add(l.only(sinceKilted), bt.Spec{
		ID: "AppendGoalPoseToGoals", Kind: bt.Action, Traits: sensor(success),
		Example: `input_goals="{goals}" goal_pose="{goal}"`, Doc: "Adds a pose to the end of a list.",
	}, buildAppendGoal)
	add(l.only(sinceKilted), bt.Spec{
		ID: "GetNextFewGoals", Kind: bt.Action, Traits: sensor(success | failure),
		Example: `input_goals="{goals}" num_goals="2"`,
		Doc:     "Writes the first few poses of a list. It fails if there are none.",
	}, buildNextGoals)
	add(l.only(sinceKilted), bt.Spec{
		ID: "ExtractRouteNodesAsGoals", Kind: bt.Action, Traits: sensor(success | failure), Example: `route="{route}"`,
		Doc: "Writes a pose for each node of a route. It fails if there are none.",
	}, buildRouteGoals)
}

// waypointStatuses are the ports through which a node tells the navigator what became of each goal.
type waypointStatuses struct {
	input  bt.InPort[bt.Value]
	output bt.OutPort[bt.Value]
	of     *msgs.Type
}

func (l library) waypointPorts(b *bt.Builder) (w waypointStatuses) {
	const input, output = "input_waypoint_statuses", "output_waypoint_statuses"
	if l.hasPort(b, sinceKilted, input) {
		w.input = bt.In(b, input, bt.Value{}, "a list of nav2_msgs/WaypointStatus")
		if _, given := b.Attribute(input); given {
			w.of = leaf.MessageType(b, "nav2_msgs/msg/WaypointStatus")
		}
	}
	if l.hasPort(b, sinceKilted, output) {
		w.output = bt.Out[bt.Value](b, output, "that list, with the dropped goals marked")
	}
	return w
}

// mark gives each goal a status. It reports false, and writes nothing, if one is not pending in the list.
func (w waypointStatuses) mark(c *bt.Context, goals []*msgs.Message, status string) bool {
	list, _ := w.input.Lookup(c)
	if list.IsNone() {
		return true
	}
	if len(goals) == 0 {
		w.output.Set(c, list)
		return true
	}
	statuses := decodeList(c, w.of, list)
	for _, goal := range goals {
		i := slices.IndexFunc(statuses, func(s *msgs.Message) bool {
			return s.Int("waypoint_status") == 0 && s.Message("waypoint_pose").Equal(goal)
		})
		if i < 0 {
			return false
		}
		statuses[i] = with(c, statuses[i], "waypoint_status", status)
	}
	w.output.Set(c, values.Of(statuses))
	return true
}

func (l library) buildRemovePassedGoals(b *bt.Builder) stateless {
	input := newPosesPort(b, "input_goals", "a list of poses")
	radius := bt.In(b, "radius", 0.5, "metres within which a goal is passed")
	output := bt.Out[bt.Value](b, "output_goals", "the goals that are left")
	frames, statuses := l.newLocator(b), l.waypointPorts(b)
	return ticking(func(c *bt.Context) bt.Status {
		goals, passed := input.get(c), 0
		if len(goals) > 0 {
			robot, found := frames.robot(c, frameOf(goals[0]))
			if found != bt.Success {
				return found
			}
			for passed < len(goals)-1 && robot.Distance(poseOf(goals[passed])) <= radius.Get(c) {
				passed++
			}
		}
		if !statuses.mark(c, goals[:passed], "COMPLETED") {
			return bt.Failure
		}
		output.Set(c, input.from(c, passed))
		return bt.Success
	})
}

func buildAppendGoal(b *bt.Builder) stateless {
	input, pose := newPosesPort(b, "input_goals", "a list of poses"), newMessagePort(b, "goal_pose", poseType, "the pose")
	output := bt.Out[bt.Value](b, "output_goals", "the longer list")
	return ticking(func(c *bt.Context) bt.Status {
		output.Set(c, values.Of(append(input.orEmpty(c), pose.get(c))))
		return bt.Success
	})
}

func buildNextGoals(b *bt.Builder) stateless {
	input, count := newPosesPort(b, "input_goals", "a list of poses"), bt.Required[uint](b, "num_goals", "how many")
	output := bt.Out[bt.Value](b, "output_goals", "the shorter list")
	return ticking(func(c *bt.Context) bt.Status {
		goals := input.orEmpty(c)
		if len(goals) > 0 {
			output.Set(c, values.Of(goals[:min(count.Get(c), uint(len(goals)))]))
		}
		return verdict(len(goals) > 0)
	})
}

func buildRouteGoals(b *bt.Builder) stateless {
	input := newMessagePort(b, "route", "nav2_msgs/msg/Route", "the route that ComputeRoute wrote")
	output, of := bt.Out[bt.Value](b, "goals", "a list of poses"), leaf.MessageType(b, poseType)
	return ticking(func(c *bt.Context) bt.Status {
		route := input.orEmpty(c)
		var goals []*msgs.Message
		for _, node := range route.Messages("nodes") {
			pose := tf.Planar(node.Float("position.x"), node.Float("position.y"), 0)
			goals = append(goals, leaf.New(c, of, map[string]any{"header": route.Message("header"), "pose": pose.PoseFields()}))
		}
		if len(goals) > 0 {
			output.Set(c, values.Of(goals))
		}
		return verdict(len(goals) > 0)
	})
}
