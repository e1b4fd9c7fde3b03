package verify

import (
	"maps"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

// A slice is some nodes of a tree, with every node that can reach them other than by its result. Each
// other subtree is hidden behind a stand-in that may return anything, in any tick.
//
// One node can reach another in these ways. A slice is closed under the first three, and allows for the rest.
//
//   - It is its ancestor.
//   - It may write an entry that the other may read. Or else that entry is loose: it may hold anything at each read.
//   - It cancels the goals of other leaves.
//   - It holds the other's resource. Then each goal or stream there may fail as busy, and any may have to wait.
//   - It returns a result to an ancestor of the other, gives up, or reads a condition that is out of date.
//     The stand-in can do each of these.
//   - It reads the same condition or topic. That only rules runs out.
//   - It faults. That ends the run, and some slice holds that node and finds the fault.
//
// So each run of the tree has a run of the slice in which the slice's nodes do the same in every tick, and what
// holds for the slice holds for the tree. A slice has more runs, so its counterexamples mean nothing.

// links says which nodes can reach which.
type links struct {
	tree  *core.Tree
	reads [][]int32
	// writers is by entry, holders by resource, and twins by the ID of a condition.
	writers map[int32][]executive.NodeID
	holders map[int][]executive.NodeID
	twins   map[string][]executive.NodeID
	// numbers lists the entries that are written, and can be made loose.
	numbers []int32
	// mayFault lists the nodes that use an entry, run a script, or run a user's code.
	mayFault []executive.NodeID
}

// findLinks gives nil for a tree in which a node may name any entry, or any resource.
func (w *world) findLinks() *links {
	l := &links{
		tree: w.Tree.Tree, writers: map[int32][]executive.NodeID{},
		holders: map[int][]executive.NodeID{}, twins: map[string][]executive.NodeID{},
	}
	for i := range w.Tree.Nodes {
		node, r := &w.Tree.Nodes[i], &w.models[i]
		if namesEntriesWhileRunning(node) || len(w.servers.lateResources) > 0 {
			return nil
		}
		reads, writes := w.probe.Uses(node.Node, r.inputs, r.reason)
		l.reads = append(l.reads, reads)
		for _, entry := range writes {
			l.writers[entry] = append(l.writers[entry], node.Node)
		}
		for handle := range w.Tree.Leaves[node.Node].Handles {
			l.holders[handle.Resource] = append(l.holders[handle.Resource], node.Node)
		}
		if w.guards.conditions[node.Node] != nil {
			l.twins[node.ID] = append(l.twins[node.ID], node.Node)
		}
		hasScript := slices.ContainsFunc(node.Ports, func(port executive.Port) bool { return port.Script })
		hasScript = hasScript || node.HasPreconditions || node.HasPostconditions
		hasScript = hasScript || w.Plan.Mission.Functions.Find(node.ID) != nil
		if len(reads)+len(writes) > 0 || hasScript || !w.isBuiltIn(node) {
			l.mayFault = append(l.mayFault, node.Node)
		}
	}
	delete(l.holders, goals.NoResource)
	l.numbers = slices.DeleteFunc(slices.Sorted(maps.Keys(l.writers)), func(entry int32) bool {
		return !w.probe.CanLoosen(entry)
	})
	return l
}

var standardNodes = nodes.NewRegistry()

func (w *world) isBuiltIn(node *executive.NodeInfo) bool {
	_, isStandard := standardNodes.Lookup(node.ID)
	return isStandard || w.authorOf(node) != goNode
}

// slice marks some nodes, and all that can reach them other than through the loose entries.
func (l *links) slice(queue []executive.NodeID, loose []int32) []bool {
	kept, entries, cancellers := make([]bool, len(l.reads)), map[int32]bool{}, false
	for _, entry := range loose {
		entries[entry] = true
	}
	for queue = append(slices.Clone(queue), 0); len(queue) > 0; queue = queue[1:] {
		node := queue[0]
		if node == executive.NoNode || kept[node] {
			continue
		}
		kept[node], queue = true, append(queue, l.tree.Nodes[node].Parent)
		for _, entry := range l.reads[node] {
			if !entries[entry] {
				entries[entry], queue = true, append(queue, l.writers[entry]...)
			}
		}
		if l.tree.Leaves[node].Action != nil && !cancellers {
			cancellers, queue = true, slices.AppendSeq(queue, maps.Keys(l.tree.Cancellers))
		}
	}
	return kept
}

func (w *world) isHidden(node executive.NodeID) bool { return w.slice != nil && !w.slice[node] }

// loseResources lets each waiting goal find that a hidden leaf holds its resource.
func (s *servers) loseResources() {
	for i := range s.Tracker.Goals {
		if g := &s.Tracker.Goals[i]; s.heldByHidden[g.Resource] && g.Phase < goals.Sent && s.maybe() {
			s.conclude(g, goals.Busy)
		}
	}
}

// hide gives a node that is not in the slice its stand-in.
//
// Take hidden children side by side, below a control that goes through its children in order. All that it can tell is
// whether one of them runs or ends it, and else whether all were skipped. So the first stands for the row, and the
// rest are always skipped. After a child that was not skipped, even that makes no difference.
func (s *standIns) hide(node *executive.NodeInfo) {
	for handle := range s.Tree.Leaves[node.Node].Handles {
		s.servers.heldByHidden[handle.Resource] = handle.Resource != goals.NoResource
	}
	parent := &s.Tree.Nodes[node.Parent]
	if s.isHidden(parent.Node) {
		return
	}
	traits, before := parent.Traits, executive.NoNode
	inOrder := s.isBuiltIn(parent) && len(parent.Ports) == 0 && traits.Effect == executive.Pure &&
		!traits.Concurrent && !traits.Pauses && !traits.Remembers &&
		(traits.Order == executive.UntilFailure || traits.Order == executive.UntilSuccess)
	if at, _ := slices.BinarySearch(parent.Children, node.Node); inOrder && at > 0 {
		before = parent.Children[at-1]
	}
	if before != executive.NoNode && s.isHidden(before) {
		s.probe.Hide(node.Node, func(*executive.Context) executive.Status { return executive.Skipped })
		return
	}
	s.probe.Hide(node.Node, func(c *executive.Context) executive.Status {
		s.guards.tickHidden(c)
		if before != executive.NoNode && s.Machine.Status(before).Finished() {
			return pick(&s.choices, executive.Success, executive.Failure, executive.Running)
		}
		return s.anyResult(c)
	})
}

// standsForConcurrent tells whether the hidden children of a control would multiply, if it ran its own code.
func (s *standIns) standsForConcurrent(node *executive.NodeInfo) bool {
	hidden := 0
	for _, child := range node.Children {
		if s.isHidden(child) {
			hidden++
		}
	}
	hasKey := slices.ContainsFunc(node.Ports, func(port executive.Port) bool {
		return isKey(attribute(node, port.Name))
	})
	traits := node.Traits
	return hidden > 1 && traits.Concurrent && !traits.Reactive && traits.Effect == executive.Pure &&
		s.isBuiltIn(node) && !hasKey
}

// anyConcurrent stands for a control that ticks each unfinished child, and for its hidden children.
// It ticks the others in order, and may end before or after any of them, as far as its traits allow.
func (s *standIns) anyConcurrent(node *executive.NodeInfo) tickFunc {
	var kept []int
	for i, child := range node.Children {
		if !s.isHidden(child) {
			kept = append(kept, i)
		}
	}
	early := map[executive.Order][]executive.Status{
		0:                      {executive.Success, executive.Failure},
		executive.UntilSuccess: {executive.Success},
		executive.UntilFailure: {executive.Failure},
	}[node.Traits.Order]
	return func(c *executive.Context) executive.Status {
		running := false
		for _, i := range kept {
			if c.ChildStatus(i).Finished() {
				continue
			}
			s.guards.tickHidden(c)
			if ending := s.choose(len(early) + 1); ending > 0 {
				return early[ending-1]
			}
			result := c.TickChild(i)
			if result == executive.Failure && node.Traits.Order == executive.UntilFailure {
				return result
			}
			running = running || result == executive.Running
		}
		s.guards.tickHidden(c)
		if running {
			return pick(&s.choices, append([]executive.Status{executive.Running}, early...)...)
		}
		return s.anyResult(c)
	}
}
