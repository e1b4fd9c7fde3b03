package view

import (
	"strconv"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// messagePeriod spaces the messages that are kept of a topic, unless one changes a condition.
const messagePeriod = 250 * time.Millisecond

// reading is a condition's value, and why if that is unknown.
type reading struct {
	Truth core.Truth `json:"truth"`
	Why   string     `json:"why,omitempty"`
}

// readings follows the conditions and their topics.
type readings struct {
	nodes []executive.NodeID
	// seen is by place in the core's state, and sent by node.
	seen []reading
	sent map[executive.NodeID]reading
	// stale is set if what was sent may differ from the core's state.
	stale  bool
	topics []sentTopic
}

type sentTopic struct {
	sample, message *msgs.Message
	receivedAt      time.Duration
	messageDue      time.Duration
}

func (r *readings) restart(c core.View) {
	r.nodes = c.Tree().LeavesOf(core.ConditionLeaf)
	r.seen = make([]reading, len(r.nodes))
	r.sent, r.stale = map[executive.NodeID]reading{}, true
	for i := range r.topics {
		r.topics[i] = sentTopic{receivedAt: -1}
	}
}

func (r *readings) addChanges(c core.View, out *core.Output, f *frame) {
	for i, latest := range c.Readings {
		if now := (reading{latest.Truth, latest.Why}); now != r.seen[i] {
			r.seen[i], r.stale = now, true
		}
	}
	urgent := r.stale
	if r.stale {
		r.stale = false
		for _, node := range r.nodes {
			latest := c.Condition(node)
			r.put(node, reading{latest.Truth, latest.Why}, f)
		}
	}
	if urgent || out.Ticked || c.Phase() != core.Running {
		r.addTopicChanges(c, urgent, f)
	}
	// A tick may read a value that lasted for one sample, and has already gone.
	for i := range out.Notices {
		if n := &out.Notices[i]; n.Kind == core.ConditionRead && r.put(n.Node, reading{n.Truth, n.Text}, f) {
			r.stale = true
			if topic := c.Tree().Leaves[n.Node].Endpoint; n.Message != nil && topic < len(r.topics) {
				r.putMessage(topic, n.Message, f)
			}
		}
	}
}

func (r *readings) put(node executive.NodeID, now reading, f *frame) (changed bool) {
	if before, known := r.sent[node]; known && before == now {
		return false
	}
	r.sent[node] = now
	f.set(conditionKey+strconv.Itoa(int(node)), now)
	return true
}

func (r *readings) addTopicChanges(c core.View, urgent bool, f *frame) {
	count := len(c.Endpoints().Topics)
	r.topics = append(r.topics, make([]sentTopic, max(0, count-len(r.topics)))...)
	for i := range count {
		topic, sent := c.Topic(i), &r.topics[i]
		if topic.Sample != sent.sample || topic.ReceivedAt != sent.receivedAt {
			sent.sample, sent.receivedAt = topic.Sample, topic.ReceivedAt
			var at any
			if topic.Sample != nil {
				at = micros(topic.ReceivedAt)
			}
			f.set(receivedKey+strconv.Itoa(i), at)
		}
		if topic.Sample != nil && topic.Sample != sent.message && (urgent || c.World() >= sent.messageDue) {
			sent.messageDue = c.World() + messagePeriod
			r.putMessage(i, topic.Sample, f)
		}
	}
}

func (r *readings) putMessage(topic int, message *msgs.Message, f *frame) {
	r.topics[topic].message = message
	f.set(messageKey+strconv.Itoa(topic), lazyText{message})
}
