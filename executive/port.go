package executive

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/executive/internal/value"
	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// Direction says whether a node reads a port, writes it, or both.
type Direction uint8

// The directions, which combine with |.
const (
	Input Direction = 1 << iota
	Output
)

// Port describes a port.
type Port struct {
	Name      string
	Direction Direction
	Type      Type
	Required  bool
	// Default is as XML would spell it.
	Default string
	Doc     string
	// Script marks a port that holds code.
	Script bool
}

// PortType lists the Go types of ports. A duration is written 500ms, or as a number of seconds.
type PortType interface {
	bool | int | uint | float64 | string | time.Duration | Status | Value
}

// InPort reads an attribute: a literal, which is parsed at load, or a {key}.
type InPort[T PortType] struct {
	literal T
	// key is nil for a literal.
	key      *Key
	kind     Type
	required bool
}

// In declares an input port with a default.
func In[T PortType](b *Builder, name string, fallback T, doc string) InPort[T] {
	port := Port{Name: name, Direction: Input, Type: typeOf[T](), Doc: doc}
	if v, isValue := any(fallback).(Value); !isValue || !v.IsNone() {
		port.Default = strings.Trim(fmt.Sprint(fallback), "'")
	}
	return bindInput(b, port, fallback)
}

// Required declares an input port that each node must set.
func Required[T PortType](b *Builder, name, doc string) InPort[T] {
	var zero T
	return bindInput(b, Port{Name: name, Direction: Input, Type: typeOf[T](), Required: true, Doc: doc}, zero)
}

func bindInput[T PortType](b *Builder, port Port, fallback T) InPort[T] {
	in := InPort[T]{literal: fallback, kind: port.Type, required: port.Required}
	if port.Type != TypeString && (port.Type != TypeAny || !port.Required) {
		b.OmitEmpty(port.Name)
	}
	a := b.declare(port)
	if a == nil {
		return in
	}
	if name, ok := xmltree.KeyIn(port.Name, a.Value); ok {
		key := b.typedEntry(name, port.Type)
		in.key = &key
		b.CheckFirstValue(key, func(first Value) error {
			_, err := b.Convert(port.Type, first)
			return err
		})
	} else {
		in.literal = fromValue[T](b.parseLiteral(a, port.Type))
	}
	return in
}

func (b *Builder) parseLiteral(a *xmltree.Attribute, t Type) Value {
	v, err := b.Convert(t, String(a.Value))
	if err != nil {
		cause, hint := explain(err, "write it as the port expects")
		if !value.IsMistypedNumber(String(a.Value)) {
			hint = "to read a blackboard entry, write {key}"
		}
		b.reportAt(a, false, hint, "port %q of %s: %s", a.Name, b.ID(), cause)
	} else if b.reading() == value.Lenient && (t == TypeInt || t == TypeUnsigned || t == TypeFloat) {
		read, _ := v.Float()
		if written, ok := ParseNumber(strings.Trim(a.Value, " +\t\n")); !ok || written != read && !math.IsNaN(read) {
			b.reportAt(a, true, "write just the number", "port %q of %s: %q is read as %v", a.Name, b.ID(), a.Value, v)
		}
	}
	return v
}

// typedEntry creates an empty entry, unless an earlier port or the host has declared it.
func (b *Builder) typedEntry(name string, t Type) Key {
	key := b.Entry(name)
	if entry := &b.compiler.program.entries[key.entry]; !entry.Exists {
		entry.Exists, entry.Type = true, t
	}
	return key
}

// Literal gives the port's value if that is known at load.
func (p InPort[T]) Literal() (T, bool) { return p.literal, p.key == nil }

// Key gives the entry that the port reads, if it is not a literal.
func (p InPort[T]) Key() (Key, bool) {
	if p.key == nil {
		return Key{}, false
	}
	return *p.key, true
}

// Get reads the port. An entry that is empty or does not convert is a fault.
func (p *InPort[T]) Get(c *Context) T {
	if p.key == nil {
		return p.literal
	}
	return p.mustLookup(c)
}

func (p *InPort[T]) mustLookup(c *Context) T {
	v, err := p.Lookup(c)
	if err != nil {
		c.Fault(err)
	}
	return v
}

// Lookup is Get with an error in place of the fault.
func (p *InPort[T]) Lookup(c *Context) (T, error) {
	if p.key == nil {
		return p.literal, nil
	}
	v := p.key.Get(c)
	if v.IsNone() {
		return p.literal, (*emptyEntry)(p.key)
	}
	if p.kind == TypeString {
		v = p.key.Spelled(c, v)
	} else if v.Kind() == KindString && !p.required && p.key.isLeftOut(c, v) {
		return p.literal, nil
	}
	v, err := c.Convert(p.kind, v)
	if err != nil {
		return p.literal, fmt.Errorf("reading {%s}: %w", p.key.name, err)
	}
	return fromValue[T](v), nil
}

// emptyEntry is an error that costs no allocation, since some nodes expect it on every tick.
type emptyEntry Key

func (e *emptyEntry) Error() string { return "the blackboard entry {" + e.name + "} has no value" }

// OutPort writes the entry that an attribute names.
type OutPort[T PortType] struct{ key Key }

// Out declares an output port. If a node leaves it out, what is written to it is dropped.
func Out[T PortType](b *Builder, name, doc string) OutPort[T] {
	b.asOutput(name)
	if a := b.declare(Port{Name: name, Direction: Output, Type: typeOf[T](), Doc: doc}); a != nil {
		if key, ok := xmltree.KeyIn(name, a.Value); ok {
			return OutPort[T]{b.typedEntry(key, typeOf[T]())}
		}
		b.reportAt(a, false, fmt.Sprintf(`write %s="{%s}"`, name, a.Value),
			"port %q of %s is an output, and needs a blackboard key", name, b.ID())
	}
	return OutPort[T]{}
}

// Set writes the port.
func (p OutPort[T]) Set(c *Context, v T) { p.SetValue(c, toValue(v)) }

// SetValue is Set for what is already a Value of the port's type.
func (p OutPort[T]) SetValue(c *Context, v Value) {
	if p.key.Writable() {
		p.key.Set(c, v)
	}
}

func typeOf[T PortType]() Type {
	switch any((*T)(nil)).(type) {
	case *bool:
		return TypeBool
	case *int:
		return TypeInt
	case *uint:
		return TypeUnsigned
	case *float64:
		return TypeFloat
	case *string:
		return TypeString
	case *time.Duration:
		return TypeDuration
	case *Status:
		return TypeStatus
	}
	return TypeAny
}

// fromValue unwraps a value that typeOf[T] has converted.
func fromValue[T PortType](v Value) (out T) {
	n, _ := v.Int()
	x, _ := v.Float()
	text, _ := v.Text()
	switch p := any(&out).(type) {
	case *bool:
		*p = n != 0
	case *int:
		*p = int(n)
	case *uint:
		*p = uint(n)
	case *float64:
		*p = x
	case *string:
		*p = text
	case *time.Duration:
		*p = time.Duration(math.Round(x * 1e9))
	case *Status:
		*p, _ = ParseStatus(text)
	case *Value:
		*p = v
	}
	return out
}

func toValue[T PortType](in T) (v Value) {
	switch p := any(&in).(type) {
	case *bool:
		v = value.Bool(*p)
	case *int:
		v = Int(int64(*p))
	case *uint:
		v = Uint(uint64(*p))
	case *float64:
		v = Float(*p)
	case *string:
		v = String(*p)
	case *time.Duration:
		v = Float(p.Seconds())
	case *Status:
		v = String(p.String())
	case *Value:
		v = *p
	}
	return v
}
