package plan

import (
	"fmt"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/leaf"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// bindPorts declares a binding's ports, and notes the keys in its name, and in more names. It comes first.
func bindPorts(b *executive.Builder, binding mission.Binding, more ...string) {
	c := compilationOf(b)
	for _, port := range binding.Ports {
		if port.HasDefault {
			b.Default(port.Name, defaultOf(b, port))
		} else {
			b.Optional(port.Name)
		}
	}
	for _, name := range append(more, binding.Name.Value) {
		_, keys := core.SplitName(name)
		for _, key := range keys {
			if _, given := b.Attribute(key); !given {
				c.keysRead = append(c.keysRead, keyUse{Text: mission.Text{Value: key, At: binding.Name.At}, node: b.Node()})
			}
		}
	}
}

// defaultOf reads "{key}" as a message does: the attribute of that name if there is one, and else the entry.
func defaultOf(b *executive.Builder, port mission.Port) string {
	if port.DefaultKey != "" && port.DefaultKey != port.Name {
		if text, given := b.Attribute(port.DefaultKey); given && text != "{=}" {
			return text
		}
	}
	return port.Default
}

// filler makes one leaf's messages from a template.
type filler struct {
	template *mission.Template
	keys     map[string]executive.Key
	// order lists the keys as the template does, so that map order reaches nothing.
	order []executive.Key
	// lookups holds what stands for each key such as {rooms[room]}.
	lookups map[string]*executive.Expression
}

func bindTemplate(b *executive.Builder, template *mission.Template) *filler {
	c := compilationOf(b)
	f := &filler{template: template, keys: map[string]executive.Key{}}
	known := true
	value := template.Fill(func(part *mission.Template) executive.Value {
		if part.IsLookup() {
			f.bindLookup(b, part)
			known = false
			return executive.Value{}
		}
		if !part.Field.Kind.IsText() || part.Field.Shape != msgs.Scalar {
			b.OmitEmpty(part.Key.Value)
		}
		key := b.Key(part.Key.Value)
		f.keys[part.Key.Value], f.order = key, append(f.order, key)
		if text, ok := key.Literal(); ok {
			if _, err := values.Convert(part.Field, executive.String(text), 0); err != nil {
				cause, hint := values.Explain(err)
				b.Errorf(hint, "%s=%q: %s", part.Key.Value, text, cause)
			}
			return executive.String(text)
		}
		if _, remapped := b.Attribute(part.Key.Value); !remapped {
			c.keysRead = append(c.keysRead, keyUse{Text: part.Key, node: b.Node()})
		}
		b.CheckFirstValue(key, func(first executive.Value) error {
			_, err := values.Convert(part.Field, first, 0)
			return err
		})
		known = false
		return executive.Value{}
	})
	if !known {
		return f
	}
	// What keeps it from being built has been reported.
	if message, err := values.Build(template.Field.Type, value, 0); err == nil {
		if err := values.CheckPoses(message); err != nil {
			b.Errorf("give x, y and yaw as plain numbers, here or in the mission", "%s: %v", b.ID(), err)
		}
		if err := values.CheckVelocity(message); err != nil {
			b.Errorf("give a plain number, here or in the mission", "%s: %v", b.ID(), err)
		}
	}
	return f
}

func (f *filler) bindLookup(b *executive.Builder, part *mission.Template) {
	c := compilationOf(b)
	lookup, err := b.Expression(part.Key.Value, nil)
	if err != nil {
		c.problem(part.Key.At, "write it as in {rooms[room].pose}", "%v", err)
		return
	}
	if f.lookups == nil {
		f.lookups = map[string]*executive.Expression{}
	}
	f.lookups[part.Key.Value], f.order = lookup, append(f.order, lookup.Keys()...)
	for _, name := range lookup.Names() {
		if _, given := b.Attribute(name); !given {
			c.keysRead = append(c.keysRead, keyUse{Text: mission.Text{Value: name, At: part.Key.At}, node: b.Node()})
		}
	}
}

// fill faults on a key that is empty or does not fit: no robot should get a guessed goal.
func (f *filler) fill(c *executive.Context) *msgs.Message {
	value := f.template.Fill(func(part *mission.Template) executive.Value {
		if lookup := f.lookups[part.Key.Value]; lookup != nil {
			value, err := lookup.Eval(c, nil)
			if err != nil {
				c.Fault(fmt.Errorf("{%s}: %w", part.Key.Value, err))
			}
			return value
		}
		key := f.keys[part.Key.Value]
		if text, ok := key.Literal(); ok {
			return executive.String(text)
		}
		value := key.Get(c)
		if value.IsNone() {
			c.Fault(fmt.Errorf("{%s} has no value for %s: set it before this leaf runs", key.Name(), part.Field.Name))
		}
		if part.Field.Kind.IsText() {
			return key.Spelled(c, value)
		}
		return value
	})
	message := leaf.Build(c, f.template.Field.Type, value)
	if err := values.CheckPoses(message); err != nil {
		c.Fault(err)
	}
	return message
}

// inputs gives the keys' values, to tell when they change.
func (f *filler) inputs(c *executive.Context) executive.Value {
	items := make([]executive.Value, len(f.order))
	for i, key := range f.order {
		items[i] = key.Get(c)
	}
	return executive.NewList(items...)
}

// outputs copies fields of a message to one leaf's keys.
type outputs []struct {
	path string
	key  executive.Key
}

func bindOutputs(b *executive.Builder, list []mission.Output) outputs {
	bound := make(outputs, len(list))
	for i, output := range list {
		bound[i].path, bound[i].key = output.Path, outputKey(b, output.Key.Value)
	}
	return bound
}

func outputKey(b *executive.Builder, name string) executive.Key {
	c := compilationOf(b)
	key := b.OutputKey(name)
	if text, ok := key.Literal(); ok {
		b.Errorf(fmt.Sprintf(`write %s="{%s}"`, name, text), "%s is an output of %s, and cannot be a literal", name, b.ID())
	}
	c.keysSet = append(c.keysSet, key.Name())
	return key
}

// writer is nil if there is nothing to write, which tells the core that a new message changes no entry.
func (o outputs) writer() func(*executive.Context, *msgs.Message) {
	if len(o) == 0 {
		return nil
	}
	return o.write
}

func (o outputs) write(c *executive.Context, m *msgs.Message) {
	if m == nil {
		return
	}
	for _, output := range o {
		if value, ok := values.At(m, output.path); ok {
			output.key.Set(c, value)
		}
	}
}

// bindExpression compiles a condition over a message's fields, and refuses one that could never
// be evaluated for that type. It gives nil for one that is absent or does not parse.
func bindExpression(b *executive.Builder, source mission.Text, of *msgs.Type) *executive.Expression {
	if source.Value == "" {
		return nil
	}
	c := compilationOf(b)
	isField := func(name string) bool { return of.Index(name) >= 0 || values.IsCoordinate(of, name) }
	expression, err := b.ExpressionWith(source.Value, isField, c.constantsFor(b, of))
	if err != nil {
		c.problem(source.At, "write an expression, as in: data && speed < 0.5", "%v", err)
		b.Attributes()
		return nil
	}
	for _, found := range b.CheckCondition(expression, values.ShapeOf(of)) {
		problem := yamlfile.Problem(source.At, found.Hint, "%s", found.Message)
		problem.Warning = found.Warning
		if found.Warning {
			c.warnings = append(c.warnings, problem)
		} else {
			c.problems = append(c.problems, problem)
		}
	}
	for _, name := range expression.Names() {
		if _, given := b.Attribute(name); !given {
			c.keysRead = append(c.keysRead, keyUse{mission.Text{Value: name, At: source.At}, b.Node(), namesIn(of)})
		}
	}
	return expression
}
