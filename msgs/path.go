package msgs

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// step is one part of a path: a field's name, or an index into an array.
type step struct {
	name    string
	index   int
	isIndex bool
}

// cutStep takes the first step off a path that is not empty. What is neither
// a name nor an index comes back as a name that no field has.
func cutStep(path string) (first step, rest string) {
	end := strings.IndexAny(path, ".[")
	switch {
	case end < 0:
		return step{name: path}, ""
	case end > 0:
		first, rest = step{name: path[:end]}, path[end:]
	default:
		digits, after, closed := strings.Cut(path[1:], "]")
		index, err := strconv.ParseUint(digits, 10, 31)
		if path[0] != '[' || !closed || err != nil {
			return step{name: path}, ""
		}
		first, rest = step{index: int(index), isIndex: true}, after
	}
	if len(rest) > 1 && rest[0] == '.' {
		rest = rest[1:]
	}
	return first, rest
}

func formatPath(steps []step) string {
	var path strings.Builder
	for _, s := range steps {
		switch {
		case s.isIndex:
			fmt.Fprintf(&path, "[%d]", s.index)
		case path.Len() > 0:
			path.WriteString("." + s.name)
		default:
			path.WriteString(s.name)
		}
	}
	return path.String()
}

// Field describes the field at a path. A path that ends in an index gives the
// array's [Field.Element].
func (t *Type) Field(path string) (Field, error) {
	if path == "" {
		return Field{}, t.noSuchField(path)
	}
	f := Field{Name: t.Name, Type: t}
	for rest := path; rest != ""; {
		var s step
		s, rest = cutStep(rest)
		switch {
		case s.isIndex && f.Shape == Scalar:
			return Field{}, &Error{Cause: fmt.Sprintf("%s: %s is a %s, not an array", path, f.Name, f.TypeName())}
		case s.isIndex && f.Length > 0 && s.index >= f.Length:
			return Field{}, &Error{
				Cause: fmt.Sprintf("%s: %s is a %s, and has no element %d", path, f.Name, f.TypeName(), s.index),
			}
		case s.isIndex:
			f = f.Element()
		case f.Type == nil:
			return Field{}, &Error{Cause: fmt.Sprintf("%s: %s is a %s, and has no fields", path, f.Name, f.TypeName())}
		case f.Shape != Scalar:
			return Field{}, &Error{
				Cause: fmt.Sprintf("%s: %s is an array", path, f.Name),
				Hint:  fmt.Sprintf("pick an element, as in %s[0].%s", f.Name, s.name),
			}
		case f.Type.Index(s.name) < 0:
			fault := f.Type.noSuchField(s.name)
			if s.name != path {
				fault.Cause = path + ": " + fault.Cause
			}
			return Field{}, fault
		default:
			f = f.Type.Fields[f.Type.Index(s.name)]
		}
	}
	return f, nil
}

// locate moves a cursor to a path. It returns the field there, or nil, and
// whether the cursor is at one element and not at a whole array.
func (m *Message) locate(path string) (c cursor, f *Field, single bool) {
	c = m.cursor()
	t, single := m.typ, true
	for path != "" {
		var s step
		s, path = cutStep(path)
		if s.isIndex {
			if single || s.index >= c.count(f) {
				return c, nil, false
			}
			c.skip(f, s.index)
			single = true
			continue
		}
		if t == nil || !single {
			return c, nil, false
		}
		index := t.Index(s.name)
		if index < 0 {
			return c, nil, false
		}
		f = c.seek(t, index)
		t, single = f.Type, f.Shape == Scalar
	}
	return c, f, single
}

// Get returns the value at a path. It reports false if there is no such field,
// or no such element. A []byte is part of the message, and must not be changed.
func (m *Message) Get(path string) (any, bool) {
	c, f, single := m.locate(path)
	switch {
	case f == nil:
		return nil, false
	case single:
		return c.element(f), true
	}
	return c.field(f), true
}

// Len returns the number of elements in the array at a path, or 0, without
// reading them.
func (m *Message) Len(path string) int {
	c, f, single := m.locate(path)
	if f == nil || single {
		return 0
	}
	return c.count(f)
}

// With returns a copy of the message with another value at a path. The value
// is checked as in [Type.New].
func (m *Message) With(path string, value any) (*Message, error) {
	f, err := m.typ.Field(path)
	if err != nil {
		return nil, err
	}
	if _, found, _ := m.locate(path); found == nil {
		return nil, &Error{Cause: path + ": the index is past the end of the array"}
	}
	if value, err = f.convertAt(path, value); err != nil {
		return nil, err
	}
	return m.typ.New(replaced(m, path, value).(map[string]any))
}

// replaced opens up the messages and arrays along a path that exists, and puts
// a value at its end.
func replaced(old any, path string, value any) any {
	if path == "" {
		return value
	}
	s, rest := cutStep(path)
	if m, ok := old.(*Message); ok {
		fields := m.values()
		fields[s.name] = replaced(fields[s.name], rest, value)
		return fields
	}
	list := reflect.ValueOf(old)
	elements := make([]any, list.Len())
	for i := range elements {
		elements[i] = list.Index(i).Interface()
	}
	elements[s.index] = replaced(elements[s.index], rest, value)
	return elements
}
