package executive

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/script"
	"github.com/espalier-bt/espalier/executive/internal/value"
)

// Expression is a script expression without side effects, over a Record and a node's keys.
type Expression struct {
	code     *script.Script
	bindings []script.Binding
	// keys gives what each of names means.
	keys  []Key
	names []string
}

// Expression compiles source. A bare name is a field of the Record given to
// Eval if isField says so, and else means Key(name). isField may be nil. The
// error is for the caller to report, since only it knows where source is written.
func (b *Builder) Expression(source string, isField func(name string) bool) (*Expression, error) {
	return b.ExpressionWith(source, isField, nil)
}

// ExpressionWith is Expression with constants, which come after fields and before keys.
func (b *Builder) ExpressionWith(source string, isField func(string) bool, constants Constants) (*Expression, error) {
	code, err := b.compiler.parse(source)
	if err == nil {
		err = checkExpression(code)
	}
	if err != nil {
		return nil, err
	}
	e := &Expression{code: code, bindings: make([]script.Binding, len(code.Names))}
	for i, name := range code.Names {
		if isField != nil && isField(name) {
			e.bindings[i].Entry = script.InRecord
			continue
		}
		if constants != nil {
			if v, found := constants(name); found {
				e.bindings[i] = script.Binding{Entry: script.InConstant, Constant: v}
				continue
			}
		}
		key := b.Key(name)
		e.keys, e.names = append(e.keys, key), append(e.names, name)
		e.bindings[i] = script.Binding{Entry: key.entry}
		if key.isEntry {
			b.node.unassigned = append(b.node.unassigned, key.entry)
		} else {
			e.bindings[i] = script.Binding{Entry: script.InConstant, Constant: key.literal}
		}
		if text, isText := key.literal.Text(); isText && b.reading() == value.Strict {
			// Spaces around a number change nothing.
			if number := value.Infer(strings.TrimSpace(text)); number.IsNumber() {
				e.bindings[i].Constant = number
			}
		}
	}
	return e, nil
}

func checkExpression(code *script.Script) error {
	switch {
	case len(code.Assigned) > 0:
		return fmt.Errorf("an expression cannot assign to %q: to compare, write ==", code.Names[code.Assigned[0]])
	case code.Statements() == 0:
		return errors.New("the expression is empty")
	case code.Statements() > 1:
		return errors.New("an operator is missing: join conditions with && or ||")
	}
	return nil
}

// Fields lists the dotted paths that are read from the Record, without
// subscripts: poses[0].position.x gives poses.position.x.
func (e *Expression) Fields() []string {
	var paths []string
	e.code.Paths(func(name int, path string) {
		if e.bindings[name].Entry == script.InRecord {
			paths = append(paths, path)
		}
	})
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Names lists the bare names that are neither fields nor constants, in order of appearance.
func (e *Expression) Names() []string { return slices.Clone(e.names) }

// ReadsClock tells whether it calls now().
func (e *Expression) ReadsClock() bool { return e.code.ReadsClock() }

// Keys gives what each of Names means.
func (e *Expression) Keys() []Key { return slices.Clone(e.keys) }

// Eval gives the expression's value. The record may be nil if no field is read.
func (e *Expression) Eval(c *Context, record Record) (Value, error) {
	v, err := e.run(c, record)
	if value.IsArbitrary(v) {
		v = c.machine.probe.oracle.Read(c)
	}
	return v, err
}

func (e *Expression) run(c *Context, record Record) (Value, error) {
	if probe := c.machine.probe; probe != nil {
		return probe.run(c, e.code, e.bindings)
	}
	return e.code.Run(&c.machine.env, e.bindings, record)
}

// Truth is Eval for a condition. Anything but a truth is an error, NaN included.
func (e *Expression) Truth(c *Context, record Record) (bool, error) {
	v, err := e.run(c, record)
	return asTruth(c, v, err)
}

// Guard is Truth for a condition that must not rest on what was not measured. It is also
// an error to read a field that is NaN, or to compare with NaN, other than an array's items.
func (e *Expression) Guard(c *Context, record Record) (bool, error) {
	if c.machine.probe != nil {
		return e.Truth(c, record)
	}
	v, err := e.code.RunGuard(&c.machine.env, e.bindings, record)
	return asTruth(c, v, err)
}

func asTruth(c *Context, v Value, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	if value.IsArbitrary(v) {
		return c.machine.probe.oracle.Truth(c), nil
	}
	truth, ok := value.Truth(v)
	if x, _ := v.Float(); !ok || math.IsNaN(x) {
		return false, notTruth(v)
	}
	return truth, nil
}

func notTruth(v Value) error {
	if v.Kind() == KindList {
		return errors.New("a list is neither true nor false: wrap it in any() or all()")
	}
	return fmt.Errorf("%v is neither true nor false: compare it with something", v)
}
