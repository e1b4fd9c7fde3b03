package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// Problem is a part of a script that can never be evaluated.
type Problem struct {
	Cause, Hint string
	// Warning is set if the script can still give a value.
	Warning bool
	// Text is set if text is to blame for being no number. Name is then the name that holds it, if any does.
	Text value.Value
	Name string
	// Field is set for a field that a record lacks. Fields are those that it has.
	Field  string
	Fields []string
}

type checker struct {
	env      Env
	bindings []Binding
	record   *Shape
	problems []Problem
}

// Check finds the parts that fail whatever the record and the entries hold, given that lists have items.
// With a record, the script is a condition over it. An entry whose Constant is a number holds some number.
func (s *Script) Check(reading value.Reading, bindings []Binding, record *Shape) []Problem {
	c := &checker{env: Env{Reading: reading, guard: record != nil}, bindings: bindings, record: record}
	for _, statement := range s.statements {
		if result := c.check(statement); record != nil {
			c.checkTruth(statement, result)
			c.checkEmptyAll(statement)
			c.checkSingleSign(statement)
		}
	}
	return c.problems
}

func (c *checker) report(hint, format string, args ...any) possible {
	c.problems = append(c.problems, Problem{Cause: fmt.Sprintf(format, args...), Hint: hint})
	return possible{}
}

func (c *checker) checkTruth(e *expr, result possible) {
	isTruth := func(v value.Value) bool {
		_, ok := value.Truth(v)
		return ok && !isNaN(v)
	}
	if len(result.samples) == 0 || slices.ContainsFunc(result.samples, isTruth) {
		return
	}
	hint := "compare it with something"
	if e.op == opComplement {
		hint = "~ flips every bit: for not, write !"
	} else if result.samples[0].Kind() == value.KindList {
		hint = "wrap it in any() or all(), or compare its min(), max() or len()"
	}
	c.report(hint, "%s is neither true nor false", result.describe(e))
}

// checkSingleSign warns of a > 1 & b < 3, which is the chain a > (1 & b) < 3.
func (c *checker) checkSingleSign(condition *expr) {
	condition.has(func(e *expr) bool {
		if e.op != opChain {
			return false
		}
		for _, link := range e.rest[:len(e.rest)-1] {
			if sign := link.right.text; link.right.op == opBitAnd || link.right.op == opBitOr {
				c.report("to join two comparisons, write "+sign+sign, "%s works on the bits of the two values beside it", sign)
				c.problems[len(c.problems)-1].Warning = true
			}
		}
		return false
	})
}

func (c *checker) check(e *expr) possible {
	switch e.op {
	case opLiteral:
		return exactly(e.literal)
	case opName:
		return c.name(e)
	case opField:
		return c.field(e)
	case opIndex, opSlice:
		return c.subscript(e)
	case opChoose:
		return c.choose(e)
	case opChain:
		return c.chain(e)
	case opCreate, opAssign:
		c.check(e.right)
		return anything()
	case opCall:
		if readsClock(e) {
			return possible{samples: []value.Value{sampleNumber}}
		}
		if e.function.own != nil {
			return c.callOwn(e)
		}
		return c.try(e, e.rest, c.checkEach(e.rest), func(v []value.Value) value.Value { return c.env.callWith(e, v) })
	}
	parts := []*expr{e.left, e.right}
	if e.right == nil {
		operand := c.check(e.left)
		if e.op == opComplement && slices.Equal(operand.samples, []value.Value{value.Uint(1)}) {
			// ~flag is never a truth.
			return possible{samples: []value.Value{sampleNegative}}
		}
		return c.try(e, parts, []possible{operand}, func(v []value.Value) value.Value { return c.env.prefix(e, v[0]) })
	}
	return c.try(e, parts, c.checkEach(parts), func(v []value.Value) value.Value { return c.env.apply(e, v[0], v[1]) })
}

func (c *checker) checkEach(parts []*expr) []possible {
	results := make([]possible, len(parts))
	for i, part := range parts {
		results[i] = c.check(part)
	}
	return results
}

func (c *checker) name(e *expr) possible {
	switch binding := c.bindings[e.name]; {
	case binding.Entry == InConstant:
		return exactly(binding.Constant)
	case binding.Entry == InRecord && c.record.Fields[e.text] != nil:
		return possible{samples: []value.Value{c.record.Fields[e.text].sample()}}
	case binding.Constant.IsNumber():
		return possible{samples: []value.Value{sampleNumber}}
	}
	return anything()
}

// try runs an operator on each choice of its operands' samples, and reports if none gives a value.
func (c *checker) try(e *expr, parts []*expr, operands []possible, run func([]value.Value) value.Value) possible {
	const mostChoices = 1024
	result, choices := possible{exact: true}, 1
	for _, operand := range operands {
		result.exact, choices = result.exact && operand.exact, min(choices*len(operand.samples), mostChoices)
	}
	switch choices {
	case 0:
		return possible{}
	case mostChoices:
		return anything()
	}
	chosen := make([]value.Value, len(operands))
	for choice := range choices {
		for i, operand := range operands {
			chosen[i], choice = operand.samples[choice%len(operand.samples)], choice/len(operand.samples)
		}
		c.env.err, c.env.used = nil, 0
		v := run(chosen)
		if !result.exact {
			v = sampleOf(v, chosen)
		}
		if c.env.err == nil && !v.IsNone() && hasLength(v) {
			result.add(v)
		}
	}
	if len(result.samples) == 0 {
		return c.refuse(e, parts, operands)
	}
	return result
}

// hasLength is false for what was made of lists that can never be of one length.
func hasLength(v value.Value) bool {
	list, isList := asSampleList(v)
	return !isList || list.least <= list.most && (list.least == 0 || hasLength(list.item))
}

func (c *checker) refuse(e *expr, parts []*expr, operands []possible) possible {
	var problem Problem
	var described []string
	lists := 0
	for i, operand := range operands {
		described = append(described, operand.describe(parts[i]))
		sample := operand.samples[0]
		text, isText := sample.Text()
		_, readable := value.Strict.Comparand(sample)
		if sample.Kind() == value.KindList {
			lists++
		}
		switch record := recordIn(sample); {
		case record != nil:
			problem = Problem{Hint: "name one of its fields: " + strings.Join(record.Names(), ", ")}
		case problem.Hint != "":
		case isText && !readable && (isComparison(e.op) || e.op == opChoose || value.IsMistypedNumber(sample)):
			problem = Problem{Hint: value.NumberHint(text), Text: sample, Name: parts[i].path()}
		case isText:
			problem.Hint = "compare the string with something, as in name == 'arm'"
		}
	}
	switch {
	case problem.Hint != "":
	case lists > 1 && e.op != opCall:
		problem.Hint = "lists pair up item by item, so slice them to one length"
	case lists > 0:
		problem.Hint = "take one item, or use any(), all(), min() or max(); write a < b < c as (a < b) && (b < c)"
	case e.op == opAnd || e.op == opOr:
		problem.Hint = "put a comparison, true or false on each side"
	default:
		problem.Hint = "compare it with the definition of the message"
	}
	problem.Cause = e.text + " cannot take " + strings.Join(described, " and ")
	c.problems = append(c.problems, problem)
	return possible{}
}

// recordIn gives the record that a sample is, or that it is a list of.
func recordIn(sample value.Value) value.Record {
	if list, isList := asSampleList(sample); isList {
		return recordIn(list.item)
	}
	record, _ := sample.Record()
	return record
}

// sometimes checks a part that is not always evaluated. A failure there is only a warning, except for a misspelling.
func (c *checker) sometimes(check func() possible) possible {
	first := len(c.problems)
	result := check()
	for i := first; i < len(c.problems); i++ {
		c.problems[i].Warning = c.problems[i].Text.IsNone() && c.problems[i].Field == ""
	}
	return result
}

func (c *checker) choose(e *expr) possible {
	decided := c.try(e, []*expr{e.left}, []possible{c.check(e.left)}, func(v []value.Value) value.Value {
		return truth(c.env.decides(v[0]))
	})
	switch {
	case len(decided.samples) == 0:
		return decided
	case decided.exact && decided.samples[0] == truth(true):
		return c.check(e.rest[0])
	case decided.exact:
		return c.check(e.rest[1])
	}
	var result possible
	for _, branch := range e.rest {
		taken := c.sometimes(func() possible { return c.check(branch) })
		result.open = result.open || taken.open
		result.add(taken.samples...)
	}
	if len(result.samples) == 0 {
		c.problems[len(c.problems)-1].Warning = false
	}
	return result
}

// chain stops at its first false link, so only the links up to one that may be false are sure to be evaluated.
func (c *checker) chain(e *expr) possible {
	part, operand := e.left, c.check(e.left)
	result := exactly(truth(true))
	for _, link := range e.rest {
		checkLink := func() possible {
			parts, operands := []*expr{part, link.right}, []possible{operand, c.check(link.right)}
			part, operand = parts[1], operands[1]
			return c.try(link, parts, operands, func(v []value.Value) value.Value { return truth(c.env.link(link, v[0], v[1])) })
		}
		switch {
		case !result.exact:
			c.sometimes(checkLink)
		case result.samples[0] == truth(true):
			result = checkLink()
		}
	}
	return result
}
