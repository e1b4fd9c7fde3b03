package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/conditions"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// InDoubt is the reason of a leaf whose effect was under way at a restart, and is not repeated.
const InDoubt goals.Reason = "in_doubt"

// OnRestart says what becomes of a leaf's effect that is in doubt. The zero value is the default for its kind.
type OnRestart uint8

// The choices of on_restart.
const (
	RepeatOnRestart OnRestart = iota + 1
	FailOnRestart
)

// SetOnRestart gives a leaf its rule.
func (l *Linker) SetOnRestart(node executive.NodeID, rule OnRestart) { l.tree.onRestart[node] = rule }

// Repeats tells whether a leaf's effect of one kind is sent again if it is in doubt.
func (t *Tree) Repeats(node executive.NodeID, kind LeafKind) bool {
	if rule := t.onRestart[node]; rule != 0 {
		return rule == RepeatOnRestart
	}
	return (kind == ActionLeaf || kind == StreamLeaf) && !t.once[node]
}

// Restart brings a mission back from a Checkpoint, and leaves it paused. In a core whose mission is live, it
// first does what the death of the process would: the goals are stopped, and the samples forgotten.
type Restart struct {
	Tree *Tree `json:"tree"`
	// Machine is an encoded executive.Snapshot.
	Machine []byte  `json:"machine"`
	Lasting Lasting `json:"lasting"`
}

// Restarted is how far the mission has come since its last Restart. It is zero for one that has had none.
type Restarted struct {
	// At is the tree time that it came back with, and Unticked is set until its next tick.
	At       time.Duration `json:"at"`
	Unticked bool          `json:"unticked"`
	// AwaitsResume is set while it is paused for the restart alone.
	AwaitsResume bool `json:"awaits_resume"`
	// ResumeBy is the steady time up to which a Resume waits for the guards, or zero.
	ResumeBy time.Duration `json:"resume_by"`
	// Unsent are published in the next tick.
	Unsent []Unsent `json:"unsent"`
}

func (e Restart) apply(c *Core) error {
	endpoints, err := c.endpoints.Join(e.Tree.Endpoints)
	if err != nil {
		return err
	}
	machine, err := e.machine(c)
	if err != nil {
		return err
	}
	died, before := c.run.Phase.Live(), c.inputs.Conditions
	if died {
		c.die()
	}
	machine.Observe(c.observer)
	c.open(endpoints)
	c.tree, c.machine, c.run, c.waitNotices = e.Tree, machine, e.Lasting.Run, nil
	c.run.Phase, c.run.Invariants = Paused, slices.Clone(c.run.Invariants)
	c.queues.all = cloneQueues(e.Lasting.Queues)
	c.restart = Restarted{At: c.run.TreeTime, Unticked: true, AwaitsResume: e.Lasting.Run.Phase == Running}
	c.inputs.beginConditions()
	for i := range c.inputs.Conditions {
		state := &c.inputs.Conditions[i]
		state.AwaitFresh(c.world)
		if died && i < len(before) {
			// What a scenario has set is the world's, and outlives the executive.
			state.Forced, state.ForcedTruth = before[i].Forced, before[i].ForcedTruth
		}
	}
	c.inputs.reviewAll()
	c.takeUp(&e.Lasting)
	// A resume waits for the guards, so they must know their topics.
	c.inputs.followNames(c.inputs.names())
	return nil
}

// machine checks all that the event says, since it comes from a file.
func (e Restart) machine(c *Core) (*executive.Machine, error) {
	if !e.Lasting.fits(e.Tree) {
		return nil, errors.New("the mission that was stored has other leaves or invariants")
	}
	snapshot, err := e.Tree.Program.DecodeSnapshot(e.Machine, machineCodec(e.Tree.types))
	if err != nil {
		return nil, err
	}
	machine := e.Tree.Program.NewMachine(host{c})
	return machine, machine.Restore(snapshot)
}

func (l *Lasting) fits(tree *Tree) bool {
	fits := l.Run.Phase.Live() && len(l.Run.Invariants) == len(tree.Invariants)
	for _, node := range l.InDoubt {
		fits = fits && tree.Leaves[node].Is(ActionLeaf, StreamLeaf, ServiceLeaf)
	}
	for _, end := range l.Ends {
		leaf := tree.Leaves[end.Node]
		fits = fits && (end.OfCall && leaf.Service != nil || !end.OfCall && leaf.Moves())
	}
	for _, queue := range l.Queues {
		fits = fits && !slices.ContainsFunc(queue.Waiting, func(s QueuedSample) bool { return s.Message == nil })
	}
	for _, read := range l.Reads {
		fits = fits && tree.Leaves[read.Node].Condition != nil && read.Truth <= True
	}
	for _, unsent := range l.Unsent {
		fits = fits && tree.Leaves[unsent.Node].Publisher != nil
	}
	return fits
}

// die leaves only what another process would find. The tracker stands in for the guardian.
func (c *Core) die() {
	c.tracker.HaltAll()
	c.calls.Open = nil
	for i := range c.inputs.Topics {
		c.inputs.Topics[i] = TopicState{Topic: conditions.Topic{OpenedAt: c.world}}
	}
	c.inputs.Frames.KeepStatic()
	c.inputs.Odometry = nil
}

// takeUp gives the leaves what they had, and tells of what is in doubt.
func (c *Core) takeUp(l *Lasting) {
	for _, read := range l.Reads {
		state := &c.inputs.Conditions[c.tree.Leaves[read.Node].Condition.index]
		state.WasShown, state.Shown = true, read.Truth
	}
	repeated := slices.Clone(l.InDoubt)
	for _, end := range l.Ends {
		c.takeUpEnd(end)
		if end.Reason == InDoubt {
			repeated = slices.DeleteFunc(repeated, func(node executive.NodeID) bool { return node == end.Node })
			c.notify(Notice{Kind: LeafFailed, Node: end.Node, Reason: InDoubt})
		}
	}
	for _, unsent := range l.Unsent {
		if unsent.Message == nil {
			c.notify(Notice{Kind: MessageInDoubt, Node: unsent.Node})
		} else {
			c.restart.Unsent, repeated = append(c.restart.Unsent, unsent), append(repeated, unsent.Node)
		}
	}
	text := c.tree.Program.Tree()
	if running := c.View().RunningLeaves(); running != nil {
		text += ", at " + strings.Join(running, " and ")
	}
	for _, node := range slices.Compact(repeated) {
		text += fmt.Sprintf("; %s is in doubt, and will be sent again", c.tree.Nodes[node].Name)
	}
	c.notify(Notice{Kind: MissionRestarted, Node: executive.NoNode, Text: text})
}

func (c *Core) takeUpEnd(end End) {
	leaf := c.tree.Leaves[end.Node]
	if end.OfCall {
		c.calls.Open = append(c.calls.Open, Call{
			Node: end.Node, Service: leaf.Service.endpoint, Done: true, Reason: end.Reason, Response: end.Answer,
		})
		return
	}
	c.tracker.Outcomes = append(c.tracker.Outcomes, goals.Outcome{
		Owner: goals.Owner(end.Node), Action: leaf.Endpoint,
		Reason: end.Reason, Feedback: end.Feedback, Result: end.Answer,
	})
}

// repeatUnsent comes before each tick.
func (c *Core) repeatUnsent() {
	for _, unsent := range c.restart.Unsent {
		if index, err := c.publisherOf(unsent); err == nil {
			c.publish(index, unsent.Node, unsent.Message)
		} else {
			c.notify(Notice{Kind: MessageInDoubt, Node: unsent.Node})
		}
	}
	c.restart.Unticked, c.restart.Unsent = false, nil
}

// Held says that the driver has yet to send these goals and calls, so that their servers' time has not begun.
type Held struct {
	Goals []goals.ID `json:"goals"`
	Calls []uint64   `json:"calls"`
}

func (e Held) apply(c *Core) error {
	for _, id := range e.Goals {
		if g := c.tracker.Goal(id); g != nil && g.Phase == goals.Sent {
			g.Since = c.clock.Steady
		}
	}
	for i := range c.calls.Open {
		if call := &c.calls.Open[i]; call.ID != 0 && slices.Contains(e.Calls, call.ID) {
			call.Deadline = c.clock.Steady + call.ReplyTimeout
		}
	}
	return nil
}
