package functions

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/espalier-bt/espalier/executive"
)

// longestCopied is the longest list that is copied for a call. A map or an image is read in place.
const longestCopied = 20_000

func (m *meter) toStarlark(v executive.Value, depth int) (starlark.Value, error) {
	switch v.Kind() {
	case executive.KindFloat:
		x, _ := v.Float()
		return starlark.Float(x), nil
	case executive.KindInt:
		n, _ := v.Int()
		return starlark.MakeInt64(n), nil
	case executive.KindUint:
		n, _ := v.Uint()
		return starlark.MakeUint64(n), nil
	case executive.KindString:
		text, _ := v.Text()
		return starlark.String(text), nil
	case executive.KindRecord:
		fields, _ := v.Record()
		return &record{meter: m, fields: fields}, m.spend(stepsPerValue)
	case executive.KindList:
		list, _ := v.List()
		return m.listToStarlark(list, depth)
	}
	return starlark.None, nil
}

func (m *meter) listToStarlark(list executive.List, depth int) (_ starlark.Value, err error) {
	if depth > MaxNesting {
		return nil, errNesting
	}
	if list.Len() > longestCopied && list.Index(0).IsNumber() {
		return &longList{meter: m, list: list, step: 1, length: list.Len()}, nil
	}
	if err := m.spend(stepsPerValue + times(list.Len(), 2)); err != nil {
		return nil, err
	}
	items := make([]starlark.Value, list.Len())
	for i := range items {
		if items[i], err = m.toStarlark(list.Index(i), depth+1); err != nil {
			return nil, err
		}
	}
	return starlark.NewList(items), nil
}

// orStop is toStarlark where no error can be returned. The call then ends at its next step.
func (m *meter) orStop(v starlark.Value, err error) starlark.Value {
	if err != nil {
		m.thread.Cancel(err.Error())
		return starlark.None
	}
	return v
}

// record shows a message or an entry's mapping both by field and as a dict. It cannot be changed.
type record struct {
	opaque
	meter  *meter
	fields executive.Record
	// read keeps each field, since a message decodes it anew each time.
	read map[string]starlark.Value
}

func (r *record) Type() string         { return "record" }
func (r *record) Len() int             { return len(r.fields.Names()) }
func (r *record) Truth() starlark.Bool { return r.Len() > 0 }
func (r *record) AttrNames() []string  { return slices.Clone(r.fields.Names()) }

func (r *record) String() string {
	var parts []string
	for _, item := range r.Items() {
		parts = append(parts, item[0].String()+": "+item[1].String())
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (r *record) field(name string) (starlark.Value, error) {
	if known := r.read[name]; known != nil {
		return known, nil
	}
	held, found := r.fields.Field(name)
	if !found {
		return nil, r.meter.spend(stepsPerValue)
	}
	v, err := r.meter.toStarlark(held, 0)
	if err != nil {
		return nil, err
	}
	if r.read == nil {
		r.read = map[string]starlark.Value{}
	}
	// A change would not reach the message.
	v.Freeze()
	r.read[name] = v
	return v, r.meter.spend(stepsPerEntry)
}

// Attr gives a field, or else one of the methods by which a dict is read.
func (r *record) Attr(name string) (starlark.Value, error) {
	v, err := r.field(name)
	switch {
	case v != nil || err != nil:
		return v, err
	case name == "get":
		return starlark.NewBuiltin(name, r.get), nil
	case name == "items" || name == "keys" || name == "values":
		dict, err := r.meter.copyDict(r, nil)
		if err != nil {
			return nil, err
		}
		return dict.Attr(name)
	}
	return nil, nil
}

func (r *record) get(
	_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
) (starlark.Value, error) {
	var key starlark.Value
	otherwise := starlark.Value(starlark.None)
	err := starlark.UnpackPositionalArgs("get", args, kwargs, 1, &key, &otherwise)
	if err == nil {
		key, err = r.meter.key(key)
	}
	if err != nil {
		return nil, err
	}
	if v, found, err := r.Get(key); found || err != nil {
		return v, err
	}
	return otherwise, nil
}

// Get also takes an integer, since YAML's key 101 is text in a record.
func (r *record) Get(key starlark.Value) (starlark.Value, bool, error) {
	name, isName := nameOf(key)
	if !isName {
		return nil, false, nil
	}
	v, err := r.field(name)
	return v, v != nil, err
}

func nameOf(key starlark.Value) (string, bool) {
	if n, isInt := key.(starlark.Int); isInt {
		return n.String(), true
	}
	return starlark.AsString(key)
}

func (r *record) Iterate() starlark.Iterator {
	var names starlark.Tuple
	for _, name := range r.fields.Names() {
		names = append(names, starlark.String(name))
	}
	r.meter.orStop(nil, r.meter.spend(times(len(names), 2)))
	return names.Iterate()
}

func (r *record) Items() (items []starlark.Tuple) {
	for _, name := range r.fields.Names() {
		items = append(items, starlark.Tuple{starlark.String(name), r.meter.orStop(r.field(name))})
	}
	return items
}

// values lists the names and the fields.
func (r *record) values() (values []starlark.Value, err error) {
	for _, name := range r.fields.Names() {
		v, err := r.field(name)
		if err != nil {
			return nil, err
		}
		values = append(values, starlark.String(name), v)
	}
	return values, nil
}

// CompareSameType serves list.index and list.remove. The operators compare records as dicts.
func (r *record) CompareSameType(op syntax.Token, other starlark.Value, _ int) (bool, error) {
	if op != syntax.EQL && op != syntax.NEQ {
		return false, fmt.Errorf("records have no order for %s: give key=", op)
	}
	same := executive.RecordValue(r.fields).Equal(executive.RecordValue(other.(*record).fields))
	return same == (op == syntax.EQL), nil
}

// longList is a view of a list that is too long to copy. It can be indexed, sliced and looped over.
type longList struct {
	opaque
	meter               *meter
	list                executive.List
	first, step, length int
}

func (l *longList) Type() string         { return "long list" }
func (l *longList) String() string       { return fmt.Sprintf("[%d items]", l.length) }
func (l *longList) Len() int             { return l.length }
func (l *longList) Truth() starlark.Bool { return l.length > 0 }

func (l *longList) Index(i int) starlark.Value {
	return l.meter.orStop(l.meter.toStarlark(l.list.Index(l.first+i*l.step), 0))
}

func (l *longList) Slice(start, end, step int) starlark.Value {
	part := *l
	part.first, part.step = l.first+start*l.step, l.step*step
	if step > 0 {
		part.length = (end - start + step - 1) / step
	} else {
		part.length = (start - end - step - 1) / -step
	}
	if part.length > longestCopied {
		return &part
	}
	return starlark.NewList(slices.Collect(starlark.Elements(&part)))
}

func (l *longList) Iterate() starlark.Iterator { return &longIterator{list: l} }

type longIterator struct {
	list *longList
	next int
}

func (it *longIterator) Next(item *starlark.Value) bool {
	if it.next == it.list.length {
		return false
	}
	*item = it.list.Index(it.next)
	it.next++
	return true
}

func (*longIterator) Done() {}
