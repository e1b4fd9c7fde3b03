package script

import (
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// RunOverArbitrary is Run for a verifier. A statement that reads an arbitrary
// entry, or a field of the record, gives an arbitrary value and leaves one in
// each entry that it may assign.
func (s *Script) RunOverArbitrary(env *Env, bindings []Binding) (result value.Value, err error) {
	env.bindings, env.record, env.err = bindings, nil, nil
	for _, statement := range s.statements {
		env.used = 0
		result = env.evalOverArbitrary(statement)
		if env.err != nil {
			return value.Value{}, env.err
		}
	}
	result = env.detach(result)
	return result, env.err
}

func (env *Env) evalOverArbitrary(e *expr) value.Value {
	if !env.readsArbitrary(e) {
		return env.evalQuickly(e)
	}
	if (e.op == opAnd || e.op == opOr) && !e.has(isAssignment) {
		// One known side may decide.
		for _, side := range []*expr{e.left, e.right} {
			if held, ok := value.Truth(env.evalOverArbitrary(side)); ok && held == (e.op == opOr) {
				return truth(held)
			}
		}
	}
	e.has(func(part *expr) bool {
		if isAssignment(part) && env.bindings[part.name].Entry >= 0 {
			entry := &env.Entries[env.bindings[part.name].Entry]
			entry.Value, entry.Exists = value.Arbitrary(), true
			entry.Writes++
		}
		return false
	})
	return value.Arbitrary()
}

func (env *Env) readsArbitrary(e *expr) bool {
	switch {
	case e == nil:
		return false
	case e.op == opName:
		return env.bindings[e.name].Entry == InRecord || value.IsArbitrary(*env.slot(e))
	case isAssignment(e) && e.update == 0:
		return env.readsArbitrary(e.right)
	}
	return env.readsArbitrary(e.left) || env.readsArbitrary(e.right) || slices.ContainsFunc(e.rest, env.readsArbitrary)
}

func isAssignment(e *expr) bool { return e.op == opCreate || e.op == opAssign }

// has tells whether e or any part of it matches.
func (e *expr) has(match func(*expr) bool) bool {
	if e != nil && e.op == opChain {
		// Each link has the chain's first operand as its left: looking at that again would take exponential time.
		inLink := func(link *expr) bool { return link.right.has(match) }
		return match(e) || e.left.has(match) || slices.ContainsFunc(e.rest, inLink)
	}
	return e != nil && (match(e) || e.left.has(match) || e.right.has(match) ||
		slices.ContainsFunc(e.rest, func(part *expr) bool { return part.has(match) }))
}
