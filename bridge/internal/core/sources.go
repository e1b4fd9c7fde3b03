package core

import (
	"fmt"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/conditions"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	// clockTolerance is how far ahead of this machine's a publisher's clock may be, and still count as right.
	clockTolerance = 100 * time.Millisecond
	// disagreementGap is the least time between two reports that a topic's publishers disagree.
	disagreementGap = 5 * time.Second
)

// PublisherJoined comes before a publisher's first sample, and again if more is learnt of it.
type PublisherJoined struct {
	Topic     int    `json:"topic"`
	Publisher uint64 `json:"publisher"`
	// Node is its name, or empty.
	Node string `json:"node"`
	// Latched is set if a sample from before now is to be expected.
	Latched bool `json:"latched"`
}

// PublisherLeft comes after a publisher's last sample.
type PublisherLeft struct {
	Topic     int    `json:"topic"`
	Publisher uint64 `json:"publisher"`
}

// SamplesLost says that samples reached this machine, and will not reach the core.
type SamplesLost struct {
	Topic int `json:"topic"`
}

// Discovery begins or ends the search for the publishers that were there before us, and for what they latched.
type Discovery struct {
	Topic int  `json:"topic"`
	Over  bool `json:"over"`
}

func (e PublisherJoined) apply(c *Core) error {
	if c.inputs.feed(e.Topic) == ConditionFeed {
		c.inputs.changeTopic(e.Topic, func(t *conditions.Topic) { t.Join(e.Publisher, e.Node, e.Latched, c.world) })
	}
	return nil
}

func (e PublisherLeft) apply(c *Core) error {
	if c.inputs.feed(e.Topic) == ConditionFeed {
		c.inputs.changeTopic(e.Topic, func(t *conditions.Topic) { t.Leave(e.Publisher) })
	}
	return nil
}

func (e SamplesLost) apply(c *Core) error {
	for _, leaf := range c.inputs.readers(e.Topic) {
		if leaf.fillsQueue {
			c.notify(Notice{Kind: SampleDropped, Node: leaf.Node, Text: "it was lost on this machine"})
		}
		if leaf.Queue == 0 {
			c.inputs.Conditions[leaf.index].Lose(&leaf.rules)
		}
		c.inputs.review(leaf)
	}
	return nil
}

func (e Discovery) apply(c *Core) error {
	if kind := c.inputs.feed(e.Topic); kind == PoseFeed || kind == HistoryFeed {
		return nil
	}
	c.inputs.Topics[e.Topic].Discover(e.Over)
	for _, leaf := range c.inputs.readers(e.Topic) {
		state := &c.inputs.Conditions[leaf.index]
		state.Topic.Discover(e.Over)
		// A tree may start before the driver has said that discovery is under way.
		state.Settled = state.Settled && (e.Over || c.run.Ticks > 0 && !c.restart.Unticked)
		c.inputs.review(leaf)
	}
	return nil
}

// readers lists the conditions on a topic.
func (r *readings) readers(topic int) []*Condition {
	if r.core.tree == nil {
		return nil
	}
	readers := r.core.tree.byTopic[topic]
	for _, leaf := range r.core.tree.named {
		if r.topicOf(leaf) == topic {
			readers = append(slices.Clip(readers), leaf)
		}
	}
	return readers
}

// changeTopic makes one change to a topic, and to each condition's copy of it.
func (r *readings) changeTopic(index int, change func(*conditions.Topic)) {
	change(&r.Topics[index].Topic)
	for _, leaf := range r.readers(index) {
		change(&r.Conditions[leaf.index].Topic)
		r.review(leaf)
	}
}

// dated gives a sample its times.
func (r *readings) dated(e Sample) conditions.Sample {
	return conditions.Sample{
		Message: e.Message, Problem: e.Problem, ReceivedAt: r.core.world - max(e.Age, 0), Sent: e.Sent,
		// After a stall, Arrived is only the earliest possible time.
		Ahead: e.Arrived != 0 && e.Sent > e.Arrived+max(e.Age, 0)+clockTolerance,
	}
}

// deliver gives a sample to a topic and to its conditions.
func (r *readings) deliver(index int, publisher uint64, sample conditions.Sample) {
	r.Topics[index].Receive(publisher, sample, r.core.world)
	for _, leaf := range r.readers(index) {
		state, own, wanted := &r.Conditions[leaf.index], sample, true
		if leaf.Select != nil && own.Message != nil {
			wanted = own.Select(r.selects(leaf, own.Message))
		}
		if wanted {
			leaf.readStamp(r.core, &own)
			state.Receive(&leaf.rules, publisher, own, r.core.world)
		} else {
			state.Topic.PassOver(publisher, r.core.world)
			r.forgetUnwanted(leaf, publisher)
		}
		r.review(leaf)
	}
}

// forgetUnwanted follows a sample that select has passed over. If the blackboard has changed what select wants,
// that sample may take back an earlier one, which must not count again when the blackboard changes back.
func (r *readings) forgetUnwanted(leaf *Condition, publisher uint64) {
	if !leaf.rules.ReadsBlackboard {
		return
	}
	r.Conditions[leaf.index].Topic.Forget(&leaf.rules, publisher, func(m *msgs.Message) bool {
		wanted, _ := r.selects(leaf, m)
		return !wanted
	})
}

// readStamp gives a sample its stamp as a world time, if the leaf limits that.
func (leaf *Condition) readStamp(c *Core, sample *conditions.Sample) {
	if leaf.MaxStampAge == 0 || sample.Message == nil {
		return
	}
	stamp := sample.Message.Message(leaf.stampField)
	at := time.Duration(stamp.Int("sec"))*time.Second + time.Duration(stamp.Int("nanosec"))
	sample.StampedAt = c.world - (c.clock.ROS - at)
}

// reportDisagreement names two live publishers that have begun to disagree.
func (r *readings) reportDisagreement(leaf *Condition, state *ConditionState) {
	saysTrue, saysFalse := state.Topic.Disagreement()
	topic := &r.Topics[r.topicOf(leaf)]
	switch {
	case saysTrue == nil:
		state.Disagreeing = false
	case state.Topic.Discovering:
		// Their names come later than their samples.
	case !state.Disagreeing && r.core.world >= topic.QuietUntil && r.core.run.Phase.Live():
		state.Disagreeing, topic.QuietUntil = true, r.core.world+disagreementGap
		text := fmt.Sprintf("true by %v, and false by %v", saysTrue, saysFalse)
		r.core.notify(Notice{Kind: PublishersDisagree, Node: leaf.Node, Text: text})
	}
}
