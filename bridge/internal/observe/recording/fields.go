package recording

import (
	"iter"
	"reflect"
	"slices"
	"sync"
)

// taggedField is a field of a struct, or of a struct that is embedded in it without a tag.
type taggedField struct {
	// tag is empty if the field has none.
	tag   string
	index []int
}

// taggedFields holds the list for each type, since reading tags for each event would slow a replay.
var taggedFields sync.Map

func fieldsOf(t reflect.Type) (list []taggedField) {
	if known, ok := taggedFields.Load(t); ok {
		return known.([]taggedField)
	}
	for field := range t.Fields() {
		switch tag := field.Tag.Get("json"); {
		case tag == "" && field.Anonymous:
			for _, inner := range fieldsOf(field.Type) {
				list = append(list, taggedField{inner.tag, slices.Concat(field.Index, inner.index)})
			}
		case tag != "-":
			list = append(list, taggedField{tag, field.Index})
		}
	}
	taggedFields.Store(t, list)
	return list
}

// storedFields yields a struct's fields by their tags.
func storedFields(v reflect.Value) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for _, field := range fieldsOf(v.Type()) {
			if !yield(field.tag, v.FieldByIndex(field.index)) {
				return
			}
		}
	}
}

// storedField finds a struct's field by its stored name. The result is not valid if there is none.
func storedField(v reflect.Value, name string) reflect.Value {
	untagged := false
	for _, field := range fieldsOf(v.Type()) {
		switch field.tag {
		case "":
			untagged = true
		case name:
			return v.FieldByIndex(field.index)
		}
	}
	if untagged {
		// Only the frozen types of version 1 have no tags.
		for field, value := range v.Fields() {
			if field.Name == name {
				return value
			}
		}
	}
	return reflect.Value{}
}
