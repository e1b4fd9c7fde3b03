package executive

import (
	"errors"
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/script"
	"github.com/espalier-bt/espalier/executive/internal/value"
	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

type probedEntry struct {
	initial value.Entry
	kept    bool
	// relied is set once the checker has been told that the entry is never read.
	relied bool
	// values holds each value that the entry has ended a tick with.
	values  map[string]bool
	widened bool
	// loose is set if it holds any value at each read.
	loose bool
}

var errStale = errors.New("the probe is stale")

// Stale reports, once, that a node has read an entry which states so far have
// left out. That tick ended in a fault, and the search must start again.
func (p *Probe) Stale() bool {
	stale := p.stale
	p.stale = false
	return stale
}

// Keep makes the entries that a node names part of the state from the start, which saves a Stale for each.
func (p *Probe) Keep(node NodeID) {
	for _, entry := range p.m.program.nodes[node].entries {
		p.keep(entry)
	}
}

// IsRead tells whether any node reads a key. If one does so later, the probe turns Stale.
func (p *Probe) IsRead(k Key) bool {
	if !k.isEntry {
		return false
	}
	p.grow()
	entry := &p.entries[k.entry]
	entry.relied = true
	return entry.kept
}

// grow takes in the entries whose keys were made up while running.
func (p *Probe) grow() {
	for len(p.entries) < len(p.m.env.Entries) {
		p.entries = append(p.entries, probedEntry{})
		p.keep(int32(len(p.entries) - 1))
	}
}

func (p *Probe) keep(entry int32) {
	if !p.entries[entry].kept {
		p.entries[entry].kept = true
		at, _ := slices.BinarySearch(p.kept, entry)
		p.kept = slices.Insert(p.kept, at, entry)
	}
}

func (p *Probe) use(c *Context, index int32) {
	p.grow()
	if p.entries[index].loose {
		p.m.env.Entries[index].Value = p.entries[index].initial.Value
	}
	if entry := &p.entries[index]; !entry.kept {
		p.keep(index)
		if entry.relied || p.touched(index) {
			p.stale = true
			c.Fault(errStale)
		}
	}
}

func (p *Probe) touched(index int32) bool {
	now, initial := &p.m.env.Entries[index], &p.entries[index].initial
	return now.Writes != initial.Writes || now.Exists != initial.Exists || p.m.program.removes
}

// changed tells whether an entry differs from the start in a way that a read can show.
func (p *Probe) changed(index int32) bool {
	now, initial := &p.m.env.Entries[index], &p.entries[index].initial
	return p.touched(index) &&
		(now.Exists != initial.Exists || now.Type != initial.Type || !now.Value.Equal(initial.Value))
}

func (p *Probe) read(c *Context, index int32) Value {
	p.use(c, index)
	if v := p.m.env.Entries[index].Value; !value.IsArbitrary(v) {
		return v
	}
	return p.oracle.Read(c)
}

// written gives what is stored when a node writes v. What stands for a write of any value
// of v's kind also stands for there being no write. An empty v is of any kind.
func (p *Probe) written(c *Context, k Key, v Value) Value {
	if !p.oracle.Arbitrary(c, k, v) {
		return v
	}
	if v.IsNone() {
		return value.Arbitrary()
	}
	entry := &p.m.env.Entries[k.entry]
	return value.ArbitraryOf(value.KindsOf(entry.Value) | entry.KindsAfterStore(value.KindsOf(v)))
}

func (p *Probe) run(c *Context, code *script.Script, bindings []script.Binding) (Value, error) {
	for _, binding := range bindings {
		if binding.Entry >= 0 {
			p.use(c, binding.Entry)
		}
	}
	return code.RunOverArbitrary(&p.m.env, bindings, func() bool { return p.oracle.Truth(c) })
}

// GuessedTime tells whether a script has taken now() for any number.
func (p *Probe) GuessedTime() bool { return p.m.env.GuessedTime }

// Scramble makes arbitrary each entry that a node may write: all that its build
// function asked for, except through input ports, and except spared, which may be the zero Key.
func (p *Probe) Scramble(c *Context, spared Key) {
	for _, index := range p.outputs(c.id) {
		if spared.isEntry && spared.entry == index {
			// The node may have asked for the entry again, to write something else there.
			spared.isEntry = false
			continue
		}
		entry := &p.m.env.Entries[index]
		entry.Value, entry.Exists = value.Arbitrary(), true
		entry.Writes++
	}
}

func (p *Probe) outputs(id NodeID) []int32 {
	if known, ok := p.writable[id]; ok {
		return known
	}
	n := &p.m.program.nodes[id]
	list := slices.Clone(n.entries[:n.built])
	for _, port := range n.ports {
		if key, ok := xmltree.KeyIn(port.Name, n.element.Get(port.Name)); ok && port.Direction == Input {
			_, entry := p.m.program.locate(n.scope, key)
			if at := slices.Index(list, entry); at >= 0 {
				list = slices.Delete(list, at, at+1)
			}
		}
	}
	p.writable[id] = list
	return list
}

// Widen makes an entry arbitrary in place of its next new value, once it has
// had limit others, so that a counter has finitely many. It names those entries.
func (p *Probe) Widen(limit int, widened func(key string)) {
	p.grow()
	for _, index := range p.kept {
		now, entry := &p.m.env.Entries[index], &p.entries[index]
		if !p.changed(index) || now.Value.IsNone() {
			continue
		}
		p.text = value.Append(p.text[:0], now.Value, nil)
		switch {
		case entry.values[string(p.text)]:
		case len(entry.values) >= limit:
			now.Value = value.ArbitraryOf(value.KindsOf(now.Value))
			if !entry.widened {
				entry.widened = true
				widened(p.nameOf(index))
			}
		case entry.values == nil:
			entry.values = map[string]bool{string(p.text): true}
		default:
			entry.values[string(p.text)] = true
		}
	}
}

// WidenSince makes arbitrary each entry whose value has changed since a Mark. It names those entries.
func (p *Probe) WidenSince(mark *Mark, widened func(key string)) {
	p.grow()
	for _, index := range p.kept {
		now, before := &p.m.env.Entries[index], p.entries[index].initial
		if at := slices.IndexFunc(mark.entries, func(e indexed[value.Entry]) bool { return e.index == index }); at >= 0 {
			before = mark.entries[at].item
		}
		if !now.Value.IsNone() && !now.Value.Equal(before.Value) {
			now.Value = value.ArbitraryOf(value.KindsOf(now.Value))
			widened(p.nameOf(index))
		}
	}
}

func (p *Probe) nameOf(index int32) string {
	for _, scope := range p.m.program.scopes {
		for name, entry := range scope.entries {
			if entry == index {
				return name
			}
		}
	}
	for home, entry := range p.m.late {
		if entry == index {
			return home.name
		}
	}
	return ""
}
