package functions

import (
	"fmt"
	"math/big"
	"slices"

	"go.starlark.net/syntax"
)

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
			r.refuse(syntax.Start(expr), fmt.Sprintf("the expression is more than %d levels deep", maxSyntaxDepth),
				"split it")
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
		return operated(e.Op, r.expr(e.X), r.expr(e.Y), e.OpPos)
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
		return r.call(e)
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
	literal, isLiteral := e.(*syntax.Literal)
	if isLiteral && literal.Token == syntax.STRING && len(literal.Raw) < short {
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

func (r *rewriter) call(e *syntax.CallExpr) syntax.Expr {
	if isNamed(e.Fn, "print") {
		r.refuse(e.Lparen, "a function has no output to print to", "return the value, or see it with fail(value)")
	}
	e.Fn = r.expr(e.Fn)
	positional := 0
	for i, argument := range e.Args {
		named, isBinary := argument.(*syntax.BinaryExpr)
		starred, isUnary := argument.(*syntax.UnaryExpr)
		switch {
		case isBinary && named.Op == syntax.EQ:
			named.Y = r.expr(named.Y)
		case isUnary && (starred.Op == syntax.STAR || starred.Op == syntax.STARSTAR):
			starred.X = hooked(spreadHook, r.expr(starred.X), starred.OpPos)
		default:
			e.Args[i], positional = r.expr(argument), positional+1
		}
	}
	if len(e.Args) != 1 || positional != 1 || quickCalls[quickName(e)] == nil {
		return e
	}
	r.quick = append(r.quick, &syntax.ParenExpr{Lparen: e.Lparen, X: e, Rparen: e.Rparen})
	return r.quick[len(r.quick)-1]
}

func quickName(e *syntax.CallExpr) string {
	if dot, isDot := e.Fn.(*syntax.DotExpr); isDot && isNamed(dot.X, "math") {
		return "math." + dot.Name.Name
	}
	return ""
}

func operated(op syntax.Token, x, y syntax.Expr, at syntax.Position) syntax.Expr {
	if !slices.Contains(hookedOperators, op) {
		return &syntax.BinaryExpr{X: x, OpPos: at, Op: op, Y: y}
	}
	return &syntax.IndexExpr{X: hooked("$"+op.String(), x, at), Lbrack: at, Y: y, Rbrack: at}
}
