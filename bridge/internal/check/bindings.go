package check

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/lint"
)

// binding is any kind of binding, as the rules see it.
type binding struct {
	mission.Binding
	kind    executive.NodeKind
	leaf    lint.Leaf
	outputs []string
}

func bindingsOf(m *mission.Mission) (list []binding) {
	keys := func(outputs ...[]mission.Output) (names []string) {
		for _, output := range slices.Concat(outputs...) {
			names = append(names, output.Key.Value)
		}
		return names
	}
	for _, c := range m.Conditions {
		// A latched topic is published only on change, so its age says nothing.
		leaf := lint.Leaf{Ageless: c.MaxAge == 0 && (c.QoS == nil || !c.QoS.TransientLocal)}
		if c.Fresh {
			leaf.Effect = lint.Brief
		}
		list = append(list, binding{c.Binding, executive.Condition, leaf, keys(c.Store)})
	}
	for _, a := range m.Actions {
		list = append(list, binding{a.Binding, executive.Action, lint.Leaf{Effect: lint.Long}, append(keys(a.Feedback, a.Result), core.ReasonKey)})
	}
	for _, s := range m.Services {
		list = append(list, binding{s.Binding, executive.Action, lint.Leaf{Effect: lint.Brief}, append(keys(s.Response), core.ReasonKey)})
	}
	for _, p := range m.Publishers {
		list = append(list, binding{p.Binding, executive.Action, lint.Leaf{Effect: lint.Instant}, nil})
	}
	return list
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
