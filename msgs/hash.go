package msgs

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Hash returns the type's RIHS01 hash, as ROS 2 announces it from Iron on. It
// covers the names and types of all fields, but no constant or default.
func (t *Type) Hash() string {
	t.hashOnce.Do(func() { t.hash = fmt.Sprintf("RIHS01_%x", sha256.Sum256([]byte(t.Description()))) })
	return t.hash
}

// Description returns the JSON that Hash covers: a type_description_interfaces/TypeDescription with no defaults.
func (t *Type) Description() string {
	var referenced []string
	for _, nested := range t.dependencies() {
		referenced = append(referenced, nested.description())
	}
	// The spacing and order of this JSON are part of the hash.
	return fmt.Sprintf(`{"type_description": %s, "referenced_type_descriptions": [%s]}`,
		t.description(), strings.Join(referenced, ", "))
}

// dependencies lists each type that t reaches once, sorted by name.
func (t *Type) dependencies() []*Type {
	found := map[string]*Type{}
	var visit func(*Type)
	visit = func(parent *Type) {
		for i := range parent.Fields {
			if nested := parent.Fields[i].Type; nested != nil && found[nested.Name] == nil {
				found[nested.Name] = nested
				visit(nested)
			}
		}
	}
	visit(t)
	return slices.SortedFunc(maps.Values(found), func(a, b *Type) int { return strings.Compare(a.Name, b.Name) })
}

func (t *Type) description() string {
	const boundedStringOffset, shapeOffset = 4, 48
	fields := t.Fields
	if len(fields) == 0 {
		fields = []Field{{Name: "structure_needs_at_least_one_member", Kind: KindUint8}}
	}
	described := make([]string, len(fields))
	for i, f := range fields {
		id, nested := kinds[f.Kind].id+shapeOffset*int(f.Shape), ""
		if f.StringBound > 0 {
			id += boundedStringOffset
		}
		if f.Type != nil {
			nested = f.Type.Name
		}
		described[i] = fmt.Sprintf(
			`{"name": %q, "type": {"type_id": %d, "capacity": %d, "string_capacity": %d, "nested_type_name": %q}}`,
			f.Name, id, f.Length, f.StringBound, nested)
	}
	return fmt.Sprintf(`{"type_name": %q, "fields": [%s]}`, t.Name, strings.Join(described, ", "))
}
