package verify

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/invariants"
	"github.com/espalier-bt/espalier/executive"
)

// A restart comes between two ticks. The state that it finds may be older than the last tick, but nothing has
// started since that state, so it is a restart after an earlier tick. Unlike a pause it also ends calls, and makes
// every topic silent again. Each leaf meets it when the tick first looks at its answers, which may have come before.

// chooseRestart comes before each tick.
func (w *world) chooseRestart() {
	w.about(0, Restarts)
	w.restarted = w.restarts && w.Machine.Status(0) == executive.Running && w.maybe()
	if w.restarted {
		w.happen(Happening{Kind: Restarts})
		clear(w.heard)
	}
}

// restartUnticked has the leaves that the tick has passed over meet the restart too.
func (w *world) restartUnticked() {
	if !w.restarted {
		return
	}
	var owners []executive.NodeID
	for i := range w.Tracker.Goals {
		if g := &w.Tracker.Goals[i]; g.Claim != goals.Halted && g.ID <= w.earlierGoals {
			owners = append(owners, executive.NodeID(g.Owner))
		}
	}
	for _, call := range w.Calls.Open {
		owners = append(owners, call.Node)
	}
	for _, node := range owners {
		// A leaf with its own tick may drop what it has, and send again, whenever it likes.
		if !w.models[node].hasOwnTick {
			w.deliverAnswersTo(node)
		}
	}
}

// repeatedPublisher names a publisher of an invariant whose message a restart may repeat. No tick decides on that.
func repeatedPublisher(tree *core.Tree, rule *invariants.Invariant) string {
	leaves := rule.Leaves(invariants.Acting)
	i := slices.IndexFunc(leaves, func(node executive.NodeID) bool {
		return tree.Leaves[node].Publisher != nil && tree.Repeats(node, core.PublisherLeaf)
	})
	if i < 0 {
		return ""
	}
	return tree.Nodes[leaves[i]].Name
}
