// Package values carries data between ROS messages and the engine's values.
package values

import (
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Record shows a message to scripts without copying it.
type Record struct{ Message *msgs.Message }

// Field gives one field.
func (r Record) Field(name string) (executive.Value, bool) {
	index := r.Message.Type().Index(name)
	if index < 0 {
		return coordinate(r.Message, name)
	}
	return Of(r.Message.At(index)), true
}

// Names lists the fields in their order.
func (r Record) Names() []string { return FieldNames(r.Message.Type()) }

// FieldNames lists the fields of a type in their order.
func FieldNames(t *msgs.Type) []string {
	names := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		names[i] = field.Name
	}
	return names
}

// Message gives the message that a value holds, if it holds one.
func Message(v executive.Value) (*msgs.Message, bool) {
	record, _ := v.Record()
	wrapped, ok := record.(Record)
	return wrapped.Message, ok
}

// Of gives the value of anything that a message's field reads as.
func Of(field any) executive.Value {
	switch v := field.(type) {
	case bool:
		return executive.Bool(v)
	case int64:
		return executive.Int(v)
	case uint64:
		return unsigned(v)
	case float64:
		return executive.Float(v)
	case string:
		return executive.String(v)
	case *msgs.Message:
		return record(v)
	case []bool:
		return listOf(v, executive.Bool)
	case []int8:
		return listOf(v, signed)
	case []int16:
		return listOf(v, signed)
	case []int32:
		return listOf(v, signed)
	case []int64:
		return listOf(v, signed)
	case []uint8:
		return listOf(v, unsigned)
	case []uint16:
		return listOf(v, unsigned)
	case []uint32:
		return listOf(v, unsigned)
	case []uint64:
		return listOf(v, unsigned)
	case []float32:
		return listOf(v, func(x float32) executive.Value { return executive.Float(float64(x)) })
	case []float64:
		return listOf(v, executive.Float)
	case []string:
		return listOf(v, executive.String)
	case []*msgs.Message:
		return listOf(v, record)
	}
	return executive.Value{}
}

func record(m *msgs.Message) executive.Value { return executive.RecordValue(Record{m}) }

func signed[T int8 | int16 | int32 | int64](n T) executive.Value { return executive.Int(int64(n)) }

// unsigned prefers a signed value, which is what a script's own numbers are.
func unsigned[T uint8 | uint16 | uint32 | uint64](n T) executive.Value {
	if int64(n) < 0 {
		return executive.Uint(uint64(n))
	}
	return executive.Int(int64(n))
}

type list[T any] struct {
	items []T
	value func(T) executive.Value
}

func listOf[T any](items []T, value func(T) executive.Value) executive.Value {
	return executive.ListValue(&list[T]{items, value})
}

func (l *list[T]) Len() int                    { return len(l.items) }
func (l *list[T]) Index(i int) executive.Value { return l.value(l.items[i]) }
