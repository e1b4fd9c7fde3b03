package functions

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// hookedOperators leaves out those that take only numbers and make none longer, such as / and >>.
var hookedOperators = []syntax.Token{
	syntax.PLUS, syntax.MINUS, syntax.STAR, syntax.PERCENT, syntax.PIPE, syntax.LTLT, syntax.PLUS_EQ, syntax.PIPE_EQ,
	syntax.IN, syntax.NOT_IN, syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE,
}

// operator gives a hook that takes the left operand, and gives one that takes the right.
// The left waits on a stack, since the right may have operators of its own.
func (m *meter) operator(op syntax.Token) step {
	right := &hook{pass: func(y starlark.Value) (starlark.Value, error) {
		last := len(m.operands) - 1
		x := m.operands[last]
		m.operands[last], m.operands = nil, m.operands[:last]
		return m.apply(op, x, y)
	}}
	return func(x starlark.Value) (starlark.Value, error) {
		m.operands = append(m.operands, x)
		return right, nil
	}
}

func (m *meter) apply(op syntax.Token, x, y starlark.Value) (starlark.Value, error) {
	switch op {
	case syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE:
		holds, err := m.compare(op, x, y)
		return starlark.Bool(holds), err
	case syntax.IN, syntax.NOT_IN:
		return m.contains(op, y, x)
	case syntax.PIPE, syntax.PIPE_EQ:
		first, isMapping := x.(starlark.IterableMapping)
		if second, both := y.(starlark.IterableMapping); isMapping && both {
			return m.union(first, second, op == syntax.PIPE_EQ)
		}
		op = syntax.PIPE
	case syntax.PLUS_EQ:
		list, isList := x.(*starlark.List)
		if items, isSequence := y.(starlark.Sequence); isList && isSequence {
			return list, m.extend(list, items)
		}
		op = syntax.PLUS
	}
	if !isSmallNumber(x) || !isSmallNumber(y) {
		if err := m.spendOnOperator(op, x, y); err != nil {
			return nil, err
		}
	}
	return starlark.Binary(op, x, y)
}

func isSmallNumber(v starlark.Value) bool {
	if n, isInt := v.(starlark.Int); isInt {
		_, fits := n.Int64()
		return fits
	}
	_, isFloat := v.(starlark.Float)
	return isFloat
}

func isHuge(v starlark.Value) bool {
	n, isInt := v.(starlark.Int)
	return isInt && n.BigInt().BitLen() > MaxIntBits
}

func (m *meter) spendOnOperator(op syntax.Token, x, y starlark.Value) error {
	if err := m.spend(stepsPerValue); err != nil {
		return err
	}
	switch format, isText := x.(starlark.String); {
	case isHuge(x) || isHuge(y):
		return errHugeInt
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

func (m *meter) contains(op syntax.Token, whole, part starlark.Value) (_ starlark.Value, err error) {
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
	return starlark.Binary(op, part, whole)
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
