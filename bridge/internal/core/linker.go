package core

import (
	"cmp"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Graph is how the nodes of a tree find names and types.
type Graph struct {
	Types *msgs.Registry
	// Resolve checks a topic, service or action name and gives it in full.
	Resolve func(name string) (string, error)
	// BoundActions holds the full names of the mission's actions and streams. Each also names their default resource.
	BoundActions map[string]bool
	// BoundPatterns holds the names of those that have keys.
	BoundPatterns []string
}

// Linker gives the nodes of one tree their handles while it is compiled, and
// collects the endpoints that they need. It changes nothing but itself.
type Linker struct {
	Graph
	// TypeMissing is set once a node has reported a type that it could not find.
	TypeMissing bool
	tree        *Tree
	// queues holds the names of the tree's.
	queues map[string]bool
}

// NewLinker starts a tree that shares the endpoints in base, and numbers its own after them.
func NewLinker(graph Graph, base Endpoints) *Linker {
	// With no room to spare, an append copies the list.
	own := Endpoints{
		slices.Clip(base.Topics), slices.Clip(base.Actions), slices.Clip(base.Services),
		slices.Clip(base.Publishers), slices.Clip(base.Resources), slices.Clip(base.Driven),
	}
	return &Linker{Graph: graph, tree: &Tree{
		Endpoints: own, Leaves: map[executive.NodeID]Leaf{}, Cancellers: map[executive.NodeID]bool{},
		byTopic: map[int][]*Condition{}, onRestart: map[executive.NodeID]OnRestart{}, types: graph.Types,
		resolve: graph.Resolve,
	}}
}

func (l *Linker) linker() *Linker { return l }

// LinkerOf gives the Linker that is, or is embedded in, a compilation's executive.CompileOptions.Host.
func LinkerOf(b *executive.Builder) (*Linker, bool) {
	host, found := b.Host().(interface{ linker() *Linker })
	if !found {
		return nil, false
	}
	return host.linker(), true
}

// Endpoints are those that have been linked so far.
func (l *Linker) Endpoints() Endpoints { return l.tree.Endpoints }

// Finish gives the tree, once its program has compiled. The linker then links nothing more.
func (l *Linker) Finish(program *executive.Program) *Tree {
	l.tree.Program, l.tree.Nodes = program, program.Nodes()
	l.tree.findLaterParts()
	l.tree.findCompounds()
	l.tree.waits = findWaits(l.tree.Nodes)
	l.tree.markWaitedFor()
	return l.tree
}

// Topic numbers a subscription.
func (l *Linker) Topic(name string, t *msgs.Type, qos transport.QoS, feed Feed) int {
	return link(l, &l.tree.Topics, Endpoint[msgs.Type]{Name: name, TypeName: t.Name, Type: t, QoS: qos, Feed: feed})
}

// link finds an endpoint in a list, or adds it.
func link[T any](l *Linker, list *[]Endpoint[T], endpoint Endpoint[T]) int {
	endpoint.Resolved = cmp.Or(endpoint.Resolved, endpoint.Name)
	if !endpoint.IsTask && !endpoint.IsPattern {
		// A name that does not resolve is reported where it is written.
		endpoint.Resolved, _ = l.Resolve(endpoint.Name)
	}
	index := slices.IndexFunc(*list, endpoint.same)
	if index < 0 {
		index = len(*list)
		*list = append(*list, endpoint)
	}
	return index
}

func (l *Linker) checkName(b *executive.Builder, name string) {
	if _, err := l.Resolve(name); err != nil {
		b.Errorf("use letters, digits, _ and /", "%v", err)
	}
}

// NoResource is the resource of a leaf that never waits for another.
const NoResource = "none"

// resource numbers a resource. An empty name stands for own, the full name of the leaf's endpoint.
func (l *Linker) resource(name, own string) int {
	switch resolved, err := l.Resolve(name); {
	case strings.EqualFold(name, NoResource):
		return goals.NoResource
	case name == "":
		name = own
	case err == nil && (resolved == own || l.isBound(resolved)):
		name = resolved
	}
	if !slices.Contains(l.tree.Resources, name) {
		l.tree.Resources = append(l.tree.Resources, name)
	}
	return slices.Index(l.tree.Resources, name)
}

func (g Graph) isBound(resolved string) bool {
	fits := func(pattern string) bool { return fitsPattern(pattern, resolved) }
	return g.BoundActions[resolved] || slices.ContainsFunc(g.BoundPatterns, fits)
}

// attach gives a node a handle.
func (l *Linker) attach(b *executive.Builder, kind LeafKind, set func(*Leaf)) {
	node := b.Node()
	leaf, hasOthers := l.tree.Leaves[node]
	switch {
	case b.Children() > 0:
		b.Errorf("move it to a leaf of its own", "%s has children, and only a leaf can have a handle of the kind %v", b.ID(), kind)
	case leaf.Is(kind):
		b.Errorf("make it two leaves", "%s has two handles of the kind %v, and a leaf may have one", b.ID(), kind)
	case leaf.Moves() && (kind == ActionLeaf || kind == StreamLeaf):
		b.Errorf("make it two leaves", "%s has an action and a stream, and a leaf may have one or the other", b.ID())
	case hasOthers && (kind == ConditionLeaf || leaf.Kind == ConditionLeaf):
		b.Errorf("make it two leaves", "%s is a condition, and so cannot send goals, calls or messages", b.ID())
	}
	set(&leaf)
	b.Traits().Effect = executive.Acts
	if kind == ConditionLeaf {
		b.Traits().Effect = executive.Senses
	}
	if !hasOthers || kind < leaf.Kind {
		leaf, _ = leaf.As(kind)
	}
	l.tree.Leaves[node] = leaf
	if !hasOthers && kind != ConditionLeaf {
		leaves := l.tree.Leaves
		b.OnEnd(func(c *executive.Context, result executive.Status) { leaves[node].End(c, result) })
	}
}
