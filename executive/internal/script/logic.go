package script

import "slices"

// Logic is an expression taken apart at its !, && and ||.
type Logic struct {
	// Parts are the two sides of an && or, if Or is set, of an ||. Without them it is an Operand.
	Parts []*Logic
	Or    bool
	// Negated is set if it stands under an odd number of !.
	Negated bool
	// Operand has the names of the whole script. Reads indexes those in it, and IsName is set if it is just one.
	Operand *Script
	Reads   []int
	IsName  bool
}

// Logic takes the first statement apart.
func (s *Script) Logic() *Logic { return s.logicOf(s.statements[0]) }

func (s *Script) logicOf(e *expr) *Logic {
	switch e.op {
	case opNot:
		inner := s.logicOf(e.left)
		inner.Negated = !inner.Negated
		return inner
	case opAnd, opOr:
		return &Logic{Parts: []*Logic{s.logicOf(e.left), s.logicOf(e.right)}, Or: e.op == opOr}
	}
	part := *s
	part.statements = []*expr{e}
	operand := &Logic{Operand: &part, IsName: e.op == opName}
	part.Paths(func(name int, _ string) {
		if !slices.Contains(operand.Reads, name) {
			operand.Reads = append(operand.Reads, name)
		}
	})
	return operand
}
