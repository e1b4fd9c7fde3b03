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

// readings keeps a core's Inputs up to date: it takes in samples, and works out the values of conditions.
type readings struct {
	Inputs
	core *Core
}

// beginConditions gives the conditions of a tree that starts what their topics have said so far.
func (r *readings) beginConditions() {
	r.Conditions = make([]ConditionState, len(r.core.tree.conditions))
	for _, leaf := range r.core.tree.conditions {
		r.beginCondition(leaf)
	}
	r.core.queues.enqueueLatched()
	r.reviewAll()
	r.dropChanges()
}

func (r *readings) beginCondition(leaf *Condition) {
	var selects func(*msgs.Message) (bool, error)
	if leaf.Select != nil {
		selects = func(m *msgs.Message) (bool, error) { return r.selects(leaf, m) }
	}
	state := &r.Conditions[leaf.index]
	state.Condition = conditions.Begin(&r.Topics[r.topicOf(leaf)].Topic, selects)
	for i := range state.Topic.Publishers {
		leaf.readStamp(r.core, &state.Topic.Publishers[i].Last)
	}
}

func (r *readings) selects(leaf *Condition, sample *msgs.Message) (wanted bool, err error) {
	// A Test reports its errors as values, so nothing faults here.
	_ = r.core.machine.With(leaf.Node, func(ctx *executive.Context) { wanted, err = leaf.Select(ctx, sample) })
	return wanted, err
}

func (r *readings) evaluate(leaf *Condition, sample *msgs.Message) (reading Reading) {
	// Should it fault after all, the reading stays unknown.
	_ = r.core.machine.With(leaf.Node, func(ctx *executive.Context) { reading = leaf.evaluate(ctx, sample) })
	return reading
}

func (r *readings) force(name string, truth Truth, forced bool) {
	if r.core.tree == nil {
		return
	}
	for _, leaf := range r.core.tree.conditions {
		if r.core.tree.IsNamed(leaf.Node, name) {
			state := &r.Conditions[leaf.index]
			state.Forced, state.ForcedTruth = forced, truth
			r.review(leaf)
		}
	}
}

// reviewAll catches up with the passing of time.
func (r *readings) reviewAll() {
	r.ReviewAt = Never
	if r.core.tree != nil {
		for _, leaf := range r.core.tree.conditions {
			r.review(leaf)
		}
	}
}

// review brings a condition up to date between ticks. A change wakes the tree.
func (r *readings) review(leaf *Condition) {
	if leaf.Queue > 0 {
		r.core.queues.reviewQueue(leaf)
		return
	}
	state := &r.Conditions[leaf.index]
	before, waited := state.Latest.Truth, state.Wait.Waiting
	next := state.Review(&leaf.rules, r.core.world, func(m *msgs.Message) Reading { return r.evaluate(leaf, m) })
	r.ReviewAt = min(r.ReviewAt, next)
	if state.Latest.Truth != before || state.Changes.Count > 0 {
		r.core.schedule.GuardChanged, r.AnyChanged = true, true
	} else if leaf.Fresh && waited && state.Latest.Truth != Unknown {
		r.core.schedule.Woken = true
	}
	r.reportDisagreement(leaf, state)
}

// offerNextChanges follows a tick, and asks for another while a condition has more to show.
func (r *readings) offerNextChanges() {
	if !r.AnyChanged {
		return
	}
	r.AnyChanged = false
	for i := range r.Conditions {
		state := &r.Conditions[i]
		state.EndTick()
		if state.WantsTick() {
			r.core.schedule.GuardChanged, r.AnyChanged = true, true
		}
	}
}

func (r *readings) dropChanges() {
	r.AnyChanged = false
	for i := range r.Conditions {
		r.Conditions[i].DropChanges()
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
			index = v.core.inputs.topicOf(v.core.tree.named[i])
		}
	}
	topic := &v.core.inputs.Topics[index]
	last := topic.Last()
	if last == nil || topic.Gone {
		return TopicView{Gone: topic.Gone}
	}
	return TopicView{Sample: last.Message, ReceivedAt: last.ReceivedAt}
}
