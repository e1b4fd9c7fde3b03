package core

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// View reads a core as it is now. Nothing that it gives can change the core.
type View struct{ core *Core }

// View gives the core's view.
func (c *Core) View() View { return View{c} }

// ViewOf gives a node the view of the core that is ticking it.
func ViewOf(c *executive.Context) View {
	core := coreOf(c)
	core.reads.unrepeatable = true
	return View{core}
}

// Setup is what the core was made with.
func (v View) Setup() Setup { return v.core.setup }

// Endpoints are those that are open. The lists only ever grow.
func (v View) Endpoints() Endpoints { return v.core.endpoints }

// EndpointOf gives the full name that a leaf of Tree is bound to. A condition's may change.
func (v View) EndpointOf(node executive.NodeID) string {
	leaf := v.core.tree.Leaves[node]
	if leaf.Condition != nil {
		leaf.Endpoint = v.core.inputs.topicOf(leaf.Condition)
	}
	return v.core.endpoints.EndpointOf(leaf)
}

// Tree is the last to have started, or nil.
func (v View) Tree() *Tree { return v.core.tree }

// Machine shows the nodes and the blackboard of Tree.
func (v View) Machine() MachineView { return v.core.machine }

// MachineView is the part of an executive.Machine that only reads.
type MachineView interface {
	Program() *executive.Program
	Status(executive.NodeID) executive.Status
	Get(key string) executive.Value
	NextDeadline() (time.Duration, bool)
	Blackboard() []executive.BlackboardEntry
}

// Phase is where the mission stands.
func (v View) Phase() Phase { return v.core.run.Phase }

// Reason says why the mission was stopped, or what its fault was.
func (v View) Reason() string { return v.core.run.Reason }

// Ticks counts the ticks of Tree.
func (v View) Ticks() uint64 { return v.core.run.Ticks }

// Clock is that of the last event or step.
func (v View) Clock() Clock { return v.core.clock }

// World is the time by which samples age. It adds up the forward steps of ROS time.
func (v View) World() time.Duration { return v.core.world }

// NextTick is the steady time of the timer's next tick.
func (v View) NextTick() time.Duration { return v.core.schedule.NextTick }

// Goals yields the goals that are tracked, oldest first.
func (v View) Goals(yield func(goals.Goal) bool) {
	for _, goal := range v.core.tracker.Goals {
		if !yield(goal) {
			return
		}
	}
}

// Goal finds a goal that is tracked.
func (v View) Goal(id goals.ID) (goals.Goal, bool) {
	list := v.core.tracker.Goals
	for i := range list {
		if list[i].ID == id {
			return list[i], true
		}
	}
	return goals.Goal{}, false
}

// Settled tells whether no goal may still be running.
func (v View) Settled() bool { return v.core.tracker.Settled() }

// ActionReady tells whether an action's server can be reached.
func (v View) ActionReady(action int) bool {
	servers := v.core.tracker.Servers
	return action < len(servers) && servers[action].Ready
}

// ServiceReady tells whether a service can be reached.
func (v View) ServiceReady(service int) bool { return v.core.calls.Ready[service] }

// Awaits tells whether a leaf still waits for the reply to a call.
func (v View) Awaits(call uint64) bool {
	return slices.ContainsFunc(v.core.calls.Open, func(open Call) bool { return open.ID == call && !open.Done })
}

// RunningLeaves names the leaves that are RUNNING, in the order of the tree.
func (v View) RunningLeaves() []string {
	if !v.Phase().Live() {
		return nil
	}
	var names []string
	var walk func(node executive.NodeID)
	walk = func(node executive.NodeID) {
		if !v.isRunning(node) {
			return
		}
		info := &v.core.tree.Nodes[node]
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

// Guarding tells whether a reactive parent is ticking a node ahead of a later one that is running.
func (v View) Guarding(node executive.NodeID) bool {
	nodes := v.core.tree.Nodes
	for parent := nodes[node].Parent; parent != executive.NoNode; node, parent = parent, nodes[parent].Parent {
		above := &nodes[parent]
		if !above.Traits.Concurrent && v.runsLaterChild(above, node) {
			return true
		}
	}
	return false
}

// runsLaterChild looks from the end, where the running child usually is, or a row of guards would cost its square.
func (v View) runsLaterChild(parent *executive.NodeInfo, after executive.NodeID) bool {
	for _, child := range slices.Backward(parent.Children) {
		if child <= after {
			break
		}
		if v.isRunning(child) {
			return true
		}
	}
	return false
}

func (v View) isRunning(node executive.NodeID) bool {
	return v.core.machine.Status(node) == executive.Running
}
