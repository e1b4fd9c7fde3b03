package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/lint"
	"github.com/espalier-bt/espalier/executive/nodes"
)

// mostHints bounds the search for what an ID is a misspelling of, on either side.
const mostHints = 500

// bareFile is a tree file that no mission uses.
type bareFile struct {
	*checker
	doc      *executive.Document
	declared map[string]bool
	// known lists the nodes that an undeclared one may be a misspelling of.
	known []executive.Spec
	// undeclared holds the IDs that have been reported.
	undeclared map[string]bool
	// ownNav2 is set if the file declares a node with one of Nav2's IDs, and so may mean another node by it.
	ownNav2 bool
	// unsure is set if a tree did not compile, or has nodes that only a mission could describe.
	unsure bool
	// nodes counts those of the trees so far.
	nodes int
}

func (c *checker) checkBare(doc *executive.Document) {
	if c.bare == nil {
		c.bare = plan.Bare(c.options)
	}
	f := &bareFile{checker: c, doc: doc, declared: map[string]bool{}, undeclared: map[string]bool{}}
	for _, id := range c.bare.Registry().IDs() {
		spec, _ := c.bare.Registry().Lookup(id)
		f.known = append(f.known, spec)
	}
	own := c.ownNodes()
	for _, model := range doc.Declared() {
		if model.Kind == executive.SubTree {
			continue
		}
		_, isKnown := c.bare.Registry().Lookup(model.ID)
		_, isOwn := own.Lookup(model.ID)
		f.declared[model.ID], f.ownNav2 = true, f.ownNav2 || isKnown && !isOwn
		f.known = append(f.known, executive.Spec{ID: model.ID, Kind: model.Kind})
	}
	c.addDiagnostics(doc.Warnings())
	ids := treesToCheck(doc, nil)
	if len(ids) == 0 && len(doc.Models()) == 0 {
		// Compile says that there is no tree.
		ids = []string{""}
	}
	for _, id := range ids {
		if c.overBudget(doc, f.nodes, id) {
			return
		}
		f.checkTree(id, own)
	}
	c.readSilences(doc, !f.unsure)
}

// withoutOtherFiles puts a leaf in place of each tree that another of the checked files has.
// Many programs load a whole folder of trees, and so need no include.
func (c *checker) withoutOtherFiles(doc *executive.Document, definedIn map[string]string) *executive.Document {
	calls := doc.Undefined()
	for _, call := range calls[:min(len(calls), mostHints)] {
		if path, found := definedIn[call.ID]; found {
			message := fmt.Sprintf("the tree %q is in %s, which this file does not include", call.ID, path)
			c.add(loadWarning, call.Position, message,
				"to run it, name a file that includes both in the mission").Note = true
			doc = doc.WithLeaf(call.ID, call.Position, "Action",
				executive.Attribute{Name: "ID", Value: "the tree " + call.ID})
		}
	}
	return doc
}

func (c *checker) ownNodes() *executive.Registry {
	if c.options.Nodes != nil {
		return c.options.Nodes
	}
	return nodes.NewRegistry()
}

// compile takes a node with one of Nav2's IDs for Nav2's, unless the tree then does not load.
func (f *bareFile) compile(id string, own *executive.Registry) *plan.Tree {
	var asNav2 executive.Diagnostics
	if !f.ownNav2 {
		var tree *plan.Tree
		tree, asNav2 = f.bare.Sketch(f.doc, id)
		if tree != nil {
			return tree
		}
	}
	program, err := executive.Compile(f.doc, own, executive.CompileOptions{Tree: id, StandIns: executive.AllStandIns})
	if err != nil {
		f.addError(f.doc.Files()[0], err)
		return nil
	}
	// A project with nodes of its own may well have its own under one of Nav2's IDs.
	onlyNav2 := !slices.ContainsFunc(program.Nodes(), func(node executive.NodeInfo) bool {
		_, isKnown := f.bare.Registry().Lookup(node.ID)
		return node.StandIn && !isKnown
	})
	for _, d := range asNav2 {
		if !d.Warning {
			finding := f.add(nearMiss, positionOf(d), "if this is meant to be Nav2's node, the tree will not load: "+d.Message, d.Hint)
			finding.Note, finding.Cause = !onlyNav2 || !strings.HasPrefix(d.Hint, "did you mean"), d.File+": "+d.Message
		}
	}
	return &plan.Tree{Tree: &core.Tree{Program: program, Nodes: program.Nodes()}, Warnings: program.Warnings()}
}

func (f *bareFile) checkTree(id string, own *executive.Registry) {
	tree := f.compile(id, own)
	if tree == nil {
		f.unsure, f.nodes = true, f.nodes+failureCost
		return
	}
	f.nodes += len(tree.Nodes)
	f.addDiagnostics(tree.Warnings)
	used := map[string]bool{}
	for i := range tree.Nodes {
		used[tree.Nodes[i].ID] = true
	}
	for i := range tree.Nodes {
		if node := &tree.Nodes[i]; f.isUndeclared(node) && !f.undeclared[node.ID] {
			f.undeclared[node.ID] = true
			f.reportUndeclared(node, used)
		}
		f.unsure = f.unsure || tree.Nodes[i].StandIn
	}
	describe := func(node *executive.NodeInfo) lint.Leaf {
		if f.isUndeclared(node) {
			return lint.Leaf{Effect: lint.Undeclared}
		}
		return describeNav2(tree, node)
	}
	options := lint.Options{Known: f.bare.Registry(), Describe: describe, NoMission: true}
	f.findings = append(f.findings, lint.Check(tree.Program, options)...)
}

func (f *bareFile) isUndeclared(node *executive.NodeInfo) bool {
	_, isKnown := f.bare.Registry().Lookup(node.ID)
	return node.StandIn && !isKnown && !f.declared[node.ID]
}

func (f *bareFile) reportUndeclared(node *executive.NodeInfo, used map[string]bool) {
	if meant := f.nearest(node); meant != "" {
		message := fmt.Sprintf("nothing declares %s, and it is spelt almost like %s", node.ID, meant)
		// Projects name their leaves alike, and like Nav2's, but seldom declare one for nothing.
		likely := len(node.Children) > 0 || f.declared[meant] && !used[meant]
		f.add(nearMiss, node.Position, message, fmt.Sprintf("did you mean %q?", meant)).Note = !likely
		return
	}
	fix := "declare it in a TreeNodesModel"
	if len(node.Children) == 0 {
		fix = "check the mission that binds it, or " + fix
	}
	f.add(undeclaredNode, node.Position, fmt.Sprintf("nothing declares %s, so the rules know little about it", node.ID), fix).Note = true
}

// nearest is stricter than executive.Suggest, since here an unknown ID is usually no mistake.
func (f *bareFile) nearest(node *executive.NodeInfo) string {
	const longestID = 64
	if len(f.undeclared) > mostHints || len(node.ID) > longestID {
		return ""
	}
	allowed := min(len(node.ID)/5, 2)
	index := slices.IndexFunc(f.known[:min(len(f.known), mostHints)], func(spec executive.Spec) bool {
		isLeaf := spec.Kind == executive.Action || spec.Kind == executive.Condition
		return isLeaf == (len(node.Children) == 0) && max(len(spec.ID)-len(node.ID), len(node.ID)-len(spec.ID)) <= allowed &&
			levenshtein.ComputeDistance(strings.ToLower(spec.ID), strings.ToLower(node.ID)) <= allowed
	})
	if index < 0 {
		return ""
	}
	return f.known[index].ID
}
