package executive

import (
	"fmt"
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/script"
	"github.com/espalier-bt/espalier/executive/internal/value"
	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// Function is one that scripts and expressions may call. Its fields are:
//
//	Name string
//	Least, Most int                              the number of arguments
//	Call func(arguments []Value) (Value, error)  pure; it must not keep the slice
type Function = script.Function

// Script is a port that holds code: a literal, compiled at load, or a {key},
// compiled when its text changes. Its names are blackboard entries.
type Script struct {
	code     *script.Script
	bindings []script.Binding
	// attribute and source are for messages.
	attribute, source string
	// text is set for a {key}.
	text *InPort[string]
}

// Script declares a required port that holds code.
func (b *Builder) Script(name, doc string) *Script {
	a := b.declare(Port{Name: name, Direction: Input, Type: TypeString, Required: true, Doc: doc, Script: true})
	if a != nil {
		if _, isKey := xmltree.KeyIn(name, a.Value); !isKey {
			return b.compileScript(a, name == "if" || b.node.definition.Kind == Condition)
		}
	}
	text := Required[string](b, name, doc)
	return &Script{attribute: name, text: &text}
}

// Blank reports whether the script is a literal with no statement.
func (s *Script) Blank() bool { return s.code != nil && s.code.Statements() == 0 }

func (c *compiler) parse(source string) (*script.Script, error) {
	if code, ok := c.scripts[source]; ok {
		return code, nil
	}
	if c.terms > maxScriptTerms {
		return nil, fmt.Errorf("the tree's scripts have more than %d terms together", maxScriptTerms)
	}
	code, err := script.ParseWith(source, c.program.functions)
	if err != nil {
		// Failing takes time too.
		c.terms += len(source)
		return nil, err
	}
	c.scripts[source] = code
	c.terms += code.Terms
	return code, nil
}

func (b *Builder) compileScript(a *xmltree.Attribute, isCondition bool) *Script {
	s := &Script{attribute: a.Name, source: a.Value}
	code, err := b.compiler.parse(a.Value)
	if err != nil {
		b.reportAt(a, false, "", "bad script in %q of %s: %v", a.Name, b.ID(), err)
		return s
	}
	// Both are legal, and both make a guard pass that should not.
	if code.Discarded != "" {
		b.reportAt(a, true, "only the last statement gives the value: write &&, || and ! for and, or and not",
			"in %q of %s, the statement %.40q has no effect", a.Name, b.ID(), code.Discarded)
	}
	if isCondition && code.EndsInAssignment() {
		b.reportAt(a, true, "to compare, write ==", "the condition %q of %s assigns with =", a.Name, b.ID())
	}
	s.code, s.bindings = code, make([]script.Binding, len(code.Names))
	for i, name := range code.Names {
		s.bindings[i].Entry = b.Entry(name).entry
		if !slices.Contains(code.Assigned, i) {
			b.node.unassigned = append(b.node.unassigned, s.bindings[i].Entry)
		}
	}
	b.compiler.noteAssigned(code, s.bindings)
	b.checkNumbers(a, s)
	return s
}

// Run gives the value of the last statement. An error in the script is a fault.
func (s *Script) Run(c *Context) Value {
	if s.text != nil {
		s = s.current(c)
	}
	var v Value
	var err error
	if m := c.machine; m.probe == nil {
		v, err = s.code.Run(&m.env, s.bindings, nil)
	} else {
		v, err = m.probe.run(c, s.code, s.bindings)
	}
	if err != nil {
		s.fault(c, err)
	}
	return v
}

// Truth is Run for a condition. A value that is not a truth is a fault.
func (s *Script) Truth(c *Context) bool {
	if s.text != nil {
		s = s.current(c)
	}
	v := s.Run(c)
	truth, ok := value.Truth(v)
	if !ok {
		if value.IsArbitrary(v) {
			return c.machine.probe.oracle.Truth(c)
		}
		s.fault(c, notTruth(v))
	}
	return truth
}

func (s *Script) fault(c *Context, err error) {
	c.Fault(fmt.Errorf("in %s=%.80q: %w", s.attribute, s.source, err))
}

// current compiles the text of a {key}, or finds it in the machine's cache.
func (s *Script) current(c *Context) *Script {
	m, source := c.machine, s.text.Get(c)
	if cached := m.scripts[s]; cached != nil && cached.source == source {
		return cached
	}
	compiled := &Script{attribute: s.attribute, source: source}
	var err error
	if compiled.code, err = script.ParseWith(source, m.program.functions); err != nil {
		compiled.fault(c, err)
	}
	for _, name := range compiled.code.Names {
		compiled.bindings = append(compiled.bindings, script.Binding{Entry: c.Entry(name).entry})
	}
	if m.scripts == nil {
		m.scripts = map[*Script]*Script{}
	}
	m.scripts[s] = compiled
	return compiled
}
