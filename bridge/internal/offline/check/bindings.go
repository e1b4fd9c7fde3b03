package check

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/lint"
)

// binding is a mission's leaf with what the rules can know of it before it is in a tree.
type binding struct {
	mission.Leaf
	ageless   bool
	reluctant string
}

func bindingsOf(m *mission.Mission) map[string]*binding {
	bindings := map[string]*binding{}
	for _, leaf := range m.Leaves {
		bindings[leaf.ID.Value] = &binding{Leaf: leaf}
	}
	for _, c := range m.Conditions {
		// A latched topic is published only on change, so its age says nothing.
		bindings[c.ID.Value].ageless = c.MaxAge == 0 && c.MaxStampAge == 0 && c.Queue == 0 &&
			(c.QoS == nil || !c.QoS.TransientLocal)
		if c.Sources == mission.AllSources {
			bindings[c.ID.Value].reluctant = "'sources: all'"
		} else if c.HoldFor > 0 {
			bindings[c.ID.Value].reluctant = "hold_for"
		}
	}
	return bindings
}

func (b *binding) describe(tree *plan.Tree, node *executive.NodeInfo) lint.Leaf {
	leaf := lint.Leaf{Ageless: b.ageless, Reluctant: b.reluctant, Resource: resourceOf(tree, node)}
	for _, port := range node.Ports {
		isReason := port.Name == core.ReasonKey && node.Kind == executive.Action && node.Traits.Takes != 0
		if !isReason && !b.Writes(port.Name) {
			leaf.Inputs = append(leaf.Inputs, port.Name)
		}
	}
	return leaf
}

// describeNav2 describes a leaf that no binding makes: one of Nav2's, or else the user's own.
func describeNav2(tree *plan.Tree, node *executive.NodeInfo) lint.Leaf {
	leaf := lint.Leaf{Resource: resourceOf(tree, node)}
	if _, linked := tree.Leaves[node.Node]; linked {
		leaf.Writes = []string{core.ReasonKey, "@number_recoveries"}
	}
	return leaf
}

// relayingTypes are the actions whose usual server, bt_navigator, passes a goal on and can lose its cancel.
var relayingTypes = []string{"nav2_msgs/action/NavigateToPose", "nav2_msgs/action/NavigateThroughPoses"}

// adviseOnLostCancels gives notes, since the server may be another.
func (c *checker) adviseOnLostCancels(m *mission.Mission, locks lockUse) {
	for _, a := range m.Actions {
		if len(a.AlsoCancel) == 0 && !locks.locked[a.ID.Value] && slices.Contains(relayingTypes, a.Type.Name) {
			c.add(lostCancel, a.ID.At,
				"Nav2's bt_navigator can lose an early cancel of "+a.ID.Value+", and report it stopped while the robot drives on",
				"add 'also_cancel: [follow_path, spin, backup]', or give its resource a lock").Note = true
		}
	}
}
