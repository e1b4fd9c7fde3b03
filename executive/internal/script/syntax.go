package script

import "github.com/espalier-bt/espalier/executive/internal/value"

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
	update op
	// numeric marks what Env.quickly may try.
	numeric bool
	depth   int32
	name    int // index into Script.Names
	left    *expr
	right   *expr
	number  float64
	literal value.Value
	text    string // the operator, name, field or function as written
	source  string // the whole of it as written
	// rest holds arguments, slice bounds, the branches of ?: or the links of a chain.
	rest     []*expr
	function *function
}

// path gives a name with its fields, such as pose.position.x, and "" for anything else.
func (e *expr) path() string {
	switch e.op {
	case opName:
		return e.text
	case opField:
		if owner := e.left.path(); owner != "" {
			return owner + "." + e.text
		}
	}
	return ""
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
	case "==":
		return opEqual, levelCompare
	case "!=":
		return opNotEqual, levelCompare
	case "<":
		return opLess, levelCompare
	case "<=":
		return opLessEqual, levelCompare
	case ">":
		return opGreater, levelCompare
	case ">=":
		return opGreaterEqual, levelCompare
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
