package core

import (
	"errors"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// Snapshot is a whole Core as a Step leaves it. It never changes, so any goroutine
// may read it. The tags of its fields are their names in docs/formats.md.
type Snapshot struct {
	// Tree and Machine are nil before the first Start. They outlast a process too.
	Tree    *Tree
	Machine *executive.Snapshot
	Lasting
	Transient
}

// Transient is what only this process knows: samples, steady times and servers.
type Transient struct {
	Clock    Clock         `json:"clock"`
	World    time.Duration `json:"world"`
	Schedule Schedule      `json:"schedule"`
	Inputs   Inputs        `json:"inputs"`
	Tracker  goals.State   `json:"tracker"`
	Calls    Calls         `json:"calls"`
	// WaitNotices says when each wait is to be reported.
	WaitNotices []time.Duration `json:"wait_notices"`
	Restart     Restarted       `json:"restart"`
}

// Snapshot copies the core. Take it after a Step and before the next Apply, since notices that wait are not in it.
func (v View) Snapshot() *Snapshot {
	c := v.core
	s := &Snapshot{
		Tree: c.tree, Lasting: c.lasting(),
		Transient: Transient{
			c.clock, c.world, c.schedule, c.inputs.clone(), c.tracker.Clone(), c.calls.clone(), slices.Clone(c.waitNotices),
			c.restart,
		},
	}
	if c.machine != nil {
		s.Machine = c.machine.Snapshot()
	}
	return s
}

// Restore returns the core to a snapshot. It halts nothing, and has no effects.
func (c *Core) Restore(s *Snapshot) error {
	if slices.ContainsFunc(s.Inputs.Conditions, func(state ConditionState) bool { return !state.Changes.Valid() }) {
		return errors.New("the snapshot has a condition whose changes are damaged")
	}
	endpoints := c.endpoints
	var machine *executive.Machine
	if s.Tree != nil {
		var err error
		if endpoints, err = endpoints.Join(s.Tree.Endpoints); err != nil {
			return err
		}
		if len(s.Inputs.Conditions) != len(s.Tree.conditions) || len(s.Run.Invariants) != len(s.Tree.Invariants) {
			return errors.New("the snapshot is of a tree with other conditions or invariants")
		}
		misfit := func(u Unsent) bool { return s.Tree.Leaves[u.Node].Publisher == nil }
		if slices.ContainsFunc(s.Restart.Unsent, misfit) {
			return errors.New("the snapshot is of a tree with other publishers")
		}
		machine = s.Tree.Program.NewMachine(host{c})
		machine.Observe(c.observer)
		if err := machine.Restore(s.Machine); err != nil {
			return err
		}
	} else if s.Run.Phase != Idle || len(s.Inputs.Conditions) > 0 || len(s.Calls.Open) > 0 {
		return errors.New("the snapshot is of a run, and has no tree")
	}
	if len(s.Inputs.Topics) > len(endpoints.Topics) || len(s.Calls.Ready) > len(endpoints.Services) ||
		len(s.Tracker.Servers) > len(endpoints.Actions) {
		return errors.New("the snapshot is of a core with more endpoints")
	}
	c.tree, c.machine, c.run = s.Tree, machine, s.Run
	c.run.Invariants = slices.Clone(s.Run.Invariants)
	c.clock, c.world, c.schedule = s.Clock, s.World, s.Schedule
	c.inputs.Inputs, c.tracker, c.calls = s.Inputs.clone(), goals.Tracker{State: s.Tracker.Clone()}, s.Calls.clone()
	c.waitNotices, c.queues.all, c.restart = slices.Clone(s.WaitNotices), cloneQueues(s.Queues), s.Restart
	c.notices, c.publishes, c.halts = c.notices[:0], c.publishes[:0], c.halts[:0]
	c.open(endpoints)
	return nil
}
