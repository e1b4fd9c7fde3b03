package msgs

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Error is a fault in a definition, a name, a value or a payload. Several
// faults are returned together, joined by errors.Join.
type Error struct {
	File  string // the definition at fault; empty where the fault is in none
	Line  int    // from 1; 0 where there is no line
	Cause string
	Hint  string // a likely fix; may be empty
}

func (e *Error) Error() string {
	text := e.Cause
	if e.Hint != "" {
		text += " (" + e.Hint + ")"
	}
	switch {
	case e.File == "":
		return text
	case e.Line == 0:
		return e.File + ": " + text
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, text)
}

// maxErrors ends a report that would otherwise be as long as its input.
const maxErrors = 50

// didYouMean names the first of the closest candidates, or returns otherwise
// when none is close.
func didYouMean(name string, candidates []string, otherwise string) string {
	best, limit := "", min(len(name)/3+1, 4)+1
	for _, candidate := range candidates {
		if max(len(name)-len(candidate), len(candidate)-len(name)) >= limit || len(name) > maxNameLength {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance < limit && distance < len(name) {
			best, limit = candidate, distance
		}
	}
	if best == "" {
		return otherwise
	}
	return fmt.Sprintf("did you mean %q?", best)
}

// firstError returns the first *Error of those joined in err.
func firstError(err error) *Error {
	first := &Error{Cause: err.Error()}
	errors.As(err, &first)
	return first
}

// join leaves a single fault as it is.
func join(faults []error) error {
	if len(faults) == 1 {
		return faults[0]
	}
	return errors.Join(faults...)
}
