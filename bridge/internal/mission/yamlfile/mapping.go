package yamlfile

import (
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Entry is one key of a mapping, with its value.
type Entry struct {
	Name       string
	Key, Value Node
}

// Entries reads a mapping in the order of the file, with `<<` merged in. An
// empty value is an empty mapping.
func (n Node) Entries() []Entry {
	if !n.IsMapping() {
		if !n.IsNull() {
			n.Errorf("write 'key: value' lines, with a space after each colon", "%s must be a mapping", n.name)
		}
		return nil
	}
	var entries []Entry
	var merged []Node
	lines := map[string]int{}
	for i := 0; i < len(n.yaml.Content); i += 2 {
		key := n.file.node(n.yaml.Content[i], "a key of "+n.name)
		name := key.Text()
		value := n.file.node(n.yaml.Content[i+1], name)
		switch line, repeated := lines[name]; {
		case name == "":
		case i > 0 && value.IsNull() && splitsNumber(n.yaml.Content[i-1], n.yaml.Content[i]):
			before := n.yaml.Content[i-1].Value
			key.Errorf("write "+before+"."+name+", with a decimal point", "the comma in %s,%s ends the value", before, name)
		case key.yaml.Tag == "!!merge" && value.IsList():
			merged = append(merged, value.List()...)
		case key.yaml.Tag == "!!merge":
			merged = append(merged, value)
		case repeated:
			key.Errorf("keep one of them", "%q is already given on line %d", name, line)
		default:
			lines[name] = key.yaml.Line
			entries = append(entries, Entry{name, key, value})
		}
	}
	for _, source := range merged {
		for _, entry := range source.Entries() {
			if _, given := lines[entry.Name]; !given {
				lines[entry.Name] = entry.Key.yaml.Line
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// splitsNumber tells a decimal comma between braces: YAML reads {limit: 0,8} as limit: 0, and a key 8.
func splitsNumber(value, key *yaml.Node) bool {
	touches := value.Line == key.Line && value.Column+utf8.RuneCountInString(value.Value)+1 == key.Column
	return touches && value.Style == 0 && key.Style == 0 && value.Value != "" &&
		unicode.IsDigit(rune(value.Value[len(value.Value)-1])) && unicode.IsDigit(rune(key.Value[0]))
}

// Mapping is a mapping whose keys are fixed.
type Mapping struct {
	node    Node
	entries []Entry
}

// Mapping reads a mapping, and reports each key that is not among keys.
func (n Node) Mapping(keys ...string) Mapping {
	m := Mapping{node: n, entries: n.Entries()}
	for _, entry := range m.entries {
		if !slices.Contains(keys, entry.Name) {
			entry.Key.Errorf(Choices(entry.Name, keys), "%s has no key %q", n.name, entry.Name)
		}
	}
	return m
}

// Get gives the value of a key, which may be absent.
func (m Mapping) Get(key string) Node {
	for _, entry := range m.entries {
		if entry.Name == key {
			return entry.Value
		}
	}
	return Node{}
}

// Require is Get, and reports an absent key with an example of its value.
func (m Mapping) Require(key, example string) Node {
	value := m.Get(key)
	if !value.Present() && m.node.Present() && (m.node.IsMapping() || m.node.IsNull()) {
		m.node.Errorf(fmt.Sprintf("add it, as in '%s: %s'", key, example), "%s needs the key %q", m.node.name, key)
	}
	return value
}

// Version checks the version key against the newest that this release reads.
func (m Mapping) Version(newest int) {
	key := m.Require("version", fmt.Sprint(newest))
	if version := key.Int(newest, 1, 1000); version > newest {
		key.Errorf("upgrade Espalier", "the file has version %d, and this release reads up to %d", version, newest)
	}
}

// Has tells whether the node is a mapping with this key.
func (n Node) Has(key string) bool {
	return n.IsMapping() && slices.ContainsFunc(n.Entries(), func(entry Entry) bool { return entry.Name == key })
}
