package check

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/lint"
)

// binding is a mission's leaf with what the rules can know of it before it is in a tree.
type binding struct {
	mission.Leaf
	effect  lint.Effect
	ageless bool
}

func bindingsOf(m *mission.Mission) map[string]*binding {
	bindings := map[string]*binding{}
	for _, leaf := range m.Leaves() {
		bindings[leaf.ID.Value] = &binding{Leaf: leaf}
	}
	for _, c := range m.Conditions {
		b := bindings[c.ID.Value]
		// A latched topic is published only on change, so its age says nothing.
		b.ageless = c.MaxAge == 0 && (c.QoS == nil || !c.QoS.TransientLocal)
		if c.Fresh {
			b.effect = lint.Brief
		}
	}
	for _, a := range m.Actions {
		bindings[a.ID.Value].effect = lint.Long
	}
	for _, s := range m.Services {
		bindings[s.ID.Value].effect = lint.Brief
	}
	for _, p := range m.Publishers {
		bindings[p.ID.Value].effect = lint.Instant
	}
	return bindings
}

func (b *binding) describe(plan *core.Plan, tree *core.Tree, node *executive.NodeInfo) lint.Leaf {
	leaf := lint.Leaf{Effect: b.effect, Ageless: b.ageless, Resource: resourceOf(plan, tree, node)}
	for _, port := range node.Ports {
		isReason := port.Name == core.ReasonKey && node.Kind == executive.Action && b.effect != lint.Instant
		if !isReason && !slices.Contains(b.Outputs, port.Name) {
			leaf.Inputs = append(leaf.Inputs, port.Name)
		}
	}
	return leaf
}

// describeNav2 describes a leaf that no binding makes: one of Nav2's, or else the user's own.
func describeNav2(plan *core.Plan, tree *core.Tree, node *executive.NodeInfo) lint.Leaf {
	leaf := lint.Leaf{Effect: nav2Effect(node.ID), Resource: resourceOf(plan, tree, node)}
	if _, linked := tree.Leaves[node.Node]; linked {
		leaf.Writes = []string{core.ReasonKey, "@number_recoveries"}
	}
	return leaf
}

// nav2Effect goes by the ID alone, so that it also serves a tree that declares Nav2's nodes itself.
func nav2Effect(id string) lint.Effect {
	switch id {
	case "FollowPath", "Spin", "BackUp", "DriveOnHeading", "Wait":
		return lint.Long
	case "ComputePathToPose", "ComputePathThroughPoses", "ClearEntireCostmap":
		return lint.Brief
	case "CancelControl":
		return lint.Instant
	case "ControllerSelector", "PlannerSelector", "RemovePassedGoals", "TruncatePath", "WouldAControllerRecoveryHelp", "WouldAPlannerRecoveryHelp":
		return lint.Local
	}
	return lint.Declared
}
