package executive

import (
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// scope is the blackboard of the main tree or of one use of a subtree.
type scope struct {
	// owner is the SubTree node.
	owner     NodeID
	parent    int32
	autoremap bool
	remaps    map[string]string
	// entries indexes the entries that live here.
	entries map[string]int32
}

// address is where a key leads.
type address struct {
	scope int32
	name  string
}

// locate follows a key's remappings to its home. The entry is -1 if the program has none there.
func (p *Program) locate(from int32, key string) (home address, entry int32) {
	for {
		if global, ok := strings.CutPrefix(key, "@"); ok {
			from, key = 0, global
			continue
		}
		s := &p.scopes[from]
		if entry, ok := s.entries[key]; ok {
			return address{from, key}, entry
		}
		if outer, ok := s.remaps[key]; ok {
			key = outer
		} else if !s.autoremap || strings.HasPrefix(key, "_") {
			return address{from, key}, -1
		}
		from = s.parent
	}
}

// Locate says which entry a key means to a node, through every remapping.
// The Value is the entry's first, or nothing if it starts empty.
func (p *Program) Locate(node NodeID, key string) BlackboardEntry {
	home, entry := p.locate(p.nodes[node].scope, key)
	found := BlackboardEntry{SubTree: p.scopes[home.scope].owner, Key: home.name}
	if entry >= 0 {
		found.Value = p.entries[entry].Value
	}
	return found
}

// Declares tells whether a node's key has an entry from the start, even an empty one.
func (p *Program) Declares(node NodeID, key string) bool {
	_, entry := p.locate(p.nodes[node].scope, key)
	return entry >= 0 && p.entries[entry].Exists
}

// reserve gives a key its index at load. The entry does not exist until something creates it.
func (p *Program) reserve(from int32, key string) int32 {
	home, entry := p.locate(from, key)
	if entry < 0 {
		return p.addEntry(home, value.Entry{})
	}
	return entry
}

func (p *Program) addEntry(home address, entry value.Entry) int32 {
	s := &p.scopes[home.scope]
	if s.entries == nil {
		s.entries = map[string]int32{}
	}
	index := int32(len(p.entries))
	s.entries[home.name] = index
	p.entries = append(p.entries, entry)
	return index
}

// initialEntry is a value given at load. A number declares its type.
func initialEntry(v Value) value.Entry {
	entry := value.Entry{Value: v, Writes: 1, Exists: true}
	switch v.Kind() {
	case KindInt:
		entry.Type = TypeInt
	case KindFloat:
		entry.Type = TypeFloat
	}
	return entry
}
