package conditions

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/msgs"
)

// Condition is the state of one condition leaf. Its times are world times, but for those of Wait.
type Condition struct {
	Topic Topic `json:"topic"`
	// Settled is set once discovery is over, and the latched publishers that it found have had their time.
	Settled bool `json:"settled"`
	// Forced replaces the topic with ForcedTruth.
	Forced      bool  `json:"forced"`
	ForcedTruth Truth `json:"forced_truth"`

	// Latest is the value now. While Holding, the publishers say true, and Latest keeps its old truth.
	Latest    Reading       `json:"latest"`
	Holding   bool          `json:"holding"`
	TrueSince time.Duration `json:"true_since"`

	Changes Changes `json:"changes"`
	Wait    Wait    `json:"wait"`
}

// Begin makes the state of a leaf whose tree starts after its topic was opened.
// If selects is not nil, it tells the samples that count. Review must follow.
func Begin(topic *Topic, selects func(*msgs.Message) (bool, error)) Condition {
	c := Condition{Topic: topic.Clone()}
	if selects == nil {
		return c
	}
	c.Topic.Samples = 0
	droppedNewest := false
	for i := range c.Topic.Publishers {
		p := &c.Topic.Publishers[i]
		if p.Last.Message != nil && !p.Last.Select(selects(p.Last.Message)) {
			p.Last, p.Spoke = Sample{}, 0
			droppedNewest = droppedNewest || !p.Superseded
		} else if p.Last.Message != nil {
			c.Topic.Samples++
		}
	}
	if droppedNewest {
		// Nothing says which of the rest was sent last.
		for i := range c.Topic.Publishers {
			c.Topic.Publishers[i].Superseded = false
		}
	}
	c.Topic.Publishers = slices.DeleteFunc(c.Topic.Publishers, func(p Publisher) bool { return !p.live() && p.Spoke == 0 })
	return c
}

// Clone returns a copy that shares only immutable messages.
func (c Condition) Clone() Condition {
	c.Topic = c.Topic.Clone()
	return c
}

// Receive takes a sample that select wants. Review must follow.
func (c *Condition) Receive(rules *Rules, publisher uint64, sample Sample, now time.Duration) {
	newest := c.Topic.Receive(publisher, sample, now)
	if sample.Message != nil && (newest || rules.All) && sample.ReceivedAt >= c.Wait.StartedAt {
		c.Wait.GotFresh = true
	}
}

// Lose notes that samples were lost. Any of them may have been false, so a hold starts again. Review must follow.
func (c *Condition) Lose(rules *Rules) {
	if !c.Forced {
		c.Holding = false
		c.change(rules, Reading{Why: whyLost})
	}
}

// CatchingUp tells whether discovery has begun again, as after a freeze. Samples from meanwhile may still come.
func (c *Condition) CatchingUp() bool { return c.Settled && c.Topic.Discovering && !c.Forced }

// Review brings the value up to date between ticks, and keeps a change for the next tick.
// It gives the time by which it must be called again, or Never.
func (c *Condition) Review(rules *Rules, now time.Duration, evaluate Evaluate) time.Duration {
	reading, next := c.value(rules, now, evaluate)
	c.change(rules, reading)
	return next
}

// Reevaluate is Review within a tick, which may have changed the blackboard.
// Changes that the present blackboard would not have made are dropped.
func (c *Condition) Reevaluate(rules *Rules, now time.Duration, evaluate Evaluate) time.Duration {
	reading, next := c.value(rules, now, evaluate)
	c.Latest = reading
	if !c.Forced {
		c.Changes.drop(func(r Reading) bool { return r.Sample != nil && evaluate(r.Sample).Truth != r.Truth })
	}
	return next
}

func (c *Condition) change(rules *Rules, reading Reading) {
	before := c.Latest.Truth
	c.Latest = reading
	// Only an unbroken unknown counts towards give_up_after, whether or not the leaf was ticked meanwhile.
	if (before != Unknown || reading.Truth != Unknown) && (!rules.Fresh || c.Wait.GotFresh || c.Forced) {
		c.Wait.Waiting = false
	}
	if reading.Truth != before {
		c.Changes.add(rules, before, reading)
	} else if c.Forced {
		c.Changes.renew(reading)
	}
}

func (c *Condition) value(rules *Rules, now time.Duration, evaluate Evaluate) (Reading, time.Duration) {
	reading, next := c.said(rules, now, evaluate)
	if c.Forced {
		reading = Reading{Truth: c.ForcedTruth}
		if reading.Truth == Unknown {
			reading.Why = whyForced
		}
		// The sample decides nothing, but store still copies from it.
		if last := c.Topic.Last(); last != nil && !c.Topic.Gone {
			reading.Sample = last.Message
		}
	}
	if reading.Truth != True || c.Latest.Truth == True || rules.HoldFor == 0 {
		c.Holding = false
		return reading, next
	}
	if !c.Holding {
		c.Holding, c.TrueSince = true, now
	}
	until := c.TrueSince + rules.HoldFor
	if now >= until {
		c.Holding = false
		return reading, next
	}
	reading.Truth = c.Latest.Truth
	if reading.Truth == Unknown {
		reading.Why = WhyHolding
	}
	return reading, min(next, until)
}

// said gives what the publishers say together, before hold_for.
func (c *Condition) said(rules *Rules, now time.Duration, evaluate Evaluate) (Reading, time.Duration) {
	topic := &c.Topic
	topic.evaluate(rules, evaluate)
	topic.dropDeparted(rules)
	var reading Reading
	var next time.Duration
	if rules.All {
		reading, next = topic.all(rules, now)
	} else {
		reading, next = topic.newest(rules, now)
	}
	awaitedUntil, overdue := topic.awaiting(now)
	awaiting := awaitedUntil != Never
	next = min(next, awaitedUntil)
	c.Settled = c.Settled || !topic.Discovering && !awaiting

	// A publisher that joins later interrupts nothing while it is awaited, but nothing new starts either.
	wouldStart := reading.Truth == True && c.Latest.Truth != True ||
		reading.Truth == False && c.Latest.Truth == Unknown && !rules.All && rules.OnUnknown != True
	switch {
	case topic.Crowded:
		return Reading{Why: whyCrowded}, next
	case reading.Truth == Unknown:
	case topic.Discovering && (!c.Settled || wouldStart):
		return Reading{Why: whyDiscovering}, next
	case !c.Settled, awaiting && wouldStart, overdue && rules.All && reading.Truth == True:
		return Reading{Why: whyAwaited}, next
	}
	return reading, next
}
