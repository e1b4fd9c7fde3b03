package commands

import "fmt"

const (
	exitFailed       = 1
	exitBadInput     = 2
	exitInconclusive = 3
)

// exitError ends the program with a code of its own. Any other error from a
// command is input that cannot be used.
type exitError struct {
	code int
	// cause is nil where the command has already said what went wrong.
	cause error
}

func (e *exitError) Error() string { return fmt.Sprintf("exit %d: %v", e.code, e.cause) }

// failed marks a run that started and went wrong.
func failed(cause error) error { return &exitError{code: exitFailed, cause: cause} }
