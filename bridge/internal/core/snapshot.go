package core

import (
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// Snapshot is a whole Core as a Step leaves it. It never changes, so any
// goroutine may read it. Recordings store its fields by name.
type Snapshot struct {
	// Tree and Machine are nil before the first Start.
	Tree    *Tree
	Machine *executive.Snapshot
	Tracker goals.State
	State   State
}

// Snapshot copies the core. Take it after a Step and before the next Apply, since notices that wait are not in it.
func (c *Core) Snapshot() *Snapshot {
	s := &Snapshot{Tree: c.Tree, Tracker: c.Tracker.Clone(), State: c.Clone()}
	if c.Machine != nil {
		s.Machine = c.Machine.Snapshot()
	}
	return s
}

// Restore returns the core to a snapshot of the same plan. It halts nothing, and has no effects.
func (c *Core) Restore(s *Snapshot) error {
	machine := c.Machine
	switch {
	case s.Tree == nil:
		machine = nil
	case s.Tree != c.Tree:
		machine = s.Tree.Program.NewMachine(c)
		machine.Observe(c.Observer)
		fallthrough
	default:
		if err := machine.Restore(s.Machine); err != nil {
			return err
		}
	}
	c.Tree, c.Machine, c.Tracker, c.State = s.Tree, machine, goals.Tracker{State: s.Tracker.Clone()}, s.State.Clone()
	c.notices, c.publishes, c.halts = c.notices[:0], c.publishes[:0], c.halts[:0]
	return nil
}
