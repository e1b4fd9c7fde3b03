package executive

import (
	"bytes"
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// seenState is a machine's state at the last call of Unchanged.
type seenState struct {
	statuses []Status
	state    []byte
	entries  []value.Entry
	slots    []Value
	seen     []uint64
	timers   []timer
}

// Unchanged reports whether the machine is as it was at the last call, and nothing has read the time since.
// If one tick lay between the calls, the next will do the same, unless a timer expires or the world outside differs.
// It takes time in proportion to the whole tree.
func (m *Machine) Unchanged() bool {
	same := m.matches(&m.last)
	if !same {
		m.copyTo(&m.last)
	}
	readTime := m.readTime
	m.readTime = false
	return same && !readTime
}

func (m *Machine) matches(last *seenState) bool {
	if len(last.statuses) != len(m.contexts) || !slices.EqualFunc(last.entries, m.env.Entries, identical) {
		return false
	}
	for i := range m.contexts {
		if m.contexts[i].status != last.statuses[i] {
			return false
		}
	}
	// Only a Watch can tell that an entry was written again with the value that it had.
	for _, entry := range m.program.watches {
		if m.env.Entries[entry].Writes != last.entries[entry].Writes {
			return false
		}
	}
	return bytes.Equal(last.state, m.state) && slices.Equal(last.seen, m.seen) &&
		slices.Equal(last.timers, m.timers) && slices.EqualFunc(last.slots, m.slots, value.Identical)
}

func identical(a, b value.Entry) bool {
	return a.Type == b.Type && a.Exists == b.Exists && value.Identical(a.Value, b.Value)
}

func (m *Machine) copyTo(last *seenState) {
	last.statuses = last.statuses[:0]
	for i := range m.contexts {
		last.statuses = append(last.statuses, m.contexts[i].status)
	}
	last.state = append(last.state[:0], m.state...)
	last.entries = append(last.entries[:0], m.env.Entries...)
	last.slots = append(last.slots[:0], m.slots...)
	last.seen = append(last.seen[:0], m.seen...)
	last.timers = append(last.timers[:0], m.timers...)
}
