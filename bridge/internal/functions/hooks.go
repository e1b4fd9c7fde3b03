package functions

import (
	"errors"

	"go.starlark.net/starlark"
)

// The hooks that a rewritten file indexes.
const (
	keyHook    = "$key"
	madeHook   = "$made"
	spreadHook = "$spread"
	methodHook = "$method"
	spendHook  = "$spend"
)

// opaque is the part of a starlark.Value that no function can see.
type opaque struct{}

func (opaque) String() string        { return "" }
func (opaque) Type() string          { return "" }
func (opaque) Freeze()               {}
func (opaque) Truth() starlark.Bool  { return true }
func (opaque) Hash() (uint32, error) { return 0, errors.New("a message cannot be a key") }

// step is the work of a hook.
type step = func(starlark.Value) (starlark.Value, error)

type hook struct {
	opaque
	pass step
}

func (h *hook) Get(v starlark.Value) (starlark.Value, bool, error) {
	v, err := h.pass(v)
	return v, true, err
}

func (m *meter) hooks() map[string]step {
	hooks := map[string]step{
		keyHook: m.key,
		// A slice is no larger than what it is cut from, so it can be paid for afterwards.
		madeHook:   func(v starlark.Value) (starlark.Value, error) { return v, m.spend(sizeMade(v)) },
		spreadHook: func(v starlark.Value) (starlark.Value, error) { return v, m.spend(times(size(v), stepsPerValue)) },
		methodHook: m.method,
		spendHook: func(v starlark.Value) (starlark.Value, error) {
			steps, _ := starlark.AsInt32(v)
			return starlark.None, m.spend(steps)
		},
	}
	for name := range quickCalls {
		hooks["$"+name] = quickCall(name)
	}
	for _, op := range hookedOperators {
		hooks["$"+op.String()] = m.operator(op)
	}
	return hooks
}

func sizeMade(v starlark.Value) int {
	if _, isView := v.(*longList); isView {
		return 0
	}
	return size(v)
}
