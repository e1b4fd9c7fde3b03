package script

import (
	"math"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// tolerance is how far apart two equal numbers may be.
const tolerance = 0x1p-23

func (env *Env) refuse(e *expr, a, b value.Value) value.Value {
	if a.IsNumber() && b.IsNumber() {
		return env.fail("%s cannot take %v and %v", e.text, a, b)
	}
	return env.fail("%s cannot take %v and %v", e.text, a.Kind(), b.Kind())
}

func (env *Env) prefix(e *expr, v value.Value) value.Value {
	x, ok := value.Exact(v)
	switch {
	case v.Kind() == value.KindList && e.op != opComplement:
		return env.itemByItem(e, v, value.Value{})
	case env.guard && math.IsNaN(x):
	case ok && e.op == opNegate:
		return value.Float(-x)
	case ok && e.op == opNot:
		return truth(x == 0)
	case ok && math.Abs(x) < 1<<63:
		return value.Float(float64(^int64(x)))
	}
	return env.fail("%s cannot take %v", e.text, v)
}

func (env *Env) logic(e *expr, a, b value.Value) value.Value {
	p, okA := value.Truth(a)
	q, okB := value.Truth(b)
	switch {
	case eitherIsList(a, b):
		return env.itemByItem(e, a, b)
	case !okA || !okB || env.guard && (isNaN(a) || isNaN(b)):
		return env.refuse(e, a, b)
	case e.op == opAnd:
		return truth(p && q)
	}
	return truth(p || q)
}

func (env *Env) arithmetic(e *expr, operator op, a, b value.Value) value.Value {
	x, okA := value.Exact(a)
	y, okB := value.Exact(b)
	if !okA || !okB {
		if eitherIsList(a, b) && e.op == operator && operator != opConcat {
			return env.itemByItem(e, a, b)
		}
		return env.join(e, operator, a, b)
	}
	switch operator {
	case opAdd:
		return value.Float(x + y)
	case opSubtract:
		return value.Float(x - y)
	case opMultiply:
		return value.Float(x * y)
	case opDivide:
		return value.Float(x / y)
	case opConcat:
		return value.Value{}
	}
	m, okA := a.Int()
	n, okB := b.Int()
	switch {
	case !okA || !okB:
		return env.refuse(e, a, b)
	case operator == opBitAnd:
		return value.Float(float64(m & n))
	case operator == opBitOr:
		return value.Float(float64(m | n))
	}
	return value.Float(float64(m ^ n))
}

// join is + on two strings, and .. or += with a number for one of them.
func (env *Env) join(e *expr, operator op, a, b value.Value) value.Value {
	textA, textB := a.Kind() == value.KindString, b.Kind() == value.KindString
	if joins := operator == opAdd && textA && textB || operator == opConcat && (textA || textB); !joins {
		return env.refuse(e, a, b)
	}
	left, errA := value.TypeString.Convert(a)
	right, errB := value.TypeString.Convert(b)
	if errA != nil || errB != nil {
		return env.refuse(e, a, b)
	}
	s, _ := left.Text()
	t, _ := right.Text()
	if len(s)+len(t) > MaxString {
		return env.fail("the string would be longer than %d bytes", MaxString)
	}
	env.built += len(s) + len(t)
	if env.built > MaxHeld/4 {
		env.built = 0
		if env.held() > MaxHeld {
			return env.fail("the blackboard holds more than %d MiB of strings", MaxHeld>>20)
		}
	}
	return value.String(s + t)
}

func (env *Env) held() (bytes int) {
	for i := range env.Entries {
		text, _ := env.Entries[i].Value.Text()
		bytes += len(text)
	}
	return bytes
}

func holds(operator op, x, y float64) bool {
	switch operator {
	case opEqual:
		return math.Abs(x-y) <= tolerance
	case opNotEqual:
		return !(math.Abs(x-y) <= tolerance)
	case opLess:
		return x < y
	case opLessEqual:
		return x <= y
	case opGreater:
		return x > y
	}
	return x >= y
}

func (env *Env) compare(e *expr, a, b value.Value) value.Value {
	x, okA := value.Exact(a)
	y, okB := value.Exact(b)
	if !okA || !okB {
		if eitherIsList(a, b) {
			return env.itemByItem(e, a, b)
		}
		x, y, okA, okB = env.comparands(e.op, a, b)
	}
	if okA && okB && (!env.guard || !math.IsNaN(x) && !math.IsNaN(y)) {
		return truth(holds(e.op, x, y))
	}
	if text, isText := a.Text(); isText && (b.IsNumber() || okB) && !okA {
		return env.fail("%w", value.NotNumber(text))
	}
	if text, isText := b.Text(); isText && (a.IsNumber() || okA) && !okB {
		return env.fail("%w", value.NotNumber(text))
	}
	if okA && okB {
		return env.fail("%s cannot take NaN", e.text)
	}
	return env.refuse(e, a, b)
}

// comparands gives two numbers that compare as a and b do. Two strings compare as text,
// unless a mission orders them over a message and one is a number: as text, '100' is less than '70'.
func (env *Env) comparands(operator op, a, b value.Value) (x, y float64, okA, okB bool) {
	texts := a.Kind() == value.KindString && b.Kind() == value.KindString
	mayBeNumbers := env.record != nil && env.Reading == value.Strict && operator != opEqual && operator != opNotEqual
	if !texts || mayBeNumbers {
		x, okA = env.Reading.Comparand(a)
		y, okB = env.Reading.Comparand(b)
	}
	if texts && !okA && !okB {
		return order(a, b), 0, true, true
	}
	return x, y, okA, okB
}

func order(a, b value.Value) float64 {
	s, _ := a.Text()
	t, _ := b.Text()
	switch {
	case s < t:
		return -1
	case s > t:
		return 1
	}
	return 0
}

// chain is a < b < c. It stops at the first false link.
func (env *Env) chain(e *expr) value.Value {
	a := env.eval(e.left)
	for _, link := range e.rest {
		b := env.eval(link.right)
		if !env.link(link, a, b) {
			return truth(false)
		}
		a = b
	}
	return truth(true)
}

func (env *Env) link(e *expr, a, b value.Value) bool {
	if eitherIsList(a, b) {
		env.fail("a list cannot be in a chain of comparisons")
	}
	held, _ := value.Truth(env.compare(e, a, b))
	return held
}
