package core

import (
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

// lookAgain holds back this tick's goals and calls, and asks for another tick at once.
func (c *Core) lookAgain() { c.stale.holdsRequests, c.schedule.GuardChanged = true, true }

// noteRead follows each read of a condition.
func (c *Core) noteRead(leaf *Condition, outOfDate bool) {
	if len(c.resumed) > 0 {
		c.followResumedGuards(leaf.Node)
	}
	if outOfDate {
		c.stale = c.staleBy(leaf)
	}
}

// staleBy is what a tick comes to if the value that a condition shows now has changed since.
func (c *Core) staleBy(leaf *Condition) staleness {
	v := c.View()
	s := staleness{holdsRequests: true, holdsMessages: true, guarding: v.Guarding(leaf.Node), halts: c.machine.Halts()}
	if s.guarding && leaf.permits != (span{}) && !v.Guarding(leaf.guard) {
		s.permitted = leaf.permits
	}
	return s
}

// mayPublish tells whether a leaf's message may leave in this tick.
func (c *Core) mayPublish(leaf *executive.Context) bool {
	c.followResumedGuards(executive.NoNode)
	// As in holds, the messages of a halt are spared. A leaf waits only once, since each tick may rename the topic.
	isNew := len(c.tree.named) > 0 && leaf.Ticking() && leaf.Status() != executive.Running && len(c.halts) == 0
	if isNew && c.readOldName(leaf) && !c.View().Guarding(leaf.Node()) {
		c.schedule.GuardChanged = true
		return false
	}
	return !c.stale.holds(c, leaf)
}

// noteRequest comes before a leaf's goal or call. That waits for a tick if its guard spoke of another topic.
func (c *Core) noteRequest(leaf *executive.Context) {
	if c.readOldName(leaf) {
		c.lookAgain()
	}
}

// noteGoal comes before a leaf's goal or stream, unless that replaces one.
func (c *Core) noteGoal(leaf *executive.Context) {
	c.newGoal = true
	c.noteRequest(leaf)
}

// checkEntries follows a tick. If that has read a guard and then changed its value through the blackboard, a new
// goal or stream waits for the next tick, which may halt it. It waits only once, since each tick may do the same.
// Messages and calls do not wait: to send one on a change, a tree makes its own guard false.
func (c *Core) checkEntries() {
	if !c.newGoal {
		return
	}
	c.newGoal = false
	for _, leaf := range c.tree.conditions {
		state := &c.inputs.Conditions[leaf.index]
		if !c.reread[leaf] || !c.isReadAgain(leaf.Node) {
			continue
		}
		if state.Topic.WouldChange(func(m *msgs.Message) Reading { return c.evaluate(leaf, m) }) {
			c.stale.holdsGoals, c.schedule.GuardChanged = true, true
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
