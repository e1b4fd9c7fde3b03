package core

import (
	"slices"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// A tick is out of date once it has acted on a value that has changed since: a brief change that is
// getting its tick, or the early part of a guard that has waited. Such a tick may halt things, but it
// starts nothing, and another follows at once.

// staleness says how far the present tick is out of date.
type staleness struct {
	// holdsRequests keeps goals and calls back. They lose nothing by a tick, so a doubt is enough.
	holdsRequests bool
	// holdsGoals keeps only goals and streams back.
	holdsGoals bool
	// holdsMessages keeps messages back, unless they belong to a halt.
	holdsMessages bool
	// guarding is set if the last such value guarded a running branch, and halts is the machine's count at that time.
	guarding bool
	halts    uint64
	// permitted are the nodes that a guard lets start. To them, the halt of its own waiting part is no halt.
	permitted span
}

// tickReads knows what the last tick has read, and so whether it is out of date.
type tickReads struct {
	core *Core
	// read marks the conditions that it read, by their place in Inputs.Conditions.
	read []bool
	// reread marks those that it has evaluated against the blackboard.
	reread  map[*Condition]bool
	stale   staleness
	resumed []resumedGuard
	// newGoal is set once it has asked for a goal or a stream that replaces none.
	newGoal bool
	// unrepeatable is set once it has used something up, or has read what changes with no event, such as an age.
	unrepeatable bool
}

// clear comes before a tick.
func (t *tickReads) clear() {
	count := len(t.core.tree.conditions)
	t.read, t.stale, t.newGoal = slices.Grow(t.read[:0], count)[:count], staleness{}, false
	t.unrepeatable = false
	clear(t.read)
	clear(t.reread)
}

// lookAgain holds back this tick's goals and calls, and asks for another tick at once.
func (t *tickReads) lookAgain() { t.stale.holdsRequests, t.core.schedule.GuardChanged = true, true }

// noteRead follows each read of a condition.
func (t *tickReads) noteRead(leaf *Condition, outOfDate bool) {
	if len(t.resumed) > 0 {
		t.followResumedGuards(leaf.Node)
	}
	if outOfDate {
		t.stale = t.staleBy(leaf)
	}
}

// staleBy is what a tick comes to if the value that a condition shows now has changed since.
func (t *tickReads) staleBy(leaf *Condition) staleness {
	v := t.core.View()
	s := staleness{holdsRequests: true, holdsMessages: true, halts: t.core.machine.Halts()}
	s.guarding = v.Guarding(leaf.Node)
	if s.guarding && leaf.permits != (span{}) && !v.Guarding(leaf.guard) {
		s.permitted = leaf.permits
	}
	return s
}

// mayPublish tells whether a leaf's message may leave in this tick.
func (t *tickReads) mayPublish(leaf *executive.Context) bool {
	t.followResumedGuards(executive.NoNode)
	// As in holds, the messages of a halt are spared. A leaf waits only once, since each tick may rename the topic.
	isNew := len(t.core.tree.named) > 0 && leaf.Ticking() && leaf.Status() != executive.Running &&
		len(t.core.halts) == 0
	if isNew && t.readOldName(leaf) && !t.core.View().Guarding(leaf.Node()) {
		t.core.schedule.GuardChanged = true
		return false
	}
	return !t.stale.holds(t.core, leaf)
}

// noteRequest comes before a leaf's goal or call. That waits for a tick if its guard spoke of another topic.
func (t *tickReads) noteRequest(leaf *executive.Context) {
	if t.readOldName(leaf) {
		t.lookAgain()
	}
}

// noteGoal comes before a leaf's goal or stream, unless that replaces one.
func (t *tickReads) noteGoal(leaf *executive.Context) {
	t.newGoal = true
	t.noteRequest(leaf)
}

// checkEntries follows a tick. If that has read a guard and then changed its value through the blackboard, a new
// goal or stream waits for the next tick, which may halt it. It waits only once, since each tick may do the same.
// Messages and calls do not wait: to send one on a change, a tree makes its own guard false.
func (t *tickReads) checkEntries() {
	if !t.newGoal {
		return
	}
	for _, leaf := range t.core.tree.conditions {
		state := &t.core.inputs.Conditions[leaf.index]
		if !t.reread[leaf] || !t.core.isReadAgain(leaf.Node) {
			continue
		}
		if state.Topic.WouldChange(func(m *msgs.Message) Reading { return t.core.inputs.evaluate(leaf, m) }) {
			t.stale.holdsGoals, t.core.schedule.GuardChanged = true, true
			return
		}
	}
}

// holds spares the messages of a halt, since the next tick would not send them: those from a leaf's own Halt,
// from the branch that follows once a guard has halted what it guards, and from one that is about to halt another.
func (s staleness) holds(c *Core, leaf *executive.Context) bool {
	followsHalt := s.guarding && c.machine.Halts() > s.halts && !s.permitted.has(leaf.Node())
	return s.holdsMessages && leaf.Ticking() && !followsHalt && !c.View().Guarding(leaf.Node())
}
