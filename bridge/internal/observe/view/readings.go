package view

import (
	"slices"
	"strconv"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// These space what is kept of a topic's samples, unless one changes a condition.
const (
	groundsPeriod = 100 * time.Millisecond
	messagePeriod = 250 * time.Millisecond
	// sparePeriod is for the messages of a topic whose conditions all have grounds to show.
	sparePeriod = time.Second
)

// reading is a condition's value, with what core.View.Why says of it.
type reading struct {
	Truth core.Truth `json:"truth"`
	Why   string     `json:"why,omitempty"`
}

// readings follows the conditions and their topics.
type readings struct {
	leaves []*core.Condition
	// seen is by place in leaves, and sent by node.
	seen []reading
	sent map[executive.NodeID]reading
	// stale is set if what was sent may differ from the core's state.
	stale  bool
	topics []sentTopic
	// explained lists the conditions that have grounds or pick their sample, and bare holds the topics of the others.
	explained  []sentGrounds
	groundsDue time.Duration
	bare       map[int]bool
	// decided lists the conditions that have a precondition.
	decided []sentPrecondition
	// named lists those whose entries name their topic.
	named []sentName
}

type sentGrounds struct {
	leaf *core.Condition
	// drifts is set if its grounds may change with no new sample.
	drifts bool
	sample *msgs.Message
}

type sentName struct {
	node  executive.NodeID
	topic int
}

type sentPrecondition struct {
	node executive.NodeID
	// result is Idle unless the precondition gave it.
	result executive.Status
}

type sentTopic struct {
	sample, message *msgs.Message
	receivedAt      time.Duration
	messageDue      time.Duration
}

func (r *readings) restart(c core.View) {
	r.leaves = c.Tree().Conditions()
	r.seen = make([]reading, len(r.leaves))
	r.sent, r.stale = map[executive.NodeID]reading{}, true
	for i := range r.topics {
		r.topics[i] = sentTopic{receivedAt: -1}
	}
	r.explained, r.decided, r.named, r.bare = nil, nil, nil, map[int]bool{}
	for _, leaf := range r.leaves {
		node := leaf.Node
		if showsTopic(leaf) {
			r.bare[leaf.Topic] = true
		} else {
			drifts := leaf.ReadsClock || slices.ContainsFunc(leaf.Keys, executive.Key.Writable)
			r.explained = append(r.explained, sentGrounds{leaf: leaf, drifts: drifts})
		}
		if leaf.Naming != nil {
			r.named = append(r.named, sentName{node, -1})
		}
		if c.Tree().Nodes[node].HasPreconditions {
			r.decided = append(r.decided, sentPrecondition{node, executive.Running})
		}
	}
}

// showsTopic tells whether the last message of a condition's topic is all that there is to show of it.
func showsTopic(leaf *core.Condition) bool { return leaf.Explained == nil && !leaf.Picks() }

// addChanges tells whether a condition has changed.
func (r *readings) addChanges(c core.View, out *core.Output, f *frame) (changed bool) {
	for i, latest := range c.Readings {
		if now := (reading{latest.Truth, c.Why(r.leaves[i])}); now != r.seen[i] {
			r.seen[i], r.stale = now, true
		}
	}
	for i := range r.named {
		if sent := &r.named[i]; sent.topic != c.TopicOf(sent.node) {
			sent.topic, r.stale = c.TopicOf(sent.node), true
			r.bare[sent.topic] = r.bare[sent.topic] || showsTopic(c.Tree().Leaves[sent.node].Condition)
			f.set(topicKey+strconv.Itoa(int(sent.node)), []any{sent.topic, c.EndpointOf(sent.node)})
		}
	}
	urgent := r.stale
	if r.stale {
		r.stale = false
		for i, leaf := range r.leaves {
			r.put(leaf.Node, r.seen[i], f)
		}
	}
	if urgent || out.Ticked || c.Phase() != core.Running {
		r.addTopicChanges(c, urgent, f)
		r.addGrounds(c, urgent, f)
	}
	// A tick may read a value that lasted for one sample, and has already gone.
	for i := range out.Notices {
		if n := &out.Notices[i]; n.Kind == core.ConditionRead && n.Truth != r.sent[n.Node].Truth {
			r.addPassing(c, n, f)
		}
	}
	return urgent
}

func (r *readings) addPassing(c core.View, n *core.Notice, f *frame) {
	r.put(n.Node, reading{n.Truth, n.Text}, f)
	r.stale = true
	if topic := c.TopicOf(n.Node); n.Message != nil && topic < len(r.topics) {
		r.putMessage(topic, shownMessage{n.Message, unknownTime}, f)
	}
	if leaf := c.Tree().Leaves[n.Node].Condition; !showsTopic(leaf) {
		f.set(groundsKey+strconv.Itoa(int(n.Node)), shownOf(leaf, n.Message, n.Grounds, unknownTime))
	}
}

func (r *readings) addGrounds(c core.View, urgent bool, f *frame) {
	if !urgent && c.World() < r.groundsDue {
		return
	}
	for i := range r.explained {
		sent := &r.explained[i]
		node := sent.leaf.Node
		sample := c.Condition(node).Sample
		if !urgent && sample == sent.sample && (sample == nil || !sent.drifts) {
			continue
		}
		at, found := c.ReceivedAt(node)
		if !found {
			at = unknownTime
		}
		sent.sample, r.groundsDue = sample, c.World().Truncate(groundsPeriod)+groundsPeriod
		f.set(groundsKey+strconv.Itoa(int(node)), shownOf(sent.leaf, sample, c.Grounds(node), at))
	}
}

// addPreconditions follows a tick, and names each precondition that decided in place of its condition.
func (r *readings) addPreconditions(c core.View, marks []mark, f *frame) {
	for i := range r.decided {
		sent, result := &r.decided[i], executive.Idle
		if m := marks[sent.node]; m&fresh != 0 && !c.WasRead(sent.node) {
			result = executive.Status(m &^ fresh)
		}
		if result != sent.result {
			sent.result = result
			f.set(decidedKey+strconv.Itoa(int(sent.node)), precondition(&c.Tree().Nodes[sent.node], result))
		}
	}
}

func (r *readings) put(node executive.NodeID, now reading, f *frame) {
	if before, known := r.sent[node]; known && before == now {
		return
	}
	r.sent[node] = now
	f.set(conditionKey+strconv.Itoa(int(node)), now)
}

func (r *readings) addTopicChanges(c core.View, urgent bool, f *frame) {
	count := len(c.Endpoints().Topics)
	r.topics = append(r.topics, make([]sentTopic, max(0, count-len(r.topics)))...)
	for i := range count {
		topic, sent := c.Topic(i), &r.topics[i]
		// A message that is due waits a while for a new sample, so that the two share a frame.
		due := sent.messageDue + messagePeriod
		if topic.Sample != sent.sample || topic.ReceivedAt != sent.receivedAt {
			sent.sample, sent.receivedAt, due = topic.Sample, topic.ReceivedAt, sent.messageDue
			var at any
			if topic.Sample != nil {
				at = micros(topic.ReceivedAt)
			}
			f.set(receivedKey+strconv.Itoa(i), at)
		}
		if topic.Sample != nil && topic.Sample != sent.message && (urgent || c.World() >= due) {
			sent.messageDue = c.World() + sparePeriod
			if r.bare[i] {
				sent.messageDue = c.World() + messagePeriod
			}
			r.putMessage(i, shownMessage{topic.Sample, topic.ReceivedAt}, f)
		}
	}
}

func (r *readings) putMessage(topic int, shown shownMessage, f *frame) {
	r.topics[topic].message = shown.message
	f.set(messageKey+strconv.Itoa(topic), shown)
}
