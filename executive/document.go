package executive

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// Position is a place in a file. Line and Column count from 1.
type Position struct {
	File         string
	Line, Column int
}

func positionOf(e *xmltree.Element) Position { return Position{e.File, int(e.Line), int(e.Column)} }

// Comment is an XML comment, with its text trimmed.
type Comment struct {
	Position
	Text string
	// Next is the element that follows. Its Line is 0 if a closing tag comes first.
	Next Position
}

// Model is what a document says about a type of node.
type Model struct {
	Position
	ID    string
	Kind  NodeKind
	Ports []Port
}

// Document is the trees and models of a file and of all that it includes. It is immutable.
type Document struct {
	root     *xmltree.Element
	main     string
	files    []string
	packages map[string]string
	treeIDs  []string
	trees    map[string]*xmltree.Element
	models   map[string]Model
	comments []Comment
	warnings Diagnostics
	// declared is findDeclared, worked out once for all the trees.
	declared func() map[string]Model
	// calls has the SubTree that each leaf of format 3 stands for, unless a node has its ID.
	calls map[*xmltree.Element]*xmltree.Element
	// wrappers marks the trees that hold a leaf of their own ID. Such a leaf is no call.
	wrappers map[string]bool
}

// Files lists the paths that were read, the first file first.
func (d *Document) Files() []string { return slices.Clone(d.files) }

// Packages gives the folder that was found for each ros_pkg of an include.
func (d *Document) Packages() map[string]string { return maps.Clone(d.packages) }

// Trees lists the IDs of the trees, in the order that they were read.
func (d *Document) Trees() []string { return slices.Clone(d.treeIDs) }

// MainTree gives the ID in main_tree_to_execute, or else that of the only tree.
func (d *Document) MainTree() (id string, ok bool) {
	if d.main == "" && len(d.treeIDs) == 1 {
		return d.treeIDs[0], true
	}
	return d.main, d.main != ""
}

// Roots lists the IDs of the trees that no SubTree calls, in the order that they were read.
func (d *Document) Roots() []string {
	called := map[string]bool{}
	d.walk(func(e *xmltree.Element) {
		if e = cmp.Or(d.calls[e], e); e.Name == "SubTree" {
			called[e.Get("ID")] = true
		}
	})
	return slices.DeleteFunc(d.Trees(), func(id string) bool { return called[id] })
}

// Undefined lists the first call of each tree that the document lacks.
func (d *Document) Undefined() (calls []Model) {
	seen := map[string]bool{"": true}
	d.walk(func(e *xmltree.Element) {
		if id := e.Get("ID"); e.Name == "SubTree" && d.trees[id] == nil && !seen[id] {
			seen[id], calls = true, append(calls, Model{Position: positionOf(e), ID: id, Kind: SubTree})
		}
	})
	return calls
}

// WithLeaf gives a copy in which a tree, new or not, is just one leaf, as when a test mocks it.
func (d *Document) WithLeaf(tree string, at Position, leaf string, attributes ...Attribute) *Document {
	element := func(name string, attributes ...Attribute) *xmltree.Element {
		e := &xmltree.Element{File: at.File, Name: name}
		e.Line, e.Column = int32(at.Line), int32(at.Column)
		for _, a := range attributes {
			e.Attributes = append(e.Attributes, xmltree.Attribute{Position: e.Position, Name: a.Name, Value: a.Value})
		}
		return e
	}
	with := *d
	with.main, _ = d.MainTree()
	if d.trees[tree] == nil {
		with.treeIDs = append(d.Trees(), tree)
	}
	with.trees = maps.Clone(d.trees)
	with.trees[tree] = element("BehaviorTree", Attribute{"ID", tree})
	with.trees[tree].Children = []*xmltree.Element{element(leaf, attributes...)}
	with.declared = sync.OnceValue(with.findDeclared)
	return &with
}

// walk visits the elements of every tree.
func (d *Document) walk(visit func(e *xmltree.Element)) {
	for _, id := range d.treeIDs {
		descend(d.trees[id], visit)
	}
}

func descend(e *xmltree.Element, visit func(e *xmltree.Element)) {
	visit(e)
	for _, child := range e.Children {
		descend(child, visit)
	}
}

// Comments lists the comments of every file.
func (d *Document) Comments() []Comment { return slices.Clone(d.comments) }

// Warnings lists what Load had to say. Program.Warnings repeats them.
func (d *Document) Warnings() Diagnostics { return slices.Clone(d.warnings) }

// Models lists the entries of every TreeNodesModel, by ID.
func (d *Document) Models() []Model { return sortedModels(d.models) }

// Declared lists the models and, without ports, each other ID that a tree uses
// in explicit form, such as <Action ID="Dock"/>.
func (d *Document) Declared() []Model { return sortedModels(d.declared()) }

func (d *Document) findDeclared() map[string]Model {
	declared := maps.Clone(d.models)
	d.walk(func(e *xmltree.Element) {
		kind, id := kindOfTag(e.Name), e.Get("ID")
		if _, known := declared[id]; !known && kind != 0 && kind != SubTree && id != "" {
			declared[id] = Model{Position: positionOf(e), ID: id, Kind: kind}
		}
	})
	return declared
}

func sortedModels(models map[string]Model) []Model {
	return slices.SortedFunc(maps.Values(models), func(a, b Model) int { return strings.Compare(a.ID, b.ID) })
}

func (l *loader) model(e *xmltree.Element) {
	model := Model{Position: positionOf(e), ID: e.Get("ID"), Kind: kindOfTag(e.Name)}
	if model.Kind == 0 {
		return
	}
	if model.ID == "" {
		l.errorf(e, `add ID="Name"`, "a <%s> in TreeNodesModel has no ID", e.Name)
		return
	}
	for _, p := range e.Children {
		// Groot keeps the spaces that were typed around a name.
		name := strings.TrimSpace(p.Get("name"))
		port := Port{Name: name, Type: typeOfModel(p.Get("type")), Default: p.Get("default"), Doc: p.Text}
		switch p.Name {
		case "input_port":
			port.Direction = Input
		case "output_port":
			port.Direction = Output
		case "inout_port", "bidirectional_port":
			port.Direction = Input | Output
		default:
			continue
		}
		switch {
		case port.Name == "":
			l.errorf(p, `add name="..."`, "a port of the model %q has no name", model.ID)
		case model.Kind == SubTree && !xmltree.IsPortName(port.Name) && !strings.HasPrefix(port.Name, "_"):
			l.errorf(p, "choose another name", "%q cannot be the name of a port", port.Name)
		case xmltree.IsPortName(port.Name):
			model.Ports = append(model.Ports, port)
		}
	}
	if len(model.Ports) > xmltree.MaxAttributes {
		l.errorf(e, "", "the model %q has more than %d ports", model.ID, xmltree.MaxAttributes)
	}
	l.doc.models[model.ID] = model
}

func typeOfModel(name string) Type {
	switch name {
	case "bool":
		return TypeBool
	case "int", "long", "short":
		return TypeInt
	case "unsigned", "unsigned int", "unsigned long", "unsigned short":
		return TypeUnsigned
	case "double", "float":
		return TypeFloat
	case "string", "std::string":
		return TypeString
	}
	return TypeAny
}
