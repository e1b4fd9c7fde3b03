package functions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"github.com/espalier-bt/espalier/executive"
)

const (
	maxSyntaxDepth = 1000
	// termsPerStep prices the room that a call makes for a function's variables and operands.
	termsPerStep = 32
)

// rewriter sends each step whose cost depends on its operands through a hook: x + y becomes
// $+[x][y]. An index is far quicker than a call, and no source can spell these names.
type rewriter struct {
	problems     executive.Diagnostics
	depth, terms int
	// bound holds each name that the file assigns anywhere, and members each use of a module's member.
	bound   map[string]bool
	members []*syntax.DotExpr
	// quick holds the calls that become hooks, unless the file has a math of its own.
	quick []*syntax.ParenExpr
}

func rewrite(file *syntax.File, predeclared starlark.StringDict) executive.Diagnostics {
	r := &rewriter{bound: map[string]bool{}}
	start := syntax.MakePosition(&file.Path, 1, 1)
	var statements []syntax.Stmt
	for _, name := range predeclared.Keys() {
		if strings.HasPrefix(name, "$") {
			// A global is found by its index, and a predeclared name by a search.
			statements = append(statements, assign(identifier(name[1:], start), identifier(name, start)))
		}
	}
	file.Stmts = append(statements, r.block(file.Stmts)...)
	for _, use := range r.members {
		r.checkMember(use.X.(*syntax.Ident).Name, use.Name)
	}
	for i := 0; i < len(r.quick) && !r.bound["math"]; i++ {
		call := r.quick[i].X.(*syntax.CallExpr)
		r.quick[i].X = hooked("$"+quickName(call), call.Args[0], call.Lparen)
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
		r.refuse(s.OpPos, fmt.Sprintf("the left of %s must be a variable or an item", s.Op),
			"messages cannot be changed")
		return nil
	}
	op := s.Op
	if !slices.Contains(hookedOperators, op) {
		op = op - syntax.PLUS_EQ + syntax.PLUS
	}
	value := operated(op, r.expr(target()), r.expr(s.RHS), s.OpPos)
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
		r.refuse(syntax.Start(e), "only a variable or an item can be assigned to", "build a new dict")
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
