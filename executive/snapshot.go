package executive

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// Snapshot is all that a machine would carry into its next tick. It is
// immutable, and fits any machine of the same Program.
type Snapshot struct {
	program  *Program
	now      time.Duration
	woken    bool
	statuses []Status
	state    []byte
	entries  []value.Entry
	late     []lateEntry
	slots    []Value
	seen     []uint64
	timers   []timer
}

type lateEntry struct {
	home  address
	entry value.Entry
}

// Snapshot copies the machine's state. Records and lists are shared, since they never change.
func (m *Machine) Snapshot() *Snapshot {
	s := &Snapshot{
		program: m.program, now: m.now, woken: m.woken,
		statuses: make([]Status, len(m.contexts)),
		state:    slices.Clone(m.state),
		entries:  slices.Clone(m.env.Entries[:len(m.program.entries)]),
		late:     m.lateEntries(),
		slots:    slices.Clone(m.slots),
		seen:     slices.Clone(m.seen),
		timers:   slices.Clone(m.timers),
	}
	for i := range m.contexts {
		s.statuses[i] = m.contexts[i].status
	}
	for i := range s.timers {
		s.timers[i].queued = 0
	}
	return s
}

// lateEntries is in an order that does not depend on the machine's past.
func (m *Machine) lateEntries() []lateEntry {
	var list []lateEntry
	for home, index := range m.late {
		if entry := m.env.Entries[index]; entry.Exists {
			list = append(list, lateEntry{home, entry})
		}
	}
	slices.SortFunc(list, func(a, b lateEntry) int {
		return cmp.Or(cmp.Compare(a.home.scope, b.home.scope), strings.Compare(a.home.name, b.home.name))
	})
	return list
}

// Restore returns the machine to a snapshot, and forgets any fault. It halts
// nothing, and the observer is not told.
func (m *Machine) Restore(s *Snapshot) error {
	if s.program != m.program {
		return errors.New("the snapshot is of another program")
	}
	m.now, m.woken, m.failed = s.now, s.woken, nil
	for i, status := range s.statuses {
		m.contexts[i].status = status
	}
	copy(m.state, s.state)
	copy(m.slots, s.slots)
	copy(m.seen, s.seen)
	m.env.Entries = append(m.env.Entries[:0], s.entries...)
	// Scripts compiled while running hold the indexes of late entries, so they go too.
	clear(m.late)
	clear(m.scripts)
	for _, late := range s.late {
		index := m.addLate(late.home)
		m.env.Entries[index] = late.entry
	}
	copy(m.timers, s.timers)
	m.requeue()
	return nil
}

// Equal compares two snapshots of one Program by content.
func (s *Snapshot) Equal(t *Snapshot) bool {
	sameEntry := func(a, b value.Entry) bool {
		return a.Writes == b.Writes && a.Type == b.Type && a.Exists == b.Exists && a.Value.Equal(b.Value)
	}
	return s.program == t.program && s.now == t.now && s.woken == t.woken &&
		slices.Equal(s.statuses, t.statuses) && bytes.Equal(s.state, t.state) &&
		slices.Equal(s.seen, t.seen) && slices.Equal(s.timers, t.timers) &&
		slices.EqualFunc(s.slots, t.slots, Value.Equal) && slices.EqualFunc(s.entries, t.entries, sameEntry) &&
		slices.EqualFunc(s.late, t.late, func(a, b lateEntry) bool { return a.home == b.home && sameEntry(a.entry, b.entry) })
}

// AppendKey appends bytes that stand for the machine's state in a model
// checker. Two machines of one Program with equal keys tick alike, apart from a
// shift in time. In place of deadlines the key has the time left, and in place
// of write counters whether each Watch would fire, unless the tree also removes
// entries. It leaves out Woken, and is not a stored format.
//
// Deprecated: Only the verifier needs this. It keeps working; to verify a mission, call bridge.Verify.
func (m *Machine) AppendKey(key []byte) []byte {
	start := len(key)
	key = slices.Grow(key, len(m.contexts))[:start+len(m.contexts)]
	for i := range m.contexts {
		key[start+i] = byte(m.contexts[i].status)
	}
	key = append(key, m.state...)
	for _, t := range m.timers {
		key = append(key, byte(t.phase))
		if t.phase == timerPending {
			key = binary.AppendVarint(key, int64(t.deadline-m.now))
		}
	}
	key = m.appendWatches(key)
	for _, v := range m.slots {
		key = value.Append(key, v, nil)
	}
	for _, entry := range m.env.Entries[:len(m.program.entries)] {
		key = appendEntry(key, entry, nil)
	}
	late := m.lateEntries()
	key = binary.AppendUvarint(key, uint64(len(late)))
	for _, l := range late {
		key = appendEntry(appendAddress(key, l.home), l.entry, nil)
	}
	return key
}

func (m *Machine) appendWatches(key []byte) []byte {
	for i := range m.seen {
		key = append(key, byteOf(Watch{i}.pending(m)))
		if m.program.removes {
			// A removed entry counts from 0 again, and may meet the count last seen.
			key = binary.AppendUvarint(binary.AppendUvarint(key, m.seen[i]), m.env.Entries[m.program.watches[i]].Writes)
		}
	}
	return key
}

func byteOf(b bool) byte {
	if b {
		return 1
	}
	return 0
}
