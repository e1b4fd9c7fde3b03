package executive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// snapshotFormat starts each encoded snapshot. Its last byte is the version.
const snapshotFormat = "ESPS\x01"

// Codec stores the records and lists that its owner knows, such as messages.
// The others are stored field by field, and come back as NewRecord and NewList make them.
type Codec struct {
	// Encode returns false for a value that is not its own.
	Encode func(v Value) ([]byte, bool)
	Decode func(data []byte) (Value, error)
}

// Encode serialises the snapshot. The zero Codec is valid. The nodes' states
// are in the byte order of this computer.
func (s *Snapshot) Encode(codec Codec) []byte {
	out := append([]byte(snapshotFormat), s.program.fingerprint()...)
	out = append(binary.AppendUvarint(out, uint64(s.now)), byteOf(s.woken))
	for _, status := range s.statuses {
		out = append(out, byte(status))
	}
	out = append(out, s.state...)
	for _, t := range s.timers {
		out = binary.AppendUvarint(append(out, byte(t.phase)), uint64(t.deadline))
	}
	for _, seen := range s.seen {
		out = binary.AppendUvarint(out, seen)
	}
	for _, v := range s.slots {
		out = value.Append(out, v, codec.Encode)
	}
	for _, entry := range s.entries {
		out = binary.AppendUvarint(appendEntry(out, entry, codec.Encode), entry.Writes)
	}
	out = binary.AppendUvarint(out, uint64(len(s.late)))
	for _, l := range s.late {
		out = binary.AppendUvarint(appendEntry(appendAddress(out, l.home), l.entry, codec.Encode), l.entry.Writes)
	}
	return out
}

func appendEntry(out []byte, entry value.Entry, encode func(Value) ([]byte, bool)) []byte {
	return value.Append(append(out, byteOf(entry.Exists), byte(entry.Type)), entry.Value, encode)
}

func appendAddress(out []byte, home address) []byte {
	return value.AppendText(binary.AppendUvarint(out, uint64(home.scope)), home.name)
}

// DecodeSnapshot reads what Snapshot.Encode wrote for this program, or for
// another compiled from the same tree, nodes and keys.
func (p *Program) DecodeSnapshot(data []byte, codec Codec) (*Snapshot, error) {
	data, ok := bytes.CutPrefix(data, []byte(snapshotFormat))
	if !ok {
		return nil, errors.New("the data is not a snapshot of version 1")
	}
	data, ok = bytes.CutPrefix(data, p.fingerprint())
	if !ok {
		return nil, errors.New("the snapshot is of another tree, or of other nodes")
	}
	r := value.Reader{Data: data, Decode: codec.Decode}
	s := &Snapshot{program: p, now: time.Duration(r.Uint()), woken: r.Below(2) == 1}
	for range p.nodes {
		s.statuses = append(s.statuses, Status(r.Below(int(dormant)+1)))
	}
	s.state = slices.Clone(r.Bytes(uint64(p.stateBytes)))
	for i := range p.timers {
		s.timers = append(s.timers, timer{
			index: int32(i), phase: timerPhase(r.Below(int(timerExpired) + 1)), deadline: time.Duration(r.Uint()),
		})
	}
	for range p.watches {
		s.seen = append(s.seen, r.Uint())
	}
	for range p.slots {
		s.slots = append(s.slots, r.Value())
	}
	for range p.entries {
		s.entries = append(s.entries, readEntry(&r))
	}
	for range r.Below(maxLateEntries + 1) {
		s.late = append(s.late, lateEntry{address{int32(r.Below(len(p.scopes))), r.Text()}, readEntry(&r)})
	}
	if err := r.Finish(); err != nil {
		return nil, fmt.Errorf("reading the snapshot: %w", err)
	}
	return s, nil
}

func readEntry(r *value.Reader) value.Entry {
	return value.Entry{
		Exists: r.Below(2) == 1, Type: Type(r.Below(int(TypeStatus) + 1)), Value: r.Value(), Writes: r.Uint(),
	}
}

// fingerprint hashes all that decides where things are in a snapshot.
func (p *Program) fingerprint() []byte {
	p.hashed.Do(func() {
		hash := fnv.New64a()
		fmt.Fprintln(hash, binary.NativeEndian.Uint16([]byte{1, 0}), p.slots, p.timers, p.watches)
		for i := range p.nodes {
			n := &p.nodes[i]
			fmt.Fprintln(hash, n.definition.ID, n.definition.size, n.children)
		}
		for i, s := range p.scopes {
			for _, name := range slices.Sorted(maps.Keys(s.entries)) {
				fmt.Fprintln(hash, i, name, s.entries[name])
			}
		}
		p.hash = hash.Sum(nil)
	})
	return p.hash
}
