package script

import "github.com/espalier-bt/espalier/executive/internal/value"

// Most scripts only compare and add numbers. This file does that in registers,
// and leaves anything else, errors included, to eval. It has no side effects,
// so giving up half way is harmless.

func isQuick(operator op) bool {
	return operator == opNot || operator >= opAdd && operator <= opDivide ||
		operator >= opAnd && operator <= opGreaterEqual
}

func (env *Env) evalQuickly(e *expr) value.Value {
	// A bare name or literal must keep its kind; an operator gives a real.
	if e.numeric && e.left != nil {
		if x, ok := env.quickly(e); ok {
			return value.Float(x)
		}
	}
	return env.eval(e)
}

func (env *Env) quickly(e *expr) (float64, bool) {
	// The operands are read in place: a call for each would cost more than the rest.
	x, ok := e.left.number, true
	if e.left.op == opName {
		x, ok = value.Exact(*env.slot(e.left))
	} else if e.left.op != opLiteral {
		x, ok = env.quickly(e.left)
	}
	if !ok || e.op == opNot {
		return oneIf(x == 0), ok
	}
	y := e.right.number
	if e.right.op == opName {
		y, ok = value.Exact(*env.slot(e.right))
	} else if e.right.op != opLiteral {
		y, ok = env.quickly(e.right)
	}
	switch e.op {
	case opAdd:
		return x + y, ok
	case opSubtract:
		return x - y, ok
	case opMultiply:
		return x * y, ok
	case opDivide:
		return x / y, ok
	case opAnd:
		return oneIf(x+y == 2), ok && isBit(x) && isBit(y)
	case opOr:
		return oneIf(x+y > 0), ok && isBit(x) && isBit(y)
	}
	return oneIf(holds(e.op, x, y)), ok
}

func isBit(x float64) bool { return x == 1 || x == 0 }

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// slot finds a name's value. For a field of the record it finds nothing.
func (env *Env) slot(name *expr) *value.Value {
	binding := &env.bindings[name.name]
	if binding.Entry < 0 {
		return &binding.Constant
	}
	return &env.Entries[binding.Entry].Value
}
