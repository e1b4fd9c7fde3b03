package functions

import (
	"errors"
	"math"

	"go.starlark.net/starlark"
)

// maxExact is the largest integer up to which a float holds each one.
const maxExact = 1 << 53

var errNaN = errors.New("cannot compare with NaN: test for it first, with math.isnan or math.isfinite")

// scalar readies a number for a comparison. In Starlark itself NaN is above every number, which would pass
// a guard, and True is not 1, which is what a message's true is. Floats also compare far quicker among themselves.
func (m *meter) scalar(v starlark.Value) (starlark.Value, error) {
	switch n := v.(type) {
	case starlark.Float:
		if math.IsNaN(float64(n)) {
			return nil, errNaN
		}
	case starlark.Int:
		if whole, fits := n.Int64(); fits && whole <= maxExact && whole >= -maxExact {
			return starlark.Float(whole), nil
		}
		return v, m.spend(stepsPerDict)
	case starlark.Bool:
		if n {
			return starlark.Float(1), nil
		}
		return starlark.Float(0), nil
	case starlark.String, starlark.Bytes:
		return v, m.spend(size(v) / bytesPerStep)
	}
	return v, nil
}

// comparable is scalar for all that a value holds. A message becomes a dict, so that it can equal one.
func (m *meter) comparable(v starlark.Value, depth int) (starlark.Value, error) {
	switch v.(type) {
	case *starlark.List, *longList, starlark.Tuple, *starlark.Dict, *record:
		return m.comparableCopy(v, depth)
	}
	return m.scalar(v)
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
