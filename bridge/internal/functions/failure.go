package functions

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/espalier-bt/espalier/executive"
)

// failure is an error in running Starlark, on one line.
type failure struct {
	path, cause string
	// stack starts with the innermost call.
	stack []starlark.CallFrame
}

func (m *meter) explain(path string, err error) *failure {
	f := &failure{path: path, cause: err.Error()}
	if raised, hasStack := errors.AsType[*starlark.EvalError](err); hasStack {
		isBuiltIn := func(c starlark.CallFrame) bool { return c.Pos.Line == 0 }
		f.stack = slices.DeleteFunc(slices.Clone(raised.CallStack), isBuiltIn)
		slices.Reverse(f.stack)
	}
	if m.thread.Steps >= MaxSteps {
		f.cause = errSteps.Error()
	}
	// The cause may quote a value of any length, with any characters.
	f.cause = strings.Join(strings.Fields(fmt.Sprintf("%.300s", f.cause)), " ")
	return f
}

func (f *failure) diagnostic() executive.Diagnostic {
	if len(f.stack) == 0 {
		return executive.Diagnostic{File: f.path, Message: f.cause}
	}
	const mostCallers = 8
	var callers []string
	for _, caller := range f.stack[1:min(len(f.stack), 1+mostCallers)] {
		callers = append(callers, fmt.Sprintf("called from %s at line %d", caller.Name, caller.Pos.Line))
	}
	return problemAt(f.stack[0].Pos, "in "+f.stack[0].Name+": "+f.cause, strings.Join(callers, ", "))
}

func (f *failure) Error() string { return f.diagnostic().Error() }
