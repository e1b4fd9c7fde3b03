// Package stubs writes a first mission for a tree, with a binding to fill in for each node that is not known.
package stubs

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

// unknown is what a document tells of a type of node that needs a binding.
type unknown struct {
	executive.Model
	// concurrent is set if it is used under a control that keeps other children running.
	concurrent bool
}

// survey lists a document's unknown nodes, in the order in which they are first used.
type survey struct {
	doc  *executive.Document
	nav2 *plan.Plan
	own  *executive.Registry
	list []*unknown
	byID map[string]*unknown
}

func findUnknown(doc *executive.Document, options plan.Options) ([]*unknown, error) {
	s := survey{doc: doc, nav2: plan.Bare(options), own: cmp.Or(options.Nodes, nodes.NewRegistry())}
	s.byID = map[string]*unknown{}
	ids := doc.Roots()
	if main, has := doc.MainTree(); has || len(ids) == 0 {
		ids = append([]string{main}, slices.DeleteFunc(ids, func(id string) bool { return id == main })...)
	}
	for _, id := range ids {
		if err := s.addTree(id); err != nil {
			return nil, err
		}
	}
	for _, model := range doc.Models() {
		if u := s.byID[model.ID]; u != nil {
			u.Ports = mergePorts(model.Ports, u.Ports)
		}
	}
	return s.list, nil
}

func (s *survey) addTree(id string) error {
	program, err := executive.Compile(s.doc, s.own, executive.CompileOptions{Tree: id, StandIns: executive.AllStandIns})
	if err != nil {
		return err
	}
	// A node with one of Nav2's IDs is the project's own if it does not load as Nav2's.
	_, problems := s.nav2.Sketch(s.doc, id)
	infos, misfits := program.Nodes(), map[string]bool{}
	for _, problem := range problems {
		if !problem.Warning {
			misfits[nodeAt(infos, problem).ID] = true
		}
	}
	concurrent := make([]bool, len(infos))
	for i, node := range infos {
		if node.Parent != executive.NoNode {
			above, _ := s.nav2.Registry().Lookup(infos[node.Parent].ID)
			concurrent[i] = concurrent[node.Parent] || above.Traits.Concurrent
		}
		_, isKnown := s.nav2.Registry().Lookup(node.ID)
		_, isBuiltIn := s.own.Lookup(node.ID)
		if node.StandIn && node.ID != missingTree && (!isKnown || isBuiltIn || misfits[node.ID]) {
			s.add(node)
		}
	}
	for i, node := range infos {
		if u := s.byID[node.ID]; u != nil && node.StandIn {
			u.concurrent = u.concurrent || concurrent[i]
			u.Ports = mergePorts(u.Ports, portsOf(node))
		}
	}
	return nil
}

// nodeAt gives the last node that starts at or before a problem, which may be at one of its attributes.
func nodeAt(nodes []executive.NodeInfo, problem executive.Diagnostic) (last executive.NodeInfo) {
	for _, node := range nodes {
		isBefore := cmp.Or(node.Line-problem.Line, node.Column-problem.Column) <= 0
		if node.File == problem.File && isBefore && cmp.Or(node.Line-last.Line, node.Column-last.Column) > 0 {
			last = node
		}
	}
	return last
}

var question = regexp.MustCompile(`^(?i:is|has|can|are)[A-Z_]`)

func (s *survey) add(node executive.NodeInfo) {
	u := s.byID[node.ID]
	if u == nil {
		u = &unknown{Model: executive.Model{Position: node.Position, ID: node.ID, Kind: node.Kind}}
		s.byID[node.ID], s.list = u, append(s.list, u)
	}
	if node.Kind == executive.Control {
		u.Kind = node.Kind
	} else if node.Kind == executive.Action && question.MatchString(node.ID) {
		u.Kind = executive.Condition
	}
}

var portName = regexp.MustCompile(`^[^_:][^:]*$`)

func portsOf(node executive.NodeInfo) (ports []executive.Port) {
	for _, a := range node.Attributes {
		if portName.MatchString(a.Name) && a.Name != "name" && a.Name != "ID" && a.Name != "xmlns" {
			ports = append(ports, executive.Port{Name: a.Name})
		}
	}
	return ports
}

func mergePorts(ports, more []executive.Port) []executive.Port {
	ports = slices.Clip(ports)
	for _, port := range more {
		if !slices.ContainsFunc(ports, func(p executive.Port) bool { return p.Name == port.Name }) {
			ports = append(ports, port)
		}
	}
	return ports
}
