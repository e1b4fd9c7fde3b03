package core

import (
	"cmp"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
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
	Truth Truth
	// Why says why it is unknown.
	Why string
	// Sample is what was evaluated, if anything was.
	Sample *msgs.Message
}

// TopicState is what is known of a subscription. Its times are world times.
type TopicState struct {
	OpenedAt   time.Duration
	Sample     *msgs.Message
	ReceivedAt time.Duration
	Samples    uint64
	Publishers int
	// Gone is set once the last publisher has left.
	Gone bool
	// Problem says why nothing usable comes.
	Problem string
}

// ConditionState is what is known of a condition leaf.
type ConditionState struct {
	// Latest follows every sample. First is its first change since the last tick, if Changed.
	Latest, First Reading
	Changed       bool
	// Before is what the last tick had to show, read or not, so that leaves of one binding agree.
	// Lagged is set if that was a first change which had already changed again.
	Before Truth
	Lagged bool
	// Holding is set while the expression is true and hold_for has not passed; Latest keeps its old truth.
	Holding   bool
	TrueSince time.Duration
	// Forced replaces the topic with ForcedTruth.
	Forced      bool
	ForcedTruth Truth

	// Shown is what the leaf last read, if WasShown.
	Shown    Truth
	WasShown bool
	Stored   *msgs.Message

	StartedAt      time.Duration
	SamplesAtStart uint64
	// Waiting is set while the leaf reads unknown. Its times are tree times.
	Waiting                  bool
	WaitingSince, ComplainAt time.Duration
}

func (c *Core) sample(index int, sample *msgs.Message, problem string) {
	topic := &c.Topics[index]
	topic.Sample, topic.ReceivedAt, topic.Problem = sample, c.World, problem
	if sample != nil {
		topic.Samples++
	}
	c.reviewTopic(index)
}

func (c *Core) publishers(index, count int, problem string) {
	topic := &c.Topics[index]
	left := count == 0 && topic.Publishers > 0
	// What a publisher said must not speak for the next one.
	if left || count > 0 && topic.Gone && topic.ReceivedAt < c.World {
		topic.Sample = nil
	}
	topic.Gone = count == 0 && (left || topic.Gone)
	topic.Publishers, topic.Problem = count, problem
	c.reviewTopic(index)
}

func (c *Core) force(name string, truth Truth, forced bool) {
	if c.Tree == nil {
		return
	}
	for _, leaf := range c.Tree.conditions {
		if c.Tree.IsNamed(leaf.node, name) {
			state := &c.Conditions[leaf.index]
			state.Forced, state.ForcedTruth = forced, truth
			c.review(leaf)
		}
	}
}

func (c *Core) reviewTopic(index int) {
	if c.Tree != nil {
		for _, leaf := range c.Tree.byTopic[index] {
			c.review(leaf)
		}
	}
}

// reviewAll catches up with the passing of time.
func (c *Core) reviewAll() {
	c.ReviewAt = goals.Never
	if c.Tree != nil {
		for _, leaf := range c.Tree.conditions {
			c.review(leaf)
		}
	}
}

// review evaluates a condition between ticks. A change wakes the tree, and the
// first one is kept for the next tick, however brief it was.
func (c *Core) review(leaf *condition) {
	state := &c.Conditions[leaf.index]
	before := state.Latest.Truth
	// An expression reports its errors as values, so nothing faults here.
	_ = c.Machine.With(leaf.node, func(ctx *executive.Context) { c.refresh(ctx, leaf) })
	if state.Latest.Truth != before {
		c.GuardChanged = true
		if !state.Changed && !state.Lagged {
			state.Before = before
		}
		// Under on_unknown, a change that the tree cannot tell must not hide the next.
		if !state.Changed || leaf.OnUnknown.Finished() && leaf.status(state.First.Truth) == leaf.status(state.Before) {
			state.Changed, state.First = true, state.Latest
			c.AnyChanged = true
		}
	} else if state.Forced && state.Changed && state.First.Truth == before {
		state.First.Sample = state.Latest.Sample
	} else if leaf.Fresh && state.Waiting && state.Latest.Truth != Unknown {
		c.Woken = true
	}
}

func (c *Core) refresh(ctx *executive.Context, leaf *condition) {
	state, topic := &c.Conditions[leaf.index], &c.Topics[leaf.topic]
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
	case leaf.MaxAge > 0 && c.World-topic.ReceivedAt > leaf.MaxAge:
		now.Why = "the last sample is older than max_age"
	default:
		now = leaf.evaluate(ctx, topic.Sample)
		if leaf.MaxAge > 0 {
			c.ReviewAt = min(c.ReviewAt, topic.ReceivedAt+leaf.MaxAge+1)
		}
	}
	if now.Truth != True || state.Latest.Truth == True || leaf.HoldFor == 0 {
		state.Latest, state.Holding = now, false
		return
	}
	if !state.Holding {
		state.Holding, state.TrueSince = true, c.World
	}
	if until := state.TrueSince + leaf.HoldFor; c.World < until {
		c.ReviewAt = min(c.ReviewAt, until)
		if now.Truth = state.Latest.Truth; now.Truth == Unknown {
			now.Why = "true for less than hold_for"
		}
	}
	state.Latest = now
}

func (leaf *condition) evaluate(ctx *executive.Context, sample *msgs.Message) Reading {
	holds, err := leaf.when.Truth(ctx, values.Measured{Message: sample})
	switch {
	case err != nil:
		for _, path := range leaf.when.Fields() {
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
func (c *Core) read(ctx *executive.Context, leaf *condition) Reading {
	state := &c.Conditions[leaf.index]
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
	c.behind = c.behind || state.First.Truth != state.Latest.Truth
	return state.First
}

// releaseFirsts ends the one tick for which first changes are shown.
func (c *Core) releaseFirsts() {
	if !c.AnyChanged {
		return
	}
	c.AnyChanged = false
	for i := range c.Conditions {
		state := &c.Conditions[i]
		if state.Lagged = state.Changed && state.First.Truth != state.Latest.Truth; state.Lagged {
			state.Before, c.GuardChanged, c.AnyChanged = state.First.Truth, true, true
		}
		state.Changed, state.First = false, Reading{}
	}
}

// Condition tells a viewer about a condition leaf. The age is that of its topic's last sample, if it has one.
func (c *Core) Condition(node executive.NodeID) (reading Reading, age time.Duration, sampled bool) {
	leaf := c.Tree.conditionAt[node]
	topic := &c.Topics[leaf.topic]
	return c.Conditions[leaf.index].Latest, c.World - topic.ReceivedAt, topic.Sample != nil
}
