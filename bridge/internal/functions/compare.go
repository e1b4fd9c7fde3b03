package functions

import (
	"errors"
	"math"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// maxExact is the largest integer up to which a float holds each one.
const maxExact = 1 << 53

var errNaN = errors.New("cannot compare with NaN: test for it first, with math.isnan or math.isfinite")

// compare differs from Starlark's own, in which NaN is above every number and so would
// pass a guard, and in which True is not 1, which is what a message's true is.
func (m *meter) compare(op syntax.Token, x, y starlark.Value) (_ bool, err error) {
	a, xIsNumber := exactly(x)
	b, yIsNumber := exactly(y)
	switch {
	case xIsNumber && yIsNumber && (math.IsNaN(a) || math.IsNaN(b)):
		return false, errNaN
	case xIsNumber && yIsNumber:
		return holds(op, a, b), nil
	case isContainer(x) != isContainer(y):
		// They are unequal, or have no order, whatever they hold.
		return starlark.Compare(op, x, y)
	}
	if x, err = m.comparable(x, 0); err == nil {
		y, err = m.comparable(y, 0)
	}
	if err != nil {
		return false, err
	}
	return starlark.CompareDepth(op, x, y, MaxNesting)
}

func holds(op syntax.Token, a, b float64) bool {
	switch op {
	case syntax.LT:
		return a < b
	case syntax.LE:
		return a <= b
	case syntax.GT:
		return a > b
	case syntax.GE:
		return a >= b
	}
	return (a == b) == (op == syntax.EQL)
}

// exactly gives a truth, or a number that a float holds without loss.
func exactly(v starlark.Value) (float64, bool) {
	switch n := v.(type) {
	case starlark.Float:
		return float64(n), true
	case starlark.Int:
		whole, fits := n.Int64()
		return float64(whole), fits && whole <= maxExact && whole >= -maxExact
	case starlark.Bool:
		if n {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

func isNaN(v starlark.Value) bool {
	x, isFloat := v.(starlark.Float)
	return isFloat && math.IsNaN(float64(x))
}

func isContainer(v starlark.Value) bool {
	switch v.(type) {
	case *starlark.List, *longList, starlark.Tuple, *starlark.Dict, *record:
		return true
	}
	return false
}

// comparable makes a float of each number in a value, and a dict of each message, so that it can equal one.
func (m *meter) comparable(v starlark.Value, depth int) (starlark.Value, error) {
	_, isInt := v.(starlark.Int)
	switch x, isNumber := exactly(v); {
	case isNumber && math.IsNaN(x):
		return nil, errNaN
	case isNumber:
		return starlark.Float(x), nil
	case isInt:
		return v, m.spend(stepsPerDict)
	case isContainer(v):
		return m.comparableCopy(v, depth)
	}
	return v, m.spend(size(v) / bytesPerStep)
}

func (m *meter) comparableCopy(v starlark.Value, depth int) (starlark.Value, error) {
	if depth > MaxNesting {
		return nil, errNesting
	}
	if err := m.spend(stepsPerValue + times(size(v), stepsPerValue)); err != nil {
		return nil, err
	}
	if mapping, isMapping := v.(starlark.IterableMapping); isMapping {
		return m.copyDict(mapping, func(v starlark.Value) (starlark.Value, error) { return m.comparable(v, depth+1) })
	}
	items := make([]starlark.Value, 0, starlark.Len(v))
	for item := range starlark.Elements(v.(starlark.Iterable)) {
		item, err := m.comparable(item, depth+1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, isTuple := v.(starlark.Tuple); isTuple {
		return starlark.Tuple(items), nil
	}
	return starlark.NewList(items), nil
}
