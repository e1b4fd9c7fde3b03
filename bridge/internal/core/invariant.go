package core

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
)

// Invariant is a mission's invariant with its names found in one tree.
type Invariant struct {
	mission.Invariant
	// Leaves and Others are in order.
	Leaves, Others []executive.NodeID
}

// InvariantState is what an invariant remembers.
type InvariantState struct {
	// Happened is set once the other leaf has succeeded, or once the leaf has acted.
	Happened bool
	// Broken keeps a lasting breach to one notice.
	Broken bool
	// Early is set, within a tick, if the leaf published before the other one succeeded.
	Early bool
}

// IsNamed tells whether a node has this ID or this name attribute.
func (t *Tree) IsNamed(node executive.NodeID, name string) bool {
	return t.Nodes[node].ID == name || t.Nodes[node].Name == name
}

// bindInvariants finds each invariant's leaves. Only the main tree must have them all.
func (t *Tree) bindInvariants(list []mission.Invariant, isMain bool) {
	if len(list) == 0 {
		return
	}
	t.awaited = map[executive.NodeID][]int{}
	named := map[string][]executive.NodeID{}
	var names []string
	for _, node := range t.Nodes {
		if _, bound := t.Leaves[node.Node]; bound {
			for _, name := range slices.Compact([]string{node.ID, node.Name}) {
				named[name], names = append(named[name], node.Node), append(names, name)
			}
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	find := func(name mission.Text, what string, kinds ...LeafKind) []executive.NodeID {
		found := named[name.Value]
		if len(found) == 0 {
			t.problem(name.At, yamlfile.Choices(name.Value, names), "the tree has no bound leaf %q", name.Value)
		} else if len(kinds) > 0 && !slices.Contains(kinds, t.Leaves[found[0]].Kind) {
			t.problem(name.At, "name another leaf", "%s must be %s here", name.Value, what)
		}
		return found
	}
	for _, rule := range list {
		if !isMain && (named[rule.Leaf.Value] == nil || rule.Kind == mission.NeverTogether && named[rule.Other.Value] == nil) {
			continue
		}
		bound := Invariant{Invariant: rule}
		switch rule.Kind {
		case mission.WhileHolds:
			bound.Leaves, bound.Others = find(rule.Leaf, "an action", ActionLeaf), find(rule.Other, "a condition", ConditionLeaf)
		case mission.NeverTogether:
			bound.Leaves, bound.Others = find(rule.Leaf, "an action", ActionLeaf), find(rule.Other, "an action", ActionLeaf)
		case mission.OnlyAfter:
			bound.Others = find(rule.Other, "")
			for _, node := range bound.Others {
				t.awaited[node] = append(t.awaited[node], len(t.Invariants))
			}
			fallthrough
		case mission.AtMostOnce:
			bound.Leaves = find(rule.Leaf, "an action, a service or a publisher", ActionLeaf, ServiceLeaf, PublisherLeaf)
		}
		t.Invariants = append(t.Invariants, bound)
	}
}

// LeafSucceeded tells the invariants of a leaf's SUCCESS.
func (c *Core) LeafSucceeded(node executive.NodeID) {
	for _, i := range c.Tree.awaited[node] {
		if state := &c.Watches[i]; !state.Happened {
			state.Happened, state.Early = true, acts(c.publishes, c.Tree.Invariants[i].Leaves) > 0
		}
	}
}

// watch checks the invariants at the end of a tick.
func (c *Core) watch() {
	for i := range c.Tree.Invariants {
		rule, state := &c.Tree.Invariants[i], &c.Watches[i]
		broken := false
		switch rule.Kind {
		case mission.WhileHolds:
			// A change that no tick has shown yet gets its own tick next.
			broken = !c.GuardChanged && c.moving(rule.Leaves) && !slices.ContainsFunc(rule.Others, c.holds)
		case mission.NeverTogether:
			broken = c.moving(rule.Leaves) && c.moving(rule.Others)
		case mission.OnlyAfter:
			broken = state.Early || !state.Happened && acts(c.out.Effects, rule.Leaves) > 0
			state.Early = false
		case mission.AtMostOnce:
			count := acts(c.out.Effects, rule.Leaves)
			broken = count > 1 || count > 0 && state.Happened
			state.Happened = state.Happened || count > 0
		}
		if broken && !state.Broken {
			c.notify(Notice{Kind: InvariantBroken, Node: executive.NoNode, Text: rule.String(), Invariant: i})
		}
		state.Broken = broken
	}
}

// moving tells whether one of the leaves has a goal that is out and not cancelled.
func (c *Core) moving(leaves []executive.NodeID) bool {
	for i := range c.Tracker.Goals {
		if g := &c.Tracker.Goals[i]; g.Out() && g.Claim != goals.Halted && among(leaves, executive.NodeID(g.Owner)) {
			return true
		}
	}
	return false
}

func (c *Core) holds(node executive.NodeID) bool {
	leaf := c.Tree.conditionAt[node]
	state := &c.Conditions[leaf.index]
	reading := state.Latest
	if reading.Truth == True && leaf.readsKeys && !state.Forced && !c.reread[leaf] {
		// The blackboard may have changed since its last sample.
		_ = c.Machine.With(node, func(ctx *executive.Context) { reading = leaf.evaluate(ctx, reading.Sample) })
	}
	return reading.Truth == True
}

// acts counts the goals, calls and messages that the leaves send.
func acts(effects []Effect, leaves []executive.NodeID) (count int) {
	for i := range effects {
		effect := &effects[i]
		if (effect.Kind == SendGoal || effect.Kind == CallService || effect.Kind == Publish) && among(leaves, effect.Node) {
			count++
		}
	}
	return count
}

func among(sorted []executive.NodeID, node executive.NodeID) bool {
	_, found := slices.BinarySearch(sorted, node)
	return found
}
