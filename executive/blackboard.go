package executive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// BlackboardEntry is an entry that holds a value.
type BlackboardEntry struct {
	// SubTree is the node whose blackboard has the entry, or NoNode for the main tree's.
	SubTree NodeID
	Key     string
	Value   Value
}

// Get reads an entry of the main tree's blackboard. It gives nothing if there is none.
func (m *Machine) Get(key string) Value {
	if _, entry := m.locate(0, key); entry >= 0 {
		return m.env.Entries[entry].Value
	}
	return Value{}
}

// Set writes an entry of the main tree's blackboard, as Key.Set does.
func (m *Machine) Set(key string, v Value) error {
	entry, err := m.reserve(0, key)
	if err == nil {
		err = m.env.Entries[entry].Store(v, m.env.Reading)
	}
	if err != nil {
		return fmt.Errorf("writing {%s}: %w", key, err)
	}
	return nil
}

// Blackboard lists the entries that hold a value: the main tree's first, each tree's by key.
func (m *Machine) Blackboard() []BlackboardEntry {
	var list []BlackboardEntry
	add := func(home address, entry int32) {
		if v := m.env.Entries[entry].Value; !v.IsNone() {
			list = append(list, BlackboardEntry{m.program.scopes[home.scope].owner, home.name, v})
		}
	}
	for i := range m.program.scopes {
		for name, entry := range m.program.scopes[i].entries {
			add(address{int32(i), name}, entry)
		}
	}
	for home, entry := range m.late {
		add(home, entry)
	}
	slices.SortFunc(list, func(a, b BlackboardEntry) int {
		return cmp.Or(cmp.Compare(a.SubTree, b.SubTree), strings.Compare(a.Key, b.Key))
	})
	return list
}

func (m *Machine) locate(from int32, key string) (address, int32) {
	home, entry := m.program.locate(from, key)
	if entry < 0 {
		if late, ok := m.late[home]; ok {
			return home, late
		}
	}
	return home, entry
}

// reserve is Program.reserve for a key that the tree's text does not name.
func (m *Machine) reserve(from int32, key string) (int32, error) {
	home, entry := m.locate(from, key)
	switch {
	case entry >= 0:
		return entry, nil
	case len(m.late) >= maxLateEntries:
		return 0, fmt.Errorf("more than %d blackboard keys were made up while running", maxLateEntries)
	}
	return m.addLate(home), nil
}

func (m *Machine) addLate(home address) int32 {
	if m.late == nil {
		m.late = map[address]int32{}
	}
	m.late[home] = int32(len(m.env.Entries))
	m.env.Entries = append(m.env.Entries, value.Entry{})
	return m.late[home]
}
