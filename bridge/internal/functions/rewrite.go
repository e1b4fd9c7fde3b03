package functions

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"github.com/espalier-bt/espalier/executive"
)

const (
	maxSyntaxDepth = 1000
	// termsPerStep prices the room that a call makes for a function's variables and operands.
	termsPerStep = 32
)

// rewriter puts hooks round the operands of each step whose cost depends on them: x + y becomes
// $operand[x] + $operand[y]. An index is far quicker than a call, and no source can spell these names.
type rewriter struct {
	problems     executive.Diagnostics
	depth, terms int
	// bound holds each name that the file assigns anywhere, and members each use of a module's member.
	bound   map[string]bool
	members []*syntax.DotExpr
}

func rewrite(file *syntax.File) executive.Diagnostics {
	r := &rewriter{bound: map[string]bool{}}
	start := syntax.MakePosition(&file.Path, 1, 1)
	var statements []syntax.Stmt
	for _, name := range hookNames {
		// A global is found by its index, and a predeclared name by a search.
		statements = append(statements, assign(identifier(name, start), identifier("$"+name, start)))
	}
	file.Stmts = append(statements, r.block(file.Stmts)...)
	for _, use := range r.members {
		r.checkMember(use.X.(*syntax.Ident).Name, use.Name)
	}
	return r.problems
}

func (r *rewriter) checkMember(name string, member *syntax.Ident) {
	module, _ := modules[name].(*starlarkstruct.Module)
	if !r.bound[name] && module.Members[member.Name] == nil {
		hint := cmp.Or(executive.Suggest(member.Name, module.AttrNames()), fmt.Sprint("it has ", module.AttrNames()))
		r.refuse(member.NamePos, name+" has no "+member.Name, hint)
	}
}

func (r *rewriter) refuse(at syntax.Position, message, hint string) {
	r.problems = append(r.problems, problemAt(at, message, hint))
}

func identifier(name string, at syntax.Position) *syntax.Ident {
	return &syntax.Ident{Name: name, NamePos: at}
}

func assign(target *syntax.Ident, value syntax.Expr) syntax.Stmt {
	return &syntax.AssignStmt{OpPos: target.NamePos, Op: syntax.EQ, LHS: target, RHS: value}
}

func hooked(name string, e syntax.Expr, at syntax.Position) syntax.Expr {
	return &syntax.IndexExpr{X: identifier(name, at), Lbrack: at, Y: e, Rbrack: at}
}

func (r *rewriter) block(statements []syntax.Stmt) (rewritten []syntax.Stmt) {
	for _, statement := range statements {
		switch s := statement.(type) {
		case *syntax.AssignStmt:
			if s.Op != syntax.EQ {
				rewritten = append(rewritten, r.update(s)...)
				continue
			}
			s.LHS, s.RHS = r.target(s.LHS), r.expr(s.RHS)
		case *syntax.DefStmt:
			r.bound[s.Name.Name] = true
			r.parameters(s.Params)
			before := r.terms - len(s.Params)
			s.Body = r.block(s.Body)
			if entry := r.entry(before, s.Def); entry != nil {
				s.Body = slices.Insert(s.Body, 0, syntax.Stmt(&syntax.ExprStmt{X: entry}))
			}
		case *syntax.ExprStmt:
			s.X = r.expr(s.X)
		case *syntax.ForStmt:
			s.Vars, s.X, s.Body = r.target(s.Vars), r.expr(s.X), r.block(s.Body)
		case *syntax.WhileStmt:
			s.Cond, s.Body = r.expr(s.Cond), r.block(s.Body)
		case *syntax.IfStmt:
			s.Cond, s.True, s.False = r.expr(s.Cond), r.block(s.True), r.block(s.False)
		case *syntax.ReturnStmt:
			s.Result = r.expr(s.Result)
		case *syntax.LoadStmt:
			r.refuse(s.Load, "a file of functions cannot load another", "math, json and geometry are always there")
		}
		rewritten = append(rewritten, statement)
	}
	return rewritten
}

// entry gives what a call of a long function must spend, or nil.
func (r *rewriter) entry(termsBefore int, at syntax.Position) syntax.Expr {
	steps := int64(r.terms-termsBefore) / termsPerStep
	if steps < 2 {
		return nil
	}
	return hooked(spendHook, &syntax.Literal{Token: syntax.INT, TokenPos: at, Value: steps}, at)
}

// update spells x += y out as x = x + y, and evaluates the parts of x[i] once.
func (r *rewriter) update(s *syntax.AssignStmt) (statements []syntax.Stmt) {
	var target func() syntax.Expr
	switch lhs := unwrapped(s.LHS).(type) {
	case *syntax.Ident:
		target = func() syntax.Expr { return identifier(lhs.Name, lhs.NamePos) }
	case *syntax.IndexExpr:
		at := lhs.Lbrack
		statements = append(statements,
			assign(identifier("$owner", at), r.expr(lhs.X)), assign(identifier("$index", at), r.expr(lhs.Y)))
		target = func() syntax.Expr {
			return &syntax.IndexExpr{X: identifier("$owner", at), Lbrack: at, Y: identifier("$index", at), Rbrack: at}
		}
	default:
		r.refuse(s.OpPos, fmt.Sprintf("the left of %s must be a variable or an item", s.Op), "messages cannot be changed")
		return nil
	}
	value := &syntax.BinaryExpr{X: target(), OpPos: s.OpPos, Op: s.Op - syntax.PLUS_EQ + syntax.PLUS, Y: s.RHS}
	r.binary(value, updatedHook)
	return append(statements, &syntax.AssignStmt{OpPos: s.OpPos, Op: syntax.EQ, LHS: r.target(target()), RHS: value})
}

func unwrapped(e syntax.Expr) syntax.Expr {
	if parens, isWrapped := e.(*syntax.ParenExpr); isWrapped {
		return unwrapped(parens.X)
	}
	return e
}

func (r *rewriter) target(e syntax.Expr) syntax.Expr {
	r.terms++
	var parts []syntax.Expr
	switch t := unwrapped(e).(type) {
	case *syntax.Ident:
		r.bound[t.Name] = true
	case *syntax.TupleExpr:
		parts = t.List
	case *syntax.ListExpr:
		parts = t.List
	case *syntax.IndexExpr:
		return r.expr(t)
	default:
		r.refuse(syntax.Start(e), "only a variable or an item can be assigned to", "messages cannot be changed: build a dict")
	}
	for i, part := range parts {
		parts[i] = r.target(part)
	}
	return e
}

func (r *rewriter) parameters(parameters []syntax.Expr) {
	for _, parameter := range parameters {
		switch p := parameter.(type) {
		case *syntax.BinaryExpr:
			parameter, p.Y = p.X, r.expr(p.Y)
		case *syntax.UnaryExpr:
			parameter = p.X
		}
		if name, isName := parameter.(*syntax.Ident); isName {
			r.bound[name.Name] = true
		}
	}
}

func (r *rewriter) each(list []syntax.Expr) {
	for i, e := range list {
		list[i] = r.expr(e)
	}
}

func (r *rewriter) expr(expr syntax.Expr) syntax.Expr {
	r.depth, r.terms = r.depth+1, r.terms+1
	defer func() { r.depth-- }()
	if r.depth > maxSyntaxDepth && expr != nil {
		if len(r.problems) == 0 {
			r.refuse(syntax.Start(expr), fmt.Sprintf("the expression is more than %d levels deep", maxSyntaxDepth), "split it")
		}
		return expr
	}
	switch e := expr.(type) {
	case *syntax.Literal:
		if n, isBig := e.Value.(*big.Int); isBig && n.BitLen() > MaxIntBits {
			r.refuse(e.TokenPos, errHugeInt.Error(), "write it as a float")
		}
	case *syntax.ParenExpr:
		e.X = r.expr(e.X)
	case *syntax.UnaryExpr:
		e.X = r.expr(e.X)
	case *syntax.BinaryExpr:
		r.binary(e, operandHook)
	case *syntax.CondExpr:
		e.Cond, e.True, e.False = r.expr(e.Cond), r.expr(e.True), r.expr(e.False)
	case *syntax.ListExpr:
		r.each(e.List)
	case *syntax.TupleExpr:
		r.each(e.List)
	case *syntax.DictExpr:
		r.each(e.List)
		return hooked(madeHook, e, e.Lbrace)
	case *syntax.DictEntry:
		e.Key, e.Value = r.key(e.Key, e.Colon), r.expr(e.Value)
	case *syntax.IndexExpr:
		e.X, e.Y = r.expr(e.X), r.key(e.Y, e.Lbrack)
	case *syntax.SliceExpr:
		return r.slice(e)
	case *syntax.Comprehension:
		return r.comprehension(e)
	case *syntax.DotExpr:
		return r.dot(e)
	case *syntax.CallExpr:
		r.call(e)
	case *syntax.LambdaExpr:
		r.parameters(e.Params)
		before := r.terms - len(e.Params)
		e.Body = r.expr(e.Body)
		if entry := r.entry(before, e.Lambda); entry != nil {
			e.Body = &syntax.BinaryExpr{X: entry, OpPos: e.Lambda, Op: syntax.OR, Y: e.Body}
		}
	}
	return expr
}

func (r *rewriter) key(e syntax.Expr, at syntax.Position) syntax.Expr {
	const short = 64
	if literal, isLiteral := e.(*syntax.Literal); isLiteral && literal.Token == syntax.STRING && len(literal.Raw) < short {
		r.terms++
		return e
	}
	return hooked(keyHook, r.expr(e), at)
}

func (r *rewriter) slice(e *syntax.SliceExpr) syntax.Expr {
	e.X = r.expr(e.X)
	for _, bound := range []*syntax.Expr{&e.Lo, &e.Hi, &e.Step} {
		if *bound != nil {
			*bound = r.key(*bound, e.Lbrack)
		}
	}
	return hooked(madeHook, e, e.Lbrack)
}

func (r *rewriter) comprehension(e *syntax.Comprehension) syntax.Expr {
	for _, clause := range e.Clauses {
		switch c := clause.(type) {
		case *syntax.ForClause:
			c.Vars, c.X = r.target(c.Vars), r.expr(c.X)
		case *syntax.IfClause:
			c.Cond = r.expr(c.Cond)
		}
	}
	e.Body = r.expr(e.Body)
	if e.Curly {
		return hooked(madeHook, e, e.Lbrack)
	}
	return e
}

func (r *rewriter) dot(e *syntax.DotExpr) syntax.Expr {
	if owner, isName := e.X.(*syntax.Ident); isName && modules.Has(owner.Name) {
		r.members = append(r.members, e)
	}
	e.X = r.expr(e.X)
	if isCostlyMethod(e.Name.Name) {
		return hooked(methodHook, e, e.NamePos)
	}
	return e
}

func (r *rewriter) call(e *syntax.CallExpr) {
	if isNamed(e.Fn, "print") {
		r.refuse(e.Lparen, "a function has no output to print to", "return the value, or see it with fail(value)")
	}
	e.Fn = r.expr(e.Fn)
	for i, argument := range e.Args {
		named, isBinary := argument.(*syntax.BinaryExpr)
		starred, isUnary := argument.(*syntax.UnaryExpr)
		switch {
		case isBinary && named.Op == syntax.EQ:
			named.Y = r.expr(named.Y)
		case isUnary && (starred.Op == syntax.STAR || starred.Op == syntax.STARSTAR):
			starred.X = hooked(spreadHook, r.expr(starred.X), starred.OpPos)
		default:
			e.Args[i] = r.expr(argument)
		}
	}
}

// binary leaves out the operators that take only numbers and make none longer, such as / and >>.
func (r *rewriter) binary(e *syntax.BinaryExpr, leftHook string) {
	isSimple := isConstant(e.X) || isConstant(e.Y)
	e.X, e.Y = r.expr(e.X), r.expr(e.Y)
	switch e.Op {
	case syntax.PLUS, syntax.MINUS, syntax.STAR, syntax.PERCENT, syntax.PIPE, syntax.LTLT:
		e.X, e.Y = hookedUnlessNumber(leftHook, e.X, e.OpPos), hookedUnlessNumber(operandHook, e.Y, e.OpPos)
	case syntax.IN, syntax.NOT_IN:
		e.Y = hooked(operandHook, e.Y, e.OpPos)
	case syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE:
		hook := comparedHook
		if isSimple {
			hook = scalarHook
		}
		e.X, e.Y = compared(hook, e.X, e.OpPos), compared(hook, e.Y, e.OpPos)
	}
}

func hookedUnlessNumber(hook string, e syntax.Expr, at syntax.Position) syntax.Expr {
	if literal, isLiteral := e.(*syntax.Literal); isLiteral && (literal.Token == syntax.INT || literal.Token == syntax.FLOAT) {
		return e
	}
	return hooked(hook, e, at)
}

func compared(hook string, e syntax.Expr, at syntax.Position) syntax.Expr {
	if literal, isLiteral := e.(*syntax.Literal); isLiteral && literal.Token == syntax.FLOAT {
		return e
	}
	return hooked(hook, e, at)
}

// isConstant tells an operand that is as quick to compare with a large value as with a small one.
func isConstant(e syntax.Expr) bool {
	_, isLiteral := e.(*syntax.Literal)
	return isLiteral || isNamed(e, "None")
}
