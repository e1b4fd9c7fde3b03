package functions

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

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

// copyDict passes each value through a function, unless that is nil.
func (m *meter) copyDict(from starlark.IterableMapping, pass step) (*starlark.Dict, error) {
	dict := new(starlark.Dict)
	return dict, m.addAll(dict, from, pass)
}

func (m *meter) addAll(dict *starlark.Dict, from starlark.IterableMapping, pass step) error {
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
