package scenario

import (
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/observe/timeline"
	"github.com/espalier-bt/espalier/executive"
)

// A failure shows this many lines of the timeline on each side.
const linesBefore, linesAfter = 12, 5

// Failure is an expectation that did not hold.
type Failure struct {
	// Diagnostic is the expectation's line, and what was wrong.
	executive.Diagnostic
	// At is when that became certain, and Before and After are the timeline around it.
	At            time.Duration
	Before, After []string
}

// String gives the failure with its timeline.
func (f *Failure) String() string {
	lines := slices.Concat([]string{f.Error()}, f.Before, []string{timeline.Line(f.At, "<<< failed here")}, f.After)
	return strings.Join(lines, "\n")
}

// report keeps no more of a timeline than the failures need.
type report struct {
	recent   []string
	failures []*Failure
}

func (r *run) say(text string) {
	line := timeline.Line(r.driver.Now.Steady, text)
	if r.options.Line != nil {
		r.options.Line(line)
	}
	r.recent = append(r.recent[max(0, len(r.recent)+1-linesBefore):], line)
	for _, f := range slices.Backward(r.failures) {
		if len(f.After) == linesAfter {
			break
		}
		f.After = append(f.After, line)
	}
}

func (r *run) fail(at executive.Position, message string) {
	r.failures = append(r.failures, &Failure{
		Diagnostic: executive.Diagnostic{File: at.File, Line: at.Line, Message: message},
		At:         r.driver.Now.Steady, Before: slices.Clone(r.recent),
	})
}
