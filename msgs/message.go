package msgs

import "bytes"

// Message is an immutable value of a Type, safe for concurrent use. Compare
// messages with Equal.
type Message struct {
	typ *Type
	// body is checked CDR, from the end of the header to the end of this
	// message. A nested message shares its parent's, and so its alignment.
	body      []byte
	start     int
	bigEndian bool
}

func (m *Message) cursor() cursor {
	return cursor{body: m.body, pos: m.start, bigEndian: m.bigEndian}
}

// Type returns the message's type.
func (m *Message) Type() *Type { return m.typ }

// At returns the value of Type().Fields[index].
func (m *Message) At(index int) any {
	c := m.cursor()
	return c.field(c.seek(m.typ, index))
}

// values returns the top-level fields by name.
func (m *Message) values() map[string]any {
	values := make(map[string]any, len(m.typ.Fields))
	c := m.cursor()
	for i := range m.typ.Fields {
		values[m.typ.Fields[i].Name] = c.field(&m.typ.Fields[i])
	}
	return values
}

// Float returns the number at a path. Like the accessors below, it is for code
// that knows the type: a wrong path or kind gives the zero value.
func (m *Message) Float(path string) float64 { return numberAt[float64](m, path) }

// Int returns the number at a path, or 0.
func (m *Message) Int(path string) int64 { return numberAt[int64](m, path) }

// Uint returns the number at a path, or 0.
func (m *Message) Uint(path string) uint64 { return numberAt[uint64](m, path) }

// Bool returns the bool at a path, or false.
func (m *Message) Bool(path string) bool { return valueAt[bool](m, path) }

// Text returns the string at a path, or "".
func (m *Message) Text(path string) string { return valueAt[string](m, path) }

// Bytes returns the array of bytes at a path, or nil. It must not be changed.
func (m *Message) Bytes(path string) []byte { return valueAt[[]byte](m, path) }

// Message returns the nested message at a path, or nil.
func (m *Message) Message(path string) *Message { return valueAt[*Message](m, path) }

// Messages returns the array of messages at a path, or nil.
func (m *Message) Messages(path string) []*Message { return valueAt[[]*Message](m, path) }

func valueAt[T any](m *Message, path string) T {
	value, _ := m.Get(path)
	typed, _ := value.(T)
	return typed
}

func numberAt[T int64 | uint64 | float64](m *Message, path string) T {
	switch value, _ := m.Get(path); number := value.(type) {
	case int64:
		return T(number)
	case uint64:
		return T(number)
	case float64:
		return T(number)
	}
	return 0
}

// Equal reports whether two messages have the same type and content, whatever
// their byte order and padding. Floats are compared by their bits, so a
// message that holds NaN equals itself.
func (m *Message) Equal(other *Message) bool {
	if m == nil || other == nil || m == other {
		return m == other
	}
	if !m.typ.same(other.typ) {
		return false
	}
	if m.bigEndian != other.bigEndian {
		return bytes.Equal(m.Encode(), other.Encode())
	}
	a, b := m.cursor(), other.cursor()
	return equalMessages(m.typ, &a, &b)
}

func equalMessages(t *Type, a, b *cursor) bool {
	if len(t.Fields) == 0 {
		a.take(1, 1)
		b.take(1, 1)
	}
	for i := range t.Fields {
		f := &t.Fields[i]
		if count := a.count(f); count != b.count(f) || !equalElements(f, count, a, b) {
			return false
		}
	}
	return true
}

func equalElements(f *Field, count int, a, b *cursor) bool {
	if size := f.Kind.size(); size > 0 && f.Kind != KindBool {
		return bytes.Equal(a.take(size, count), b.take(size, count))
	}
	equal := true
	for ; count > 0 && equal; count-- {
		switch f.Kind {
		case KindBool:
			equal = (a.bits(1) == 0) == (b.bits(1) == 0)
		case KindMessage:
			equal = equalMessages(f.Type, a, b)
		default:
			equal = bytes.Equal(a.text(f), b.text(f))
		}
	}
	return equal
}
