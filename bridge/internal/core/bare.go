package core

import (
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/nav2"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

// newPlan starts a plan with the nodes written in Go.
func newPlan(m *mission.Mission, options Options) *Plan {
	p := &Plan{Mission: m, options: options, trees: map[string]*Tree{}, registry: nodes.NewRegistry()}
	if options.Nodes != nil {
		p.registry = options.Nodes.Clone()
	}
	return p
}

// Bare is a plan with Nav2's nodes and no bindings, for looking at trees that have no mission.
func Bare(options Options) *Plan {
	p := newPlan(mission.Blank(options.Options), options)
	p.bare = true
	nav2.Register(p.registry, navLinker{p})
	return p
}

// LoadBindings is Load without the tree, which need not exist. The plan can only Sketch.
func LoadBindings(path string, options Options) (*Plan, error) {
	m, problems := mission.Read(path, options.Options)
	if m == nil {
		return nil, problems
	}
	p := newPlan(m, options)
	if err := append(problems, p.registerBindings()...).Err(); err != nil {
		return nil, err
	}
	nav2.Register(p.registry, navLinker{p})
	return p, nil
}

// Registry holds every node that the plan's trees may use. It is for look-up only.
func (p *Plan) Registry() *executive.Registry { return p.registry }

// Sketch compiles a tree of any document, with stand-ins for the nodes that
// the plan lacks. The result is to be looked at, and not run.
func (p *Plan) Sketch(doc *executive.Document, id string) (*Tree, executive.Diagnostics) {
	own := p.Document
	defer func() { p.Document = own }()
	p.Document = doc
	return p.compile(id, false, executive.AllStandIns)
}
