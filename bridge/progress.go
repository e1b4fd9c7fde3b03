package bridge

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// Progress is what a running mission has just done. Its receiver may keep it, but not change it.
type Progress struct {
	Nodes []executive.NodeInfo
	// Results holds what each node last returned, and Idle for one that was halted or has not run.
	Results []executive.Status
	// Events tells what has happened since the last Progress, a sentence each.
	Events []string
}

// progressTap reports each step that changes something.
type progressTap struct {
	report  func(Progress)
	core    core.View
	results []executive.Status
	changed bool
}

func (p *progressTap) Started(c core.View) {
	p.core = c
	set := func(node executive.NodeID, result executive.Status) {
		p.changed, p.results[node] = p.changed || p.results[node] != result, result
	}
	c.Observe(executive.Observer{Visited: set, Halted: func(node executive.NodeID) { set(node, executive.Idle) }})
}

func (p *progressTap) Applied(_ core.Clock, event core.Event) {
	switch event.(type) {
	case core.Start, core.Restart:
		p.results = make([]executive.Status, len(p.core.Tree().Nodes))
	}
}

func (p *progressTap) Stepped(_ core.Clock, out *core.Output) {
	var events []string
	for _, notice := range out.Notices {
		if notice.Severity() >= core.Info {
			events = append(events, notice.String())
		}
	}
	if p.core.Tree() != nil && (p.changed || events != nil) {
		p.changed = false
		p.report(Progress{Nodes: p.core.Tree().Nodes, Results: slices.Clone(p.results), Events: slices.Compact(events)})
	}
}
