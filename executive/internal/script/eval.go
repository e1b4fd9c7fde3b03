package script

import (
	"cmp"
	"fmt"
	"math"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// fail keeps the first error. Evaluation goes on with empty values, and writes nothing more.
func (env *Env) fail(format string, args ...any) value.Value {
	if env.err == nil {
		env.err = fmt.Errorf(format, args...)
	}
	return value.Value{}
}

func truth(b bool) value.Value { return value.Float(oneIf(b)) }

func (env *Env) eval(e *expr) value.Value {
	switch e.op {
	case opLiteral:
		return e.literal
	case opName:
		return env.read(e)
	case opField:
		return env.measured(e, env.fieldOf(e, env.eval(e.left)))
	case opIndex:
		return env.index(e)
	case opSlice:
		return env.slice(e)
	case opCall:
		return env.call(e)
	case opNegate, opComplement, opNot:
		return env.prefix(e, env.eval(e.left))
	case opAnd, opOr:
		return env.logic(e, env.eval(e.left), env.eval(e.right))
	case opEqual, opNotEqual, opLess, opLessEqual, opGreater, opGreaterEqual:
		return env.compare(e, env.eval(e.left), env.eval(e.right))
	case opChain:
		return env.chain(e)
	case opChoose:
		return env.choose(e)
	case opCreate, opAssign:
		return env.assign(e)
	}
	return env.arithmetic(e, e.op, env.eval(e.left), env.eval(e.right))
}

// apply is eval for an operator or a fold whose operands are at hand.
func (env *Env) apply(e *expr, a, b value.Value) value.Value {
	switch {
	case e.op == opCall:
		return env.fold(e, a, b)
	case e.op == opNegate:
		return env.prefix(e, a)
	case e.op == opAnd || e.op == opOr:
		return env.logic(e, a, b)
	case isComparison(e.op):
		return env.compare(e, a, b)
	}
	return env.arithmetic(e, e.op, a, b)
}

// measured keeps a guard from reading a field that is NaN, which is how ROS says "not measured".
func (env *Env) measured(field *expr, v value.Value) value.Value {
	if env.guard && isNaN(v) {
		return env.fail("%s is NaN", cmp.Or(field.path(), field.text))
	}
	return v
}

func (env *Env) read(e *expr) value.Value {
	binding := &env.bindings[e.name]
	switch binding.Entry {
	case InConstant:
		return binding.Constant
	case InRecord:
		if env.record != nil {
			if v, ok := env.record.Field(e.text); ok {
				return env.measured(e, v)
			}
		}
		return env.fail("there is no field %q", e.text)
	}
	entry := &env.Entries[binding.Entry]
	if !entry.Exists {
		return env.fail("%q is not on the blackboard", e.text)
	}
	return entry.Value
}

// fieldOf gives a record's field, and for a list the list of that field.
func (env *Env) fieldOf(e *expr, owner value.Value) value.Value {
	if list, isList := owner.List(); isList {
		fields := env.newView(list.Len(), true)
		for i := range fields.length {
			fields.values = append(fields.values, env.fieldOf(e, list.Index(i)))
		}
		return value.OfList(fields)
	}
	record, ok := owner.Record()
	if !ok {
		return env.fail("cannot read the field %q of %v", e.text, owner.Kind())
	}
	v, ok := record.Field(e.text)
	if !ok {
		return env.fail("there is no field %q among %v", e.text, record.Names())
	}
	return v
}

func (env *Env) choose(e *expr) value.Value {
	first := env.decides(env.eval(e.left))
	switch {
	case env.err != nil:
		return value.Value{}
	case first:
		return env.eval(e.rest[0])
	}
	return env.eval(e.rest[1])
}

func (env *Env) decides(condition value.Value) bool {
	x, ok := env.Reading.Comparand(condition)
	if !ok || env.guard && math.IsNaN(x) {
		env.fail("%v before ? is not a number", condition)
	}
	return x != 0
}

func (env *Env) assign(e *expr) value.Value {
	binding := env.bindings[e.name].Entry
	if env.err != nil || binding < 0 {
		return env.fail("%q cannot be written", e.left.text)
	}
	entry := &env.Entries[binding]
	if !entry.Exists && e.op != opCreate {
		return env.fail("%q is not on the blackboard: create it with :=", e.left.text)
	}
	entry.Exists = true
	v := env.evalQuickly(e.right)
	if e.update != 0 {
		v = env.arithmetic(e, e.update, entry.Value, v)
	}
	if env.err == nil && env.used > 0 {
		v = env.detach(v)
	}
	if env.err != nil || v.IsNone() {
		return env.fail("the right of %s has no value", e.text)
	}
	if value.IsArbitrary(entry.Value) {
		return env.assignOverArbitrary(e, entry, v)
	}
	if err := entry.Assign(v, env.Reading); err != nil {
		return env.fail("cannot write %q: %w", e.left.text, err)
	}
	return entry.Value
}
