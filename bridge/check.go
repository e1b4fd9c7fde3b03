package bridge

import (
	"github.com/espalier-bt/espalier/bridge/internal/offline/check"
)

// CheckOptions says how files are checked.
type CheckOptions struct {
	LoadOptions
	// Strict makes each warning an error.
	Strict bool
}

// Finding is a load error, or a probable mistake. docs/check.md lists the rules.
type Finding struct {
	// Rule is a stable name, such as stale-guard.
	Rule string
	// Severity is "error", "warning" or "note".
	Severity string
	// Line and Column count from 1, and are 0 where unknown.
	File         string
	Line, Column int
	// Source is the text of that line.
	Source string
	// Message gives the consequence, and Fix what to do about it.
	Message, Fix string
	// Rewrite, if set, is XML that shows the fix.
	Rewrite string
}

// CheckReport is what Check found, in the order of the files, and how many files of each kind it read.
type CheckReport struct {
	Findings                   []Finding
	Missions, Trees, Scenarios int
}

// Count counts the findings of a severity.
func (r *CheckReport) Count(severity string) (count int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			count++
		}
	}
	return count
}

// Check checks missions, trees, Groot2 projects and scenarios, and those at
// any depth in folders. A file that does not load is a finding. The error is
// for a path that does not exist, or for paths with nothing to check.
func Check(paths []string, options CheckOptions) (*CheckReport, error) {
	found, err := check.Paths(paths, options.forNode(options.offlineNode()))
	if err != nil {
		return nil, err
	}
	report := &CheckReport{Missions: found.Missions, Trees: found.Trees, Scenarios: found.Scenarios}
	for _, f := range found.Findings {
		severity := f.Severity()
		if options.Strict && severity == "warning" {
			severity = "error"
		}
		report.Findings = append(report.Findings, Finding{f.Rule, severity, f.File, f.Line, f.Column, f.Source, f.Message, f.Fix, f.Rewrite})
	}
	return report, nil
}
