package conditions

import (
	"time"

	"github.com/espalier-bt/espalier/msgs"
)

// messages stand for samples of each truth. They are told apart by identity.
var messages = [3]*msgs.Message{{}, {}, {}}

func evaluate(m *msgs.Message) Reading {
	for truth, known := range messages {
		if m == known {
			return Reading{Truth: Truth(truth), Sample: m}
		}
	}
	panic("a message that no test sent")
}

// rig drives a condition as the core does.
type rig struct {
	Condition
	rules         Rules
	now, reviewAt time.Duration
}

func newRig(rules Rules) *rig {
	r := &rig{rules: rules}
	r.review()
	return r
}

func (r *rig) review() { r.reviewAt = r.Review(&r.rules, r.now, evaluate) }

// wait reviews only when the condition has asked for that.
func (r *rig) wait(d time.Duration) {
	if r.now += d; r.now >= r.reviewAt {
		r.review()
	}
}

func (r *rig) discover(over bool) {
	r.Topic.Discover(over)
	r.review()
}

func (r *rig) join(id uint64, latched bool) {
	r.Topic.Join(id, "", latched, r.now)
	r.review()
}

func (r *rig) leave(id uint64) {
	r.Topic.Leave(id)
	r.review()
}

func (r *rig) match(count int) {
	r.Topic.Match(count, "", r.now)
	r.review()
}

func (r *rig) receive(id uint64, sample Sample) {
	r.Receive(&r.rules, id, sample, r.now)
	r.review()
}

func (r *rig) say(id uint64, truths ...Truth) {
	for _, truth := range truths {
		r.receive(id, Sample{Message: messages[truth], ReceivedAt: r.now, StampedAt: r.now})
	}
}

// offers gives the values that the next ticks show, until no tick is wanted.
func (r *rig) offers() (shown []Truth) {
	for r.WantsTick() {
		reading, _ := r.Offer()
		shown = append(shown, reading.Truth)
		r.EndTick()
	}
	return shown
}
