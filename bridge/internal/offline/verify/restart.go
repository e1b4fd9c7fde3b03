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
func (in *interruptions) chooseRestart() {
	in.about(0, Restarts)
	in.restarted = in.restarts && in.Machine.Status(0) == executive.Running && in.maybe()
	if in.restarted {
		in.happen(Happening{Kind: Restarts})
		clear(in.guards.heard)
	}
}

// restartUnticked has the leaves that the tick has passed over meet the restart too.
func (in *interruptions) restartUnticked() {
	if !in.restarted {
		return
	}
	var owners []executive.NodeID
	for i := range in.Tracker.Goals {
		if g := &in.Tracker.Goals[i]; g.Claim != goals.Halted && g.ID <= in.earlierGoals {
			owners = append(owners, executive.NodeID(g.Owner))
		}
	}
	for _, call := range in.Calls.Open {
		owners = append(owners, call.Node)
	}
	for _, node := range owners {
		// A leaf with its own tick may drop what it has, and send again, whenever it likes.
		if !in.models[node].hasOwnTick {
			in.servers.deliverAnswersTo(node)
		}
	}
}

// unjudgedMessage says how a restart may publish an invariant's message with no tick to decide on it, if it may.
func unjudgedMessage(tree *core.Tree, rule *invariants.Invariant) string {
	acting := rule.Leaves(invariants.Acting)
	for _, node := range rule.Leaves(invariants.Acting, invariants.Awaited) {
		switch name := tree.Nodes[node].Name; {
		case tree.Leaves[node].Publisher == nil:
		case tree.Repeats(node, core.PublisherLeaf) && slices.Contains(acting, node):
			return name + " has on_restart: repeat, so a restart may publish its message again whatever the tree does"
		case catchesHalt(tree, node):
			return name + " is under catch_on_halt, so a signal publishes its message, and the restart forgets that"
		}
	}
	return ""
}

// catchesHalt tells whether a node is in the last child of a TryCatch that may tick it when halted.
func catchesHalt(tree *core.Tree, node executive.NodeID) bool {
	catches := func(a executive.Attribute) bool { return a.Name == "catch_on_halt" && a.Value != "false" }
	for ; tree.Nodes[node].Parent != executive.NoNode; node = tree.Nodes[node].Parent {
		parent := &tree.Nodes[tree.Nodes[node].Parent]
		if node == parent.Children[len(parent.Children)-1] && slices.ContainsFunc(parent.Attributes, catches) {
			return true
		}
	}
	return false
}
