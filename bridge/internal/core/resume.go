package core

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/executive"
)

// After a restart every condition is unknown. A tick on that would halt the branch that a guard is above, which
// would lose the place that was stored. So a Resume takes effect once those guards have been heard.

// GuardWait bounds that wait. It allows for publishers that start later in the same boot.
const GuardWait = 30 * time.Second

func (Resume) apply(c *Core) error {
	if c.run.Phase != Paused || c.restart.ResumeBy != 0 {
		return nil
	}
	unheard := c.unheardGuard()
	if unheard == executive.NoNode {
		c.resume()
		return nil
	}
	c.restart.AwaitsResume, c.restart.ResumeBy = true, c.clock.Steady+GuardWait
	// No tick is overdue when the wait ends.
	c.schedule.NextTick = Never
	c.notify(Notice{Kind: GuardAwaited, Node: unheard})
	return nil
}

// resumeOnceHeard comes before each step.
func (c *Core) resumeOnceHeard() {
	waits := c.run.Phase == Paused && c.restart.ResumeBy != 0
	if waits && (c.clock.Steady >= c.restart.ResumeBy || c.unheardGuard() == executive.NoNode) {
		c.resume()
	}
}

func (c *Core) resume() {
	// What guards did during the pause stopped nothing, so only their present counts.
	c.inputs.dropChanges()
	c.run.Phase, c.restart.AwaitsResume, c.restart.ResumeBy = Running, false, 0
	c.schedule.restart(c)
	c.notify(Notice{Kind: MissionResumed, Node: executive.NoNode})
}

// unheardGuard finds a condition that the running part of the tree rests on, and that a restart has left unknown.
func (c *Core) unheardGuard() executive.NodeID {
	if !c.restart.Unticked {
		return executive.NoNode
	}
	for _, leaf := range c.tree.conditions {
		state := &c.inputs.Conditions[leaf.index]
		lost := state.Shown != Unknown && state.Latest.Truth == Unknown && (!state.Forced || state.Holding)
		if lost && c.isReadAgain(leaf.Node) {
			return leaf.Node
		}
	}
	return executive.NoNode
}

// isReadAgain tells whether the nearest running node above a leaf comes back to it. A wait does, and loses nothing.
func (c *Core) isReadAgain(node executive.NodeID) bool {
	v := c.View()
	for c.tree.Nodes[node].Parent != executive.NoNode {
		parent := &c.tree.Nodes[c.tree.Nodes[node].Parent]
		switch {
		case !v.isRunning(parent.Node):
			node = parent.Node
		case len(parent.Children) == 1:
			return !slices.ContainsFunc(c.tree.waits, func(w wait) bool { return w.node == parent.Node })
		default:
			return guardsLaterChildren(parent) && v.runsLaterChild(parent, node)
		}
	}
	return false
}

// GuardsChanged tells whether a condition has a change that the tree has yet to act on.
func (v View) GuardsChanged() bool {
	return v.core.run.Phase == Running && v.core.schedule.GuardChanged
}
