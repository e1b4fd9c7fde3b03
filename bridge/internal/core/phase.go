package core

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// Phase is where a mission stands, numbered as in espalier/msg/MissionStatus.
type Phase uint8

// The phases.
const (
	Idle Phase = iota
	Running
	Paused
	Succeeded
	Failed
	Stopped
	Faulted
)

func (p Phase) String() string {
	return [...]string{"IDLE", "RUNNING", "PAUSED", "SUCCESS", "FAILURE", "STOPPED", "FAULT"}[p]
}

// Live tells whether a tree has started and not ended.
func (p Phase) Live() bool { return p == Running || p == Paused }

// Run is how far the current tree has come, beside what its machine holds.
type Run struct {
	Phase Phase `json:"phase"`
	// Reason says why the mission was stopped, or what its fault was.
	Reason string `json:"reason"`
	Ticks  uint64 `json:"ticks"`
	// TreeTime adds up the forward steps of ROS time while the tree runs.
	TreeTime   time.Duration    `json:"tree_time"`
	Invariants []InvariantState `json:"invariants"`
}

func (e Start) apply(c *Core) error {
	if c.run.Phase.Live() {
		return errors.New("a tree is already running")
	}
	endpoints, err := c.endpoints.Join(e.Tree.Endpoints)
	if err != nil {
		return err
	}
	machine := e.Tree.Program.NewMachine(host{c})
	if err := setEntries(machine, e.Blackboard); err != nil {
		return err
	}
	machine.Observe(c.observer)
	c.open(endpoints)
	c.tree, c.machine = e.Tree, machine
	c.run = Run{Phase: Running, Invariants: make([]InvariantState, len(e.Tree.Invariants))}
	c.schedule.restart(c)
	c.waitNotices, c.restart = nil, Restarted{}
	c.inputs.beginConditions()
	c.notify(Notice{Kind: MissionStarted, Node: executive.NoNode, Text: e.Tree.Program.Tree()})
	return nil
}

func (e SetEntries) apply(c *Core) error {
	if !c.run.Phase.Live() {
		return nil
	}
	c.schedule.Woken = true
	return setEntries(c.machine, e.Blackboard)
}

func setEntries(machine *executive.Machine, entries map[string]executive.Value) error {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if err := machine.Set(key, entries[key]); err != nil {
			return err
		}
	}
	return nil
}

func (Pause) apply(c *Core) error {
	c.restart.AwaitsResume, c.restart.ResumeBy = false, 0
	if c.run.Phase == Running {
		c.run.Phase = Paused
		for i := range c.tracker.Goals {
			g := &c.tracker.Goals[i]
			if node := executive.NodeID(g.Owner); g.Claim == goals.Wanted && g.Phase != goals.Ended && c.tree.once[node] {
				c.interrupt(g)
			}
		}
		c.tracker.Interrupt()
		c.calls.dropUnsent()
		c.notify(Notice{Kind: MissionPaused, Node: executive.NoNode})
	}
	return nil
}

// interrupt stops a wanted goal for a pause. Its leaf will send it again, or fail if it may act only once.
func (c *Core) interrupt(g *goals.Goal) {
	c.tracker.Halt(g.Owner)
	if c.tree.once[executive.NodeID(g.Owner)] {
		c.tracker.Outcomes = append(c.tracker.Outcomes, goals.Outcome{Owner: g.Owner, Action: g.Action, Reason: goals.Canceled})
	}
}

func (e Stop) apply(c *Core) error {
	phase := Stopped
	if e.Fault {
		phase = Faulted
	}
	c.end(phase, e.Reason)
	return nil
}

// end halts the tree and then every goal, so that not even a node that drops a running child leaves one behind.
func (c *Core) end(phase Phase, reason string) {
	if !c.run.Phase.Live() {
		return
	}
	if err := c.machine.Halt(); err != nil && phase != Faulted {
		phase, reason = Faulted, err.Error()
	}
	c.tracker.HaltAll()
	c.run.Phase, c.run.Reason, c.calls.Open = phase, reason, nil
	c.restart = Restarted{}
	c.notify(Notice{Kind: MissionEnded, Node: executive.NoNode, Phase: phase, Text: reason})
}
