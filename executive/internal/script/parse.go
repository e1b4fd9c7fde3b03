package script

import (
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

type op uint8

const (
	opLiteral op = iota
	opName
	opField
	opIndex
	opSlice
	opCall
	opNegate
	opComplement
	opNot
	opAdd
	opSubtract
	opMultiply
	opDivide
	opConcat
	opBitAnd
	opBitOr
	opBitXor
	opAnd
	opOr
	opEqual
	opNotEqual
	opLess
	opLessEqual
	opGreater
	opGreaterEqual
	opChain
	opChoose
	opCreate
	opAssign
)

// expr is a node of the syntax tree.
type expr struct {
	op op
	// update is the arithmetic of an assignment such as +=.
	update  op
	depth   int32
	name    int // index into Script.Names
	left    *expr
	right   *expr
	literal value.Value
	text    string // the operator, name, field or function as written
	// rest holds arguments, slice bounds, the branches of ?: or the links of a chain.
	rest []*expr
}

const (
	levelAssign = iota + 1
	levelChoose
	levelOr
	levelAnd
	levelCompare
	levelBitOr
	levelBitAnd
	levelSum
	levelProduct
	levelPrefix
)

// infix gives an operator's binding level, which is 0 for any other token.
func infix(t token) (operator op, level int) {
	if t.kind != tokenSymbol {
		return 0, 0
	}
	switch t.text {
	case ":=":
		return opCreate, levelAssign
	case "=", "+=", "-=", "*=", "/=":
		return opAssign, levelAssign
	case "?":
		return opChoose, levelChoose
	case "||":
		return opOr, levelOr
	case "&&":
		return opAnd, levelAnd
	case "==", "!=", "<", "<=", ">", ">=":
		return opEqual + op(slices.Index([]string{"==", "!=", "<", "<=", ">", ">="}, t.text)), levelCompare
	case "|":
		return opBitOr, levelBitOr
	case "^":
		return opBitXor, levelBitOr
	case "&":
		return opBitAnd, levelBitAnd
	case "+":
		return opAdd, levelSum
	case "-":
		return opSubtract, levelSum
	case "..":
		return opConcat, levelSum
	case "*":
		return opMultiply, levelProduct
	case "/":
		return opDivide, levelProduct
	}
	return 0, 0
}

type parser struct {
	scanner
	script  *Script
	indexes map[string]int
	nesting int
}

func (p *parser) is(symbol string) bool { return p.token.kind == tokenSymbol && p.token.text == symbol }

func (p *parser) accept(symbol string) bool {
	found := p.is(symbol)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.unexpected(`"` + symbol + `"`)
	}
}

func (p *parser) unexpected(wanted string) {
	if p.token.kind == tokenEnd {
		p.fail(p.token.offset, "expected %s, but the script ends", wanted)
	} else {
		p.fail(p.token.offset, "expected %s, not %q", wanted, p.token.text)
	}
}

// node bounds the depth of the tree, which a long sum deepens without any nesting.
func (p *parser) node(e expr) *expr {
	for _, operands := range [][]*expr{{e.left, e.right}, e.rest} {
		for _, operand := range operands {
			if operand != nil {
				e.depth = max(e.depth, operand.depth+1)
			}
		}
	}
	p.limitDepth(int(e.depth))
	return &e
}

func (p *parser) limitDepth(depth int) {
	if depth > MaxDepth {
		p.fail(p.token.offset, "the expression is more than %d levels deep", MaxDepth)
	}
}

func (p *parser) expression(loosest int) *expr {
	p.nesting++
	defer func() { p.nesting-- }()
	p.limitDepth(p.nesting)
	left := p.operand()
	for {
		symbol := p.token
		operator, level := infix(symbol)
		switch {
		case level < loosest:
			return left
		case level == levelAssign:
			return p.assignment(left, operator)
		case level == levelChoose:
			p.advance()
			then := p.expression(levelAssign)
			p.expect(":")
			return p.node(expr{op: opChoose, left: left, rest: []*expr{then, p.expression(levelChoose)}})
		case level == levelCompare:
			left = p.comparison(left)
		default:
			p.advance()
			left = p.node(expr{op: operator, text: symbol.text, left: left, right: p.expression(level + 1)})
		}
	}
}

func (p *parser) assignment(target *expr, operator op) *expr {
	symbol := p.token
	if target.op != opName {
		p.fail(symbol.offset, "the left of %s must be the name of a blackboard entry", symbol.text)
		return target
	}
	p.script.Assigned = append(p.script.Assigned, target.name)
	p.advance()
	update, _ := infix(token{kind: tokenSymbol, text: symbol.text[:len(symbol.text)-1]})
	return p.node(expr{op: operator, update: update, name: target.name, text: symbol.text, left: target, right: p.expression(levelAssign)})
}

func (p *parser) comparison(first *expr) *expr {
	var links []*expr
	for operator, level := infix(p.token); level == levelCompare; operator, level = infix(p.token) {
		text := p.token.text
		p.advance()
		links = append(links, p.node(expr{op: operator, text: text, left: first, right: p.expression(levelCompare + 1)}))
	}
	if len(links) == 1 {
		return links[0]
	}
	return p.node(expr{op: opChain, left: first, rest: links})
}

func (p *parser) operand() *expr {
	t := p.token
	switch {
	case t.kind == tokenLiteral:
		p.advance()
		return &expr{op: opLiteral, literal: t.literal}
	case t.kind == tokenName && p.at(p.next) == '(':
		return p.selectors(p.call())
	case t.kind == tokenName:
		p.advance()
		return p.selectors(&expr{op: opName, name: p.intern(t.text), text: t.text})
	case p.accept("("):
		inner := p.expression(levelAssign)
		p.expect(")")
		return p.selectors(inner)
	case p.accept("-"), p.accept("~"), p.accept("!"):
		operator := opNegate + op(slices.Index([]string{"-", "~", "!"}, t.text))
		return p.node(expr{op: operator, text: t.text, left: p.expression(levelPrefix)})
	}
	p.unexpected("a value")
	return &expr{}
}

func (p *parser) intern(name string) int {
	index, known := p.indexes[name]
	if !known {
		index = len(p.script.Names)
		p.indexes[name] = index
		p.script.Names = append(p.script.Names, name)
	}
	return index
}

func (p *parser) call() *expr {
	name := p.token
	p.advance()
	p.expect("(")
	arguments := []*expr{p.expression(levelAssign)}
	for p.accept(",") {
		arguments = append(arguments, p.expression(levelAssign))
	}
	p.expect(")")
	if problem := checkCall(name.text, len(arguments)); problem != "" {
		p.fail(name.offset, "%s", problem)
	}
	return p.node(expr{op: opCall, text: name.text, rest: arguments})
}

// selectors reads the fields, indexes and slices that follow an operand.
func (p *parser) selectors(e *expr) *expr {
	for {
		switch t := p.token; {
		case t.kind == tokenField:
			p.advance()
			e = p.node(expr{op: opField, text: t.text[1:], left: e})
		case p.accept("["):
			e = p.subscript(e)
			p.expect("]")
		default:
			return e
		}
	}
}

func (p *parser) subscript(list *expr) *expr {
	var from, to *expr
	if !p.is(":") {
		from = p.expression(levelChoose)
	}
	if !p.accept(":") {
		return p.node(expr{op: opIndex, left: list, right: from})
	}
	if !p.is("]") {
		to = p.expression(levelChoose)
	}
	return p.node(expr{op: opSlice, left: list, rest: []*expr{from, to}})
}
