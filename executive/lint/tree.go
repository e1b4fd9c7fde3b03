package lint

import (
	"regexp"

	bt "github.com/espalier-bt/espalier/executive"
)

// tree is a program with what the rules need to know of each node. Nodes are
// numbered depth first, so a forward pass meets parents before their children,
// a backward pass the reverse, and a node's descendants are a range.
type tree struct {
	Options
	program  *bt.Program
	nodes    []node
	findings []Finding
	reported map[mistake]bool
	// deeds is by ID.
	deeds map[string]deed
}

type node struct {
	bt.NodeInfo
	Leaf
	// deed is set for an action.
	deed deed
	// end is the first node after its descendants.
	end bt.NodeID
	// results holds the statuses that it can end with. It errs towards holding too many.
	results bt.StatusSet
	// acts is set if it or a descendant is an action that is not Local.
	acts bool
	// waits is set if it loops over conditions until they change.
	waits bool
	// nextLong and nextRunning are the first such nodes from this one on, or the length of the tree.
	nextLong, nextRunning bt.NodeID
}

func newTree(program *bt.Program, options Options) *tree {
	t := &tree{Options: options, program: program, nodes: make([]node, program.Len()), reported: map[mistake]bool{}}
	t.deeds = map[string]deed{}
	for i, info := range program.Nodes() {
		n := &t.nodes[i]
		n.NodeInfo = info
		t.describe(n)
	}
	nextLong, nextRunning := bt.NodeID(len(t.nodes)), bt.NodeID(len(t.nodes))
	for i := len(t.nodes) - 1; i >= 0; i-- {
		n := &t.nodes[i]
		n.end, n.acts = n.Node+1, n.Kind == bt.Action && n.Effect != Local && (!n.isGuessed() || n.deed != asks)
		for _, id := range n.Children {
			n.end, n.acts = t.nodes[id].end, n.acts || t.nodes[id].acts
		}
		n.results, n.waits = t.resultsOf(n), t.isWait(n)
		if n.isLong() {
			nextLong = n.Node
		}
		// A loop is named by the action in it, if it has one.
		if n.isLong() || n.takesTime() || n.isEndless() && nextRunning >= n.end {
			nextRunning = n.Node
		}
		n.nextLong, n.nextRunning = nextLong, nextRunning
	}
	return t
}

var question = regexp.MustCompile(`^(Is|Has|Can|Are)[A-Z_]`)

func (t *tree) describe(n *node) {
	if n.StandIn && t.Known != nil {
		spec, known := t.Known.Lookup(n.ID)
		if known && n.isLeaf() == (spec.Kind == bt.Action || spec.Kind == bt.Condition) {
			n.Traits = spec.Traits
			if n.isLeaf() {
				// It may be the project's own, and return anything.
				n.Kind, n.Traits.Returns = spec.Kind, 0
			}
		}
	}
	if !n.isLeaf() {
		return
	}
	if t.Describe != nil && n.Traits.Effect != bt.Pure {
		n.Leaf = t.Describe(&n.NodeInfo)
	}
	if n.Effect == Declared {
		n.Effect = effectOf(n.Kind, n.Traits)
	}
	if n.Effect == Undeclared && question.MatchString(n.ID) {
		n.Kind = bt.Condition
	}
	if n.Kind == bt.Action {
		if _, known := t.deeds[n.ID]; !known {
			t.deeds[n.ID] = deedOf(n.ID)
		}
		n.deed = t.deeds[n.ID]
	}
}

func effectOf(kind bt.NodeKind, traits bt.Traits) Effect {
	switch {
	case traits.Takes == bt.Long:
		return Long
	case traits.Effect == bt.Pure:
		return Local
	case traits.Takes == bt.Brief:
		return Brief
	case kind == bt.Action && traits.Effect == bt.Senses:
		return Local
	case kind == bt.Action && traits.Effect == bt.Acts && traits.Returns != 0 && !traits.Returns.Has(bt.Running):
		return Instant
	}
	return Declared
}

func (n *node) isLeaf() bool { return n.Kind == bt.Action || n.Kind == bt.Condition }

// isLong is true of each action that is neither known to be quick nor named so.
func (n *node) isLong() bool {
	return n.Kind == bt.Action && n.Effect == Long || n.isGuessed() && (n.deed == unsaid || n.deed >= waits)
}

// takesTime is true of a node that is known to return RUNNING after each start.
func (n *node) takesTime() bool { return n.Effect == Brief || n.Effect == Long || n.Traits.Takes != 0 }

// rereads tells whether a control ticks this child on every tick of a later one.
func (n *node) rereads(child *node) bool {
	return n.Traits.Reactive && (n.Traits.Order != bt.ByFirstChild || child.Node == n.Node+1)
}

// isParallel is true of a control that starts its children together. A pipeline starts them in turn.
func (n *node) isParallel() bool {
	return n.Traits.Concurrent && (!n.Traits.Reactive || n.Traits.Order == 0)
}

// proceedsOn gives the result on which a sequence or fallback moves to its next child, and Idle for other nodes.
func (n *node) proceedsOn() bt.Status {
	switch {
	case n.isParallel():
	case n.Traits.Order == bt.UntilFailure:
		return bt.Success
	case n.Traits.Order == bt.UntilSuccess:
		return bt.Failure
	}
	return bt.Idle
}

// startsChild is true of a decorator that runs its child each time it starts, if perhaps after a delay.
func (n *node) startsChild() bool {
	return n.Traits.OnSuccess != 0 && (n.Traits.Returns == 0 || n.Traits.Timed)
}

// loops is true of a decorator that may run its child again.
func (n *node) loops() bool { return (n.Traits.OnSuccess | n.Traits.OnFailure).Has(bt.Running) }

// isEndless is true of a loop that only its child's result can end.
func (n *node) isEndless() bool {
	return n.Traits.Returns == 0 && (n.Traits.OnSuccess == runs || n.Traits.OnFailure == runs)
}

// ignoresResult is true of a decorator that does the same however its child ends.
func (n *node) ignoresResult() bool {
	return n.Traits.OnSuccess != 0 && n.Traits.OnSuccess == n.Traits.OnFailure
}

func (t *tree) isWait(n *node) bool {
	if n.acts || len(n.Children) != 1 || n.ignoresResult() {
		return false
	}
	return n.isEndless() || n.Traits.OnFailure.Has(bt.Running) || t.nodes[n.Children[0]].waits
}

// longAfter gives the first long-running action in the later siblings of a child, or nil.
func (t *tree) longAfter(child *node) *node {
	if end := t.nodes[child.Parent].end; child.end < end && t.nodes[child.end].nextLong < end {
		return &t.nodes[t.nodes[child.end].nextLong]
	}
	return nil
}

// runningAfter is longAfter for anything that can be RUNNING.
func (t *tree) runningAfter(child *node) *node {
	if end := t.nodes[child.Parent].end; child.end < end && t.nodes[child.end].nextRunning < end {
		return &t.nodes[t.nodes[child.end].nextRunning]
	}
	return nil
}

func (n *node) attribute(name string) (string, bool) {
	for _, a := range n.Attributes {
		if a.Name == name {
			return a.Value, true
		}
	}
	return "", false
}

// needs gives the result that a decorator's child must have for the decorator
// to give wanted. Idle stands for either.
func (n *node) needs(wanted bt.Status) bt.Status {
	switch {
	case n.ignoresResult():
		return bt.Idle
	case n.inverts() && wanted != bt.Idle:
		return opposite(wanted)
	}
	return wanted
}

func (n *node) inverts() bool { return n.Traits.OnSuccess == fails && n.Traits.OnFailure == succeeds }

func opposite(s bt.Status) bt.Status {
	if s == bt.Success {
		return bt.Failure
	}
	return bt.Success
}
