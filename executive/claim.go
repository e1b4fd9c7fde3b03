package executive

import (
	"fmt"
	"maps"
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/script"
)

// Claim is an expression that is judged between ticks, over the main tree's entries and facts that the
// caller knows. A fact may be neither true nor false, and so is any part that cannot be evaluated.
type Claim struct {
	logic    *script.Logic
	bindings []script.Binding
	// fact gives each name's place in facts.
	fact  []int
	facts []string
}

const noFact = -1

// Claim compiles source. A name is a fact if it is one of these, and must else be an entry or a constant.
// The error is for the caller to report, since only it knows where source is written.
func (p *Program) Claim(source string, facts []string) (*Claim, error) {
	code, err := script.ParseWith(source, p.functions)
	if err == nil {
		err = checkExpression(code)
	}
	if err != nil {
		return nil, err
	}
	names := len(code.Names)
	claim := &Claim{logic: code.Logic(), bindings: make([]script.Binding, names), fact: make([]int, names)}
	for i, name := range code.Names {
		_, entry := p.locate(0, name)
		constant, isConstant := p.constant(name)
		claim.fact[i] = noFact
		switch {
		case slices.Contains(facts, name):
			entry, claim.fact[i] = script.InConstant, len(claim.facts)
			claim.facts = append(claim.facts, name)
		case entry < 0 && isConstant:
			entry, claim.bindings[i].Constant = script.InConstant, constant
		case entry < 0:
			known := slices.Concat(facts, slices.Sorted(maps.Keys(p.scopes[0].entries)))
			if hint := Suggest(name, known); hint != "" {
				return nil, fmt.Errorf("%q is no condition of the tree, and no entry: %s", name, hint)
			}
			return nil, fmt.Errorf("%q is no condition of the tree, and no entry", name)
		}
		claim.bindings[i].Entry = entry
	}
	return claim, claim.checkFacts(claim.logic)
}

func (c *Claim) checkFacts(part *script.Logic) error {
	for _, name := range part.Reads {
		if !part.IsName && c.fact[name] != noFact {
			return fmt.Errorf("%s is a condition, so only !, && and || can take it", part.Operand.Names[name])
		}
	}
	for _, side := range part.Parts {
		if err := c.checkFacts(side); err != nil {
			return err
		}
	}
	return nil
}

// Facts lists those that it names.
func (c *Claim) Facts() []string { return slices.Clone(c.facts) }

// Holds tells whether the claim is true, whatever its unknown parts are.
// It asks only what it must of is, which tells whether one of Facts has a truth.
func (c *Claim) Holds(m *Machine, is func(fact int, truth bool) bool) bool {
	return c.has(true, c.logic, m, is)
}

func (c *Claim) has(truth bool, part *script.Logic, m *Machine, is func(int, bool) bool) bool {
	truth = truth != part.Negated
	switch {
	case part.Operand == nil && part.Or == truth:
		return c.has(truth, part.Parts[0], m, is) || c.has(truth, part.Parts[1], m, is)
	case part.Operand == nil:
		return c.has(truth, part.Parts[0], m, is) && c.has(truth, part.Parts[1], m, is)
	case part.IsName && c.fact[part.Reads[0]] != noFact:
		return is(c.fact[part.Reads[0]], truth)
	}
	operand := Expression{code: part.Operand, bindings: c.bindings}
	matches := false
	fault := m.With(0, func(root *Context) {
		got, err := operand.Guard(root, nil)
		matches = err == nil && got == truth
	})
	return fault == nil && matches
}
