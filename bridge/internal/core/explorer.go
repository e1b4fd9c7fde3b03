package core

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/invariants"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Explorer is the verifier's door into a core. The verifier keeps the clock still,
// and decides what the world does only when a tick is about to look, so it sets state
// that a driver can only cause. An Explorer makes its own core, and cannot be had for another.
type Explorer struct {
	View
	Tracker *goals.Tracker
	Calls   *Calls
	Machine *executive.Machine
	// doubts has what each read of this tick would hold back if it were out of date.
	doubts []doubt
}

type doubt struct {
	condition executive.NodeID
	staleness
}

// NewExplorer starts a tree in a new core.
func NewExplorer(setup Setup, tree *Tree) (*Explorer, error) {
	// An hour in, so that a wait can be made to have begun long ago.
	c := New(setup, Clock{Steady: time.Hour, ROS: time.Hour})
	c.explored = true
	if err := c.Apply(c.clock, Start{Tree: tree}); err != nil {
		return nil, err
	}
	// A lock follows from the goals, and changes nothing that the tree or an invariant sees.
	c.tracker.Locks = nil
	return &Explorer{View: c.View(), Tracker: &c.tracker, Calls: &c.calls, Machine: c.machine}, nil
}

// Tick ticks the tree.
func (e *Explorer) Tick() *Output {
	e.doubts = e.doubts[:0]
	return e.core.Tick(e.core.clock)
}

// Fault ends the mission between ticks.
func (e *Explorer) Fault(err error) { e.core.end(Faulted, err.Error()) }

// Reply answers a call.
func (e *Explorer) Reply(call *Call, response *msgs.Message) {
	_ = ServiceReply{Service: call.Service, Call: call.ID, Response: response}.apply(e.core) // A reply cannot fail.
}

// ExpireCall lets the deadline of a call pass.
func (e *Explorer) ExpireCall(call *Call) {
	call.Deadline = e.core.clock.Steady
	e.Calls.expire(e.core)
}

// SetTreeTime moves the tree's time, and no other.
func (e *Explorer) SetTreeTime(now time.Duration) { e.core.run.TreeTime = now }

// Memory is what one invariant remembers.
type Memory struct {
	Invariant int
	Value     invariants.Memory
}

// Memories yields those that are not zero.
func (e *Explorer) Memories(yield func(Memory) bool) {
	for i := range e.core.run.Invariants {
		if value := e.core.run.Invariants[i].Memory; value != 0 && !yield(Memory{i, value}) {
			return
		}
	}
}

// Successes counts the leaves that have succeeded so far in this tick, of those that an invariant waits for.
func (e *Explorer) Successes() int { return len(e.core.successes) }

// Answer has a function tell the invariants whether a condition has a value.
func (e *Explorer) Answer(is func(invariant int, condition executive.NodeID, truth Truth) bool) {
	e.core.supposed = is
}

// Name has a function give the full name of each leaf that reads one from entries. It matters only as a resource.
func (e *Explorer) Name(name func(*executive.Context, *Naming) string) { e.core.supposedName = name }

// IgnoreCompounds stops the core from looking inside guards, whose nodes the verifier may have hidden.
func (e *Explorer) IgnoreCompounds() {
	tree := *e.core.tree
	tree.compounds = nil
	e.core.tree = &tree
}

// Interrupt does to a wanted goal what a pause does, and has it stop at once.
func (e *Explorer) Interrupt(g *goals.Goal) {
	e.core.interrupt(g)
	for i := range e.Tracker.Goals {
		if halted := &e.Tracker.Goals[i]; halted.Owner == g.Owner {
			halted.Phase = goals.Ended
		}
	}
}

// Restart does to a leaf's goal and call what a restart does, and has the goal stop at once.
func (e *Explorer) Restart(node executive.NodeID) {
	c, after := e.core, Lasting{}
	owns := func(g goals.Goal) bool { return g.Owner == goals.Owner(node) && g.Claim != goals.Halted }
	if slices.ContainsFunc(c.tracker.Goals, func(g goals.Goal) bool { return owns(g) && g.InDoubt() }) {
		after.doubt(c.tree, node, ActionLeaf)
	}
	for i := range c.tracker.Goals {
		if g := &c.tracker.Goals[i]; owns(*g) {
			g.Claim, g.Phase = goals.Halted, goals.Ended
		}
	}
	if i := c.calls.find(node); i >= 0 && !c.calls.Open[i].Done {
		if c.calls.Open[i].ID != 0 {
			after.doubt(c.tree, node, ServiceLeaf)
		}
		c.calls.Open = slices.Delete(c.calls.Open, i, i+1)
	}
	for _, end := range after.Ends {
		c.takeUpEnd(end)
	}
}

// Rewind makes the mission a running one, whose invariants remember just this.
func (e *Explorer) Rewind(memories []Memory) {
	run := &e.core.run
	run.Phase = Running
	clear(run.Invariants)
	for _, memory := range memories {
		run.Invariants[memory.Invariant].Memory = memory.Value
	}
}

// Suppose gives a condition a value at once, as if it had held for long enough
// and had just come in this sample, which may be nil.
func (e *Explorer) Suppose(leaf *Condition, truth Truth, sample *msgs.Message) {
	if leaf.Queue == 0 {
		e.doubts = append(e.doubts, doubt{leaf.Node, e.core.reads.staleBy(leaf)})
	}
	state := &e.core.inputs.Conditions[leaf.index]
	state.Forced, state.ForcedTruth, state.Latest = true, truth, Reading{Truth: truth, Sample: sample}
	state.Shown, state.WasShown, state.Stored, state.Wait.Waiting = truth, true, nil, false
}

// SupposeLongUnknown follows Suppose, and has the leaf wait until its give_up_after.
func (e *Explorer) SupposeLongUnknown(leaf *Condition) {
	state := &e.core.inputs.Conditions[leaf.index]
	state.Wait.Waiting, state.Wait.Since = true, e.core.run.TreeTime-leaf.GiveUpAfter
}

// SupposeOutdated says that a condition showed this tick a value that had already changed again.
func (e *Explorer) SupposeOutdated() { e.core.reads.stale.holdsRequests = true }

// SupposeEntryChanged says that this tick has read a guard, and then changed its value through the blackboard.
func (e *Explorer) SupposeEntryChanged() { e.core.reads.stale.holdsGoals = true }

// MayPublish tells whether a leaf's message would leave now. If so, inDoubt tells whether a condition
// could hold it back by having changed since it was read. That is NoNode for an unread part of a guard.
func (e *Explorer) MayPublish(leaf *executive.Context) (may, inDoubt bool, condition executive.NodeID) {
	if !e.core.reads.mayPublish(leaf) {
		return false, false, executive.NoNode
	}
	for _, d := range e.doubts {
		if d.holds(e.core, leaf) {
			return true, true, d.condition
		}
	}
	unread := staleness{holdsMessages: e.core.reads.stale.holdsRequests && len(e.core.reads.resumed) > 0}
	return true, unread.holds(e.core, leaf), executive.NoNode
}
