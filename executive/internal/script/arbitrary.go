package script

import (
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// RunOverArbitrary is Run for a verifier. A statement that reads an arbitrary
// entry, or a field of the record, gives an arbitrary value and leaves one in
// each entry that it may assign. It fails only if it would whatever the values.
// Where that would leave few values, as a test does, decide chooses one.
func (s *Script) RunOverArbitrary(env *Env, bindings []Binding, decide func() bool) (result value.Value, err error) {
	env.bindings, env.record, env.err, env.decide = bindings, nil, nil, decide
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
	if decided := env.decided(e); decided != e {
		return env.evalOverArbitrary(decided)
	}
	kinds := env.kinds(e, true)
	if kinds == 0 {
		return env.fail("it cannot be evaluated, whatever the values are")
	}
	if (e.op == opAnd || e.op == opOr) && !e.has(isAssignment) {
		// One known side may decide.
		for _, side := range []*expr{e.left, e.right} {
			if held, ok := value.Truth(env.evalOverArbitrary(side)); ok && held == (e.op == opOr) {
				return truth(held)
			}
		}
	}
	return value.ArbitraryOf(kinds)
}

// decided gives a statement with one of its tests decided, or else e. So a flag
// that is made of an arbitrary value is 0 or 1, and every later test of it agrees.
func (env *Env) decided(e *expr) *expr {
	if !isAssignment(e) {
		return env.branch(e)
	}
	simpler := *e
	simpler.right = env.branch(e.right)
	if simpler.right == e.right && env.assignsTruth(e) {
		simpler.right = &expr{op: opLiteral, literal: truth(env.test(e.right))}
	}
	if simpler.right == e.right {
		return e
	}
	return &simpler
}

// branch gives one branch of a ?: whose condition is a test of an arbitrary value, or else e.
func (env *Env) branch(e *expr) *expr {
	switch {
	case e.op != opChoose || !env.isTest(e.left):
		return e
	case env.test(e.left):
		return e.rest[0]
	}
	return e.rest[1]
}

func (env *Env) assignsTruth(e *expr) bool {
	if !env.isTest(e.right) {
		return false
	}
	// Lists are compared item by item, but an entry that holds a number cannot take the result.
	index := env.bindings[e.name].Entry
	return index >= 0 && env.Entries[index].KindsAfterAssign(env.kinds(e.right, true))&value.Lists == 0
}

// isTest tells whether e makes a truth of an arbitrary value, and changes nothing.
func (env *Env) isTest(e *expr) bool {
	givesTruth := isComparison(e.op) || e.op == opAnd || e.op == opOr || e.op == opNot || e.op == opChain
	return givesTruth && env.readsArbitrary(e) && !e.has(isAssignment)
}

func (env *Env) test(e *expr) bool {
	held, known := value.Truth(env.evalOverArbitrary(e))
	if known || env.err != nil {
		return held
	}
	return env.decide()
}

// kinds gives those that e may be of, and none if it must fail. It makes
// arbitrary what e assigns. With certain, e is known to be evaluated.
func (env *Env) kinds(e *expr, certain bool) value.Kinds {
	switch e.op {
	case opLiteral:
		return value.KindsOf(e.literal)
	case opName:
		return env.kindsOfName(e)
	case opChoose:
		condition := env.kinds(e.left, certain) &^ value.Nothing
		return (env.kinds(e.rest[0], false) | env.kinds(e.rest[1], false)).If(condition)
	case opChain:
		result := value.Floats.If(env.kinds(e.left, certain))
		for _, link := range e.rest {
			env.kinds(link.right, false)
		}
		return result
	case opCreate, opAssign:
		return env.kindsOfAssignment(e, certain)
	case opField, opIndex, opSlice, opCall:
		if readsClock(e) {
			env.GuessedTime = true
			return value.Floats
		}
		result := value.AnyKind
		for _, part := range append([]*expr{e.left, e.right}, e.rest...) {
			if part != nil {
				result = result.If(env.kinds(part, false))
			}
		}
		return result
	}
	a, b := env.kinds(e.left, certain), value.Floats
	if e.right != nil {
		b = env.kinds(e.right, certain)
	}
	return kindsOfOperator(e.op, a, b)
}

func kindsOfOperator(operator op, a, b value.Kinds) value.Kinds {
	result := value.Floats
	if operator == opAdd || operator == opConcat {
		result |= value.Strings.If((a | b) & value.Strings)
	}
	if operator == opConcat {
		result |= value.Nothing
	}
	return result.If(a&^value.Nothing).If(b&^value.Nothing) | value.Lists.If((a|b)&value.Lists).If(a).If(b)
}

func (env *Env) kindsOfName(e *expr) value.Kinds {
	switch entry := env.bindings[e.name].Entry; {
	case entry == InRecord:
		return value.AnyKind
	case entry >= 0 && !env.Entries[entry].Exists:
		return 0
	}
	return value.KindsOf(*env.slot(e))
}

func (env *Env) kindsOfAssignment(e *expr, certain bool) value.Kinds {
	index := env.bindings[e.name].Entry
	if index < 0 || e.op != opCreate && !env.Entries[index].Exists {
		return 0
	}
	entry := &env.Entries[index]
	entry.Exists = true
	given := env.kinds(e.right, certain)
	if e.update != 0 {
		given = kindsOfOperator(e.update, value.KindsOf(entry.Value), given)
	}
	result := entry.KindsAfterAssign(given)
	held := result
	if !certain || result == 0 {
		held |= value.KindsOf(entry.Value)
	}
	entry.Value = value.ArbitraryOf(held)
	entry.Writes++
	return result
}

// assignOverArbitrary writes a known value to an entry whose kind may not be known.
func (env *Env) assignOverArbitrary(e *expr, entry *value.Entry, v value.Value) value.Value {
	outcomes, err := entry.Outcomes(v, env.Reading)
	if err != nil {
		return env.fail("cannot write %q: %w", e.left.text, err)
	}
	for len(outcomes) > 1 && !env.decide() {
		outcomes = outcomes[1:]
	}
	entry.Value = outcomes[0]
	entry.Writes++
	return entry.Value
}

func (env *Env) readsArbitrary(e *expr) bool {
	switch {
	case e == nil:
		return false
	case readsClock(e):
		return true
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
