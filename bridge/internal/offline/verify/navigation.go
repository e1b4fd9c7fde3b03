package verify

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// modelNavigation chooses the model of a Nav2 node, and tells whether it is one. Those that look at messages get stand-ins.
func (w *world) modelNavigation(node *executive.NodeInfo) bool {
	const success, failure, running = executive.Success, executive.Failure, executive.Running
	var tick tickFunc
	switch node.ID {
	case "PipelineSequence", "RecoveryNode", "RoundRobin", "RateController":
		return true
	case "CancelControl":
		w.replace(node.Node, w.cancelControl, nil)
		return true
	case "ClearEntireCostmap":
		tick = w.anyCall
	case "IsPathValid":
		tick = w.anyPathCheck
	case "ControllerSelector", "PlannerSelector":
		tick = w.returning(success, failure)
		if fallback := attribute(node, "default_controller") + attribute(node, "default_planner"); fallback != "" && fallback[0] != '{' {
			tick = w.returning(success)
		}
	case "GoalUpdated", "GlobalUpdatedGoal", "PathExpiringTimer":
		tick = w.returning(failure, success)
	case "WouldAControllerRecoveryHelp", "WouldAPlannerRecoveryHelp", "TruncatePath":
		tick = w.returning(success, failure)
	case "RemovePassedGoals":
		tick = w.returning(success, failure, running)
	case "GoalUpdater":
		tick = w.gate(nil, nil)
	case "SpeedController", "GoalUpdatedController":
		tick = w.gate([]executive.Status{running}, nil)
	case "DistanceController":
		tick = w.gate([]executive.Status{running, failure}, []executive.Status{failure})
	case "PathLongerOnApproach":
		tick = w.gate([]executive.Status{success}, []executive.Status{success})
	default:
		if w.Tree.Leaves[node.Node].Kind != core.ActionLeaf {
			return false
		}
		tick, w.models[node.Node].replaces = w.anyAction, node.ID == "FollowPath"
	}
	w.standIn(node.Node, navigation, tick)
	return true
}

// gate passes on its child's result, or gives one of its own in place of starting the child, or of ticking it on.
func (w *world) gate(beforeStart, whileRunning []executive.Status) tickFunc {
	return func(c *executive.Context) executive.Status {
		w.writeArbitrary(c)
		own := beforeStart
		if c.ChildStatus(0) == executive.Running {
			own = whileRunning
		}
		if len(own) > 0 && w.maybe() {
			return w.answer(c, own...)
		}
		return c.TickChild(0)
	}
}

// cancelControl runs itself, once the goals that it may cancel have had their chance to end first.
func (w *world) cancelControl(c *executive.Context) executive.Status {
	for i := range w.Tracker.Goals {
		if g := &w.Tracker.Goals[i]; g.Claim == goals.Wanted {
			w.deliverAnswersTo(executive.NodeID(g.Owner))
		}
	}
	return w.probe.TickOwn(c)
}

// anyPathCheck may call on any tick, which matters only to an invariant that names it.
func (w *world) anyPathCheck(c *executive.Context) executive.Status {
	if len(w.limiting[c.Node()]) > 0 && w.maybe() {
		w.HaltCall(c.Node())
		w.send(c)
	}
	result := w.answer(c, executive.Success, executive.Failure, executive.Running)
	if result == executive.Success {
		w.LeafSucceeded(c.Node())
	}
	return result
}
