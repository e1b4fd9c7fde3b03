package executive

import (
	"fmt"

	"github.com/espalier-bt/espalier/executive/internal/value"
	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// Key is a node's handle on a blackboard entry, or on a literal in its place.
// The zero Key reads as nothing.
type Key struct {
	name    string
	literal Value
	entry   int32
	isEntry bool
}

// Key means the node's attribute of that name, be it a literal or a {key}, and
// without one the blackboard entry of that name. The name becomes a known port.
func (b *Builder) Key(name string) Key {
	if !xmltree.IsPortName(name) && name != "name" {
		return b.Entry(name)
	}
	a := b.declare(Port{Name: name, Direction: Input | Output, Default: "{=}"})
	if a == nil {
		return b.Entry(name)
	}
	if key, ok := xmltree.KeyIn(name, a.Value); ok {
		return b.Entry(key)
	}
	return Key{name: a.Value, literal: value.Infer(a.Value)}
}

// OutputKey is Key for a port that the node writes. An empty attribute counts
// as left out, and in a file of format 3 a key needs no braces.
func (b *Builder) OutputKey(name string) Key {
	b.asOutput(name)
	return b.Key(name)
}

// Entry means the blackboard entry of that name, as the node's subtree sees it.
func (b *Builder) Entry(key string) Key {
	entry := b.compiler.program.reserve(b.node.scope, key)
	b.node.entries = append(b.node.entries, entry)
	return Key{name: key, entry: entry, isEntry: true}
}

// Name gives the name of the entry, or "" for a literal.
func (k Key) Name() string {
	if !k.isEntry {
		return ""
	}
	return k.name
}

// Literal gives the text of a literal as it was written.
func (k Key) Literal() (text string, ok bool) {
	if k.literal.IsNone() {
		return "", false
	}
	return k.name, true
}

// Writable reports whether k is an entry.
func (k Key) Writable() bool { return k.isEntry }

// Get reads the entry, which may hold nothing. A literal is a number if all of
// its text is one, and else a string.
func (k Key) Get(c *Context) Value {
	if !k.isEntry {
		return k.literal
	}
	if probe := c.machine.probe; probe != nil {
		return probe.read(c, k.entry)
	}
	return c.machine.env.Entries[k.entry].Value
}

// Spelled is for a reader of text, and takes what Get gave. While that is the number of a subtree's
// literal, it gives the text as written, such as 007. It needs CompileOptions.StrictNumbers.
func (k Key) Spelled(c *Context, v Value) Value {
	if p := c.machine.program; k.isEntry && v.IsNumber() {
		if text, ok := p.spellings[k.entry]; ok && v.Equal(p.entries[k.entry].Value) {
			return String(text)
		}
	}
	return v
}

// isLeftOut tells whether the entry still holds the "" with which Groot saves a subtree's unused port.
func (k Key) isLeftOut(c *Context, v Value) bool {
	text, isLiteral := c.machine.program.spellings[k.entry]
	return isLiteral && text == "" && v.Equal(String(""))
}

// Set writes the entry. It is a fault if k is a literal, or if the entry is
// declared as a number and v cannot be read as one.
func (k Key) Set(c *Context, v Value) {
	if !k.isEntry {
		c.Fault(fmt.Errorf("cannot write to the literal %q: write {key} in its place", k.name))
	}
	if probe := c.machine.probe; probe != nil {
		v = probe.written(c, k, v)
	}
	if err := c.machine.env.Entries[k.entry].Store(v, c.machine.env.Reading); err != nil {
		c.Fault(fmt.Errorf("writing {%s}: %w", k.name, err))
	}
}

// CopyFrom is Set with the value of another key. A new entry also takes its
// declared type. If the source holds nothing, the entry is created but not written.
func (k Key) CopyFrom(c *Context, source Key) {
	entries := c.machine.env.Entries
	fresh := k.isEntry && source.isEntry && !entries[k.entry].Exists
	if v := source.Get(c); !v.IsNone() {
		k.Set(c, v)
	}
	if fresh {
		entries[k.entry].Exists, entries[k.entry].Type = true, entries[source.entry].Type
	}
}

// Remover lets a node remove entries.
type Remover struct{}

// Remover declares that the node removes entries, which Machine.AppendKey must know.
func (b *Builder) Remover() Remover {
	b.compiler.program.removes = true
	return Remover{}
}

// Remove removes an entry, with its declared type and its count of writes.
func (Remover) Remove(c *Context, k Key) {
	if k.isEntry {
		c.machine.env.Entries[k.entry] = value.Entry{}
	}
}

// Entry is Builder.Entry for a name that is known only during a tick. It is slower.
func (c *Context) Entry(key string) Key {
	entry, err := c.machine.reserve(c.node.scope, key)
	if err != nil {
		c.Fault(err)
	}
	return Key{name: key, entry: entry, isEntry: true}
}

// Watch tells a node when an entry has been written.
type Watch struct{ index int }

// Watch starts to watch the blackboard entry of that name.
func (b *Builder) Watch(key string) Watch {
	p := b.compiler.program
	p.watches = append(p.watches, b.Entry(key).entry)
	return Watch{len(p.watches) - 1}
}

// Updated reports whether the entry was written since the last call, even with an equal value.
func (w Watch) Updated(c *Context) bool {
	m := c.machine
	updated := w.pending(m)
	if m.probe != nil && value.IsArbitrary(m.env.Entries[m.program.watches[w.index]].Value) {
		updated = m.probe.oracle.Truth(c)
	}
	if !updated {
		return false
	}
	m.seen[w.index] = m.env.Entries[m.program.watches[w.index]].Writes
	return true
}

func (w Watch) pending(m *Machine) bool {
	entry := &m.env.Entries[m.program.watches[w.index]]
	return entry.Exists && entry.Writes != m.seen[w.index]
}
