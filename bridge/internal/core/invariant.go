package core

import (
	"fmt"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// InvariantKind is one of the forms that an invariant takes.
type InvariantKind struct {
	// Words tell the rule, and Breach how a tick broke it. In both, %[1]s is the leaf and %[2]s the other leaf.
	Words, Breach string
	// Leaf and Other are the kinds of leaf that it may name. Other is nil if it names one leaf.
	Leaf, Other []LeafKind
	// OtherMayLack is set if the rule also binds a tree that has the leaf and not the other.
	OtherMayLack bool
	// broken judges the end of a tick. All that it remembers must be in state.Memory.
	broken func(c *Core, rule *Invariant, state *InvariantState) bool
}

var (
	movingLeaves = []LeafKind{ActionLeaf, StreamLeaf}
	actingLeaves = []LeafKind{ActionLeaf, StreamLeaf, ServiceLeaf, PublisherLeaf}
)

// WhileHolds says that the leaf has an uncancelled goal only if the other, a condition, is true.
var WhileHolds = &InvariantKind{
	Words: "%[1]s runs only while %[2]s holds", Breach: "%[2]s is not true, and %[1]s has a goal that is not cancelled",
	Leaf: movingLeaves, Other: []LeafKind{ConditionLeaf}, OtherMayLack: true,
	broken: func(c *Core, rule *Invariant, _ *InvariantState) bool {
		// A change that no tick has shown yet gets its own tick next.
		return !c.schedule.GuardChanged && moving(c, rule.Leaves) && !slices.ContainsFunc(rule.Others, c.holds)
	},
}

// NeverTogether says that the two leaves never have uncancelled goals at once.
var NeverTogether = &InvariantKind{
	Words: "%[1]s and %[2]s never run together", Breach: "both %[1]s and %[2]s have a goal that is not cancelled",
	Leaf: movingLeaves, Other: movingLeaves,
	broken: func(c *Core, rule *Invariant, _ *InvariantState) bool {
		return moving(c, rule.Leaves) && moving(c, rule.Others)
	},
}

// OnlyAfter says that the leaf acts only once the other has succeeded. Its memory is 1 from then on.
var OnlyAfter = &InvariantKind{
	Words: "%[1]s runs only after %[2]s has succeeded", Breach: "%[1]s acts, and %[2]s has not succeeded yet",
	Leaf: actingLeaves, Other: append([]LeafKind{ConditionLeaf}, actingLeaves...), OtherMayLack: true,
	broken: func(c *Core, rule *Invariant, state *InvariantState) bool {
		early := state.early
		state.early = false
		return early || state.Memory == 0 && acts(c.out.Effects, rule.Leaves) > 0
	},
}

// AtMostOnce says that the leaf acts no more than once. Its memory is 1 once the leaf has acted.
var AtMostOnce = &InvariantKind{
	Words: "%[1]s runs at most once", Breach: "%[1]s acts for the second time", Leaf: actingLeaves,
	broken: func(c *Core, rule *Invariant, state *InvariantState) bool {
		count := uint64(acts(c.out.Effects, rule.Leaves))
		broken := count > 0 && state.Memory+count > 1
		state.Memory = min(1, state.Memory+count)
		return broken
	},
}

// Rule is an invariant as it is written. It names leaves by ID or by name.
type Rule struct {
	Kind        *InvariantKind
	At          executive.Position
	Leaf, Other string
}

// String gives the rule in words.
func (r Rule) String() string { return fmt.Sprintf(r.Kind.Words, r.Leaf, r.Other) }

// Breach says in words how a tick broke the rule.
func (r Rule) Breach() string { return fmt.Sprintf(r.Kind.Breach, r.Leaf, r.Other) }

// Invariant is a rule with its leaves found in one tree.
type Invariant struct {
	Rule
	// Leaves and Others are in order.
	Leaves, Others []executive.NodeID
}

// InvariantState is what an invariant remembers.
type InvariantState struct {
	// Memory is all that its verdict may rest on from earlier ticks. The verifier saves and compares it.
	Memory uint64 `json:"memory"`
	// Broken keeps a lasting breach to one notice.
	Broken bool `json:"broken"`
	// early is set, within a tick, if the leaf published before the other one succeeded.
	early bool `json:"-"`
}

// WithInvariants gives a tree that is watched for breaches of these.
func (t Tree) WithInvariants(list []Invariant) *Tree {
	t.Invariants, t.awaited = list, map[executive.NodeID][]int{}
	for i, rule := range list {
		if rule.Kind == OnlyAfter {
			for _, node := range rule.Others {
				t.awaited[node] = append(t.awaited[node], i)
			}
		}
	}
	return &t
}

// noteSuccess tells the invariants of a leaf's SUCCESS.
func noteSuccess(c *Core, node executive.NodeID) {
	for _, i := range c.tree.awaited[node] {
		if state := &c.run.Invariants[i]; state.Memory == 0 {
			state.Memory, state.early = 1, acts(c.publishes, c.tree.Invariants[i].Leaves) > 0
		}
	}
}

// checkInvariants follows each tick.
func checkInvariants(c *Core) {
	for i := range c.tree.Invariants {
		rule, state := &c.tree.Invariants[i], &c.run.Invariants[i]
		broken := rule.Kind.broken(c, rule, state)
		if broken && !state.Broken {
			c.notify(Notice{Kind: InvariantBroken, Node: executive.NoNode, Text: rule.String(), Invariant: i})
		}
		state.Broken = broken
	}
}

// moving tells whether one of the leaves has a goal that is out and not cancelled.
func moving(c *Core, leaves []executive.NodeID) bool {
	for i := range c.tracker.Goals {
		if g := &c.tracker.Goals[i]; g.Out() && g.Claim != goals.Halted && among(leaves, executive.NodeID(g.Owner)) {
			return true
		}
	}
	return false
}

func (c *Core) holds(node executive.NodeID) bool {
	leaf := c.tree.Leaves[node].Condition
	state := &c.inputs.Conditions[leaf.index]
	reading := state.Latest
	if reading.Truth == True && leaf.rules.ReadsBlackboard && !state.Forced && !c.reread[leaf] {
		// The blackboard may have changed since its last sample.
		reading = c.evaluate(leaf, reading.Sample)
	}
	return reading.Truth == True
}

// acts counts the goals, streams, calls and messages that the leaves send.
func acts(effects []Effect, leaves []executive.NodeID) (count int) {
	for i := range effects {
		effect := &effects[i]
		if effect.Kind.Acts() && among(leaves, effect.Node) {
			count++
		}
	}
	return count
}

func among(sorted []executive.NodeID, node executive.NodeID) bool {
	_, found := slices.BinarySearch(sorted, node)
	return found
}
