package core

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/conditions"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

const (
	// MaxQueue is the most samples that a queue can be given room for.
	MaxQueue = 10_000
	// remembered is how many samples a queue knows again if their publisher repeats them.
	remembered = 128
)

// Queue holds the samples that wait for the leaves of one binding. It outlasts a tree, and a process.
type Queue struct {
	// Name tells it from the others, whichever tree runs.
	Name    string         `json:"name"`
	Waiting []QueuedSample `json:"waiting"`
	// Seen has the times at which the last samples were sent. A latched publisher repeats those to a new process.
	Seen []time.Duration `json:"seen"`
}

// QueuedSample is a message, with the ROS time at which it came.
type QueuedSample struct {
	Message *msgs.Message `json:"message"`
	CameAt  time.Duration `json:"came_at"`
}

// queues fills a core's queues, and drops what has waited too long.
type queues struct {
	core *Core
	all  []Queue
}

func cloneQueues(queues []Queue) []Queue {
	queues = slices.Clone(queues)
	for i := range queues {
		queues[i].Waiting, queues[i].Seen = slices.Clone(queues[i].Waiting), slices.Clone(queues[i].Seen)
	}
	return queues
}

// shareQueue names a leaf's queue. Leaves share one if they would let the same samples in, and the first fills it.
func (l *Linker) shareQueue(b *executive.Builder, leaf *Condition) {
	if leaf.Naming != nil {
		b.Errorf("give it as a literal attribute, or remap it", "the topic of a queue cannot come from an entry")
	}
	// The name is as written, so that a stored queue is found again under another remapping or namespace.
	leaf.queueName = b.ID() + " on " + l.tree.Topics[leaf.Topic].Name
	for _, key := range leaf.Keys {
		leaf.queueName += " " + sourceOf(b, key)
	}
	if l.queues == nil {
		l.queues = map[string]bool{}
	}
	leaf.fillsQueue, l.queues[leaf.queueName] = !l.queues[leaf.queueName], true
	// To take a sample is an effect, so the leaf is no guard.
	b.Traits().Effect = executive.Acts
}

// sourceOf spells what a key stands for. Its name will not do, since each use of a subtree may give it another meaning.
func sourceOf(b *executive.Builder, key executive.Key) string {
	if text, isLiteral := key.Literal(); isLiteral {
		return strconv.Quote(text)
	}
	entry := b.Locate(key)
	text, isText := entry.Value.Text()
	switch {
	case entry.SubTree == executive.NoNode:
		return `""` + entry.Key
	case isText:
		return strconv.Quote(text)
	case !entry.Value.IsNone():
		return strconv.Quote(entry.Value.String())
	}
	return fmt.Sprintf(`""%s in node %d`, entry.Key, entry.SubTree)
}

func (qs *queues) queueOf(leaf *Condition) *Queue {
	i := slices.IndexFunc(qs.all, func(q Queue) bool { return q.Name == leaf.queueName })
	if i < 0 {
		i, qs.all = len(qs.all), append(qs.all, Queue{Name: leaf.queueName})
	}
	return &qs.all[i]
}

// enqueueLatched gives the queues of a tree that starts what was latched before it did.
func (qs *queues) enqueueLatched() {
	for _, leaf := range qs.core.tree.conditions {
		for _, p := range qs.core.inputs.Topics[leaf.Topic].Publishers {
			if p.Latched && p.Spoke > 0 && p.Last.Sent != 0 {
				qs.enqueue(leaf, p.Last, true)
			}
		}
	}
}

// enqueue offers a sample to a leaf's queue. With mayRepeat, the time at which it was sent identifies it.
func (qs *queues) enqueue(leaf *Condition, sample conditions.Sample, mayRepeat bool) {
	if !leaf.fillsQueue {
		return
	}
	q := qs.queueOf(leaf)
	if mayRepeat && slices.Contains(q.Seen, sample.Sent) {
		return
	}
	if leaf.Select != nil && sample.Message != nil && !sample.Select(qs.core.inputs.selects(leaf, sample.Message)) {
		return
	}
	if mayRepeat {
		q.Seen = append(q.Seen[max(0, len(q.Seen)+1-remembered):], sample.Sent)
	}
	qs.dropOld(leaf, q)
	notice := Notice{Kind: SampleDropped, Node: leaf.Node, Message: sample.Message, Text: qs.refusal(leaf, sample)}
	if notice.Text == "" {
		cameAt := qs.core.clock.ROS - (qs.core.world - sample.ReceivedAt)
		q.Waiting = append(q.Waiting, QueuedSample{sample.Message, cameAt})
		notice.Kind, notice.Text, qs.core.schedule.Woken = Queued, fmt.Sprint(len(q.Waiting)), true
	}
	qs.core.notify(notice)
}

// refusal says why a sample may not join a queue, if it may not.
func (qs *queues) refusal(leaf *Condition, sample conditions.Sample) string {
	if sample.Message == nil {
		return sample.Problem
	}
	if len(qs.queueOf(leaf).Waiting) >= leaf.Queue {
		return fmt.Sprintf("its queue of %d is full", leaf.Queue)
	}
	if qs.core.inputs.Conditions[leaf.index].Forced {
		return ""
	}
	reading := qs.core.inputs.evaluate(leaf, sample.Message)
	if reading.Truth == False {
		return "when is false for it"
	}
	return reading.Why
}

func (qs *queues) dropOld(leaf *Condition, q *Queue) {
	for leaf.MaxAge > 0 && len(q.Waiting) > 0 && qs.core.clock.ROS-q.Waiting[0].CameAt > leaf.MaxAge {
		const why = "it has waited for longer than max_age"
		qs.core.notify(Notice{Kind: SampleDropped, Node: leaf.Node, Message: q.Waiting[0].Message, Text: why})
		q.Waiting = q.Waiting[1:]
	}
}

// reviewQueue makes a leaf's latest value say whether a sample waits.
func (qs *queues) reviewQueue(leaf *Condition) {
	state, q := &qs.core.inputs.Conditions[leaf.index], qs.queueOf(leaf)
	before := state.Latest.Truth
	state.Latest = Reading{Truth: False}
	if len(q.Waiting) > 0 {
		state.Latest = Reading{Truth: True, Sample: q.Waiting[0].Message}
	}
	if state.Forced {
		state.Latest.Truth = state.ForcedTruth
		qs.core.schedule.Woken = qs.core.schedule.Woken || before != state.ForcedTruth
	}
}

// take is the tick of a leaf with a queue.
func (leaf *Condition) take(c *executive.Context) executive.Status {
	core := coreOf(c)
	state, q := &core.inputs.Conditions[leaf.index], core.queues.queueOf(leaf)
	core.reads.read[leaf.index] = true
	if !core.explored {
		core.queues.dropOld(leaf, q)
		core.queues.reviewQueue(leaf)
	}
	reading := state.Latest
	if reading.Truth != True {
		leaf.show(c, state, Reading{Truth: reading.Truth})
		return statuses[reading.Truth]
	}
	if !core.reads.mayPublish(c) {
		// The next tick may halt this branch, and the sample would be lost.
		return executive.Running
	}
	state.Stored = nil
	leaf.show(c, state, reading)
	noteSuccess(core, leaf.Node)
	if len(q.Waiting) > 0 {
		q.Waiting = q.Waiting[1:]
		core.notify(Notice{Kind: Taken, Node: leaf.Node, Message: reading.Sample, Text: fmt.Sprint(len(q.Waiting))})
		for _, other := range core.inputs.readers(leaf.Topic) {
			if other.queueName == leaf.queueName {
				core.queues.reviewQueue(other)
			}
		}
	}
	return executive.Success
}

func (n Notice) describeQueue() string {
	switch {
	case n.Kind == Queued:
		return fmt.Sprintf("%s: queued %v from %s, in place %s", n.Leaf, n.Message, n.Endpoint, n.Text)
	case n.Kind == Taken:
		return fmt.Sprintf("%s: took %v, which leaves %s in its queue", n.Leaf, n.Message, n.Text)
	case n.Message == nil:
		return fmt.Sprintf("%s: dropped a sample from %s: %s", n.Leaf, n.Endpoint, n.Text)
	}
	return fmt.Sprintf("%s: dropped %v from %s: %s", n.Leaf, n.Message, n.Endpoint, n.Text)
}
