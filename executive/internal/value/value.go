// Package value holds the values of the blackboard and the rules that convert them.
package value

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// Kind says what a Value holds.
type Kind uint8

// The kinds of value. A truth is the number 0 or 1.
const (
	KindNone Kind = iota
	KindInt
	KindUint
	KindFloat
	KindString
	KindRecord
	KindList
)

func (k Kind) String() string {
	return [...]string{"nothing", "an integer", "an integer", "a number", "a string", "a record", "a list"}[k]
}

// Record is an immutable set of named values, such as a message.
type Record interface {
	Field(name string) (Value, bool)
	Names() []string
}

// List is an immutable array of values.
type List interface {
	Len() int
	Index(i int) Value
}

// Value is a small immutable value. The zero Value holds nothing.
type Value struct {
	kind Kind
	bits uint64
	ref  any
}

// Int makes a signed integer.
func Int(n int64) Value { return Value{kind: KindInt, bits: uint64(n)} }

// Uint makes an unsigned integer.
func Uint(n uint64) Value { return Value{kind: KindUint, bits: n} }

// Float makes a real number.
func Float(x float64) Value { return Value{kind: KindFloat, bits: math.Float64bits(x)} }

// Bool makes the integer 1 or 0.
func Bool(b bool) Value {
	if b {
		return Int(1)
	}
	return Int(0)
}

// String makes a string.
func String(s string) Value { return Value{kind: KindString, ref: s} }

// OfRecord wraps a record.
func OfRecord(r Record) Value { return Value{kind: KindRecord, ref: r} }

// OfList wraps a list.
func OfList(l List) Value { return Value{kind: KindList, ref: l} }

// Kind says what v holds.
func (v Value) Kind() Kind { return v.kind }

// IsNone reports whether v holds nothing.
func (v Value) IsNone() bool { return v.kind == KindNone }

// IsNumber reports whether v is an integer or a real.
func (v Value) IsNumber() bool { return v.kind-KindInt <= KindFloat-KindInt }

// Float returns any number as a real, rounding an integer beyond 2^53.
func (v Value) Float() (float64, bool) {
	switch v.kind {
	case KindFloat:
		return math.Float64frombits(v.bits), true
	case KindInt:
		return float64(int64(v.bits)), true
	case KindUint:
		return float64(v.bits), true
	}
	return 0, false
}

// Int returns a number that an int64 holds without loss.
func (v Value) Int() (int64, bool) {
	if v.kind == KindFloat {
		x := math.Float64frombits(v.bits)
		return int64(x), x >= -(1<<63) && x < 1<<63 && float64(int64(x)) == x
	}
	return int64(v.bits), v.kind == KindInt || v.kind == KindUint && v.bits <= math.MaxInt64
}

// Uint returns a number that a uint64 holds without loss.
func (v Value) Uint() (uint64, bool) {
	if v.kind == KindFloat {
		x := math.Float64frombits(v.bits)
		return uint64(x), x >= 0 && x < 1<<64 && float64(uint64(x)) == x
	}
	return v.bits, v.kind == KindUint || v.kind == KindInt && v.bits <= math.MaxInt64
}

// Text returns the string that v holds.
func (v Value) Text() (string, bool) {
	s, ok := v.ref.(string)
	return s, ok
}

// Record returns the record that v holds.
func (v Value) Record() (Record, bool) {
	r, ok := v.ref.(Record)
	return r, ok && v.kind == KindRecord
}

// List returns the list that v holds.
func (v Value) List() (List, bool) {
	l, ok := v.ref.(List)
	return l, ok && v.kind == KindList
}

// Equal compares by kind and content, so 1 differs from 1.0 and a NaN equals itself.
func (v Value) Equal(w Value) bool {
	if v.kind != w.kind || v.bits != w.bits {
		return false
	}
	// Records and lists never change, so one that is shared need not be read.
	if v.kind >= KindRecord && reflect.ValueOf(v.ref).Kind() == reflect.Pointer && v.ref == w.ref {
		return true
	}
	if a, ok := v.Record(); ok {
		b, _ := w.Record()
		return len(a.Names()) == len(b.Names()) && !slices.ContainsFunc(a.Names(), func(name string) bool {
			x, _ := a.Field(name)
			y, found := b.Field(name)
			return !found || !x.Equal(y)
		})
	}
	if a, ok := v.List(); ok {
		b, _ := w.List()
		same := a.Len() == b.Len()
		for i := 0; same && i < a.Len(); i++ {
			same = a.Index(i).Equal(b.Index(i))
		}
		return same
	}
	return v.ref == w.ref
}

// Identical is Equal that never reads a record or a list: one of those is only identical to its own copies.
func Identical(v, w Value) bool {
	if v.kind < KindRecord {
		return v.Equal(w)
	}
	// Comparing the interfaces themselves would panic on a slice.
	type words = [2]unsafe.Pointer
	return v.kind == w.kind && *(*words)(unsafe.Pointer(&v.ref)) == *(*words)(unsafe.Pointer(&w.ref))
}

// String shows v to a person: a string in single quotes, and a long list cut short.
func (v Value) String() string {
	const shownItems = 16
	var parts []string
	switch v.kind {
	case KindInt:
		return strconv.FormatInt(int64(v.bits), 10)
	case KindUint:
		return strconv.FormatUint(v.bits, 10)
	case KindFloat:
		return strconv.FormatFloat(math.Float64frombits(v.bits), 'g', -1, 64)
	case KindString:
		s, _ := v.Text()
		return "'" + s + "'"
	case KindRecord:
		r, _ := v.Record()
		for _, name := range r.Names() {
			field, _ := r.Field(name)
			parts = append(parts, name+": "+field.String())
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case KindList:
		l, _ := v.List()
		for i := range min(l.Len(), shownItems) {
			parts = append(parts, l.Index(i).String())
		}
		if l.Len() > shownItems {
			parts = append(parts, "... "+strconv.Itoa(l.Len())+" in all")
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "nothing"
}
