package plan

import (
	"cmp"
	"maps"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// Detached compiles a tree with other nodes than the plan's, for a caller that ticks it with no robot.
// It takes the options' Tree, Blackboard and UnknownHint. Invariants are not watched.
func (p *Plan) Detached(
	doc *executive.Document, registry *executive.Registry, options executive.CompileOptions,
) (*executive.Machine, error) {
	with, m := *p, *p.Mission
	with.Mission, with.registry, with.unknownHint = &m, registry, options.UnknownHint
	m.Invariants, m.Blackboard = nil, map[string]executive.Value{}
	maps.Copy(m.Blackboard, p.Mission.Blackboard)
	maps.Copy(m.Blackboard, options.Blackboard)
	tree, problems := with.compile(doc, cmp.Or(options.Tree, m.MainTree.Value), false, executive.NoStandIns)
	if len(problems) > 0 {
		return nil, distinct(problems)
	}
	return core.Detach(with.Setup(), tree.Tree, m.Nav2.Robot)
}
