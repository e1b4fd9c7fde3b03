package core

import (
	"maps"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/invariants"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Tree is a compiled tree with all that it needs from the graph. It never changes.
type Tree struct {
	Program *executive.Program
	Nodes   []executive.NodeInfo
	Endpoints
	// Leaves describes the nodes that are bound to the ROS graph.
	Leaves     map[executive.NodeID]Leaf
	Invariants []invariants.Invariant
	// Cancellers holds the nodes that cancel the goals of other leaves.
	Cancellers map[executive.NodeID]bool
	// HasGoNodes is set if a node is a program's own. Nothing is known of what that reads, so it misses no tick.
	HasGoNodes bool
	// Files is set for a tree from outside the mission, so that a recording can hold it.
	Files *TreeFiles

	conditions []*Condition
	compounds  []compound
	waits      []wait
	// byTopic lists the conditions of each topic.
	byTopic map[int][]*Condition
	// named lists those whose topic comes from entries, and resolve is the Graph's.
	named   []*Condition
	resolve func(name string) (string, error)
	// awaited holds the leaves whose SUCCESS an invariant waits for, and once those that may act at most once.
	awaited, once map[executive.NodeID]bool
	onRestart     map[executive.NodeID]OnRestart
	types         *msgs.Registry
}

// TreeFiles is all that was read for a document.
type TreeFiles struct {
	// Main is the first file's path among Texts.
	Main  string            `json:"main"`
	Texts map[string][]byte `json:"texts"`
	// Packages gives the folder of each package that a file includes from.
	Packages map[string]string `json:"packages"`
}

// LeafKind says what a leaf is bound to.
type LeafKind uint8

// The kinds of leaf.
const (
	ConditionLeaf LeafKind = iota + 1
	ActionLeaf
	StreamLeaf
	ServiceLeaf
	PublisherLeaf
)

var kindNames = [...]string{"leaf", "condition", "action", "stream", "service", "publisher"}

func (k LeafKind) String() string { return kindNames[k] }

// Leaf is a node that is bound to the ROS graph, by at most one handle of each kind.
type Leaf struct {
	// Kind is the first that it has a handle of, and Endpoint indexes the list in Endpoints for that kind.
	Kind     LeafKind
	Endpoint int
	// Resource is an action's or a stream's, or goals.NoResource.
	Resource int

	Condition *Condition
	Action    *Action
	Stream    *Stream
	Service   *Service
	Publisher *Publisher
}

// As gives the leaf with one of its kinds as Kind, if it has a handle of that kind.
func (l Leaf) As(kind LeafKind) (Leaf, bool) {
	l.Kind, l.Resource = kind, goals.NoResource
	switch {
	case kind == ConditionLeaf && l.Condition != nil:
		l.Endpoint = l.Condition.Topic
	case kind == ActionLeaf && l.Action != nil:
		l.Endpoint, l.Resource = l.Action.request.Action, l.Action.request.Resource
	case kind == StreamLeaf && l.Stream != nil:
		l.Endpoint, l.Resource = l.Stream.request.Action, l.Stream.request.Resource
	case kind == ServiceLeaf && l.Service != nil:
		l.Endpoint = l.Service.endpoint
	case kind == PublisherLeaf && l.Publisher != nil:
		l.Endpoint = l.Publisher.endpoint
	default:
		return Leaf{}, false
	}
	return l, true
}

// Handles yields the leaf as each of its kinds.
func (l Leaf) Handles(yield func(Leaf) bool) {
	for kind := range LeafKind(len(kindNames)) {
		if handle, has := l.As(kind); has && !yield(handle) {
			return
		}
	}
}

// Is tells whether the leaf has a handle of one of these kinds.
func (l Leaf) Is(kinds ...LeafKind) bool {
	return slices.ContainsFunc(kinds, func(kind LeafKind) bool {
		_, has := l.As(kind)
		return has
	})
}

// Moves tells whether the leaf has something that goes on until it is stopped: a goal or a stream.
func (l Leaf) Moves() bool { return l.Is(ActionLeaf, StreamLeaf) }

// End follows each run of a leaf, with its result or Idle for a halt. No goal or stream outlives it.
func (l Leaf) End(c *executive.Context, result executive.Status) {
	if l.Action != nil {
		l.Action.Cancel(c)
	}
	if l.Stream != nil {
		l.Stream.Cancel(c)
	}
	if l.Service != nil && !result.Finished() {
		l.Service.Forget(c)
	}
	if result == executive.Success {
		noteSuccess(coreOf(c), c.Node())
	}
}

// LeavesOf lists the leaves of some kinds, in order.
func (t *Tree) LeavesOf(kinds ...LeafKind) []executive.NodeID {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.Leaves)), func(node executive.NodeID) bool {
		return !t.Leaves[node].Is(kinds...)
	})
}

// Conditions lists the condition leaves, in order.
func (t *Tree) Conditions() []*Condition { return slices.Clone(t.conditions) }

// IsNamed tells whether a node has this ID or this name attribute.
func (t *Tree) IsNamed(node executive.NodeID, name string) bool {
	return t.Nodes[node].ID == name || t.Nodes[node].Name == name
}
