package verify

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// modelNavigation chooses the model of a Nav2 leaf that acts on the robot.
func (w *world) modelNavigation(node *executive.NodeInfo) {
	switch leaf := w.Tree.Leaves[node.Node]; {
	case leaf.Kind == core.ActionLeaf:
		w.models[node.Node].replaces = leaf.Replaces
		w.standIn(node.Node, navigation, w.anyAction)
	case leaf.Kind == core.ServiceLeaf && node.Kind == executive.Condition:
		w.standIn(node.Node, navigation, w.anyPathCheck)
	case leaf.Kind == core.ServiceLeaf:
		w.standIn(node.Node, navigation, w.anyCall)
	default:
		w.replace(node.Node, w.cancelControl, nil)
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
