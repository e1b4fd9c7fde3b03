// Package functions runs a mission's Starlark functions. They are pure, and bounded in time and memory.
//
// The interpreter counts its own steps, but one step can copy or walk a value of any size. So a file is
// rewritten as it loads, for such steps to pass through a meter that counts their work before it is done.
package functions

import (
	"errors"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/espalier-bt/espalier/executive"
)

// The limits on a file, on one call, and on its result.
const (
	MaxSource = 256 << 10
	MaxSteps  = 1_000_000
	// MaxValues counts every number, text, list and record in a result, and MaxText the bytes of its texts.
	MaxValues = 100_000
	MaxText   = 1 << 20
	// MaxNesting bounds lists and records within each other.
	MaxNesting = 64
	// MaxIntBits bounds an operand of arithmetic.
	MaxIntBits = 128
)

// File is a file of functions. It never changes, and any goroutine may call them.
type File struct {
	Path   string
	Source []byte
	// Text is what was parsed: the same, however the file was saved.
	Text string
	// Functions are those whose names do not start with _, in the order of the file.
	Functions []*Function
	// Unreadable is set if not even their names are known.
	Unreadable bool
}

// Find gives a function by its name, or nil.
func (f File) Find(name string) *Function {
	if i := slices.IndexFunc(f.Functions, func(f *Function) bool { return f.Name == name }); i >= 0 {
		return f.Functions[i]
	}
	return nil
}

// Load compiles a file and runs its top level. With problems, it still describes the functions
// that it could parse, so that their uses are not reported too. Those cannot be called.
func Load(path string, source []byte) (File, executive.Diagnostics) {
	text, problems := decode(path, source)
	file := File{Path: path, Source: source, Text: text}
	var parsed *syntax.File
	if problems == nil {
		parsed, problems = parse(path, text)
	}
	if parsed == nil {
		file.Unreadable = true
		return file, problems
	}
	keys := keysIn(parsed)
	for _, statement := range parsed.Stmts {
		def, isDef := statement.(*syntax.DefStmt)
		switch {
		case !isDef || strings.HasPrefix(def.Name.Name, "_"):
		case file.Find(def.Name.Name) != nil:
			problems = append(problems, problemAt(def.Name.NamePos, def.Name.Name+" is defined twice", "remove one"))
		default:
			file.Functions = append(file.Functions, describe(def, keys))
		}
	}
	m := newMeter()
	predeclared := m.predeclared()
	problems = append(problems, rewrite(parsed, predeclared)...)
	if len(problems) > 0 {
		return file, problems
	}
	program, err := starlark.FileProgram(parsed, predeclared.Has)
	if err != nil {
		return file, unresolved(err)
	}
	globals, err := program.Init(m.start(), predeclared)
	if err == nil {
		err = m.freeze(globals)
	}
	if err != nil {
		return file, executive.Diagnostics{m.explain(path, err).diagnostic()}
	}
	for _, f := range file.Functions {
		code, isFunction := globals[f.Name].(*starlark.Function)
		if !isFunction || code.Position().Line != int32(f.At.Line) {
			problems = append(problems, executive.Diagnostic{
				File: path, Line: f.At.Line, Column: f.At.Column,
				Message: "the name " + f.Name + " is given to something else later", Hint: "rename one of them",
			})
			continue
		}
		f.bind(m, code)
	}
	return file, problems
}

// freeze keeps calls from leaving anything for later ones. Freezing follows every reference, so it is metered first.
func (m *meter) freeze(globals starlark.StringDict) error {
	for _, name := range globals.Keys() {
		if err := m.spendOnAll(globals[name]); err != nil {
			return errors.New(name + ": " + err.Error())
		}
	}
	globals.Freeze()
	m.crowdAtLoad = m.crowd
	return nil
}

func problemAt(at syntax.Position, message, hint string) executive.Diagnostic {
	return executive.Diagnostic{
		File: at.Filename(), Line: int(at.Line), Column: int(at.Col), Message: message, Hint: hint,
	}
}
