package core

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/invariants"
	"github.com/espalier-bt/espalier/executive"
)

// InvariantState is what the core keeps for an invariant.
type InvariantState struct {
	Memory invariants.Memory `json:"memory"`
	// Broken keeps a lasting breach to one notice.
	Broken bool `json:"broken"`
}

// WithInvariants gives a tree that is watched for breaches of these.
func (t Tree) WithInvariants(list []invariants.Invariant) *Tree {
	t.Invariants, t.awaited, t.once = list, map[executive.NodeID]bool{}, map[executive.NodeID]bool{}
	for _, rule := range list {
		for _, node := range rule.Leaves(invariants.Awaited) {
			t.awaited[node] = true
		}
		for _, node := range rule.Leaves(invariants.Acting) {
			t.once[node] = t.once[node] || rule.Kind == invariants.AtMostOnce
		}
	}
	return &t
}

// Memory gives what one of Tree.Invariants remembers.
func (v View) Memory(invariant int) invariants.Memory { return v.core.run.Invariants[invariant].Memory }

// success is a leaf's first SUCCESS in a tick, after so many messages.
type success struct {
	node      executive.NodeID
	published int
}

// noteSuccess tells the invariants of a leaf's SUCCESS.
func noteSuccess(c *Core, node executive.NodeID) {
	if c.tree.awaited[node] && !slices.ContainsFunc(c.successes, func(s success) bool { return s.node == node }) {
		c.successes = append(c.successes, success{node, len(c.publishes)})
	}
}

// checkInvariants follows each tick.
func checkInvariants(c *Core) {
	for i := range c.tree.Invariants {
		rule, state := &c.tree.Invariants[i], &c.run.Invariants[i]
		c.judging = i
		memory, broken := rule.Kind.Judge(tickEnd{c}, rule, state.Memory)
		if broken && !state.Broken {
			c.notify(Notice{Kind: InvariantBroken, Node: executive.NoNode, Text: rule.String(), Invariant: i})
		}
		c.reads.unrepeatable = c.reads.unrepeatable || memory != state.Memory
		*state = InvariantState{memory, broken}
	}
	c.successes = c.successes[:0]
}

// tickEnd is the invariants.Tick of a core.
type tickEnd struct{ *Core }

func (t tickEnd) Moves(leaves []executive.NodeID) bool {
	for i := range t.tracker.Goals {
		if g := &t.tracker.Goals[i]; g.Out() && g.Claim != goals.Halted && among(leaves, executive.NodeID(g.Owner)) {
			return true
		}
	}
	return false
}

func (t tickEnd) Signals(leaves []executive.NodeID) bool {
	for i := range t.calls.Open {
		call := &t.calls.Open[i]
		if call.ID != 0 && !call.Done && t.runs(leaves, call.Node) && !t.tree.Leaves[call.Node].Moves() {
			return true
		}
	}
	for i := range t.out.Effects {
		if e := &t.out.Effects[i]; e.Kind.Acts() && among(leaves, e.Node) && !t.tree.Leaves[e.Node].Moves() {
			return true
		}
	}
	return false
}

func (t tickEnd) Sends(leaves []executive.NodeID) int { return acts(t.out.Effects, leaves) }

func (t tickEnd) Pursues(leaves []executive.NodeID) bool {
	for i := range t.tracker.Goals {
		if g := &t.tracker.Goals[i]; g.Claim != goals.Halted && t.runs(leaves, executive.NodeID(g.Owner)) {
			return true
		}
	}
	// A goal that found its resource taken was never on its way.
	ended := func(o goals.Outcome) bool { return o.Reason != goals.Busy && t.runs(leaves, executive.NodeID(o.Owner)) }
	return slices.ContainsFunc(t.tracker.Outcomes, ended) ||
		slices.ContainsFunc(t.calls.Open, func(call Call) bool { return t.runs(leaves, call.Node) })
}

func (t tickEnd) runs(leaves []executive.NodeID, node executive.NodeID) bool {
	return among(leaves, node) && t.machine.Status(node) == executive.Running
}

func (t tickEnd) Succeeded(leaves, others []executive.NodeID) (succeeded, afterOthers bool) {
	for _, s := range t.successes {
		if among(leaves, s.node) {
			return true, acts(t.publishes[:s.published], others) > 0
		}
	}
	return false, false
}

func (t tickEnd) Outdated() bool { return t.inputs.AnyChanged }

func (t tickEnd) Rereads(formula *invariants.Formula) bool {
	for _, guard := range t.reads.resumed {
		// Only a guard that can be read within one tick is sure to be judged in another.
		if !t.schedule.GuardChanged || guard.slow {
			continue
		}
		for _, condition := range formula.Conditions {
			if slices.ContainsFunc(condition.Leaves, guard.has) {
				return true
			}
		}
	}
	return false
}

func (t tickEnd) Ended() bool { return !t.run.Phase.Live() }

func (t tickEnd) Holds(formula *invariants.Formula) bool {
	is := func(condition int, truth bool) bool {
		leaves := formula.Conditions[condition].Leaves
		if truth {
			return slices.ContainsFunc(leaves, func(node executive.NodeID) bool { return t.is(node, True) })
		}
		return !slices.ContainsFunc(leaves, func(node executive.NodeID) bool { return !t.is(node, False) })
	}
	if formula.Claim == nil {
		return is(0, true)
	}
	return formula.Claim.Holds(t.machine, is)
}

// is tells whether a condition has a value now, whether or not the tick has read it.
func (t tickEnd) is(node executive.NodeID, truth Truth) bool {
	if t.supposed != nil {
		return t.supposed(t.judging, node, truth)
	}
	leaf := t.tree.Leaves[node].Condition
	state := &t.inputs.Conditions[leaf.index]
	reading := state.Latest
	mayDiffer := leaf.rules.ReadsBlackboard && !state.Forced && !t.reads.reread[leaf]
	if mayDiffer && reading.Truth == truth && reading.Sample != nil {
		// The blackboard may have changed since its last sample.
		reading = t.inputs.evaluate(leaf, reading.Sample)
	}
	return reading.Truth == truth
}

// acts counts the goals, streams, calls and messages that the leaves send.
func acts(effects []Effect, leaves []executive.NodeID) (count int) {
	for i := range effects {
		if effect := &effects[i]; effect.Kind.Acts() && among(leaves, effect.Node) {
			count++
		}
	}
	return count
}

func among(sorted []executive.NodeID, node executive.NodeID) bool {
	// Most invariants are about another part of the tree.
	if len(sorted) == 0 || node < sorted[0] || node > sorted[len(sorted)-1] {
		return false
	}
	_, found := slices.BinarySearch(sorted, node)
	return found
}
