package core

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/conditions"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/executive"
)

// Grounds say why a sample gave a condition its value. Nothing is evaluated until
// they are put into words, which any goroutine may do. The zero value has nothing to say.
type Grounds struct {
	executive.Evaluation
	truth Truth
	holds bool
}

// String is empty where the expression does not account for the value.
func (g Grounds) String() string {
	switch truth, text := g.Explain(); {
	case text == "" || g.truth != Unknown && truth == (g.truth == True):
		return text
	case truth && g.holds:
		return text + ", but that has yet to last for hold_for"
	}
	return ""
}

func (leaf *Condition) grounds(c *executive.Context, reading Reading) Grounds {
	if leaf.Explained == nil || reading.Sample == nil || coreOf(c).inputs.Conditions[leaf.index].Forced {
		return Grounds{}
	}
	evaluation := leaf.Explained.Evaluation(c, values.Record{Message: reading.Sample})
	return Grounds{evaluation, reading.Truth, leaf.HoldFor > 0}
}

// Grounds gives those of a condition leaf's latest value.
func (v View) Grounds(node executive.NodeID) (grounds Grounds) {
	// Keeping values cannot fault.
	_ = v.core.machine.With(node, func(c *executive.Context) {
		grounds = v.core.tree.Leaves[node].Condition.grounds(c, v.Condition(node))
	})
	return grounds
}

// Why says why a condition is unknown, or what its sample does not tell of its value. It is empty for most values.
func (v View) Why(leaf *Condition) string {
	switch state := &v.core.inputs.Conditions[leaf.index]; {
	case state.Latest.Truth == Unknown:
		return state.Latest.Why
	case state.Holding:
		return conditions.WhyHolding
	case state.Forced:
		return "set by the scenario"
	case state.Latest.Truth == False && leaf.Queue > 0:
		return "its queue is empty"
	case state.Latest.Truth == False && state.Topic.Departed(state.Latest.Sample) != nil:
		return "the publisher that made it false has left"
	}
	return ""
}

// IsForced tells whether a scenario has set a condition leaf's value, so that no sample decides it.
func (v View) IsForced(node executive.NodeID) bool {
	return v.core.inputs.Conditions[v.core.tree.Leaves[node].Condition.index].Forced
}

// Picks tells whether the sample that decides may be another than the topic's last.
func (leaf *Condition) Picks() bool { return leaf.AllSources || leaf.Select != nil || leaf.Queue > 0 }

// Blank gives a condition leaf's expression with no sample, which still names its measures.
func (v View) Blank(node executive.NodeID) (blank executive.Evaluation) {
	if when := v.core.tree.Leaves[node].Condition.Explained; when != nil {
		_ = v.core.machine.With(node, func(c *executive.Context) { blank = when.Evaluation(c, nil) })
	}
	return blank
}

// ReceivedAt is the world time of the sample on which a condition leaf's latest value rests.
func (v View) ReceivedAt(node executive.NodeID) (at time.Duration, found bool) {
	state := &v.core.inputs.Conditions[v.core.tree.Leaves[node].Condition.index]
	for i := range state.Topic.Publishers {
		if last := &state.Topic.Publishers[i].Last; last.Message != nil && last.Message == state.Latest.Sample {
			return last.ReceivedAt, true
		}
	}
	return 0, false
}

// TopicOf numbers the topic that a condition leaf follows now.
func (v View) TopicOf(node executive.NodeID) int {
	return v.core.inputs.topicOf(v.core.tree.Leaves[node].Condition)
}

// WasRead tells whether a node is a condition leaf whose value the last tick read.
func (v View) WasRead(node executive.NodeID) bool {
	leaf := v.core.tree.Leaves[node].Condition
	return leaf != nil && v.core.run.Ticks > 0 && leaf.index < len(v.core.reads.read) && v.core.reads.read[leaf.index]
}
