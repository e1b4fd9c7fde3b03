package functions

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"github.com/espalier-bt/espalier/executive"
)

var (
	errManyValues = fmt.Errorf("its result holds more than %d values", MaxValues)
	errMuchText   = fmt.Errorf("its result holds more than %d MiB of text", MaxText>>20)
	errDeepResult = fmt.Errorf("its result is nested more than %d deep, or holds itself", MaxNesting)
)

// result makes a value for the blackboard, and counts what room is left in it.
type result struct{ values, text int }

func newResult() *result { return &result{MaxValues, MaxText} }

func (r *result) take(text string, depth int) error {
	r.values, r.text = r.values-1, r.text-len(text)
	switch {
	case r.values < 0:
		return errManyValues
	case r.text < 0:
		return errMuchText
	case depth > MaxNesting:
		return errDeepResult
	}
	return nil
}

func (r *result) of(v starlark.Value, depth int) (executive.Value, error) {
	if message, isRecord := v.(*record); isRecord {
		// A message stays one, so that it is sent on as it came.
		whole := executive.RecordValue(message.fields)
		return whole, r.count(whole, depth)
	}
	text, _ := starlark.AsString(v)
	if err := r.take(text, depth); err != nil {
		return executive.Value{}, err
	}
	switch v := v.(type) {
	case starlark.NoneType:
		return executive.Value{}, nil
	case starlark.Bool:
		return executive.Bool(bool(v)), nil
	case starlark.Float:
		return executive.Float(float64(v)), nil
	case starlark.String:
		return executive.String(text), nil
	case starlark.Int:
		return ofInt(v)
	case *starlark.Dict:
		return r.ofDict(v, depth)
	case starlark.Sequence:
		return r.ofSequence(v, depth)
	}
	return executive.Value{}, fmt.Errorf("its result holds a %s: return numbers, text, lists and dicts", v.Type())
}

func ofInt(v starlark.Int) (executive.Value, error) {
	if n, fits := v.Int64(); fits {
		return executive.Int(n), nil
	}
	if n, fits := v.Uint64(); fits {
		return executive.Uint(n), nil
	}
	return executive.Value{}, errors.New("its result holds an integer of more than 64 bits")
}

func (r *result) ofDict(dict *starlark.Dict, depth int) (_ executive.Value, err error) {
	fields := make(map[string]executive.Value, dict.Len())
	for _, item := range dict.Items() {
		name, isName := nameOf(item[0])
		if _, repeated := fields[name]; !isName || repeated {
			return executive.Value{}, errors.New("the keys in its result are not different texts or integers")
		}
		r.text -= len(name)
		if fields[name], err = r.of(item[1], depth+1); err != nil {
			return executive.Value{}, err
		}
	}
	return executive.NewRecord(fields), nil
}

func (r *result) ofSequence(sequence starlark.Sequence, depth int) (executive.Value, error) {
	var items []executive.Value
	for item := range starlark.Elements(sequence) {
		v, err := r.of(item, depth+1)
		if err != nil {
			return executive.Value{}, err
		}
		items = append(items, v)
	}
	return executive.NewList(items...), nil
}

// count goes through a part of an argument. Else a value could double with each call, and no snapshot could hold it.
func (r *result) count(v executive.Value, depth int) error {
	text, _ := v.Text()
	err := r.take(text, depth)
	if fields, isRecord := v.Record(); isRecord {
		names := fields.Names()
		for i := 0; i < len(names) && err == nil; i++ {
			field, _ := fields.Field(names[i])
			r.text -= len(names[i])
			err = r.count(field, depth+1)
		}
	}
	if list, isList := v.List(); isList {
		for i := 0; i < list.Len() && err == nil; i++ {
			err = r.count(list.Index(i), depth+1)
		}
	}
	return err
}
