package functions

import (
	"slices"

	"go.starlark.net/syntax"

	"github.com/espalier-bt/espalier/executive"
)

// describe reads a function's parameters and outputs from its text.
func describe(def *syntax.DefStmt) *Function {
	f := &Function{
		Name: def.Name.Name,
		At:   executive.Position{File: def.Def.Filename(), Line: int(def.Def.Line), Column: int(def.Def.Col)},
	}
	starred := false
	for _, parameter := range def.Params {
		switch p := parameter.(type) {
		case *syntax.Ident:
			f.Parameters = append(f.Parameters, Parameter{Name: p.Name})
		case *syntax.BinaryExpr:
			f.Parameters = append(f.Parameters, Parameter{Name: p.X.(*syntax.Ident).Name, Optional: true})
		case *syntax.UnaryExpr:
			starred, f.variadic = true, f.variadic || p.Op == syntax.STAR && p.X != nil
		}
		if !starred {
			f.positional++
		}
	}
	for _, statement := range def.Body {
		syntax.Walk(statement, func(n syntax.Node) bool {
			if returns, isReturn := n.(*syntax.ReturnStmt); isReturn && returns.Result != nil {
				f.noteResult(returns.Result)
			}
			_, isStatement := n.(syntax.Stmt)
			_, isInner := n.(*syntax.DefStmt)
			return isStatement && !isInner
		})
	}
	return f
}

func (f *Function) noteResult(result syntax.Expr) {
	switch e := result.(type) {
	case *syntax.ParenExpr:
		f.noteResult(e.X)
	case *syntax.CondExpr:
		f.noteResult(e.True)
		f.noteResult(e.False)
	case *syntax.DictExpr:
		for _, entry := range e.List {
			f.noteOutput(entry.(*syntax.DictEntry).Key)
		}
	case *syntax.BinaryExpr:
		if e.Op == syntax.AND || e.Op == syntax.OR || e.Op == syntax.PIPE {
			f.noteResult(e.X)
			f.noteResult(e.Y)
		}
	case *syntax.CallExpr:
		f.MayOutputMore = f.MayOutputMore || !isNamed(e.Fn, "all", "any", "bool")
	case *syntax.Literal, *syntax.UnaryExpr, *syntax.ListExpr, *syntax.TupleExpr:
	default:
		f.MayOutputMore = f.MayOutputMore || !isNamed(e, "True", "False", "None")
	}
}

func (f *Function) noteOutput(key syntax.Expr) {
	literal, isLiteral := key.(*syntax.Literal)
	if !isLiteral || literal.Token != syntax.STRING {
		f.MayOutputMore = true
	} else if name := literal.Value.(string); !slices.Contains(f.Outputs, name) {
		f.Outputs = append(f.Outputs, name)
	}
}

func isNamed(e syntax.Expr, names ...string) bool {
	name, isName := e.(*syntax.Ident)
	return isName && slices.Contains(names, name.Name)
}
