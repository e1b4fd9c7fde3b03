package nav2

import (
	"fmt"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/leaf"
	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

type fieldValues = map[string]bt.Value

// inputKind says how a port is read.
type inputKind uint8

const (
	// A required input faults if it is empty: no robot should get a guessed goal.
	required inputKind = iota
	// An optional one leaves its field out if it is empty.
	optional
	// A sole input is required, and the only item of its field.
	sole
	// pathInput must be given, but its entry may be empty.
	pathInput
	// namesInput is optional, and a list or names separated by ";".
	namesInput
	// A defaulted input has the type of its fallback. An empty entry is a fault, except for text.
	defaulted
)

// input copies a port to a field of a goal or a request. A field that this distribution lacks is left out.
type input struct {
	port, field string
	kind        inputKind
	fallback    any
	doc         string
	in          distroSet
}

// port is an input for the field of the same name.
func port(name string, kind inputKind, doc string) input {
	return input{port: name, field: name, kind: kind, doc: doc}
}

// setting is port for a bool, a float64 or a string with a default.
func setting(name string, fallback any, doc string) input {
	return input{port: name, field: name, kind: defaulted, fallback: fallback, doc: doc}
}

func (in input) to(field string) input {
	in.field = field
	return in
}

func (in input) only(set distroSet) input {
	in.in = set
	return in
}

// form makes a goal or a request of a node's ports.
type form struct {
	of      *msgs.Type
	inputs  []input
	readers []func(*bt.Context) bt.Value
	adjust  func(fieldValues) error
}

func (l library) newForm(b *bt.Builder, of *msgs.Type, inputs []input, adjust func(fieldValues) error) *form {
	f := &form{of: of, adjust: adjust}
	for _, in := range inputs {
		if l.hasPort(b, in.in, in.port) {
			f.inputs, f.readers = append(f.inputs, in), append(f.readers, f.declare(b, in))
		}
	}
	return f
}

// declare gives a port's reader, which returns nothing to leave the field at its default.
func (f *form) declare(b *bt.Builder, in input) func(*bt.Context) bt.Value {
	switch fallback := in.fallback.(type) {
	case float64:
		port := bt.In(b, in.port, fallback, in.doc)
		return func(c *bt.Context) bt.Value { return bt.Float(port.Get(c)) }
	case bool:
		port := bt.In(b, in.port, fallback, in.doc)
		return func(c *bt.Context) bt.Value { return bt.Bool(port.Get(c)) }
	case string:
		port := bt.In(b, in.port, fallback, in.doc)
		return func(c *bt.Context) bt.Value {
			text, _ := port.Lookup(c)
			return bt.String(text)
		}
	}
	var port bt.InPort[bt.Value]
	if in.kind == optional || in.kind == namesInput {
		port = bt.In(b, in.port, bt.Value{}, in.doc)
	} else {
		port = bt.Required[bt.Value](b, in.port, in.doc)
	}
	if field, err := f.of.Field(in.field); err == nil && in.kind != namesInput {
		if in.kind == sole {
			field = field.Element()
		}
		checkLiteral(b, in.port, port, field)
	}
	switch in.kind {
	case required:
		return port.Get
	case sole:
		return func(c *bt.Context) bt.Value { return bt.NewList(port.Get(c)) }
	}
	return func(c *bt.Context) bt.Value {
		v, _ := port.Lookup(c)
		if in.kind == namesInput {
			return split(v)
		}
		return v
	}
}

// split makes a list of text that is separated by ";". Any other value is unchanged.
func split(v bt.Value) bt.Value {
	text, isText := v.Text()
	if !isText {
		return v
	}
	var items []bt.Value
	for item := range strings.SplitSeq(text, ";") {
		if strings.TrimSpace(item) != "" {
			items = append(items, bt.String(strings.TrimSpace(item)))
		}
	}
	return bt.NewList(items...)
}

func (f *form) read(c *bt.Context) []bt.Value {
	inputs := make([]bt.Value, len(f.readers))
	for i, read := range f.readers {
		inputs[i] = read(c)
	}
	return inputs
}

func (f *form) build(c *bt.Context, inputs []bt.Value) *msgs.Message {
	fields := fieldValues{}
	for i, in := range f.inputs {
		if !inputs[i].IsNone() && f.of.Index(in.field) >= 0 {
			fields[in.field] = inputs[i]
		}
	}
	if f.adjust != nil {
		if err := f.adjust(fields); err != nil {
			c.Fault(err)
		}
	}
	message := leaf.Build(c, f.of, bt.NewRecord(fields))
	// A path is passed on as the planner gave it, and the server checks it.
	if f.of.Index("path") < 0 {
		if err := values.CheckPoses(message); err != nil {
			c.Fault(err)
		}
	}
	return message
}

// needs refuses a goal that lacks a port which another port's value calls for.
func needs(fields fieldValues, because string, ports ...string) error {
	for _, port := range ports {
		if v := fields[port]; v.IsNone() || v.Equal(bt.String("")) {
			return fmt.Errorf("%s has no value, and is needed %s", port, because)
		}
	}
	return nil
}

func isSet(fields fieldValues, flag string) bool { return fields[flag].Equal(bt.Bool(true)) }
