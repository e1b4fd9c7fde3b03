package executive

import (
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// Default declares a port, and gives the node this attribute if it has none, or an empty one.
// Call it before reading the port.
func (b *Builder) Default(name, text string) {
	b.declare(Port{Name: name, Direction: Input | Output, Default: text})
	if b.node.element.Get(name) != "" {
		return
	}
	e := b.ownElement()
	e.Attributes = slices.DeleteFunc(e.Attributes, func(a xmltree.Attribute) bool { return a.Name == name })
	e.Attributes = append(e.Attributes, xmltree.Attribute{Position: e.Position, Name: name, Value: text})
}

// Optional declares a port that the node need not read.
func (b *Builder) Optional(name string) {
	b.declare(Port{Name: name, Direction: Input | Output, Default: "{=}"})
}

// FirstValue gives what a key holds before the first tick, unless the host sets it.
func (b *Builder) FirstValue(key Key) Value {
	if !key.isEntry {
		return key.literal
	}
	return b.compiler.program.entries[key.entry].Value
}

// Locate is Program.Locate for one of the node's keys that is no literal.
func (b *Builder) Locate(key Key) BlackboardEntry {
	return b.compiler.program.Locate(b.Node(), key.name)
}

// countDefaults tells them by their place, where no attribute can be written.
func countDefaults(e *xmltree.Element) (count int) {
	for _, a := range e.Attributes {
		if a.Position == e.Position {
			count++
		}
	}
	return count
}
