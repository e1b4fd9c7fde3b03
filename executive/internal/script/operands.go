package script

// Operand is a name, or else a literal string.
type Operand struct{ Name, Text string }

func (o Operand) String() string {
	if o.Name != "" {
		return o.Name
	}
	return "'" + o.Text + "'"
}

// TextOperations lists each +, <, <=, > and >= between two operands, since two strings give those another meaning.
func (s *Script) TextOperations(yield func(left, right Operand, adds bool)) {
	visit := func(operator op, left, right *expr) {
		x, y := operandOf(left), operandOf(right)
		orders := operator >= opLess && operator <= opGreaterEqual
		if x != (Operand{}) && y != (Operand{}) && (orders || operator == opAdd) {
			yield(x, y, operator == opAdd)
		}
	}
	var walk func(e *expr)
	walk = func(e *expr) {
		if e == nil {
			return
		}
		visit(e.op, e.left, e.right)
		walk(e.left)
		walk(e.right)
		before := e.left
		for _, next := range e.rest {
			if e.op == opChain {
				visit(next.op, before, next.right)
				next = next.right
				before = next
			}
			walk(next)
		}
	}
	for _, statement := range s.statements {
		walk(statement)
	}
}

func operandOf(e *expr) (o Operand) {
	if e != nil && e.op == opName {
		o.Name = e.text
	} else if e != nil && e.op == opLiteral {
		o.Text, _ = e.literal.Text()
	}
	return o
}
