package script

import (
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

func now(env *Env, _ string, _ []value.Value) value.Value { return value.Float(env.Now()) }

func readsClock(e *expr) bool { return e.op == opCall && e.function != nil && e.function.readsClock }

// ReadsClock tells whether the script's value may change with time alone.
func (s *Script) ReadsClock() bool {
	return slices.ContainsFunc(s.statements, func(e *expr) bool { return e.has(readsClock) })
}
