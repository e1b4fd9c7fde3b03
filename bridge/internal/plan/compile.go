package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Tree is a compiled tree, with what was found on the way.
type Tree struct {
	*core.Tree
	Warnings executive.Diagnostics
	keys     map[string]bool
}

// Mentions tells whether the mission or the tree names a key anywhere.
func (t *Tree) Mentions(key string) bool { return t.keys[strings.TrimPrefix(key, "@")] }

// compilation collects what the leaves of one tree tell while they are built.
type compilation struct {
	*core.Linker
	mission *mission.Mission
	// constants are those of all the mission's types, and ownConstants those of each that an expression reads.
	constants    *values.Constants
	ownConstants map[*msgs.Type]*values.Constants
	keysRead     []keyUse
	keysSet      []string
	// bindings holds the place of each condition leaf's binding.
	bindings           map[executive.NodeID]executive.Position
	problems, warnings executive.Diagnostics
}

func compilationOf(b *executive.Builder) *compilation { return b.Host().(*compilation) }

func (c *compilation) problem(at executive.Position, hint, format string, args ...any) {
	c.problems = append(c.problems, yamlfile.Problem(at, hint, format, args...))
}

// compile gives no tree if the program does not compile. Otherwise the tree may still have problems.
func (p *Plan) compile(document *executive.Document, id string, isMain bool, standIns executive.StandIns) (*Tree, executive.Diagnostics) {
	c := &compilation{Linker: core.NewLinker(p.graph, p.Endpoints), bindings: map[executive.NodeID]executive.Position{}}
	c.mission, c.constants, c.ownConstants = p.Mission, p.constants, map[*msgs.Type]*values.Constants{}
	program, err := executive.Compile(document, p.registry, executive.CompileOptions{
		Tree: id, Blackboard: p.Mission.Blackboard, StandIns: standIns, StrictNumbers: !p.bare, Host: c,
		Functions: p.scriptFunctions(),
		Constants: c.constant,
		UnknownHint: cmp.Or(p.unknownHint,
			"bind it under conditions, actions, streams, services or publishers in "+
				cmp.Or(p.Mission.Path, "a mission file")),
	})
	if err != nil {
		return nil, append(c.problems, p.hintAtDistro(diagnostics(err))...)
	}
	c.warnings = append(c.warnings, program.Warnings()...)
	tree := c.Finish(program)
	tree.HasGoNodes = slices.ContainsFunc(tree.Nodes, func(node executive.NodeInfo) bool { return p.goNodes[node.ID] })
	for node := range tree.Leaves {
		if rule, isSet := p.Mission.OnRestart[tree.Nodes[node].ID]; isSet {
			c.SetOnRestart(node, rule)
		}
	}
	keys := c.checkKeys(tree, p.Mission)
	c.checkUnknowns(tree)
	if standIns == executive.NoStandIns && !p.untyped {
		tree = tree.WithInvariants(c.bindInvariants(tree, p.Mission.Invariants, isMain && !p.mocked))
	}
	return &Tree{tree, distinct(c.warnings), keys}, c.problems
}

// hintAtDistro says of an unknown node which distribution's Nav2 has it.
func (p *Plan) hintAtDistro(problems executive.Diagnostics) executive.Diagnostics {
	for id, hint := range p.elsewhere {
		unknown := fmt.Sprintf("unknown node %q", id)
		for i := range problems {
			if problems[i].Message == unknown {
				problems[i].Hint = hint + "; or bind a leaf of your own under that name"
			}
		}
	}
	return problems
}

func diagnostics(err error) executive.Diagnostics {
	var list executive.Diagnostics
	if err != nil && !errors.As(err, &list) {
		list = executive.Diagnostics{{Message: err.Error()}}
	}
	return list
}

// distinct drops repeats, as when many leaves share one faulty binding.
func distinct(list executive.Diagnostics) executive.Diagnostics {
	seen := map[executive.Diagnostic]bool{}
	return slices.DeleteFunc(list, func(d executive.Diagnostic) bool {
		repeated := seen[d]
		seen[d] = true
		return repeated
	})
}
