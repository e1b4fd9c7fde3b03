package functions

import (
	"slices"

	"go.starlark.net/syntax"

	"github.com/espalier-bt/espalier/executive"
)

// describe reads a function's parameters and outputs from its text. It takes what keysIn gives for its file.
func describe(def *syntax.DefStmt, keys map[string]bool) *Function {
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
	for i := range f.Parameters {
		p := &f.Parameters[i]
		p.IsOutput = slices.Contains(f.Outputs, p.Name) || f.MayOutputMore && keys[p.Name]
	}
	return f
}

// keysIn finds the keys that a file puts into any dict: {"k": v}, d["k"] = v, dict(k=v) and d.update(k=v).
func keysIn(file *syntax.File) map[string]bool {
	keys := map[string]bool{}
	note := func(key syntax.Expr) {
		if literal, isLiteral := key.(*syntax.Literal); isLiteral && literal.Token == syntax.STRING {
			keys[literal.Value.(string)] = true
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.DictEntry:
			note(n.Key)
		case *syntax.AssignStmt:
			if index, isIndex := n.LHS.(*syntax.IndexExpr); isIndex {
				note(index.Y)
			}
		case *syntax.CallExpr:
			for _, name := range keywordKeys(n) {
				keys[name] = true
			}
		}
		return true
	})
	return keys
}

func keywordKeys(call *syntax.CallExpr) (names []string) {
	method, isMethod := call.Fn.(*syntax.DotExpr)
	if !isNamed(call.Fn, "dict") && (!isMethod || method.Name.Name != "update") {
		return nil
	}
	for _, argument := range call.Args {
		if named, isBinary := argument.(*syntax.BinaryExpr); isBinary && named.Op == syntax.EQ {
			names = append(names, named.X.(*syntax.Ident).Name)
		}
	}
	return names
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
