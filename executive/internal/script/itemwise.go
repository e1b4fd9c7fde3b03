package script

import (
	"math"
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

func eitherIsList(a, b value.Value) bool {
	return a.Kind() == value.KindList || b.Kind() == value.KindList
}

func isComparison(operator op) bool { return operator >= opEqual && operator <= opGreaterEqual }

// itemByItem applies an operator to the items of two lists of one length, or to each
// item of one list and the other operand. A prefix operator has nothing for b.
func (env *Env) itemByItem(e *expr, a, b value.Value) value.Value {
	return env.combine(e, item{Value: a}, item{Value: b}, !isComparison(e.op))
}

func (env *Env) combine(e *expr, a, b item, derived bool) value.Value {
	first, firstIsList := a.List()
	second, secondIsList := b.List()
	either := first
	switch {
	case !firstIsList:
		either = second
	case secondIsList && first.Len() != second.Len():
		return env.fail("%s cannot pair a list of %d with a list of %d", e.text, first.Len(), second.Len())
	}
	result := env.newView(either.Len(), derived || isDerived(either) || firstIsList && secondIsList)
	done := 0
	if isComparison(e.op) && firstIsList != secondIsList && !result.derived {
		done = compareNumbers(e.op, a.Value, b.Value, result)
	}
	for i := done; i < result.length && env.err == nil; i++ {
		if firstIsList {
			a = itemAt(first, i)
		}
		if secondIsList {
			b = itemAt(second, i)
		}
		switch {
		case eitherIsList(a.Value, b.Value):
			result.values = append(result.values, env.combine(e, a, b, result.derived))
		case isComparison(e.op):
			env.compareItems(e, &a, &b, result)
		case e.op == opAnd || e.op == opOr || e.op == opNot:
			env.joinTruths(e, &a, &b, result)
		case a.doubt == isUnknown && !a.IsNumber():
			env.failOnItem(a.Value)
		case b.doubt == isUnknown && !b.IsNumber():
			env.failOnItem(b.Value)
		case !a.IsNumber() || !b.IsNumber() && e.op != opNegate:
			env.refuse(e, a.Value, b.Value)
		default:
			result.values = append(result.values, env.apply(e, a.Value, b.Value))
		}
	}
	if env.err != nil || len(result.truths) > 0 && len(result.values) > 0 {
		return env.fail("%s cannot take a list of which only some items are lists", e.text)
	}
	return value.OfList(result)
}

// compareNumbers is the quick way for a scan and a limit. It stops at the first item that is no number, and says where.
func compareNumbers(operator op, a, b value.Value, result *view) int {
	listFirst := a.Kind() == value.KindList
	if !listFirst {
		a, b = b, a
	}
	list, _ := a.List()
	limit, ok := value.Exact(b)
	if part, isView := list.(*view); !ok || math.IsNaN(limit) || isView && !part.isOfArray() {
		return 0
	}
	for i := range result.length {
		x, ok := value.Exact(list.Index(i))
		if !ok {
			return i
		}
		outcome, left, right := itemTruth{}, x, limit
		if !listFirst {
			left, right = limit, x
		}
		outcome.held = holds(operator, left, right)
		if math.IsNaN(x) {
			outcome.doubt = isOfNaN
		}
		result.truths = append(result.truths, outcome)
	}
	return result.length
}

func (v *view) isOfArray() bool {
	_, ofView := v.base.(*view)
	return v.base != nil && !ofView
}

func (v *view) addUnknown(cause value.Value) {
	at := len(v.truths)
	v.truths = append(v.truths, itemTruth{doubt: isUnknown})
	v.causes = append(slices.Grow(v.causes, at-len(v.causes))[:at], cause)
}

func (env *Env) compareItems(e *expr, a, b *item, result *view) {
	x, okA := value.Exact(a.Value)
	y, okB := value.Exact(b.Value)
	if !okA || !okB {
		x, y, okA, okB = env.comparands(e.op, a.Value, b.Value)
	}
	outcome := itemTruth{held: holds(e.op, x, y), doubt: max(a.doubt, b.doubt)}
	if okA && okB && outcome.doubt != isUnknown && !math.IsNaN(x) && !math.IsNaN(y) {
		result.truths = append(result.truths, outcome)
		return
	}
	var cause value.Value
	for _, side := range [...]struct {
		*item
		number   float64
		readable bool
	}{{a, x, okA}, {b, y, okB}} {
		switch isText := side.Kind() == value.KindString; {
		case side.doubt != isUnknown && side.readable && !math.IsNaN(side.number):
		case side.doubt == isUnknown, side.listed && isText && (!side.readable || env.Reading == value.Strict),
			side.listed && side.readable && result.derived:
			cause = side.Value
		case !side.readable, !side.listed && env.guard:
			// The comparison of the two alone says what is wrong.
			env.compare(e, a.Value, b.Value)
		default:
			outcome.doubt = isOfNaN
		}
	}
	if cause.IsNone() {
		result.truths = append(result.truths, outcome)
	} else {
		result.addUnknown(cause)
	}
}

// joinTruths is &&, || or ! on items. A sure side that decides hides a doubt on the other, so that
// (name == 'finger') && (position < 0.03) is unknown if the finger's position is NaN, and only then.
func (env *Env) joinTruths(e *expr, a, b *item, result *view) {
	p := env.truthOfItem(e, a)
	if e.op == opNot {
		p.held, b = !p.held, a
	}
	q, decisive := p, itemTruth{held: e.op == opOr}
	if e.op != opNot {
		q = env.truthOfItem(e, b)
	}
	switch {
	case p == decisive || q == decisive:
		result.truths = append(result.truths, decisive)
	case p.doubt == isUnknown:
		result.addUnknown(a.Value)
	case q.doubt == isUnknown:
		result.addUnknown(b.Value)
	case p.doubt != q.doubt && a.listed && b.listed:
		result.addUnknown(value.Float(math.NaN()))
	case e.op == opOr:
		result.truths = append(result.truths, itemTruth{p.held || q.held, max(p.doubt, q.doubt)})
	default:
		result.truths = append(result.truths, itemTruth{p.held && q.held, max(p.doubt, q.doubt)})
	}
}

func (env *Env) truthOfItem(e *expr, it *item) itemTruth {
	if it.doubt == isUnknown || isNaN(it.Value) {
		return itemTruth{doubt: isUnknown}
	}
	held, ok := value.Truth(it.Value)
	if x, exact := value.Exact(it.Value); e.op == opNot {
		// As for one value, ! takes any number.
		held, ok = x != 0, exact
	}
	if !ok {
		env.fail("%s cannot take %v", e.text, it.Value)
	}
	return itemTruth{held, it.doubt}
}
