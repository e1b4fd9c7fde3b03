package lint

import (
	"regexp"
	"slices"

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
}

type node struct {
	bt.NodeInfo
	Leaf
	// end is the first node after its descendants.
	end bt.NodeID
	// results holds the statuses that it can end with.
	results results
	// acts is set if it or a descendant is an action that is not Local.
	acts bool
	// waits is set if it loops over conditions until they change.
	waits bool
	// nextLong and nextRunning are the first such nodes from this one on, or the length of the tree.
	nextLong, nextRunning bt.NodeID
}

func newTree(program *bt.Program, options Options) *tree {
	t := &tree{Options: options, program: program, nodes: make([]node, program.Len()), reported: map[mistake]bool{}}
	for i, info := range program.Nodes() {
		n := &t.nodes[i]
		if n.NodeInfo = info; n.isLeaf() {
			t.describe(n)
		}
	}
	nextLong, nextRunning := bt.NodeID(len(t.nodes)), bt.NodeID(len(t.nodes))
	for i := len(t.nodes) - 1; i >= 0; i-- {
		n := &t.nodes[i]
		n.end, n.acts = n.Node+1, n.Kind == bt.Action && n.Effect != Local
		for _, id := range n.Children {
			n.end, n.acts = t.nodes[id].end, n.acts || t.nodes[id].acts
		}
		n.results, n.waits = t.resultsOf(n), t.isWait(n)
		if n.isLong() {
			nextLong = n.Node
		}
		// A loop is named by the action in it, if it has one.
		if n.isLong() || n.takesTime() || n.is("KeepRunningUntilFailure") && nextRunning >= n.end {
			nextRunning = n.Node
		}
		n.nextLong, n.nextRunning = nextLong, nextRunning
	}
	return t
}

var question = regexp.MustCompile(`^(Is|Has|Can|Are)[A-Z_]`)

func (t *tree) describe(n *node) {
	switch {
	case n.is("AlwaysSuccess", "AlwaysFailure", "Script", "SetBlackboard", "UnsetBlackboard", "Sleep", "ScriptCondition", "WasEntryUpdated"):
		n.Effect = Local
	case t.Describe != nil:
		n.Leaf = t.Describe(&n.NodeInfo)
	}
	if n.Effect == Undeclared && question.MatchString(n.ID) {
		n.Kind = bt.Condition
	}
}

// is tells whether the node has one of these IDs. A subtree may be called anything.
func (n *node) is(ids ...string) bool { return n.Kind != bt.SubTree && slices.Contains(ids, n.ID) }

func (n *node) isLeaf() bool { return n.Kind == bt.Action || n.Kind == bt.Condition }

// isLong is true of each action that is not known to be quick.
func (n *node) isLong() bool {
	return n.Kind == bt.Action && (n.Effect == Long || n.Effect == Declared || n.Effect == Undeclared)
}

// takesTime is true of a node that is known to return RUNNING after each start.
func (n *node) takesTime() bool {
	return n.Effect == Brief || n.Effect == Long || n.is("Sleep", "Delay")
}

func (n *node) isReactive() bool { return n.is("ReactiveSequence", "ReactiveFallback") }

func (n *node) isParallel() bool { return n.is("Parallel", "ParallelAll") }

// proceedsOn gives the result on which a sequence or fallback moves to its next child, and Idle for other nodes.
func (n *node) proceedsOn() bt.Status {
	switch {
	case n.is("Sequence", "AsyncSequence", "SequenceWithMemory", "ReactiveSequence", "PipelineSequence"):
		return bt.Success
	case n.is("Fallback", "AsyncFallback", "FallbackWithMemory", "ReactiveFallback"):
		return bt.Failure
	}
	return bt.Idle
}

func (t *tree) isWait(n *node) bool {
	if n.acts || len(n.Children) != 1 || n.is("ForceSuccess", "ForceFailure") {
		return false
	}
	return n.is("KeepRunningUntilFailure", "RetryUntilSuccessful") || t.nodes[n.Children[0]].waits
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
	case n.is("ForceSuccess", "ForceFailure"):
		return bt.Idle
	case n.is("Inverter") && wanted != bt.Idle:
		return opposite(wanted)
	}
	return wanted
}

func opposite(s bt.Status) bt.Status {
	if s == bt.Success {
		return bt.Failure
	}
	return bt.Success
}
