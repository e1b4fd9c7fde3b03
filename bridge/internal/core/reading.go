package core

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/conditions"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

type (
	// Truth is the value of a condition.
	Truth = conditions.Truth
	// Reading is a condition's value with its grounds.
	Reading = conditions.Reading
)

// The three values.
const (
	Unknown = conditions.Unknown
	False   = conditions.False
	True    = conditions.True
)

// Inputs is what the core knows of the world. Its times are world times.
type Inputs struct {
	// Topics outlast a tree. The conditions of the next one begin with copies of them.
	Topics     []TopicState     `json:"topics"`
	Conditions []ConditionState `json:"conditions"`
	// AnyChanged is set if a condition may have a value that no tick has been offered.
	AnyChanged bool `json:"any_changed"`
	// ReviewAt is no later than the next time at which a condition changes by itself.
	ReviewAt time.Duration `json:"review_at"`
	// Frames and Odometry are empty unless a tree or a driver has asked for them.
	Frames   tf.Buffer `json:"frames"`
	Odometry Odometry  `json:"odometry"`
}

func (in Inputs) clone() Inputs {
	in.Topics, in.Conditions = slices.Clone(in.Topics), slices.Clone(in.Conditions)
	for i := range in.Topics {
		in.Topics[i].Topic = in.Topics[i].Clone()
	}
	for i := range in.Conditions {
		in.Conditions[i].Condition = in.Conditions[i].Clone()
	}
	in.Frames, in.Odometry = in.Frames.Clone(), slices.Clone(in.Odometry)
	return in
}

// TopicState is what is known of a subscription.
type TopicState struct {
	conditions.Topic
	// QuietUntil is the world time before which no further disagreement of its publishers is reported.
	QuietUntil time.Duration `json:"quiet_until"`
}

// ConditionState is what is known of a condition leaf.
type ConditionState struct {
	conditions.Condition
	// Shown is what the leaf last read, if WasShown, and Stored the last sample that it read.
	Shown    Truth         `json:"shown"`
	WasShown bool          `json:"was_shown"`
	Stored   *msgs.Message `json:"stored"`
	// Disagreeing is set from the report of a disagreement until that is over.
	Disagreeing bool       `json:"disagreeing"`
	Named       NamedTopic `json:"named"`
}

// beginConditions gives the conditions of a tree that starts what their topics have said so far.
func (c *Core) beginConditions() {
	c.inputs.Conditions = make([]ConditionState, len(c.tree.conditions))
	for _, leaf := range c.tree.conditions {
		c.beginCondition(leaf)
	}
	c.enqueueLatched()
	c.reviewAll()
	c.dropChanges()
}

func (c *Core) beginCondition(leaf *Condition) {
	var selects func(*msgs.Message) (bool, error)
	if leaf.Select != nil {
		selects = func(m *msgs.Message) (bool, error) { return c.selects(leaf, m) }
	}
	state := &c.inputs.Conditions[leaf.index]
	state.Condition = conditions.Begin(&c.inputs.Topics[c.topicOf(leaf)].Topic, selects)
	for i := range state.Topic.Publishers {
		leaf.readStamp(c, &state.Topic.Publishers[i].Last)
	}
}

func (c *Core) selects(leaf *Condition, sample *msgs.Message) (wanted bool, err error) {
	// A Test reports its errors as values, so nothing faults here.
	_ = c.machine.With(leaf.Node, func(ctx *executive.Context) { wanted, err = leaf.Select(ctx, sample) })
	return wanted, err
}

func (c *Core) evaluate(leaf *Condition, sample *msgs.Message) (reading Reading) {
	// Should it fault after all, the reading stays unknown.
	_ = c.machine.With(leaf.Node, func(ctx *executive.Context) { reading = leaf.evaluate(ctx, sample) })
	return reading
}

func (c *Core) force(name string, truth Truth, forced bool) {
	if c.tree == nil {
		return
	}
	for _, leaf := range c.tree.conditions {
		if c.tree.IsNamed(leaf.Node, name) {
			state := &c.inputs.Conditions[leaf.index]
			state.Forced, state.ForcedTruth = forced, truth
			c.review(leaf)
		}
	}
}

// reviewAll catches up with the passing of time.
func (c *Core) reviewAll() {
	c.inputs.ReviewAt = Never
	if c.tree != nil {
		for _, leaf := range c.tree.conditions {
			c.review(leaf)
		}
	}
}

// review brings a condition up to date between ticks. A change wakes the tree.
func (c *Core) review(leaf *Condition) {
	if leaf.Queue > 0 {
		c.reviewQueue(leaf)
		return
	}
	state := &c.inputs.Conditions[leaf.index]
	before, waited := state.Latest.Truth, state.Wait.Waiting
	next := state.Review(&leaf.rules, c.world, func(m *msgs.Message) Reading { return c.evaluate(leaf, m) })
	c.inputs.ReviewAt = min(c.inputs.ReviewAt, next)
	if state.Latest.Truth != before || state.Changes.Count > 0 {
		c.schedule.GuardChanged, c.inputs.AnyChanged = true, true
	} else if leaf.Fresh && waited && state.Latest.Truth != Unknown {
		c.schedule.Woken = true
	}
	c.reportDisagreement(leaf, state)
}

// offerNextChanges follows a tick, and asks for another while a condition has more to show.
func (c *Core) offerNextChanges() {
	if !c.inputs.AnyChanged {
		return
	}
	c.inputs.AnyChanged = false
	for i := range c.inputs.Conditions {
		state := &c.inputs.Conditions[i]
		state.EndTick()
		if state.WantsTick() {
			c.schedule.GuardChanged, c.inputs.AnyChanged = true, true
		}
	}
}

func (c *Core) dropChanges() {
	c.inputs.AnyChanged = false
	for i := range c.inputs.Conditions {
		c.inputs.Conditions[i].DropChanges()
	}
}

// Condition gives the latest value of a condition leaf.
func (v View) Condition(node executive.NodeID) Reading {
	return v.core.inputs.Conditions[v.core.tree.Leaves[node].Condition.index].Latest
}

// Readings yields the latest value of each of Tree.Conditions, by its place there.
func (v View) Readings(yield func(int, Reading) bool) {
	for i := range v.core.inputs.Conditions {
		if !yield(i, v.core.inputs.Conditions[i].Latest) {
			return
		}
	}
}

// TopicView sums up a subscription.
type TopicView struct {
	// Sample is the last to have come, or nil, and ReceivedAt is a world time.
	Sample     *msgs.Message
	ReceivedAt time.Duration
	// Gone is set once the last publisher has left.
	Gone bool
}

// Topic gives what is known of a subscription. For a pattern, that is the one which its leaf follows now.
func (v View) Topic(index int) TopicView {
	if v.core.tree != nil {
		if i := slices.IndexFunc(v.core.tree.named, func(leaf *Condition) bool { return leaf.Topic == index }); i >= 0 {
			index = v.core.topicOf(v.core.tree.named[i])
		}
	}
	topic := &v.core.inputs.Topics[index]
	last := topic.Last()
	if last == nil || topic.Gone {
		return TopicView{Gone: topic.Gone}
	}
	return TopicView{Sample: last.Message, ReceivedAt: last.ReceivedAt}
}
