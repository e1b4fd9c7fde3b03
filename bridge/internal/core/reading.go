package core

import (
	"cmp"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Truth is the value of a condition.
type Truth uint8

// The three values.
const (
	Unknown Truth = iota
	False
	True
)

func (t Truth) String() string { return [...]string{"unknown", "false", "true"}[t] }

// Reading is a condition's value with its grounds.
type Reading struct {
	Truth Truth `json:"truth"`
	// Why says why it is unknown.
	Why string `json:"why"`
	// Sample is what was evaluated, if anything was.
	Sample *msgs.Message `json:"sample"`
}

// Inputs is what the core knows of the world. Its times are world times.
type Inputs struct {
	Topics     []TopicState     `json:"topics"`
	Conditions []ConditionState `json:"conditions"`
	// AnyChanged is set if a condition has a first change waiting, or has Lagged.
	AnyChanged bool `json:"any_changed"`
	// ReviewAt is no later than the next time at which a condition changes by itself.
	ReviewAt time.Duration `json:"review_at"`
	// Frames and Odometry are empty unless a tree or a driver has asked for them.
	Frames   tf.Buffer `json:"frames"`
	Odometry Odometry  `json:"odometry"`
}

func (in Inputs) clone() Inputs {
	in.Topics, in.Conditions = slices.Clone(in.Topics), slices.Clone(in.Conditions)
	in.Frames, in.Odometry = slices.Clone(in.Frames), slices.Clone(in.Odometry)
	return in
}

// TopicState is what is known of a subscription. Its times are world times.
type TopicState struct {
	OpenedAt   time.Duration `json:"opened_at"`
	Sample     *msgs.Message `json:"sample"`
	ReceivedAt time.Duration `json:"received_at"`
	Samples    uint64        `json:"samples"`
	Publishers int           `json:"publishers"`
	// Gone is set once the last publisher has left.
	Gone bool `json:"gone"`
	// Problem says why nothing usable comes.
	Problem string `json:"problem"`
}

// ConditionState is what is known of a condition leaf.
type ConditionState struct {
	// Latest follows every sample. First is its first change since the last tick, if Changed.
	Latest  Reading `json:"latest"`
	First   Reading `json:"first"`
	Changed bool    `json:"changed"`
	// Before is what the last tick had to show, read or not, so that leaves of one binding agree.
	// Lagged is set if that was a first change which had already changed again.
	Before Truth `json:"before"`
	Lagged bool  `json:"lagged"`
	// Holding is set while the expression is true and hold_for has not passed; Latest keeps its old truth.
	Holding   bool          `json:"holding"`
	TrueSince time.Duration `json:"true_since"`
	// Forced replaces the topic with ForcedTruth.
	Forced      bool  `json:"forced"`
	ForcedTruth Truth `json:"forced_truth"`

	// Shown is what the leaf last read, if WasShown.
	Shown    Truth         `json:"shown"`
	WasShown bool          `json:"was_shown"`
	Stored   *msgs.Message `json:"stored"`

	StartedAt      time.Duration `json:"started_at"`
	SamplesAtStart uint64        `json:"samples_at_start"`
	// Waiting is set while the leaf reads unknown. Its times are tree times.
	Waiting      bool          `json:"waiting"`
	WaitingSince time.Duration `json:"waiting_since"`
	ComplainAt   time.Duration `json:"complain_at"`
}

func (c *Core) sample(index int, sample *msgs.Message, problem string) {
	topic := &c.inputs.Topics[index]
	topic.Sample, topic.ReceivedAt, topic.Problem = sample, c.world, problem
	if sample != nil {
		topic.Samples++
	}
	c.reviewTopic(index)
}

func (c *Core) publishers(index, count int, problem string) {
	topic := &c.inputs.Topics[index]
	left := count == 0 && topic.Publishers > 0
	// What a publisher said must not speak for the next one.
	if left || count > 0 && topic.Gone && topic.ReceivedAt < c.world {
		topic.Sample = nil
	}
	topic.Gone = count == 0 && (left || topic.Gone)
	topic.Publishers, topic.Problem = count, problem
	c.reviewTopic(index)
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

func (c *Core) reviewTopic(index int) {
	if c.tree != nil {
		for _, leaf := range c.tree.byTopic[index] {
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

// review evaluates a condition between ticks. A change wakes the tree, and the
// first one is kept for the next tick, however brief it was.
func (c *Core) review(leaf *Condition) {
	state := &c.inputs.Conditions[leaf.index]
	before := state.Latest.Truth
	// An expression reports its errors as values, so nothing faults here.
	_ = c.machine.With(leaf.Node, func(ctx *executive.Context) { c.refresh(ctx, leaf) })
	if state.Latest.Truth != before {
		c.schedule.GuardChanged = true
		if !state.Changed && !state.Lagged {
			state.Before = before
		}
		// Under on_unknown, a change that the tree cannot tell must not hide the next.
		if !state.Changed || leaf.OnUnknown.Finished() && leaf.status(state.First.Truth) == leaf.status(state.Before) {
			state.Changed, state.First = true, state.Latest
			c.inputs.AnyChanged = true
		}
	} else if state.Forced && state.Changed && state.First.Truth == before {
		state.First.Sample = state.Latest.Sample
	} else if leaf.Fresh && state.Waiting && state.Latest.Truth != Unknown {
		c.schedule.Woken = true
	}
}

func (c *Core) refresh(ctx *executive.Context, leaf *Condition) {
	state, topic := &c.inputs.Conditions[leaf.index], &c.inputs.Topics[leaf.Topic]
	var now Reading
	switch {
	case state.Forced:
		// The sample decides nothing, but store still copies from it.
		now = Reading{Truth: state.ForcedTruth, Sample: topic.Sample}
		if now.Truth == Unknown {
			now.Why = "set to unknown"
		}
	case topic.Gone:
		now.Why = cmp.Or(topic.Problem, "no publisher is left")
	case topic.Sample == nil:
		now.Why = cmp.Or(topic.Problem, "no sample yet")
	case leaf.MaxAge > 0 && c.world-topic.ReceivedAt > leaf.MaxAge:
		now.Why = "the last sample is older than max_age"
	default:
		now = leaf.evaluate(ctx, topic.Sample)
		if leaf.MaxAge > 0 {
			c.inputs.ReviewAt = min(c.inputs.ReviewAt, topic.ReceivedAt+leaf.MaxAge+1)
		}
	}
	if now.Truth != True || state.Latest.Truth == True || leaf.HoldFor == 0 {
		state.Latest, state.Holding = now, false
		return
	}
	if !state.Holding {
		state.Holding, state.TrueSince = true, c.world
	}
	if until := state.TrueSince + leaf.HoldFor; c.world < until {
		c.inputs.ReviewAt = min(c.inputs.ReviewAt, until)
		if now.Truth = state.Latest.Truth; now.Truth == Unknown {
			now.Why = "true for less than hold_for"
		}
	}
	state.Latest = now
}

func (leaf *Condition) evaluate(ctx *executive.Context, sample *msgs.Message) Reading {
	holds, err := leaf.When.Truth(ctx, values.Measured{Message: sample})
	switch {
	case err != nil:
		for _, path := range leaf.When.Fields() {
			if value, _ := values.At(sample, path); values.IsNaN(value) {
				return Reading{Why: path + " is NaN", Sample: sample}
			}
		}
		return Reading{Why: "cannot evaluate when: " + err.Error(), Sample: sample}
	case holds:
		return Reading{Truth: True, Sample: sample}
	}
	return Reading{Truth: False, Sample: sample}
}

// read gives a condition's value for this tick.
func (c *Core) read(ctx *executive.Context, leaf *Condition) Reading {
	state := &c.inputs.Conditions[leaf.index]
	if leaf.readsKeys {
		// The tree may have changed the blackboard since the sample came.
		c.refresh(ctx, leaf)
		c.reread[leaf] = true
		if state.Changed && state.First.Sample != nil && !state.Forced {
			if again := leaf.evaluate(ctx, state.First.Sample); again.Truth != state.First.Truth {
				state.Changed = false
			}
		}
	}
	if !state.Changed || leaf.Fresh {
		return state.Latest
	}
	c.outdated = c.outdated || state.First.Truth != state.Latest.Truth
	return state.First
}

// releaseFirsts ends the one tick for which first changes are shown.
func (c *Core) releaseFirsts() {
	if !c.inputs.AnyChanged {
		return
	}
	c.inputs.AnyChanged = false
	for i := range c.inputs.Conditions {
		state := &c.inputs.Conditions[i]
		if state.Lagged = state.Changed && state.First.Truth != state.Latest.Truth; state.Lagged {
			state.Before, c.schedule.GuardChanged, c.inputs.AnyChanged = state.First.Truth, true, true
		}
		state.Changed, state.First = false, Reading{}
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

// Topic gives what is known of a subscription.
func (v View) Topic(index int) TopicState { return v.core.inputs.Topics[index] }
