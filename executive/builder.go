package executive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// Builder is what a build function knows of its node. It is valid only during
// the call. An attribute that the function does not ask for is a load error.
type Builder struct {
	compiler     *compiler
	id           NodeID
	node         *node
	asked        []string
	anyAttribute bool
	onEnd        []func(*Context, Status)
}

func (b *Builder) build(id NodeID) {
	n := &b.compiler.program.nodes[id]
	b.id, b.node, b.asked, b.anyAttribute = id, n, b.asked[:0], false
	n.traits = n.definition.Traits
	n.behavior = n.definition.build(b)
	for _, end := range b.onEnd {
		n.behavior = n.followedBy(end)
	}
	b.onEnd = nil
	n.built = int32(len(n.entries))
	if n.tick == nil && b.compiler.errors == 0 {
		b.Errorf("set Behavior.Tick in its build function", "%s has no behavior", b.ID())
	}
	for i := range n.element.Attributes {
		switch a := &n.element.Attributes[i]; {
		case strings.HasPrefix(a.Name, "_"):
			b.condition(a)
		case xmltree.IsPortName(a.Name) && a.Value != "" && !b.anyAttribute && !slices.Contains(b.asked, a.Name):
			hint := "it has no ports"
			if len(b.asked) > 0 {
				hint = cmp.Or(Suggest(a.Name, b.asked), "its ports are "+strings.Join(b.asked, ", "))
			}
			if slices.Contains(engineAttributes(), "_"+a.Name) {
				hint = `did you mean "_` + a.Name + `"?`
			}
			// BehaviorTree.CPP passes over a name with a dot.
			b.reportAt(a, strings.Contains(a.Name, "."), hint, "%s has no port %q", b.ID(), a.Name)
		}
	}
}

// Node gives the node's number in the Program.
func (b *Builder) Node() NodeID { return b.id }

// Host gives CompileOptions.Host.
func (b *Builder) Host() any { return b.compiler.options.Host }

// OnEnd has a function called after each run of the node: with the result of a tick
// that is not Running, and with Idle after a halt, even one in which the node panics.
func (b *Builder) OnEnd(end func(c *Context, result Status)) { b.onEnd = append(b.onEnd, end) }

// ID gives the type of node.
func (b *Builder) ID() string { return b.node.id() }

// Name gives the name attribute, or else the ID.
func (b *Builder) Name() string { return b.node.name() }

// Children counts the node's children.
func (b *Builder) Children() int { return int(b.node.children) }

// Attribute gives an attribute's text, and makes its name a known one.
func (b *Builder) Attribute(name string) (text string, ok bool) {
	if a := b.ask(name); a != nil {
		return a.Value, true
	}
	return "", false
}

// Attributes lists all that may be ports, and makes any name a known one.
func (b *Builder) Attributes() []Attribute {
	b.anyAttribute = true
	return slices.DeleteFunc(attributesOf(b.node.element), func(a Attribute) bool { return !xmltree.IsPortName(a.Name) })
}

// OmitEmpty takes an attribute that is empty as left out, since Groot saves each unused port so.
// Call it before reading a port for which "" is no value. In, Required and Out call it, but not for text.
func (b *Builder) OmitEmpty(name string) {
	if a := b.node.element.Find(name); a != nil && a.Value == "" {
		e := b.ownElement()
		e.Attributes = slices.DeleteFunc(e.Attributes, func(a xmltree.Attribute) bool { return a.Name == name })
	}
}

// asOutput puts the attribute of an output in format 4's form. In format 3 it names an entry with or without braces.
func (b *Builder) asOutput(name string) {
	b.OmitEmpty(name)
	if a := b.node.element.Find(name); a != nil && isBare(*a) && (b.node.element.Format3 || a.Value == "=") {
		b.ownElement().Find(name).Value = "{" + a.Value + "}"
	}
}

// ownElement gives the node a copy of its element to change, since the document's is shared.
func (b *Builder) ownElement() *xmltree.Element {
	own := *b.node.element
	own.Attributes = slices.Clone(own.Attributes)
	b.node.element = &own
	return &own
}

// Errorf reports a load error at the node. The hint may be empty.
func (b *Builder) Errorf(hint, format string, args ...any) {
	b.compiler.errorf(b.node.element, hint, format, args...)
}

// Warnf reports a warning at the node. The hint may be empty.
func (b *Builder) Warnf(hint, format string, args ...any) {
	b.compiler.warnf(b.node.element, hint, format, args...)
}

func (b *Builder) reportAt(a *xmltree.Attribute, warning bool, hint, format string, args ...any) {
	b.compiler.add(diagnose(b.node.element.File, a.Position, warning, hint, format, args...))
}

func (b *Builder) ask(name string) *xmltree.Attribute {
	if !slices.Contains(b.asked, name) {
		b.asked = append(b.asked, name)
	}
	return b.node.element.Find(name)
}

// declare records a port, and returns its attribute if the node has one.
func (b *Builder) declare(port Port) *xmltree.Attribute {
	if !slices.ContainsFunc(b.node.ports, func(p Port) bool { return p.Name == port.Name }) {
		b.node.ports = append(b.node.ports, port)
	}
	a := b.ask(port.Name)
	if a == nil && port.Required {
		b.Errorf("add "+port.Name+`="...": `+port.Doc, "%s needs its port %q", b.ID(), port.Name)
	}
	return a
}

// Slot is a Value that the engine keeps for a node, and includes in snapshots.
type Slot struct{ index int }

// Slot gives the node a new slot, which at first holds nothing.
func (b *Builder) Slot() Slot {
	b.compiler.program.slots++
	return Slot{b.compiler.program.slots - 1}
}

// Get reads the slot.
func (s Slot) Get(c *Context) Value { return c.machine.slots[s.index] }

// Set writes the slot.
func (s Slot) Set(c *Context, v Value) {
	if probe := c.machine.probe; probe != nil {
		probe.fill(s.index)
	}
	c.machine.slots[s.index] = v
}
