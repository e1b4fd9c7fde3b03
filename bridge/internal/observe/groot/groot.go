// Package groot describes a mission's nodes to the Groot2 editor, and lets it watch a run.
package groot

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

// Models lists, by ID, a mission's bindings, the program's own nodes, and the nodes of its trees that Groot2 lacks.
func Models(path string, options plan.Options) ([]executive.Model, error) {
	loaded, err := plan.LoadBindings(path, options)
	if err != nil {
		return nil, err
	}
	models := ownModels(loaded, options.Nodes)
	// A tree that is still being drawn may not load, and then adds nothing.
	if doc, err := executive.Load(loaded.Mission.Tree.Value, options.ForTrees()); err == nil {
		builtIn := nodes.NewRegistry()
		for _, id := range doc.Roots() {
			tree, _ := loaded.Sketch(doc, id)
			if tree == nil {
				continue
			}
			for _, node := range tree.Nodes {
				spec, known := builtIn.Lookup(node.ID)
				if (!known || spec.Extension) && !node.StandIn && node.Kind != executive.SubTree {
					models[node.ID] = executive.Model{ID: node.ID, Kind: node.Kind, Ports: node.Ports}
				}
			}
		}
	}
	for _, leaf := range loaded.Mission.Leaves {
		if models[leaf.ID.Value], err = bindingModel(loaded, leaf); err != nil {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(models), func(a, b executive.Model) int { return strings.Compare(a.ID, b.ID) }), nil
}

// ownModels describes each node that a program has added to the built-in ones.
func ownModels(loaded *plan.Plan, registry *executive.Registry) map[string]executive.Model {
	models := map[string]executive.Model{}
	if registry == nil {
		return models
	}
	builtIn := nodes.NewRegistry()
	for _, id := range registry.IDs() {
		if _, known := builtIn.Lookup(id); known {
			continue
		}
		spec, _ := registry.Lookup(id)
		// A node that cannot be built alone is listed only if a tree has it.
		if model, err := modelOf(loaded, id, spec.Kind); err == nil {
			models[id] = model
		}
	}
	return models
}

// modelOf compiles a tree of one node, since only building it finds its ports.
func modelOf(loaded *plan.Plan, id string, kind executive.NodeKind) (executive.Model, error) {
	child := ""
	if kind == executive.Control || kind == executive.Decorator {
		child = "<AlwaysSuccess/>"
	}
	doc, err := executive.Parse(loaded.Mission.Path,
		fmt.Sprintf(`<root BTCPP_format="4"><BehaviorTree ID="One"><%v ID="%s">%s</%[1]v></BehaviorTree></root>`, kind, id, child))
	if err != nil {
		return executive.Model{}, err
	}
	tree, problems := loaded.Sketch(doc, "One")
	if tree == nil {
		return executive.Model{}, problems
	}
	return executive.Model{ID: id, Kind: tree.Nodes[0].Kind, Ports: tree.Nodes[0].Ports}, nil
}

func bindingModel(loaded *plan.Plan, leaf mission.Leaf) (executive.Model, error) {
	model, err := modelOf(loaded, leaf.ID.Value, executive.Action)
	if err != nil {
		return executive.Model{}, err
	}
	// A second name for a listed port is the binding's own affair.
	for _, alias := range leaf.Ports {
		isIts := func(p mission.Port) bool { return p.Name == alias.DefaultKey && p.Name != alias.Name }
		if slices.ContainsFunc(leaf.Ports, isIts) {
			model.Ports = slices.DeleteFunc(model.Ports, func(p executive.Port) bool { return p.Name == alias.Name })
		}
	}
	for i := range model.Ports {
		// Groot2 writes every port of a node, so the default must mean what leaving it out does.
		port := &model.Ports[i]
		port.Default, port.Direction, port.Doc = "{"+port.Name+"}", executive.Input, "used with "+leaf.Name.Value
		for _, declared := range leaf.Ports {
			if declared.Name == port.Name && declared.HasDefault {
				port.Default = declared.Default
			}
		}
		if port.Name == core.ReasonKey {
			port.Direction, port.Doc = executive.Output, "why the leaf failed"
		} else if leaf.Writes(port.Name) {
			port.Direction, port.Doc = executive.Output, "copied from "+leaf.Name.Value
		}
	}
	return model, nil
}

type xmlPort struct {
	XMLName xml.Name
	Name    string `xml:"name,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Default string `xml:"default,attr,omitempty"`
	Doc     string `xml:",chardata"`
}

type xmlModel struct {
	XMLName xml.Name
	ID      string `xml:"ID,attr"`
	Ports   []xmlPort
}

type xmlRoot struct {
	XMLName xml.Name `xml:"root"`
	Format  int      `xml:"BTCPP_format,attr"`
	Trees   []*element
	Models  []xmlModel `xml:"TreeNodesModel>Model"`
}

var (
	portTags = map[executive.Direction]string{
		executive.Input: "input_port", executive.Output: "output_port",
		executive.Input | executive.Output: "inout_port",
	}
	portTypes = map[executive.Type]string{
		executive.TypeBool: "bool", executive.TypeInt: "int", executive.TypeUnsigned: "unsigned int",
		executive.TypeFloat: "double", executive.TypeString: "std::string",
	}
)

func modelElement(model executive.Model) xmlModel {
	e := xmlModel{XMLName: xml.Name{Local: model.Kind.String()}, ID: model.ID}
	for _, port := range model.Ports {
		tag := xml.Name{Local: portTags[port.Direction]}
		e.Ports = append(e.Ports, xmlPort{tag, port.Name, portTypes[port.Type], port.Default, port.Doc})
	}
	return e
}

// Write writes a file that holds only a TreeNodesModel.
func Write(w io.Writer, models []executive.Model) error {
	root := xmlRoot{Format: 4}
	for _, model := range models {
		root.Models = append(root.Models, modelElement(model))
	}
	text, err := xml.MarshalIndent(root, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
