package view

import (
	"encoding/json"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// outline is what never changes about a tree. It is only described when it is encoded.
type outline struct {
	tree *core.Tree
	// blanks name the measures of the conditions.
	blanks map[executive.NodeID]executive.Evaluation
}

func outlineOf(c core.View) outline {
	o := outline{c.Tree(), map[executive.NodeID]executive.Evaluation{}}
	for _, node := range c.Tree().LeavesOf(core.ConditionLeaf) {
		o.blanks[node] = c.Blank(node)
	}
	return o
}

type outlineNode struct {
	Parent executive.NodeID `json:"parent"`
	Kind   string           `json:"kind"`
	Type   string           `json:"type"`
	// Name is left out where it is the type.
	Name       string      `json:"name,omitempty"`
	File       int         `json:"file,omitempty"`
	Line       int         `json:"line"`
	Attributes [][2]string `json:"attributes,omitempty"`
	Endpoint   string      `json:"endpoint,omitempty"`
	Guard      *guard      `json:"guard,omitempty"`
}

// guard is the binding of a condition leaf.
type guard struct {
	Topic  int    `json:"topic"`
	When   string `json:"when"`
	MaxAge int64  `json:"maxAge"`
	// Explains is set if the guard has grounds to show in place of its message.
	Explains bool      `json:"explains,omitempty"`
	Measures []measure `json:"measures,omitempty"`
	// Picks is set if its topic's last sample need not be the one that decides.
	Picks bool `json:"picks,omitempty"`
}

// measure is a number that a guard holds against a limit.
type measure struct {
	Text string `json:"text"`
	Op   string `json:"op"`
}

func (o outline) MarshalJSON() ([]byte, error) {
	var files []string
	fileNumbers := map[string]int{}
	nodes := make([]outlineNode, len(o.tree.Nodes))
	for i := range nodes {
		info, leaf := &o.tree.Nodes[i], o.tree.Leaves[executive.NodeID(i)]
		if _, known := fileNumbers[info.File]; !known {
			fileNumbers[info.File], files = len(files), append(files, info.File)
		}
		n := outlineNode{
			Parent: info.Parent, Kind: info.Kind.String(), Type: info.ID,
			File: fileNumbers[info.File], Line: info.Line, Endpoint: o.tree.EndpointOf(leaf),
		}
		if info.Name != info.ID {
			n.Name = info.Name
		}
		for _, a := range info.Attributes {
			if a.Name != "ID" && a.Name != "name" {
				n.Attributes = append(n.Attributes, [2]string{a.Name, a.Value})
			}
		}
		if c := leaf.Condition; c != nil {
			n.Guard = &guard{
				Topic: c.Topic, When: c.WhenText, MaxAge: micros(c.MaxAge),
				Explains: c.Explained != nil, Picks: c.Picks(),
			}
			for _, m := range o.blanks[executive.NodeID(i)].Measures() {
				n.Guard.Measures = append(n.Guard.Measures, measure{m.Text, m.Op})
			}
		}
		nodes[i] = n
	}
	return json.Marshal(map[string]any{"id": o.tree.Program.Tree(), "files": files, "nodes": nodes})
}
