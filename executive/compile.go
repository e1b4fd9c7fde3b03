package executive

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/script"
	"github.com/espalier-bt/espalier/executive/internal/value"
	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// CompileOptions chooses the tree and what it starts with.
type CompileOptions struct {
	// Tree is the ID of the tree to compile. The default is Document.MainTree.
	Tree string
	// Blackboard holds the first entries of the main tree.
	Blackboard map[string]Value
	// UnknownHint is the hint for a node that is not registered and is no near
	// miss of one that is, such as "bind it in the mission".
	UnknownHint string
	// StandIns lets a tree with unregistered nodes compile, to be looked at. Ticking a stand-in is a fault.
	StandIns StandIns
	// StrictNumbers makes text a number only if all of it is one. By default ports
	// and scripts take the number that it starts with, as BehaviorTree.CPP does, so 0,8 is 0.
	StrictNumbers bool
	// Functions are added to those of scripts, and win over a built-in one of the same name.
	Functions []Function
	// Constants, if set, gives first values to the entries that have none and that no script assigns, in every subtree.
	Constants Constants
	// Host is what Builder.Host gives to build functions.
	Host any
}

// StandIns says which unregistered nodes may be stood in for.
type StandIns uint8

const (
	// NoStandIns makes each unregistered node an error.
	NoStandIns StandIns = iota
	// DeclaredStandIns accepts those in Document.Declared. A port that a model lacks gets a warning.
	DeclaredStandIns
	// AllStandIns accepts the others too, unless they are plain mistakes, and
	// judges their kind by their children.
	AllStandIns
)

// Compile checks a tree and builds its nodes. Its error is a Diagnostics that lists every problem.
func Compile(doc *Document, registry *Registry, options CompileOptions) (*Program, error) {
	c := &compiler{
		doc: doc, registry: registry, options: options,
		program: &Program{
			scopes: []scope{{owner: NoNode}}, functions: slices.Clone(options.Functions), spellings: map[int32]string{},
		},
		scripts:  map[string]*script.Script{},
		sizes:    map[string]treeSize{},
		expanded: map[*xmltree.Element]bool{},
		subtree:  subtreeDefinition(),
		literals: map[int32]subtreeLiteral{},
		places:   1,

		unmodelled: map[[2]string]bool{},
	}
	c.builder.compiler = c
	if options.StrictNumbers {
		c.program.reading = value.Strict
	}
	for _, warning := range doc.warnings {
		c.add(warning)
	}
	for _, key := range slices.Sorted(maps.Keys(options.Blackboard)) {
		entry := c.program.reserve(0, key)
		c.program.entries[entry] = initialEntry(options.Blackboard[key])
	}
	if tree := c.mainTree(); tree != nil && c.fits(tree) {
		c.tree(tree, NoNode, 0, 0)
	}
	if err := c.list.Err(); err != nil {
		return nil, err
	}
	c.fillConstants()
	c.program.warnings = c.list
	return c.program, nil
}

type compiler struct {
	report
	doc      *Document
	registry *Registry
	options  CompileOptions
	program  *Program
	builder  Builder
	subtree  *definition
	scripts  map[string]*script.Script
	sizes    map[string]treeSize
	// hints remembers the advice for each unknown ID, which is slow to work out.
	hints map[string]string
	// calling is the chain of trees being measured.
	calling []string
	// recursive holds the SubTree elements that close a cycle.
	recursive map[*xmltree.Element]bool
	// expanded holds the trees that have been compiled at least once.
	expanded map[*xmltree.Element]bool
	// assigned holds the entries that a script writes.
	assigned map[int32]bool
	// literals says where subtrees' entries got their first values.
	literals map[int32]subtreeLiteral
	// unmodelled holds each node's ID and port that its model lacks.
	unmodelled map[[2]string]bool
	terms      int
	places     int32
}

func (c *compiler) mainTree() *xmltree.Element {
	id, chosen := c.options.Tree, true
	if id == "" {
		id, chosen = c.doc.MainTree()
	}
	c.program.tree = id
	switch tree := c.doc.trees[id]; {
	case len(c.doc.trees) == 0 && len(c.doc.models) > 0:
		c.errorf(c.doc.root, "<include> it from a file with a tree", "the file has only a TreeNodesModel, and no tree")
	case len(c.doc.trees) == 0:
		c.errorf(c.doc.root, `add <BehaviorTree ID="Main">`, "the file has no tree")
	case !chosen:
		c.errorf(c.doc.root, "set main_tree_to_execute on <root> to one of "+c.treeList(), "there are %d trees and none is the main one", len(c.doc.trees))
	case tree == nil:
		c.errorf(c.doc.root, cmp.Or(Suggest(id, c.doc.treeIDs), "the trees are "+c.treeList()), "there is no tree %q", id)
	default:
		return tree
	}
	return nil
}

func (c *compiler) treeList() string {
	const shown = 10
	if len(c.doc.treeIDs) > shown {
		return strings.Join(c.doc.treeIDs[:shown], ", ") + ", ..."
	}
	return strings.Join(c.doc.treeIDs, ", ")
}

func (c *compiler) tree(tree *xmltree.Element, parent NodeID, scope, place int32) {
	if len(tree.Children) != 1 {
		c.errorf(tree, "give it one node at the top, such as a Sequence", "the tree %q has %d top nodes", tree.Get("ID"), len(tree.Children))
	}
	c.checkText(tree)
	for _, top := range tree.Children {
		c.node(top, parent, scope, place)
	}
}

func (c *compiler) node(e *xmltree.Element, parent NodeID, scope, place int32) {
	if c.full() {
		return
	}
	e = c.resolve(e)
	p, d := c.program, c.definitionOf(e)
	id, first, children := NodeID(len(p.nodes)), c.places, int32(len(e.Children))
	if d.Kind == SubTree {
		children = 1
	}
	c.places += children
	state := (p.stateBytes + d.align - 1) &^ (d.align - 1)
	p.stateBytes = state + d.size
	p.nodes = append(p.nodes, node{definition: d, element: e, parent: parent, scope: scope, state: state, place: place, firstChild: first, children: children})
	c.checkChildren(e, d)
	c.checkText(e)
	c.builder.build(id)
	if d.Kind == SubTree {
		c.expand(e, id, scope, first)
		return
	}
	for i, child := range e.Children {
		c.node(child, id, scope, first+int32(i))
	}
}

func (c *compiler) checkChildren(e *xmltree.Element, d *definition) {
	switch n := len(e.Children); {
	case d.Kind == Control && n == 0:
		c.errorf(e, "give it one or more", "%s has no children", d.ID)
	case d.Kind == Decorator && n == 0:
		c.errorf(e, "put one node inside it", "%s has no child", d.ID)
	case d.Kind == Decorator && n > 1:
		c.errorf(e, "wrap them in a Sequence", "%s takes one child, not %d", d.ID, n)
	case d.Kind != Control && d.Kind != Decorator && n > 0:
		c.errorf(e, "end its tag with />", "%s takes no children", d.ID)
	}
}

// checkText finds a tag that has lost its <, which XML takes for text. The tag may have been a guard.
func (c *compiler) checkText(e *xmltree.Element) {
	if e.Text != "" {
		c.warnf(e, "a node starts with <, and a comment with <!--", "the text %.60q inside <%s> is ignored", e.Text, e.Name)
	}
}
