package scenario

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// halted is an outcome beside the statuses.
const halted = "HALTED"

// Coverage gathers what runs reach. Nodes are told apart by their place in a
// file, so missions that share a tree, and uses of one subtree, add up.
type Coverage struct {
	nodes map[executive.Position]*reach
}

// reach is what one node can do, and has done.
type reach struct {
	node           executive.NodeInfo
	possible, seen []string
}

func (r *reach) add(outcome string) {
	if r != nil && !slices.Contains(r.seen, outcome) {
		r.seen = append(r.seen, outcome)
	}
}

// watch gives each node of a tree its record. Without a Coverage they are nil.
func (c *Coverage) watch(tree *core.Tree) []*reach {
	list := make([]*reach, len(tree.Nodes))
	if c == nil {
		return list
	}
	if c.nodes == nil {
		c.nodes = map[executive.Position]*reach{}
	}
	possible := map[core.LeafKind][]string{
		core.ConditionLeaf: {"SUCCESS", "FAILURE"}, core.ActionLeaf: {"SUCCESS", "FAILURE", halted}, core.ServiceLeaf: {"SUCCESS", "FAILURE"},
		core.StreamLeaf: {halted},
	}
	for i, node := range tree.Nodes {
		if node.ID == mockID {
			continue
		}
		place := node.Position
		if absolute, err := filepath.Abs(place.File); err == nil {
			place.File = absolute
		}
		if c.nodes[place] == nil {
			c.nodes[place] = &reach{node: node, possible: possible[tree.Leaves[node.Node].Kind]}
		}
		list[i] = c.nodes[place]
	}
	return list
}

// Summary counts the nodes and the leaves' outcomes, and lists those that no run reached.
func (c *Coverage) Summary() (nodes, outcomes [2]int, gaps executive.Diagnostics) {
	for _, place := range slices.SortedFunc(maps.Keys(c.nodes), func(a, b executive.Position) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	}) {
		r := c.nodes[place]
		missed := slices.DeleteFunc(slices.Clone(r.possible), func(outcome string) bool { return slices.Contains(r.seen, outcome) })
		nodes[0], nodes[1] = nodes[0]+min(len(r.seen), 1), nodes[1]+1
		outcomes[0], outcomes[1] = outcomes[0]+len(r.possible)-len(missed), outcomes[1]+len(r.possible)
		gap := executive.Diagnostic{File: r.node.File, Line: r.node.Line, Message: r.node.Name + " was never ticked"}
		if len(r.seen) > 0 {
			gap.Message = r.node.Name + " never ended as " + strings.Join(missed, " or ")
		}
		if len(r.seen) == 0 || len(missed) > 0 {
			gaps = append(gaps, gap)
		}
	}
	return nodes, outcomes, gaps
}
