package executive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/xmltree"
	"github.com/espalier-bt/espalier/internal/spelling"
)

// Diagnostic is a problem in a file. Line and Column count from 1, and are 0 where unknown.
type Diagnostic struct {
	File         string
	Line, Column int
	Message      string
	Hint         string
	Warning      bool
	// Note marks a warning that asks for no change.
	Note bool
}

// Error gives "file:line:column: cause (hint)".
func (d Diagnostic) Error() string {
	text := d.Message
	if d.Note {
		text = "note: " + text
	} else if d.Warning {
		text = "warning: " + text
	}
	if d.Hint != "" {
		text += " (" + d.Hint + ")"
	}
	text, d.File = spelling.Printable(text), spelling.Printable(d.File)
	switch {
	case d.File == "":
		return text
	case d.Line == 0:
		return d.File + ": " + text
	case d.Column == 0:
		return fmt.Sprintf("%s:%d: %s", d.File, d.Line, text)
	}
	return fmt.Sprintf("%s:%d:%d: %s", d.File, d.Line, d.Column, text)
}

// Diagnostics is the error of Load and Compile: every problem found.
type Diagnostics []Diagnostic

// Error gives one line for each problem.
func (list Diagnostics) Error() string {
	lines := make([]string, len(list))
	for i, d := range list {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}

// Err returns the list if it holds more than warnings, and else nil.
func (list Diagnostics) Err() error {
	if slices.ContainsFunc(list, func(d Diagnostic) bool { return !d.Warning }) {
		return list
	}
	return nil
}

// Suggest returns the hint `did you mean "x"?` for the candidate nearest to
// word, or "" if none is near.
func Suggest(word string, candidates []string) string { return spelling.Hint(word, candidates) }

// report gathers diagnostics, each once however often its subtree is used.
type report struct {
	list             Diagnostics
	seen             map[Diagnostic]bool
	errors, warnings int
}

func (r *report) add(d Diagnostic) {
	count := &r.errors
	if d.Warning {
		count = &r.warnings
	}
	if r.seen[d] || *count > maxDiagnostics {
		return
	}
	if r.seen == nil {
		r.seen = map[Diagnostic]bool{}
	}
	r.seen[d] = true
	*count++
	if *count > maxDiagnostics {
		d.Message, d.Hint = fmt.Sprintf("only the first %d problems are listed", maxDiagnostics), ""
	}
	r.list = append(r.list, d)
}

// full reports whether there are so many errors that looking for more is pointless.
func (r *report) full() bool { return r.errors > maxDiagnostics }

func (r *report) errorf(e *xmltree.Element, hint, format string, args ...any) {
	r.add(diagnose(e.File, e.Position, false, hint, format, args...))
}

func (r *report) warnf(e *xmltree.Element, hint, format string, args ...any) {
	r.add(diagnose(e.File, e.Position, true, hint, format, args...))
}

func diagnose(file string, at xmltree.Position, warning bool, hint, format string, args ...any) Diagnostic {
	return Diagnostic{file, int(at.Line), int(at.Column), fmt.Sprintf(format, args...), hint, warning, false}
}
