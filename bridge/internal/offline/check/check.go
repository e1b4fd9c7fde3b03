// Package check finds what is wrong with missions, trees and scenarios before they run.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/lint"
)

// Finding is a probable mistake, or a load error.
type Finding struct {
	lint.Finding
	// Source is the text of its line.
	Source string
}

// Severity is error, warning or note.
func (f Finding) Severity() string {
	switch {
	case f.Rule == loadError.String():
		return "error"
	case f.Note:
		return "note"
	}
	return "warning"
}

// checker gathers the findings of many files, since several missions may share a tree and its silences.
type checker struct {
	options  plan.Options
	findings []lint.Finding
	silences map[executive.Position]*silence
	sources  map[string][]string
	// bare has Nav2's nodes. It is made when the first tree needs it.
	bare *plan.Plan
}

func newChecker(options plan.Options) *checker {
	return &checker{options: options, silences: map[executive.Position]*silence{}, sources: map[string][]string{}}
}

// Warnings tells in one line each what the rules have against a tree that is
// about to run. It leaves out notes, what is silenced, and the tree's own Warnings.
func Warnings(loaded *plan.Plan, tree *plan.Tree, options plan.Options) (lines []string) {
	c := newChecker(options)
	c.readSilences(loaded.Document, false)
	c.readMissionSilences(loaded.Mission.Path, false)
	// Parameters and a goal's payload can bring entries too.
	c.lintBound(loaded, tree, false)
	c.adviseOnVelocities(loaded.Mission)
	// Another tree of the file may be the one that opens a lock.
	if len(loaded.Document.Roots()) == 1 {
		locks := newLockUse()
		locks.add(tree)
		c.adviseOnLocks(loaded.Mission, locks)
	}
	for _, f := range c.finish() {
		if !f.Note {
			lines = append(lines, executive.Diagnostic{File: f.File, Line: f.Line, Message: f.Rule + ": " + f.Message, Hint: f.Fix}.Error())
		}
	}
	return lines
}

func (c *checker) add(rule rule, at executive.Position, message, fix string) *lint.Finding {
	c.findings = append(c.findings, lint.Finding{Position: at, Rule: rule.String(), Message: message, Fix: fix})
	return &c.findings[len(c.findings)-1]
}

func (c *checker) addDiagnostics(list executive.Diagnostics) {
	for _, d := range list {
		rule := loadError
		if d.Warning {
			rule = loadWarning
		}
		f := c.add(rule, positionOf(d), d.Message, d.Hint)
		f.Note = d.Note
		if d.Warning {
			f.Cause = d.File + ": " + d.Message
		}
	}
}

// addError reports a loader's error. The path stands in where it names no file.
func (c *checker) addError(path string, err error) {
	list := executive.Diagnostics{{File: path, Message: err.Error()}}
	errors.As(err, &list)
	c.addDiagnostics(list)
}

// mostNodes bounds the work on one file, whose many trees may each call a huge subtree.
// A tree that does not compile counts as failureCost nodes.
const (
	mostNodes   = 1_000_000
	failureCost = 10_000
)

// overBudget reports a file whose trees have had that many nodes so far.
func (c *checker) overBudget(doc *executive.Document, nodes int, next string) bool {
	if nodes > mostNodes {
		c.add(loadError, executive.Position{File: doc.Files()[0]},
			fmt.Sprintf("the trees have over %d nodes with their subtrees, or over %d do not load: those from %q on are not checked",
				mostNodes, mostNodes/failureCost, next), "split the file")
	}
	return nodes > mostNodes
}

func positionOf(d executive.Diagnostic) executive.Position {
	return executive.Position{File: d.File, Line: d.Line, Column: d.Column}
}

// finish applies the silences, and gives each cause once, in the order of the files.
func (c *checker) finish() []Finding {
	c.applySilences()
	order := func(a, b lint.Finding) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Rule, b.Rule), strings.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(c.findings, order)
	distinct := slices.CompactFunc(c.findings, func(a, b lint.Finding) bool { return order(a, b) == 0 })
	var findings []Finding
	for _, f := range mergeCauses(distinct) {
		findings = append(findings, Finding{f, c.excerpt(f.Position)})
	}
	return findings
}
