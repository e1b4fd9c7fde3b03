package core

import (
	"errors"
	"maps"
	"slices"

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

func (c *Core) start(id string, entries map[string]executive.Value) error {
	if c.Phase.Live() {
		return errors.New("a tree is already running")
	}
	tree, err := c.Plan.Tree(id)
	if err != nil {
		return err
	}
	machine := tree.Program.NewMachine(c)
	if err := setEntries(machine, entries); err != nil {
		return err
	}
	machine.Observe(c.Observer)
	c.Grow()
	c.Tree, c.Machine = tree, machine
	c.Phase, c.Reason, c.Ticks, c.TreeTime, c.NextTick = Running, "", 0, 0, c.Clock.Steady
	c.Conditions, c.Watches = make([]ConditionState, len(tree.conditions)), make([]InvariantState, len(tree.Invariants))
	c.WaitNotices = nil
	c.reviewAll()
	c.releaseFirsts()
	c.notify(Notice{Kind: MissionStarted, Node: executive.NoNode, Text: tree.Program.Tree()})
	return nil
}

func setEntries(machine *executive.Machine, entries map[string]executive.Value) error {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if err := machine.Set(key, entries[key]); err != nil {
			return err
		}
	}
	return nil
}

func (c *Core) pause() {
	if c.Phase != Running {
		return
	}
	c.Phase = Paused
	c.Tracker.Interrupt()
	c.Calls = slices.DeleteFunc(c.Calls, func(call Call) bool { return call.ID == 0 && !call.Done })
	c.notify(Notice{Kind: MissionPaused, Node: executive.NoNode})
}

func (c *Core) resume() {
	if c.Phase != Paused {
		return
	}
	// What guards did during the pause stopped nothing, so only their present counts.
	c.releaseFirsts()
	c.Phase, c.NextTick = Running, c.Clock.Steady
	c.notify(Notice{Kind: MissionResumed, Node: executive.NoNode})
}

// end halts the tree and then every goal, so that not even a node that drops a running child leaves one behind.
func (c *Core) end(phase Phase, reason string) {
	if !c.Phase.Live() {
		return
	}
	if err := c.Machine.Halt(); err != nil && phase != Faulted {
		phase, reason = Faulted, err.Error()
	}
	c.Tracker.HaltAll()
	c.Phase, c.Reason, c.Calls = phase, reason, nil
	c.notify(Notice{Kind: MissionEnded, Node: executive.NoNode, Phase: phase, Text: reason})
}

// RunningLeaves names the leaves that are RUNNING, in the order of the tree.
func (c *Core) RunningLeaves() []string {
	var names []string
	if !c.Phase.Live() {
		return nil
	}
	var walk func(node executive.NodeID)
	walk = func(node executive.NodeID) {
		info := &c.Tree.Nodes[node]
		if c.Machine.Status(node) != executive.Running {
			return
		}
		if len(info.Children) == 0 {
			names = append(names, info.Name)
		}
		for _, child := range info.Children {
			walk(child)
		}
	}
	walk(0)
	return names
}
