package executive

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/script"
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
}

// StandIns says which unregistered nodes may be stood in for.
type StandIns uint8

const (
	// NoStandIns makes each unregistered node an error.
	NoStandIns StandIns = iota
	// DeclaredStandIns accepts those in Document.Declared. A model's ports are checked.
	DeclaredStandIns
	// AllStandIns accepts the others too, and judges their kind by their children.
	AllStandIns
)

// Compile checks a tree and builds its nodes. Its error is a Diagnostics that lists every problem.
func Compile(doc *Document, registry *Registry, options CompileOptions) (*Program, error) {
	c := &compiler{
		doc: doc, registry: registry, options: options,
		program: &Program{scopes: []scope{{owner: NoNode}}},
		scripts: map[string]*script.Script{},
		sizes:   map[string]treeSize{},
		subtree: subtreeDefinition(),
		places:  1,
	}
	c.builder.compiler = c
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
	declared map[string]Model
	// hints remembers the advice for each unknown ID, which is slow to work out.
	hints map[string]string
	// calling is the chain of trees being measured.
	calling []string
	// recursive holds the SubTree elements that close a cycle.
	recursive map[*xmltree.Element]bool
	places    int32
}

func (c *compiler) mainTree() *xmltree.Element {
	id, chosen := c.options.Tree, true
	if id == "" {
		id, chosen = c.doc.MainTree()
	}
	c.program.tree = id
	switch tree := c.doc.trees[id]; {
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
	for _, top := range tree.Children {
		c.node(top, parent, scope, place)
	}
}

func (c *compiler) node(e *xmltree.Element, parent NodeID, scope, place int32) {
	if c.full() {
		return
	}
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

// definitionOf reports an unknown node and stands in for it, so that the rest is still checked.
func (c *compiler) definitionOf(e *xmltree.Element) *definition {
	id, tagged := e.Name, kindOfTag(e.Name)
	switch {
	case tagged == SubTree:
		return c.subtree
	case tagged != 0:
		if id = e.Get("ID"); id == "" {
			c.errorf(e, `write <`+e.Name+` ID="Name">`, "<%s> has no ID", e.Name)
			return standIn(Model{ID: e.Name, Kind: tagged}, false)
		}
	case e.Find("ID") != nil:
		c.errorf(e, `use name="..." to name a node`, "<%s> cannot have an ID", e.Name)
	}
	if d := c.registry.definitions[id]; d != nil {
		return d
	}
	if c.options.StandIns != NoStandIns {
		if c.declared == nil {
			c.declared = map[string]Model{}
			for _, model := range c.doc.Declared() {
				c.declared[model.ID] = model
			}
		}
		if model, ok := c.declared[id]; ok && model.Kind != SubTree {
			_, hasModel := c.doc.models[id]
			return standIn(model, hasModel)
		}
	}
	if c.options.StandIns != AllStandIns || format3Hint(id) != "" {
		c.errorf(e, c.unknownHint(id), "unknown node %q", id)
	}
	return standIn(Model{ID: id, Kind: [...]NodeKind{Action, Decorator, Control}[min(len(e.Children), 2)]}, false)
}

func (c *compiler) unknownHint(id string) string {
	if c.doc.trees[id] != nil {
		return `to call that tree, write <SubTree ID="` + id + `"/>`
	}
	if c.hints[id] == "" {
		if c.hints == nil {
			c.hints = map[string]string{}
		}
		c.hints[id] = cmp.Or(format3Hint(id), Suggest(id, c.registry.IDs()), c.options.UnknownHint, "it is neither built in nor registered")
	}
	return c.hints[id]
}

func standIn(model Model, checkPorts bool) *definition {
	d := define(Spec{ID: model.ID, Kind: model.Kind}, func(b *Builder) Behavior[NoState] {
		for _, port := range model.Ports {
			b.declare(port)
		}
		if !checkPorts {
			b.Attributes()
		}
		return Behavior[NoState]{Tick: func(c *Context, _ *NoState) Status {
			return c.Fault(errors.New("the node is declared but not implemented"))
		}}
	})
	d.standIn = true
	return d
}
