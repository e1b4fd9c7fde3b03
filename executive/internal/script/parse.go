package script

import (
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// finder looks up the function of a call.
type finder func(name string, arguments int) (*function, error)

type parser struct {
	scanner
	find   finder
	script *Script
	// indexes finds Script.Names, once they are too many to search.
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
	} else if digits := p.digitsAround(p.token.offset, p.next); digits != "" && p.is(",") {
		p.fail(p.token.offset, "%v", value.NotNumber(digits))
	} else {
		p.fail(p.token.offset, "expected %s, not %q", wanted, p.token.text)
	}
}

// digitsAround gives source[from:to] with the whole numbers that touch it, if there is one on each side.
func (p *parser) digitsAround(from, to int) string {
	start, end := from, p.skip(to, isDigit)
	for start > 0 && isDigit(p.at(start-1)) {
		start--
	}
	if start == from || end == to || start > 0 && (isLetter(p.at(start-1)) || p.at(start-1) == '.') {
		return ""
	}
	return p.source[start:end]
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
	e.numeric = isQuick(e.op) && e.left.numeric && (e.right == nil || e.right.numeric)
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
	start := p.token.offset
	left := p.operand()
	for {
		left.source = p.source[start:max(start, p.taken)]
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
			branches := []*expr{then, p.expression(levelChoose)}
			source := p.source[start:max(start, p.taken)]
			return p.node(expr{op: opChoose, text: "?", source: source, left: left, rest: branches})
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
	if symbol.text == ":=" {
		p.script.Created = append(p.script.Created, target.name)
	}
	p.advance()
	update, _ := infix(token{kind: tokenSymbol, text: symbol.text[:len(symbol.text)-1]})
	return p.node(expr{
		op: operator, update: update, name: target.name, text: symbol.text, left: target, right: p.expression(levelAssign),
	})
}

func (p *parser) comparison(first *expr) *expr {
	links := make([]*expr, 0, 1)
	for operator, level := infix(p.token); level == levelCompare; operator, level = infix(p.token) {
		text := p.token.text
		p.advance()
		links = append(links, p.node(expr{op: operator, text: text, left: first, right: p.expression(levelCompare + 1)}))
	}
	if len(links) == 1 {
		return links[0]
	}
	return p.node(expr{op: opChain, left: first, rest: slices.Clone(links)})
}

func (p *parser) operand() *expr {
	t := p.token
	switch {
	case t.kind == tokenLiteral:
		p.advance()
		number, numeric := value.Exact(t.literal)
		return &expr{op: opLiteral, literal: t.literal, number: number, numeric: numeric}
	case t.kind == tokenName && p.at(p.next) == '(':
		return p.selectors(p.call())
	case t.kind == tokenName:
		p.advance()
		return p.selectors(&expr{op: opName, name: p.intern(t.text), text: t.text, numeric: true})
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
	const searched = 8
	names := p.script.Names
	if index := slices.Index(names[:min(len(names), searched)], name); index >= 0 {
		return index
	}
	if index, known := p.indexes[name]; known {
		return index
	}
	if len(names) == searched {
		p.indexes = map[string]int{}
	}
	if len(names) >= searched {
		p.indexes[name] = len(names)
	}
	p.script.Names = append(names, name)
	return len(names)
}

func (p *parser) call() *expr {
	name := p.token
	p.advance()
	p.expect("(")
	var arguments []*expr
	if !p.is(")") {
		arguments = append(arguments, p.expression(levelAssign))
	}
	for p.is(",") {
		if digits := p.digitsAround(p.token.offset, p.next); digits != "" {
			p.script.SplitNumbers = append(p.script.SplitNumbers, Problem{
				Cause: digits + " is two arguments of " + name.text, Warning: true,
				Hint: "write a decimal point for one number, or a space after the comma for two",
			})
		}
		p.advance()
		arguments = append(arguments, p.expression(levelAssign))
	}
	p.expect(")")
	function, err := p.find(name.text, len(arguments))
	if err != nil {
		p.fail(name.offset, "%v", err)
	}
	return p.node(expr{op: opCall, text: name.text, rest: arguments, function: function})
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
