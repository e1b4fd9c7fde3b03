package executive

import "github.com/espalier-bt/espalier/executive/internal/value"

// Value is a small immutable value: nothing (the zero Value), a number, a
// string, a Record or a List. Its methods are:
//
//	Kind() ValueKind, IsNone() bool, IsNumber() bool
//	Int() (int64, bool), Uint() (uint64, bool)   any number that fits without loss
//	Float() (float64, bool)                      any number
//	Text() (string, bool), Record() (Record, bool), List() (List, bool)
//	Equal(Value) bool                            by kind and content
//	String() string                              for people
type Value = value.Value

// Record is an immutable set of named values, such as a message:
//
//	Field(name string) (Value, bool)
//	Names() []string
type Record = value.Record

// List is an immutable array:
//
//	Len() int
//	Index(i int) Value
type List = value.List

// ValueKind says what a Value holds.
type ValueKind = value.Kind

// The kinds of Value.
const (
	KindNone   = value.KindNone
	KindInt    = value.KindInt
	KindUint   = value.KindUint
	KindFloat  = value.KindFloat
	KindString = value.KindString
	KindRecord = value.KindRecord
	KindList   = value.KindList
)

// Type is the declared type of a port. Its method Convert(Value) (Value, error)
// reads a value as such a port does.
type Type = value.Type

// The types of port. On the blackboard a duration is a number of seconds, and a status is its word.
const (
	TypeAny      = value.TypeAny
	TypeBool     = value.TypeBool
	TypeInt      = value.TypeInt
	TypeUnsigned = value.TypeUnsigned
	TypeFloat    = value.TypeFloat
	TypeDuration = value.TypeDuration
	TypeString   = value.TypeString
	TypeStatus   = value.TypeStatus
)

// Int makes a signed integer.
func Int(n int64) Value { return value.Int(n) }

// Uint makes an unsigned integer.
func Uint(n uint64) Value { return value.Uint(n) }

// Float makes a real number.
func Float(x float64) Value { return value.Float(x) }

// Bool makes the integer 1 or 0.
func Bool(b bool) Value { return value.Bool(b) }

// String makes a string.
func String(s string) Value { return value.String(s) }

// RecordValue wraps a record of your own, which must never change.
func RecordValue(r Record) Value { return value.OfRecord(r) }

// ListValue wraps a list of your own, which must never change.
func ListValue(l List) Value { return value.OfList(l) }

// NewRecord copies fields into a record.
func NewRecord(fields map[string]Value) Value { return value.NewRecord(fields) }

// NewList copies items into a list.
func NewList(items ...Value) Value { return value.NewList(items...) }

// ParseNumber reads text that is a number from its first character to its last.
func ParseNumber(text string) (float64, bool) {
	x, length := value.LeadingNumber(text)
	return x, length > 0 && length == len(text)
}
