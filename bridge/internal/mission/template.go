package mission

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Template is a message, or a part of one, with {key} in place of some values.
// It is a key, a literal, a list of Parts, or Parts that go by Names.
type Template struct {
	Field   msgs.Field
	Key     Text
	Literal executive.Value
	IsList  bool
	Names   []string
	Parts   []Template
	// Written is how the file has a Literal that would be long in full.
	Written string
}

// ReadTemplate reads a message and checks all that is not a key. An absent value gives the defaults.
func ReadTemplate(n yamlfile.Node, t *msgs.Type) Template {
	if n.IsNull() {
		return Template{Field: values.Whole(t)}
	}
	return readTemplate(n, values.Whole(t))
}

func readTemplate(n yamlfile.Node, field msgs.Field) Template {
	t := Template{Field: field}
	if key, ok := keyIn(n); ok {
		t.Key = key
		return t
	}
	switch {
	case n.IsMapping() && takesFill(field):
		return readFilled(n, field)
	case n.IsMapping():
		entries := n.Entries()
		if len(entries) == 0 && (field.Type == nil || field.Shape != msgs.Scalar) {
			n.Errorf("leave it out to keep its default", "%s is a %s, not a mapping", field.Name, field.TypeName())
		}
		for _, entry := range entries {
			t.Names = append(t.Names, entry.Name)
		}
		for _, entry := range entries {
			member, err := values.Member(field, entry.Name, t.Names)
			if err != nil {
				Blame(entry.Key, err)
				t.Parts = append(t.Parts, Template{})
				continue
			}
			t.Parts = append(t.Parts, readTemplate(entry.Value, member))
		}
	case n.IsList() && field.Shape == msgs.Scalar:
		n.Errorf("remove the brackets", "%s is a %s, not a list", field.Name, field.TypeName())
	case n.IsList():
		t.IsList = true
		items := n.List()
		checkLength(n, field, len(items))
		for _, item := range items {
			t.Parts = append(t.Parts, readTemplate(item, field.Element()))
		}
	case n.IsBool() && field.Kind != msgs.KindBool && !field.Kind.IsText():
		n.Errorf("compare it with the type's definition", "%s is a %s, not true or false", field.Name, field.TypeName())
	default:
		text, ok := n.Scalar()
		t.Literal = n.Value()
		if field.Kind.IsText() {
			t.Literal = executive.String(text)
		}
		if _, err := values.Convert(field, t.Literal, 0); ok && err != nil {
			Blame(n, err)
		}
	}
	return t
}

func checkLength(n yamlfile.Node, field msgs.Field, length int) {
	if field.Shape == msgs.Array && length != field.Length || field.Shape == msgs.BoundedSequence && length > field.Length {
		n.Errorf("count them again", "%s is a %s, and cannot hold %d items", field.Name, field.TypeName(), length)
	}
}

// lookup matches a key such as rooms[room].pose, with its two names.
var lookup = regexp.MustCompile(`^(@?[A-Za-z_]\w*)\[(@?[A-Za-z_]\w*)\](\.\w+)*$`)

// IsLookup tells a key that picks a value from a mapping or a list.
func (t *Template) IsLookup() bool { return lookup.MatchString(t.Key.Value) }

// Reads lists the ports or entries that a key reads.
func (t *Template) Reads() []string {
	if match := lookup.FindStringSubmatch(t.Key.Value); match != nil {
		return match[1:3]
	}
	return []string{t.Key.Value}
}

// Fill gives the template's value, with each key's from read.
func (t *Template) Fill(read func(key *Template) executive.Value) executive.Value {
	switch {
	case t.Key.Value != "":
		return read(t)
	case !t.Literal.IsNone():
		return t.Literal
	case t.IsList:
		items := make([]executive.Value, len(t.Parts))
		for i := range t.Parts {
			items[i] = t.Parts[i].Fill(read)
		}
		return executive.NewList(items...)
	}
	fields := make(map[string]executive.Value, len(t.Parts))
	for i := range t.Parts {
		fields[t.Names[i]] = t.Parts[i].Fill(read)
	}
	return executive.NewRecord(fields)
}

// keyIn reads "{key}". Without its quotes YAML takes that for a mapping, but it can mean nothing else.
func keyIn(n yamlfile.Node) (Text, bool) {
	if n.IsMapping() {
		entries := n.Entries()
		if len(entries) != 1 || !entries[0].Value.IsNull() {
			return Text{}, false
		}
		// YAML parses {key} and {key:} alike. Only the column tells that the second is a field with no value.
		name, width := entries[0].Name, entries[0].Value.Position().Column-n.Position().Column
		return Text{name, n.Position()}, width == 1+utf8.RuneCountInString(name) && entries[0].Key.Position() != n.Position() && !strings.Contains(name, ":")
	}
	if n.IsList() || n.IsNull() {
		return Text{}, false
	}
	text, _ := n.Scalar()
	inner, opens := strings.CutPrefix(strings.TrimSpace(text), "{")
	inner, closes := strings.CutSuffix(inner, "}")
	inner = strings.TrimSpace(inner)
	return Text{inner, n.Position()}, opens && closes && inner != "" && !strings.ContainsAny(inner, `{}":, `)
}

// readOutputs reads where the fields of a message go. Fields nest, or are joined by dots.
func readOutputs(n yamlfile.Node, t *msgs.Type, path string) []Output {
	if key, ok := keyIn(n); ok {
		return []Output{{Path: path, Key: key, From: t}}
	}
	if !n.IsMapping() {
		if path != "" || !n.IsNull() {
			n.Errorf(`write the key in braces, as in "{remaining}"`, "a field can only be copied to a key")
		}
		return nil
	}
	var outputs []Output
	for _, entry := range n.Entries() {
		inner := strings.TrimPrefix(path+"."+entry.Name, ".")
		if _, err := t.Field(inner); err != nil && !values.IsCoordinate(t, inner) {
			Blame(entry.Key, err)
			continue
		}
		outputs = append(outputs, readOutputs(entry.Value, t, inner)...)
	}
	return outputs
}
