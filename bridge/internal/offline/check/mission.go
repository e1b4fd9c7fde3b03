package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/lint"
)

// checkMission checks a mission with every tree of its file, and gives the tree files that it has covered.
func (c *checker) checkMission(path string) (covered []string) {
	loaded, err := plan.Load(path, c.options)
	if err != nil {
		c.addError(path, err)
		if m, _ := mission.Read(path, c.options.Options); m != nil {
			return []string{m.Tree.Value}
		}
		return nil
	}
	// Where no tree is the main one, any may be asked for.
	main, _ := loaded.Tree("")
	used, locks, complete, nodes := map[string]bool{}, newLockUse(), true, 0
	for _, id := range treesToCheck(loaded.Document, main) {
		if c.overBudget(loaded.Document, nodes, id) {
			return loaded.Document.Files()
		}
		tree, err := loaded.Tree(id)
		if err != nil && main == nil {
			c.addError(path, err)
		} else if err != nil {
			// The file may be shared with a mission that binds more, and the main tree runs without this one.
			tree, _ = loaded.Sketch(loaded.Document, id)
		}
		complete = complete && err == nil
		if tree == nil {
			nodes += failureCost
			continue
		}
		nodes += len(tree.Nodes)
		locks.add(tree)
		for _, node := range tree.Nodes {
			used[node.ID] = used[node.ID] || node.Kind != executive.SubTree
		}
		if err == nil {
			c.addDiagnostics(tree.Warnings)
			// Whoever asks for another tree can send it entries too.
			c.lintBound(loaded, tree, tree == main)
		}
	}
	for _, b := range loaded.Mission.Leaves {
		if !used[b.ID.Value] {
			c.add(unusedBinding, b.ID.At, fmt.Sprintf("no tree uses %s, so it has no effect", b.ID.Value), "use it in "+loaded.Mission.Tree.Value+", or remove it")
		}
	}
	c.adviseOnLostCancels(loaded.Mission, locks)
	c.adviseOnVelocities(loaded.Mission)
	if complete {
		c.adviseOnLocks(loaded.Mission, locks)
	}
	c.checkStops(loaded.Mission)
	c.readSilences(loaded.Document, complete)
	c.readMissionSilences(path, complete)
	return loaded.Document.Files()
}

// treesToCheck lists trees that between them hold every node of a document.
func treesToCheck(doc *executive.Document, main *plan.Tree) []string {
	ids := doc.Roots()
	id, hasMain := doc.MainTree()
	if main != nil {
		id, hasMain = main.Program.Tree(), true
	}
	if hasMain && !slices.Contains(ids, id) {
		return append(ids, id)
	}
	if len(ids) == 0 {
		// The trees call each other, which compiling any of them reports.
		return doc.Trees()[:min(1, len(doc.Trees()))]
	}
	return ids
}

func (c *checker) lintBound(loaded *plan.Plan, tree *plan.Tree, closed bool) {
	bindings := bindingsOf(loaded.Mission)
	describe := func(node *executive.NodeInfo) lint.Leaf {
		if b := bindings[node.ID]; b != nil {
			return b.describe(tree, node)
		}
		return describeNav2(tree, node)
	}
	options := lint.Options{Describe: describe, ClosedBlackboard: closed}
	for _, key := range slices.Sorted(maps.Keys(loaded.Mission.Blackboard)) {
		if loaded.Mission.Blackboard[key].IsNone() {
			options.Supplied = append(options.Supplied, key)
		}
	}
	for _, f := range lint.Check(tree.Program, options) {
		switch b := bindings[tree.Nodes[f.Node].ID]; {
		case f.Rule == "no-age-limit":
			f.Related, f.Position = append(f.Related, f.Position), b.ID.At
			f.Fix = "add max_age, a few periods of " + b.Name.Value + " long; for a topic that is published only on change, add 'qos: latched'"
		case f.Rule == "inverted-guard" && isStop(b.ID.Value, b.Name.Value):
			f.Note = false
		case f.Rule == "restart-loop" && b != nil && tree.Nodes[f.Node].Kind == executive.Condition:
			f.Fix = "remove 'fresh' from its binding, and limit the age of a sample with max_age"
		}
		c.findings = append(c.findings, f)
	}
	c.adviseOnSharedTopics(tree)
}

func resourceOf(tree *plan.Tree, node *executive.NodeInfo) string {
	if leaf := tree.Leaves[node.Node]; leaf.Moves() && leaf.Resource != goals.NoResource {
		return tree.Resources[leaf.Resource]
	}
	return ""
}
