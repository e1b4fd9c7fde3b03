package core

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// ReasonKey is where a failing leaf says why.
const ReasonKey = "failure_reason"

// keyUse is a blackboard entry that a binding reads.
type keyUse struct {
	mission.Text
	node executive.NodeID
	// fields are what the name may be a misspelling of.
	fields    []string
	constants []msgs.Constant
}

// filler makes one leaf's messages from a template.
type filler struct {
	template *mission.Template
	keys     map[string]executive.Key
	// order lists the keys as the template does, so that map order reaches nothing.
	order []executive.Key
}

func (t *Tree) bindTemplate(b *executive.Builder, template *mission.Template) *filler {
	f := &filler{template: template, keys: map[string]executive.Key{}}
	known := true
	value := template.Fill(func(part *mission.Template) executive.Value {
		key := b.Key(part.Key.Value)
		f.keys[part.Key.Value], f.order = key, append(f.order, key)
		if text, ok := key.Literal(); ok {
			if _, err := values.Convert(part.Field, executive.String(text), 0); err != nil {
				cause, hint := mission.Explain(err)
				b.Errorf(hint, "%s=%q: %s", part.Key.Value, text, cause)
			}
			return executive.String(text)
		}
		if _, remapped := b.Attribute(part.Key.Value); !remapped {
			t.keysRead = append(t.keysRead, keyUse{Text: part.Key, node: b.Node()})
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
	}
	return f
}

// fill faults on a key that is empty or does not fit: no robot should get a guessed goal.
func (f *filler) fill(c *executive.Context) *msgs.Message {
	value := f.template.Fill(func(part *mission.Template) executive.Value {
		key := f.keys[part.Key.Value]
		if text, ok := key.Literal(); ok {
			return executive.String(text)
		}
		value := key.Get(c)
		if value.IsNone() {
			c.Fault(fmt.Errorf("{%s} has no value for %s: set it before this leaf runs", key.Name(), part.Field.Name))
		}
		return value
	})
	message, err := values.Build(f.template.Field.Type, value, Of(c).Clock.ROS)
	if err == nil {
		err = values.CheckPoses(message)
	}
	if err != nil {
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

func (t *Tree) bindOutputs(b *executive.Builder, list []mission.Output) outputs {
	bound := make(outputs, len(list))
	for i, output := range list {
		bound[i].path, bound[i].key = output.Path, t.outputKey(b, output.Key.Value)
	}
	return bound
}

func (t *Tree) outputKey(b *executive.Builder, name string) executive.Key {
	key := b.Key(name)
	if text, ok := key.Literal(); ok {
		b.Errorf(fmt.Sprintf(`write %s="{%s}"`, name, text), "%s is an output of %s, and cannot be a literal", name, b.ID())
	}
	t.keysSet = append(t.keysSet, key.Name())
	return key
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
func (t *Tree) bindExpression(b *executive.Builder, source mission.Text, of *msgs.Type) *executive.Expression {
	if source.Value == "" {
		return nil
	}
	expression, err := b.Expression(source.Value, func(name string) bool { return of.Index(name) >= 0 || values.IsCoordinate(of, name) })
	if err != nil {
		t.problem(source.At, "write an expression, as in: data && speed < 0.5", "%v", err)
		b.Attributes()
		return nil
	}
	for _, found := range b.CheckCondition(expression, values.ShapeOf(of)) {
		problem := yamlfile.Problem(source.At, found.Hint, "%s", found.Message)
		if problem.Warning = found.Warning; !found.Warning {
			t.problems = append(t.problems, problem)
		} else if !slices.Contains(t.Warnings, problem) {
			t.Warnings = append(t.Warnings, problem)
		}
	}
	for _, name := range expression.Names() {
		if _, given := b.Attribute(name); !given {
			t.keysRead = append(t.keysRead, keyUse{mission.Text{Value: name, At: source.At}, b.Node(), append(values.FieldNames(of), values.Coordinates(of)...), of.Constants})
		}
	}
	return expression
}

var word = regexp.MustCompile(`\w+`)

// checkKeys refuses a name that nothing in the mission or the tree could ever
// set, since that is how a misspelt field or key looks.
func (t *Tree) checkKeys(m *mission.Mission) {
	known := map[string]bool{}
	for key := range m.Blackboard {
		known[key] = true
	}
	for _, key := range t.keysSet {
		known[strings.TrimPrefix(key, "@")] = true
	}
	for _, node := range t.Nodes {
		for _, attribute := range node.Attributes {
			if node.Kind == executive.SubTree || attribute.Value == "{=}" {
				known[attribute.Name] = true
			}
			for _, name := range word.FindAllString(attribute.Value, -1) {
				known[name] = true
			}
		}
	}
	t.keysKnown = known
	for _, use := range t.keysRead {
		if known[strings.TrimPrefix(use.Value, "@")] {
			continue
		}
		candidates := slices.Clone(use.fields)
		for key := range m.Blackboard {
			candidates = append(candidates, key)
		}
		slices.Sort(candidates)
		leaf := t.Nodes[use.node]
		hint := cmp.Or(executive.Suggest(use.Value, candidates), fmt.Sprintf("add it under blackboard, or give <%s> that attribute", leaf.ID))
		if i := slices.IndexFunc(use.constants, func(c msgs.Constant) bool { return c.Name == use.Value }); i >= 0 {
			hint = fmt.Sprintf("an expression cannot read a constant: write its value, %v", use.constants[i].Value)
		}
		what := "no attribute of " + leaf.ID
		if use.fields != nil {
			what = "no field of the message, " + what
		}
		t.problem(use.At, hint, "%q is %s at %s:%d, and no blackboard entry", use.Value, what, leaf.File, leaf.Line)
	}
}

// Mentions tells whether the mission or the tree names a key anywhere.
func (t *Tree) Mentions(key string) bool { return t.keysKnown[strings.TrimPrefix(key, "@")] }
