package executive

import (
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// Hide is Replace for a node that is left out: its halt and its pre- and post-conditions do nothing.
func (p *Probe) Hide(node NodeID, tick func(*Context) Status) {
	p.Replace(node, tick, func(*Context) {})
	p.m.context(node).node.conditions = nil
}

// Uses numbers the entries that a node may read, and those that it may write. It may do both with
// each that it names, except that it does not write through onlyRead, or read through onlyWritten.
func (p *Probe) Uses(node NodeID, onlyRead []Key, onlyWritten Key) (reads, writes []int32) {
	n := &p.m.program.nodes[node]
	unwritten := slices.Clone(n.unassigned)
	for _, key := range onlyRead {
		if key.isEntry {
			unwritten = append(unwritten, key.entry)
		}
	}
	reads = slices.DeleteFunc(slices.Clone(n.entries[:n.built]), func(entry int32) bool {
		return onlyWritten.isEntry && entry == onlyWritten.entry
	})
	// An entry is listed once for each time that the node names it.
	writes = slices.Concat(p.outputs(node), n.entries[n.built:])
	for _, entry := range unwritten {
		if at := slices.Index(writes, entry); at >= 0 {
			writes = slices.Delete(writes, at, at+1)
		}
	}
	return slices.Concat(reads, n.entries[n.built:], unwritten), writes
}

// KeepClaim makes the entries of a claim part of the state, and numbers them as Uses does.
func (p *Probe) KeepClaim(claim *Claim) (entries []int32) {
	for _, binding := range claim.bindings {
		if binding.Entry >= 0 {
			p.keep(binding.Entry)
			entries = append(entries, binding.Entry)
		}
	}
	return entries
}

// Open lets an entry start with any value. It comes before the first Mark.
func (p *Probe) Open(k Key) { p.open(k.entry) }

func (p *Probe) open(index int32) {
	entry, initial := &p.m.env.Entries[index], &p.entries[index].initial
	initial.Value = value.ArbitraryOf(value.KindsOf(initial.Value) | initial.KindsAfterStore(value.AnyKind))
	entry.Value = initial.Value
}

// CanLoosen tells whether an entry is declared as a number for good, and only its value can show a write.
func (p *Probe) CanLoosen(index int32) bool {
	program := p.m.program
	return program.entries[index].Value.IsNumber() && !program.removes && !slices.Contains(program.watches, index)
}

// Loosen is Open, and lets the entry hold any value at each read, whatever has been written. It gives its name.
func (p *Probe) Loosen(index int32) string {
	p.open(index)
	p.entries[index].loose = true
	return p.nameOf(index)
}

// IsKept tells whether an entry is part of the state. Unlike IsRead, it makes no promise.
func (p *Probe) IsKept(k Key) bool { return p.entries[k.entry].kept }

// Lacks tells whether an entry that is read is known to hold nothing of the kind of like. All numbers are one kind.
func (p *Probe) Lacks(k Key, like Value) bool {
	if !p.IsRead(k) {
		return false
	}
	held := p.m.env.Entries[k.entry].Value
	return !value.IsArbitrary(held) && held.Kind() != like.Kind() && (!held.IsNumber() || !like.IsNumber())
}

// Postpone moves every deadline out of reach, so that Postponed can tell those timers from ones started since.
func (p *Probe) Postpone() {
	for _, t := range p.m.queue {
		t.deadline = postponed
	}
	p.m.requeue()
}

// Postponed tells whether a timer has been pending ever since Postpone.
func (p *Probe) Postponed(t Timer) bool { return p.m.timers[t.index].deadline == postponed }

const postponed = 1<<63 - 2
