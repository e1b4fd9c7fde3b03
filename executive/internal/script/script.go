// Package script parses and runs the script language of BehaviorTree.CPP 4,
// extended with fields, lists and a few functions.
package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// Limits on a script and on what it builds.
const (
	MaxDepth  = 1000
	MaxSource = 256 << 10
	MaxString = 1 << 20
	// MaxHeld is for the strings in all entries together.
	MaxHeld = 64 << 20
)

// Script is parsed source. It is immutable, and knows no blackboard: each user
// binds its names.
type Script struct {
	// Names lists each name once, in order of appearance.
	Names []string
	// Assigned indexes the names that the script writes.
	Assigned []int
	// Created indexes those that it writes with :=. The other assignments need the entry to exist.
	Created []int
	// Terms counts the names, literals and operators.
	Terms int
	// Discarded is the first statement that is neither the last nor assigns anything.
	Discarded string
	// SplitNumbers holds each place where what looks like one number parses as two.
	SplitNumbers []Problem
	statements   []*expr
}

// Binding says where a name's value is: in an entry, in the record, or here.
type Binding struct {
	Entry    int32
	Constant value.Value
}

// Values of Binding.Entry that are not indexes.
const (
	InConstant = -1
	InRecord   = -2
)

// Env is what scripts run in. It reuses its memory from run to run.
type Env struct {
	Entries []value.Entry
	Reading value.Reading
	// GuessedTime is set once RunOverArbitrary has taken now() for any number.
	GuessedTime bool
	// Now gives the time in seconds.
	Now func() float64

	// guard makes it an error to judge by NaN.
	guard     bool
	arguments []value.Value
	bindings  []Binding
	record    value.Record
	err       error
	views     []*view
	used      int
	// built counts the bytes of the strings built since the entries were last added up.
	built int
	// decide is that of RunOverArbitrary.
	decide func() bool
	// returned keeps the results of guards' calls. An Env that explains makes no calls, and has recalled instead.
	returned map[caller]*[keptCalls]Returned
	explains bool
	recalled []Returned
}

// Parse reads a script. Blank source gives one with no statements.
func Parse(source string) (*Script, error) {
	return parse(source, func(name string, arguments int) (*function, error) {
		return findFunction(functions, name, arguments)
	})
}

func parse(source string, find finder) (*Script, error) {
	if len(source) > MaxSource {
		return nil, fmt.Errorf("the script is longer than %d bytes", MaxSource)
	}
	p := parser{scanner: scanner{source: source}, script: &Script{}, find: find}
	for p.advance(); p.token.kind != tokenEnd; {
		start, assignments := p.token.offset, len(p.script.Assigned)
		p.script.statements = append(p.script.statements, p.expression(levelAssign))
		end := p.token.offset
		if digits := p.digitsAround(len(strings.TrimRight(source[:end], " ")), end); digits != "" {
			p.script.SplitNumbers = append(p.script.SplitNumbers, Problem{
				Cause: digits + " is not one number", Hint: "write it with no space, or end the statement with ;",
			})
		}
		for p.is(";") {
			p.advance()
		}
		if p.token.kind != tokenEnd && len(p.script.Assigned) == assignments && p.script.Discarded == "" {
			p.script.Discarded = strings.TrimSpace(source[start:end])
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	p.script.Terms = p.tokens
	return p.script, nil
}

// Statements counts the script's statements.
func (s *Script) Statements() int { return len(s.statements) }

// EndsInAssignment reports whether the last statement is a plain =.
func (s *Script) EndsInAssignment() bool {
	return len(s.statements) > 0 && s.statements[len(s.statements)-1].text == "="
}

// Run gives the value of the last statement. There is one binding for each of s.Names.
func (s *Script) Run(env *Env, bindings []Binding, record value.Record) (result value.Value, err error) {
	env.bindings, env.record, env.err = bindings, record, nil
	for _, statement := range s.statements {
		env.used = 0
		result = env.evalQuickly(statement)
		if env.err != nil {
			return value.Value{}, env.err
		}
	}
	if env.used > 0 {
		result = env.detach(result)
	}
	return result, env.err
}

// RunGuard is Run for one statement that must not judge by NaN: every
// comparison with it is false, and an Inverter would make that permission.
func (s *Script) RunGuard(env *Env, bindings []Binding, record value.Record) (value.Value, error) {
	env.bindings, env.record, env.err, env.used, env.guard = bindings, record, nil, 0, true
	defer func() { env.guard = false }()
	result := env.eval(s.statements[0])
	if env.err == nil && env.used > 0 {
		result = env.detach(result)
	}
	return result, env.err
}

// Paths lists each dotted path that the script reads, such as pose.position.x,
// with the index of its first name. Subscripts are left out.
func (s *Script) Paths(yield func(name int, path string)) {
	var walk func(e *expr, suffix string)
	walk = func(e *expr, suffix string) {
		if e == nil {
			return
		}
		switch e.op {
		case opName:
			yield(e.name, e.text+suffix)
		case opField:
			walk(e.left, "."+e.text+suffix)
		case opIndex, opSlice:
			walk(e.left, suffix)
		case opChain:
			walk(e.left, "")
			for _, link := range e.rest {
				walk(link.right, "")
			}
			return
		default:
			walk(e.left, "")
		}
		for _, operand := range slices.Concat([]*expr{e.right}, e.rest) {
			walk(operand, "")
		}
	}
	for _, statement := range s.statements {
		walk(statement, "")
	}
}
