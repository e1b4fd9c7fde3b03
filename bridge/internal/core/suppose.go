package core

import (
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// This file is for the verifier, which keeps the clock still and decides what
// the world does only when a tick is about to look.

// ConditionLeafInfo describes a condition leaf.
type ConditionLeafInfo struct {
	*mission.Condition
	Node  executive.NodeID
	Topic int
	// Keys are what its expression reads beside the message.
	Keys []executive.Key
	// index is its place in State.Conditions.
	index int
}

// ConditionLeaves lists the tree's conditions, in order.
func (t *Tree) ConditionLeaves() []ConditionLeafInfo {
	list := make([]ConditionLeafInfo, len(t.conditions))
	for i, leaf := range t.conditions {
		list[i] = ConditionLeafInfo{leaf.Condition, leaf.node, leaf.topic, leaf.when.Keys(), leaf.index}
	}
	return list
}

// Suppose gives a condition a value at once, as if it had held for long enough
// and had just come in this sample, which may be nil.
func (c *Core) Suppose(leaf *ConditionLeafInfo, truth Truth, sample *msgs.Message) {
	c.Topics[leaf.Topic].Sample = sample
	state := &c.Conditions[leaf.index]
	state.Forced, state.ForcedTruth, state.Latest = true, truth, Reading{Truth: truth, Sample: sample}
	state.Shown, state.WasShown, state.Stored, state.Waiting = truth, true, nil, false
}

// SupposeLongUnknown follows Suppose, and has the leaf wait until its give_up_after.
func (c *Core) SupposeLongUnknown(leaf *ConditionLeafInfo) {
	state := &c.Conditions[leaf.index]
	state.Waiting, state.WaitingSince = true, c.TreeTime-leaf.GiveUpAfter
}

// SupposeCallTimeout lets the deadline of a leaf's call pass.
func (c *Core) SupposeCallTimeout(node executive.NodeID) {
	c.Calls[c.callOf(node)].Deadline = c.Clock.Steady
	c.expireCalls()
}

// SupposeBehind says that a condition showed this tick a value that had already changed again.
func (c *Core) SupposeBehind() { c.behind = true }

// IsRegistered tells whether an ID is in the registry that the plan was loaded with.
func (p *Plan) IsRegistered(id string) bool {
	if p.options.Nodes == nil {
		return false
	}
	_, found := p.options.Nodes.Lookup(id)
	return found
}

// SupposePublished is a publisher's tick, for a message whose content is not known.
func (c *Core) SupposePublished(node executive.NodeID) {
	c.publishes = append(c.publishes, Effect{Kind: Publish, Endpoint: c.Tree.Leaves[node].Endpoint, Node: node})
	c.LeafSucceeded(node)
}
