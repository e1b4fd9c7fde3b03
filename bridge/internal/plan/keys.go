package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/executive"
)

// keyUse is a blackboard entry that a binding reads.
type keyUse struct {
	mission.Text
	node executive.NodeID
	// fields are what the name may be a misspelling of.
	fields []string
}

var word = regexp.MustCompile(`\w+`)

// checkKeys refuses a name that nothing in the mission or the tree could ever
// set, since that is how a misspelt field or key looks. It gives the names that are known.
func (c *compilation) checkKeys(t *core.Tree, m *mission.Mission) map[string]bool {
	known := map[string]bool{}
	if len(t.LeavesOf(core.ActionLeaf, core.StreamLeaf, core.ServiceLeaf)) > 0 {
		known[core.ReasonKey] = true
	}
	for key := range m.Blackboard {
		known[key] = true
	}
	for _, key := range c.keysSet {
		known[strings.TrimPrefix(key, "@")] = true
	}
	for _, node := range t.Nodes {
		for _, attribute := range node.Attributes {
			if node.Kind == executive.SubTree || attribute.Value == "{=}" {
				known[attribute.Name] = true
			}
			known[strings.Trim(attribute.Value, "{@} ")] = true
			for _, name := range word.FindAllString(attribute.Value, -1) {
				known[name] = true
			}
		}
	}
	for _, use := range c.keysRead {
		if _, isConstant := c.constants.Get(use.Value); isConstant || known[strings.TrimPrefix(use.Value, "@")] {
			continue
		}
		candidates := slices.Clone(use.fields)
		for key := range m.Blackboard {
			candidates = append(candidates, key)
		}
		slices.Sort(candidates)
		leaf := t.Nodes[use.node]
		hint := cmp.Or(executive.Suggest(use.Value, candidates), fmt.Sprintf("add it under blackboard, or give <%s> that attribute", leaf.ID))
		what := "no attribute of " + leaf.ID
		if use.fields != nil {
			what = "no field of the message, " + what
		}
		c.problem(use.At, hint, "%q is %s at %s:%d, and no blackboard entry", use.Value, what, leaf.File, leaf.Line)
	}
	return known
}
