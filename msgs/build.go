package msgs

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"time"
	"unicode/utf16"
)

// builder encodes Go values, and collects what is wrong with them.
type builder struct {
	encoder
	path   []step
	faults []error
}

func (b *builder) err() error { return join(b.faults) }

func (b *builder) report(fault *Error) {
	if len(b.faults) == maxErrors {
		return
	}
	if path := formatPath(b.path); path != "" {
		fault.Cause = path + ": " + fault.Cause
	}
	b.faults = append(b.faults, fault)
}

func (b *builder) fields(t *Type, values map[string]any) {
	if len(t.Fields) == 0 {
		b.bits(1, 0)
	}
	used := 0
	for i := range t.Fields {
		f := &t.Fields[i]
		value, given := values[f.Name]
		if !given {
			b.defaultField(f)
			continue
		}
		used++
		b.path = append(b.path, step{name: f.Name})
		b.field(f, value)
		b.path = b.path[:len(b.path)-1]
	}
	if used == len(values) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if t.Index(name) < 0 && len(b.faults) < maxErrors {
			b.report(t.noSuchField(name))
		}
	}
}

func (b *builder) defaultField(f *Field) {
	if f.Default != nil {
		b.field(f, f.Default)
		return
	}
	count := 1
	switch f.Shape {
	case Array:
		count = f.Length
	case BoundedSequence, Sequence:
		count = 0
	}
	b.count(f, count)
	for range count {
		switch {
		case f.Kind == KindMessage:
			b.fields(f.Type, nil)
		case f.Kind.IsText():
			b.text(f.Kind, nil, false)
		default:
			b.bits(f.Kind.size(), 0)
		}
	}
}

func (b *builder) field(f *Field, value any) {
	if f.Shape == Scalar {
		b.element(f, value)
		return
	}
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice && list.Kind() != reflect.Array {
		b.report(mismatch(f.TypeName(), value, "write a list, as in [1, 2]"))
		return
	}
	count := list.Len()
	if f.Shape == Array && count != f.Length || f.Shape == BoundedSequence && count > f.Length {
		b.report(&Error{Cause: fmt.Sprintf("%s cannot hold a list of %d", f.TypeName(), count)})
		return
	}
	b.count(f, count)
	if count > 0 && b.exactSlice(f.Kind, value) {
		return
	}
	for i := range count {
		b.path = append(b.path, step{index: i, isIndex: true})
		b.element(f, list.Index(i).Interface())
		b.path = b.path[:len(b.path)-1]
	}
}

// exactSlice writes the bulky slices at once, where no element needs a check.
func (b *builder) exactSlice(kind Kind, value any) bool {
	exact := false
	switch value.(type) {
	case []byte:
		exact = kind.isUnsigned() && kind.size() == 1
	case []int8:
		exact = kind == KindInt8
	case []float32:
		exact = kind == KindFloat32
	case []float64:
		exact = kind == KindFloat64
	}
	if !exact {
		return false
	}
	b.align(kind.size())
	out, err := binary.Append(b.out, binary.LittleEndian, value)
	if err == nil {
		b.out = out
	}
	return err == nil
}

func (b *builder) element(f *Field, value any) {
	switch {
	case f.Kind == KindMessage:
		b.message(f.Type, value)
	case f.Kind.IsText():
		b.string(f, value)
	default:
		bits, fault := primitiveBits(f, value)
		if fault != nil {
			b.report(fault)
		}
		b.bits(f.Kind.size(), bits)
	}
}

func (b *builder) string(f *Field, value any) {
	v := reflect.ValueOf(value)
	if v.Kind() != reflect.String {
		b.report(mismatch(f.Kind.String(), value, "put text in quotes"))
		return
	}
	var text []byte
	if f.Kind == KindString {
		text = []byte(v.String())
	} else {
		for _, unit := range utf16.Encode([]rune(v.String())) {
			text = binary.LittleEndian.AppendUint32(text, uint32(unit))
		}
	}
	if length := len(text) / f.Kind.unitSize(); f.StringBound > 0 && length > f.StringBound {
		b.report(&Error{Cause: fmt.Sprintf("%s cannot hold text of length %d", f.Element().TypeName(), length)})
	}
	b.text(f.Kind, text, false)
}

func (b *builder) message(t *Type, value any) {
	isTime := t.Name == "builtin_interfaces/msg/Time"
	switch v := value.(type) {
	case map[string]any:
		b.fields(t, v)
		return
	case *Message:
		if v != nil && t.same(v.typ) {
			c := v.cursor()
			b.copyMessage(t, &c)
			return
		}
		if v != nil && v.typ.Name == t.Name {
			b.report(mismatch(t.Name, value, "it was made from another definition of that type"))
			return
		}
	case time.Time:
		if isTime {
			b.fields(t, map[string]any{"sec": v.Unix(), "nanosec": v.Nanosecond()})
			return
		}
	case time.Duration:
		if isTime || t.Name == "builtin_interfaces/msg/Duration" {
			// nanosec has no sign, so seconds round down.
			rest := (v%time.Second + time.Second) % time.Second
			b.fields(t, map[string]any{"sec": math.Round((v - rest).Seconds()), "nanosec": int64(rest)})
			return
		}
	}
	b.report(mismatch(t.Name, value, "give its fields by name"))
}

func mismatch(want string, value any, hint string) *Error {
	return &Error{Cause: fmt.Sprintf("%s cannot hold %s", want, describe(value)), Hint: hint}
}

func describe(value any) string {
	if m, ok := value.(*Message); ok && m != nil {
		return "a " + m.typ.Name
	}
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid, reflect.Pointer:
		return "an empty value"
	case reflect.String:
		return fmt.Sprintf("the text %.60q", v.String())
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Map:
		return "a mapping"
	}
	return fmt.Sprint(value)
}
