package groot

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

const (
	// idleAfter is added to the last status of a node that has gone back to IDLE.
	idleAfter = 10
	// copyEvery is the least time between two copies of the blackboard.
	copyEvery = 100 * time.Millisecond
	// keptTransitions is as many as BehaviorTree.CPP keeps between two requests.
	keptTransitions = 1000
)

// shown is a tree as requests see it. The tick only ever stores into it, and takes no lock that a request holds.
type shown struct {
	tree       *core.Tree
	statuses   []atomic.Uint32
	blackboard atomic.Pointer[[]executive.BlackboardEntry]
	// layout is worked out by the first request.
	layout func() (*layout, error)
}

// transition is a change of status, at a time since Groot2 began to record.
type transition struct {
	at   time.Duration
	node executive.NodeID
	to   executive.Status
}

// tap follows one core for a Publisher.
type tap struct {
	publisher *Publisher
	core      core.View
	own       *shown
	// stale is set if the blackboard may have changed since copiedAt.
	stale    bool
	copiedAt time.Duration
}

// Tap makes a tap, whose trees are shown from then on.
func (p *Publisher) Tap() core.Tap { return &tap{publisher: p} }

func (t *tap) Started(c core.View) {
	t.core = c
	t.follow()
	c.Observe(executive.Observer{Changed: t.changed, Visited: t.visited})
}

func (t *tap) Applied(core.Clock, core.Event) { t.follow() }

func (t *tap) follow() {
	tree := t.core.Tree()
	t.stale = true
	if tree == nil || t.own != nil && t.own.tree == tree {
		return
	}
	t.own = &shown{
		tree: tree, statuses: make([]atomic.Uint32, len(tree.Nodes)),
		layout: sync.OnceValues(func() (*layout, error) { return layOut(tree) }),
	}
	for node := range t.own.statuses {
		t.own.statuses[node].Store(uint32(t.core.Machine().Status(executive.NodeID(node))))
	}
	t.publisher.shown.Store(t.own)
}

func (t *tap) changed(node executive.NodeID, _, to executive.Status) {
	if to != executive.Idle {
		t.enterAbove(node)
	}
	t.show(node, to)
}

func (t *tap) visited(node executive.NodeID, result executive.Status) {
	if result == executive.Skipped {
		t.enterAbove(node)
		t.show(node, t.core.Machine().Status(node))
	}
}

// enterAbove shows a node's parents as RUNNING. In BehaviorTree.CPP they turn so before they tick a child.
func (t *tap) enterAbove(node executive.NodeID) {
	parent := t.own.tree.Nodes[node].Parent
	if parent != executive.NoNode && t.status(parent) != executive.Running {
		t.enterAbove(parent)
		t.show(parent, executive.Running)
	}
}

func (t *tap) status(node executive.NodeID) executive.Status {
	if status := t.own.statuses[node].Load(); status < idleAfter {
		return executive.Status(status)
	}
	return executive.Idle
}

func (t *tap) show(node executive.NodeID, to executive.Status) {
	from, status := t.status(node), uint32(to)
	if from == to {
		return
	}
	if to == executive.Idle {
		status = idleAfter + uint32(from)
	}
	t.own.statuses[node].Store(status)
	p := t.publisher
	since := p.recordingSince.Load()
	if since == nil {
		return
	}
	if len(p.transitions) == keptTransitions {
		p.takeTransition()
	}
	// Only this goroutine sends, so there is room.
	p.transitions <- transition{time.Since(*since), node, to}
}

func (p *Publisher) takeTransition() (oldest transition, exists bool) {
	select {
	case oldest = <-p.transitions:
		return oldest, true
	default:
		return oldest, false
	}
}

func (t *tap) Stepped(clock core.Clock, out *core.Output) {
	if out.Ticked && t.core.Phase() == core.Faulted {
		// A fault cuts a tick short, before the nodes that it has entered have a status.
		for node := range t.own.statuses {
			t.show(executive.NodeID(node), t.core.Machine().Status(executive.NodeID(node)))
		}
	}
	t.stale = t.stale || out.Ticked
	if t.own == nil || !t.stale || t.publisher.watchers.Load() == 0 {
		return
	}
	if t.own.blackboard.Load() == nil || clock.Steady-t.copiedAt >= copyEvery || !t.core.Phase().Live() {
		t.stale, t.copiedAt = false, clock.Steady
		t.own.blackboard.Store(new(t.core.Machine().Blackboard()))
	}
}
