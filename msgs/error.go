package msgs

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/espalier-bt/espalier/internal/spelling"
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

// didYouMean names the closest candidate, or returns otherwise when none is close.
func didYouMean(name string, candidates []string, otherwise string) string {
	return cmp.Or(spelling.Hint(name, candidates), otherwise)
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
