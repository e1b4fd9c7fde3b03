package functions

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// The hooks that a rewritten file indexes.
const (
	operandHook  = "$operand"
	updatedHook  = "$updated"
	comparedHook = "$compared"
	scalarHook   = "$scalar"
	keyHook      = "$key"
	madeHook     = "$made"
	spreadHook   = "$spread"
	methodHook   = "$method"
	spendHook    = "$spend"
)

var hookNames = []string{
	operandHook, updatedHook, comparedHook, scalarHook, keyHook, madeHook, spreadHook, methodHook, spendHook,
}

// maxExact is the largest integer up to which a float holds each one.
const maxExact = 1 << 53

// opaque is the part of a starlark.Value that no function can see.
type opaque struct{}

func (opaque) String() string        { return "" }
func (opaque) Type() string          { return "" }
func (opaque) Freeze()               {}
func (opaque) Truth() starlark.Bool  { return true }
func (opaque) Hash() (uint32, error) { return 0, errors.New("a message cannot be a key") }

type hook struct {
	opaque
	pass func(starlark.Value) (starlark.Value, error)
}

func (h *hook) Get(v starlark.Value) (starlark.Value, bool, error) {
	v, err := h.pass(v)
	return v, true, err
}

func (m *meter) hooks() map[string]func(starlark.Value) (starlark.Value, error) {
	return map[string]func(starlark.Value) (starlark.Value, error){
		operandHook:  func(v starlark.Value) (starlark.Value, error) { return m.operand(v, false) },
		updatedHook:  func(v starlark.Value) (starlark.Value, error) { return m.operand(v, true) },
		comparedHook: func(v starlark.Value) (starlark.Value, error) { return m.comparable(v, 0) },
		scalarHook:   m.scalar,
		keyHook:      m.key,
		// A slice is no larger than what it is cut from, so it can be paid for afterwards.
		madeHook:   func(v starlark.Value) (starlark.Value, error) { return v, m.spend(sizeMade(v)) },
		spreadHook: func(v starlark.Value) (starlark.Value, error) { return v, m.spend(times(size(v), stepsPerValue)) },
		methodHook: m.method,
		spendHook: func(v starlark.Value) (starlark.Value, error) {
			steps, _ := starlark.AsInt32(v)
			return starlark.None, m.spend(steps)
		},
	}
}

func sizeMade(v starlark.Value) int {
	if _, isView := v.(*longList); isView {
		return 0
	}
	return size(v)
}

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
	default:
		return m.scalar(v)
	}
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

// copyDict passes each value through a function, unless that is nil.
func (m *meter) copyDict(
	from starlark.IterableMapping, pass func(starlark.Value) (starlark.Value, error),
) (*starlark.Dict, error) {
	dict := new(starlark.Dict)
	return dict, m.addAll(dict, from, pass)
}

func (m *meter) addAll(
	dict *starlark.Dict, from starlark.IterableMapping, pass func(starlark.Value) (starlark.Value, error),
) error {
	if err := m.spend(stepsPerDict + stepsPerEntry*starlark.Len(from)); err != nil {
		return err
	}
	for _, item := range from.Items() {
		key, err := m.key(item[0])
		v := item[1]
		if err == nil && pass != nil {
			v, err = pass(v)
		}
		if err == nil {
			err = dict.SetKey(key, v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// operand stands for a value that is no number, so that its operators come here.
type operand struct {
	opaque
	meter *meter
	value starlark.Value
	// updated is set on the left of += and |=, which change a list or a dict in place.
	updated bool
}

func (m *meter) operand(v starlark.Value, updated bool) (starlark.Value, error) {
	switch n := v.(type) {
	case starlark.Float:
		return v, nil
	case starlark.Int:
		if _, fits := n.Int64(); !fits && n.BigInt().BitLen() > MaxIntBits {
			return nil, errHugeInt
		}
		return v, nil
	}
	return &operand{meter: m, value: v, updated: updated}, m.spend(stepsPerValue)
}

func (o *operand) Type() string { return o.value.Type() }

func (o *operand) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	if wrapped, isWrapped := other.(*operand); isWrapped {
		other = wrapped.value
	}
	m, x, y := o.meter, o.value, other
	if side == starlark.Right {
		x, y = y, x
	}
	list, isList := x.(*starlark.List)
	items, isSequence := y.(starlark.Sequence)
	first, isMapping := x.(starlark.IterableMapping)
	second, bothMappings := y.(starlark.IterableMapping)
	switch {
	case op == syntax.IN:
		return m.contains(y, x)
	case op == syntax.PLUS && o.updated && isList && isSequence:
		return list, m.extend(list, items)
	case op == syntax.PIPE && isMapping && bothMappings:
		return m.union(first, second, o.updated)
	}
	if err := m.spendOnOperator(op, x, y); err != nil {
		return nil, err
	}
	return starlark.Binary(op, x, y)
}

func (m *meter) spendOnOperator(op syntax.Token, x, y starlark.Value) error {
	switch format, isText := x.(starlark.String); {
	case op == syntax.STAR:
		if _, isCount := x.(starlark.Int); isCount {
			x, y = y, x
		}
		// Any other count is refused by the operator.
		count, _ := starlark.AsInt32(y)
		steps := times(max(starlark.Len(x), 0), max(count, 0))
		if _, isSequence := x.(starlark.Sequence); !isSequence {
			steps /= bytesPerStep
		}
		return m.spend(steps)
	case op == syntax.PERCENT && isText:
		// Only a field that is asked for by name can come more than once.
		return errors.Join(m.spend(len(format)), m.spendOnEach(strings.Count(string(format), "%("), y))
	}
	return m.spend(size(x) + size(y))
}

func (m *meter) extend(list *starlark.List, items starlark.Sequence) error {
	if err := m.spend(times(size(items), 2)); err != nil {
		return err
	}
	added, _ := m.contents(items)
	if _, isMapping := items.(starlark.Mapping); isMapping {
		return fmt.Errorf("cannot add a %s to a list", items.Type())
	}
	for _, item := range added {
		if err := list.Append(item); err != nil {
			return err
		}
	}
	return nil
}

func (m *meter) union(first, second starlark.IterableMapping, inPlace bool) (_ starlark.Value, err error) {
	dict, isDict := first.(*starlark.Dict)
	if !inPlace || !isDict {
		if dict, err = m.copyDict(first, nil); err != nil {
			return nil, err
		}
	}
	return dict, m.addAll(dict, second, nil)
}

func (m *meter) contains(whole, part starlark.Value) (_ starlark.Value, err error) {
	switch whole.(type) {
	case starlark.Mapping:
		part, err = m.key(part)
	case *starlark.List, *longList, starlark.Tuple:
		if whole, err = m.comparable(whole, 0); err == nil {
			part, err = m.comparable(part, 0)
		}
	case starlark.String, starlark.Bytes:
		err = m.spend(size(whole) + size(part))
	}
	if err != nil {
		return nil, err
	}
	return starlark.Binary(syntax.IN, part, whole)
}
