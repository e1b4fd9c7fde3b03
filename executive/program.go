package executive

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/espalier-bt/espalier/executive/internal/value"
	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// NodeID numbers the nodes of a Program from 0, depth first and through subtrees.
type NodeID int32

// NoNode is the parent of the root.
const NoNode NodeID = -1

// Program is a compiled tree. It is immutable, and any number of machines may share it.
type Program struct {
	tree     string
	nodes    []node
	scopes   []scope
	warnings Diagnostics
	reading  value.Reading
	// functions are the host's.
	functions []Function
	constants Constants
	// spellings has the text of each subtree's literal that is empty, or that starts its entry as a number.
	spellings map[int32]string

	// What a new machine starts with.
	entries    []value.Entry
	stateBytes uintptr
	slots      int
	timers     []NodeID
	// watches holds the entry of each Watch.
	watches []int32
	removes bool

	// hash is worked out when a snapshot is first stored or read.
	hash   []byte
	hashed sync.Once
}

type node struct {
	behavior
	definition *definition
	element    *xmltree.Element
	conditions *conditions
	ports      []Port
	traits     Traits
	state      uintptr
	parent     NodeID
	scope      int32
	// place indexes Machine.contexts, where the children of a node lie side by side.
	place, firstChild, children int32
	// entries lists those that the node names: built by its build function, and then its conditions'.
	built   int32
	entries []int32
	// unassigned lists those of them that a script or an expression names and does not assign.
	unassigned []int32
}

// NodeInfo describes a node of a Program.
type NodeInfo struct {
	Position
	Node     NodeID
	Parent   NodeID
	Children []NodeID
	// ID is the type of node, such as Sequence. For a SubTree it is the tree's ID.
	ID string
	// Name is the name attribute, or else the ID.
	Name       string
	Kind       NodeKind
	Attributes []Attribute
	// Defaults counts those at their end that are not written, but come from Builder.Default.
	Defaults int
	// Ports lists what the node's build function declared.
	Ports []Port
	// Traits are those of its Spec, as its build function refined them.
	Traits Traits
	// HasPreconditions and HasPostconditions tell of attributes such as _skipIf and _onSuccess.
	HasPreconditions, HasPostconditions bool
	// StandIn marks a node that is not registered: see CompileOptions.StandIns.
	StandIn bool

	program *Program
}

// Attribute is an attribute of a node's XML element.
type Attribute struct{ Name, Value string }

// Path is Program.Path of this node.
func (n NodeInfo) Path() string { return n.program.Path(n.Node) }

// Tree gives the ID of the tree that was compiled.
func (p *Program) Tree() string { return p.tree }

// Warnings lists what Load and Compile had to say.
func (p *Program) Warnings() Diagnostics { return slices.Clone(p.warnings) }

// Len counts the nodes.
func (p *Program) Len() int { return len(p.nodes) }

// Nodes describes every node, indexed by NodeID. Each call builds the list anew.
func (p *Program) Nodes() []NodeInfo {
	infos := make([]NodeInfo, len(p.nodes))
	for i := range p.nodes {
		n := &p.nodes[i]
		infos[i] = NodeInfo{
			Position: positionOf(n.element), Node: NodeID(i), Parent: n.parent,
			ID: n.id(), Name: n.name(), Kind: n.definition.Kind,
			Attributes: attributesOf(n.element), Defaults: countDefaults(n.element),
			Ports: slices.Clone(n.ports), Traits: n.traits,
			HasPreconditions: n.conditions.hasPre(), HasPostconditions: n.conditions.hasPost(),
			StandIn: n.definition.standIn, program: p,
		}
		if n.parent != NoNode {
			infos[n.parent].Children = append(infos[n.parent].Children, NodeID(i))
		}
	}
	return infos
}

// Path names a node as BehaviorTree.CPP does: the subtrees that hold it and
// then itself, each by its name or else as ID::number, counting from 1.
func (p *Program) Path(id NodeID) string {
	var parts []string
	for id != NoNode {
		n := &p.nodes[id]
		part := n.name()
		if part == n.id() {
			part += "::" + strconv.Itoa(int(id)+1)
		}
		parts = append(parts, part)
		id = p.scopes[n.scope].owner
	}
	slices.Reverse(parts)
	return strings.Join(parts, "/")
}

func (n *node) id() string {
	if n.definition.Kind == SubTree {
		return n.element.Get("ID")
	}
	return n.definition.ID
}

func (n *node) name() string {
	if name := n.element.Get("name"); name != "" {
		return name
	}
	return n.id()
}

func attributesOf(e *xmltree.Element) []Attribute {
	var list []Attribute
	for _, a := range e.Attributes {
		list = append(list, Attribute{a.Name, a.Value})
	}
	return list
}
