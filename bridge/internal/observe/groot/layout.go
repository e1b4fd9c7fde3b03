package groot

import (
	"encoding/xml"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// layout is a tree as BehaviorTree.CPP arranges it: the main tree, and then each use of a subtree.
type layout struct {
	// id changes with the XML, which tells Groot2 to ask for that again.
	id  uuid.UUID
	xml []byte
	// order lists the nodes tree by tree.
	order []executive.NodeID
	// blackboards gives the SubTree node of each by its name, and NoNode for the main tree's.
	blackboards map[string]executive.NodeID
}

type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Children   []*element
}

func (e *element) set(name, value string) {
	if !slices.ContainsFunc(e.Attributes, func(a xml.Attr) bool { return a.Name.Local == name }) {
		e.Attributes = append(e.Attributes, xml.Attr{Name: xml.Name{Local: name}, Value: value})
	}
}

// uid is BehaviorTree.CPP's number for a node.
func uid(node executive.NodeID) uint16 { return uint16(node + 1) }

func layOut(tree *core.Tree) (*layout, error) {
	if len(tree.Nodes) > math.MaxUint16 {
		return nil, fmt.Errorf("the tree has %d nodes, and Groot2 can number %d", len(tree.Nodes), math.MaxUint16)
	}
	l := &layout{blackboards: map[string]executive.NodeID{tree.Program.Tree(): executive.NoNode}}
	var trees []*element
	models := map[string]executive.Model{}
	addTree := func(id, path string, root executive.NodeID) {
		e := &element{XMLName: xml.Name{Local: "BehaviorTree"}, Children: []*element{l.describe(tree, root)}}
		e.set("ID", id)
		e.set("_fullpath", path)
		trees = append(trees, e)
	}
	addTree(tree.Program.Tree(), "", 0)
	for _, node := range tree.Nodes {
		if node.Kind != executive.SubTree {
			models[node.ID] = withPorts(models[node.ID], node)
			continue
		}
		addTree(node.ID, node.Path(), node.Children[0])
		l.blackboards[node.Path()] = node.Node
		models["SubTree"] = executive.Model{ID: "SubTree", Kind: executive.SubTree, Ports: []executive.Port{
			{Name: "_autoremap", Direction: executive.Input, Type: executive.TypeBool, Default: "false"},
		}}
	}
	root := xmlRoot{Format: 4, Trees: trees}
	for _, id := range slices.Sorted(maps.Keys(models)) {
		root.Models = append(root.Models, modelElement(models[id]))
	}
	var err error
	l.xml, err = xml.MarshalIndent(root, "", "    ")
	l.id = uuid.NewSHA1(uuid.Nil, l.xml)
	return l, err
}

// withPorts adds a node's ports to its model, since two leaves of one binding may each have their own.
func withPorts(model executive.Model, node executive.NodeInfo) executive.Model {
	model.ID, model.Kind = node.ID, node.Kind
	for _, port := range node.Ports {
		if !slices.ContainsFunc(model.Ports, func(known executive.Port) bool { return known.Name == port.Name }) {
			model.Ports = append(model.Ports, port)
		}
	}
	return model
}

// describe gives a node and those below it in the same tree, and adds them to the order.
func (l *layout) describe(tree *core.Tree, id executive.NodeID) *element {
	node := &tree.Nodes[id]
	l.order = append(l.order, id)
	e := &element{XMLName: xml.Name{Local: node.ID}}
	if node.Kind == executive.SubTree {
		e.XMLName.Local = "SubTree"
		e.set("ID", node.ID)
		e.set("_fullpath", node.Path())
	} else {
		e.set("name", node.Name)
		for _, child := range node.Children {
			e.Children = append(e.Children, l.describe(tree, child))
		}
	}
	e.set("_uid", strconv.Itoa(int(uid(id))))
	for _, a := range node.Attributes {
		if a.Name != "name" && a.Name != "ID" && a.Name != "_autoremap" {
			e.set(a.Name, a.Value)
		}
	}
	for _, port := range node.Ports {
		if port.Default != "" {
			e.set(port.Name, port.Default)
		}
	}
	return e
}
