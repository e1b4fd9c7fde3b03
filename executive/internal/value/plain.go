package value

import (
	"maps"
	"slices"
)

// NewRecord copies fields into a record whose names are sorted.
func NewRecord(fields map[string]Value) Value {
	return OfRecord(&plainRecord{names: slices.Sorted(maps.Keys(fields)), fields: maps.Clone(fields)})
}

// NewList copies items into a list.
func NewList(items ...Value) Value { return OfList(&plainList{slices.Clone(items)}) }

type plainRecord struct {
	names  []string
	fields map[string]Value
}

func (r *plainRecord) Names() []string { return r.names }

func (r *plainRecord) Field(name string) (Value, bool) {
	v, ok := r.fields[name]
	return v, ok
}

type plainList struct{ items []Value }

func (l *plainList) Len() int          { return len(l.items) }
func (l *plainList) Index(i int) Value { return l.items[i] }
