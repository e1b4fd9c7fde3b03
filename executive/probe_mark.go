package executive

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// Mark is a Probe's snapshot. It holds only what differs from a new machine.
//
// Deprecated: Only the verifier needs this. It keeps working; to verify a mission, call bridge.Verify.
type Mark struct {
	statuses []statusRange
	words    []indexed[uint64]
	slots    []indexed[Value]
	entries  []indexed[value.Entry]
	timers   []timer
	seen     []uint64
}

// statusRange is some nodes side by side in Machine.contexts that have one status.
type statusRange struct {
	from, to int32
	status   Status
}

type indexed[T any] struct {
	index int32
	item  T
}

// gather lists the nodes that are not Idle. None is below an Idle node.
func (p *Probe) gather() []statusRange {
	p.active = p.active[:0]
	p.gatherAmong(0, 1)
	for next := 0; next < len(p.active); next++ {
		if s := p.active[next]; !s.status.Finished() {
			for place := s.from; place < s.to; place++ {
				n := p.m.contexts[place].node
				p.gatherAmong(n.firstChild, n.firstChild+n.children)
			}
		}
	}
	return p.active
}

func (p *Probe) gatherAmong(from, end int32) {
	contexts := p.m.contexts[:end]
	for to := from; from < end; from = to {
		status := contexts[from].status
		for to < end && contexts[to].status == status {
			to++
		}
		if status != Idle {
			p.active = append(p.active, statusRange{from, to, status})
		}
	}
}

func (p *Probe) setStatus(s statusRange, status Status) {
	contexts := p.m.contexts[s.from:s.to]
	for i := range contexts {
		contexts[i].status = status
	}
}

// words is the nodes' plain data, which NewMachine has padded to whole words.
func (p *Probe) words() []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(p.m.state))), (len(p.m.state)+7)/8)
}

// Mark saves the machine between ticks.
func (p *Probe) Mark() *Mark {
	m := p.m
	mark := &Mark{statuses: slices.Clone(p.gather()), seen: slices.Clone(m.seen)}
	for i, word := range p.words() {
		if word != 0 {
			mark.words = append(mark.words, indexed[uint64]{int32(i), word})
		}
	}
	for _, i := range p.filled {
		if !m.slots[i].IsNone() {
			mark.slots = append(mark.slots, indexed[Value]{int32(i), m.slots[i]})
		}
	}
	p.grow()
	for _, i := range p.kept {
		if p.touched(i) {
			mark.entries = append(mark.entries, indexed[value.Entry]{i, m.env.Entries[i]})
		}
	}
	for _, t := range m.timers {
		if t.phase != timerStopped {
			mark.timers = append(mark.timers, t)
		}
	}
	return mark
}

// Restore returns the machine to a Mark.
func (p *Probe) Restore(mark *Mark) {
	m := p.m
	// What the two have in common needs no writing.
	now, same := p.gather(), 0
	for same < min(len(now), len(mark.statuses)) && now[same] == mark.statuses[same] {
		same++
	}
	for _, s := range now[same:] {
		p.setStatus(s, Idle)
	}
	for _, s := range mark.statuses[same:] {
		p.setStatus(s, s.status)
	}
	words := p.words()
	clear(words)
	for _, word := range mark.words {
		words[word.index] = word.item
	}
	for _, i := range p.filled {
		m.slots[i] = Value{}
	}
	for _, slot := range mark.slots {
		m.slots[slot.index] = slot.item
	}
	p.grow()
	for _, i := range p.kept {
		m.env.Entries[i] = p.entries[i].initial
	}
	for _, entry := range mark.entries {
		m.env.Entries[entry.index] = entry.item
	}
	for i := range m.timers {
		m.timers[i] = timer{index: int32(i)}
	}
	for _, t := range mark.timers {
		m.timers[t.index] = t
	}
	m.requeue()
	copy(m.seen, mark.seen)
	m.failed = nil
}

// AppendKey is Machine.AppendKey without deadlines, and without the entries that nothing reads.
func (p *Probe) AppendKey(key []byte) []byte {
	m := p.m
	// Each list is of indexes from 1 with their items, and ends with a 0.
	at := func(index int) { key = binary.AppendUvarint(key, uint64(index)+1) }
	for _, s := range p.gather() {
		at(int(s.from))
		key = append(binary.AppendUvarint(key, uint64(s.to-s.from)), byte(s.status))
	}
	key = append(key, 0)
	for i, word := range p.words() {
		if word != 0 {
			at(i)
			key = binary.AppendUvarint(key, word)
		}
	}
	key = append(key, 0)
	for _, i := range p.filled {
		if !m.slots[i].IsNone() {
			at(i)
			key = value.Append(key, m.slots[i], p.digest)
		}
	}
	key = append(key, 0)
	p.grow()
	for _, i := range p.kept {
		if entry := m.env.Entries[i]; p.changed(i) {
			at(int(i))
			key = append(appendEntry(key, entry, nil), byte(value.KindsOf(entry.Value)))
		}
	}
	key = append(key, 0)
	for i, t := range m.timers {
		if t.phase != timerStopped {
			at(i)
			key = append(key, byte(t.phase))
		}
	}
	return m.appendWatches(append(key, 0))
}
