package executive

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/script"
	"github.com/espalier-bt/espalier/executive/internal/value"
	"github.com/espalier-bt/espalier/executive/internal/xmltree"
)

// Shape is what is known of a value at load, such as the type of a message. Its fields are:
//
//	Kind ValueKind                        KindString, KindRecord, KindList, KindFloat, or KindUint if never negative
//	Name string, Fields map[string]*Shape of a record
//	Item *Shape, MinLen, MaxLen int       of a list
type Shape = script.Shape

// CheckCondition finds why an expression could never be true or false for a record of this shape.
// What an attribute is to blame for is reported there. The rest is returned without a
// position, for the caller to report where the expression is written.
func (b *Builder) CheckCondition(e *Expression, record *Shape) (found Diagnostics) {
	problems := e.code.Check(b.reading(), b.withMistypedEntries(e.bindings), record)
	for _, problem := range slices.Concat(e.code.SplitNumbers, problems) {
		if problem.Fields != nil {
			problem.Hint = cmp.Or(Suggest(problem.Field, problem.Fields), "it has "+strings.Join(problem.Fields, ", "))
		}
		if !b.blameText(e.code, e.bindings, problem) {
			found = append(found, Diagnostic{Message: problem.Cause, Hint: problem.Hint, Warning: problem.Warning})
		}
	}
	return found
}

// checkNumbers refuses a script of the tree that would take text such as 0,8 for a number.
func (b *Builder) checkNumbers(a *xmltree.Attribute, s *Script) {
	if b.reading() != value.Strict {
		return
	}
	for _, problem := range s.code.SplitNumbers {
		b.reportAt(a, problem.Warning, problem.Hint, "in %q of %s: %s", a.Name, b.ID(), problem.Cause)
	}
	bindings := b.withMistypedEntries(s.bindings)
	for _, name := range s.code.Assigned {
		bindings[name] = s.bindings[name]
	}
	if !strings.Contains(a.Value, "'") && slices.Equal(bindings, s.bindings) {
		return
	}
	for i, binding := range bindings {
		if binding.Entry >= 0 && b.compiler.program.entries[binding.Entry].Value.IsNumber() {
			bindings[i].Constant = Float(1)
		}
	}
	for _, problem := range s.code.Check(value.Strict, bindings, nil) {
		if value.IsMistypedNumber(problem.Text) && !b.blameText(s.code, s.bindings, problem) {
			b.reportAt(a, false, problem.Hint, "in %q of %s: %s", a.Name, b.ID(), problem.Cause)
		}
	}
}

// withMistypedEntries takes an entry that starts as text such as 0,8 for a constant. Other first values say
// nothing, since they may only hold the place of what the tree or the host will write.
func (b *Builder) withMistypedEntries(bindings []script.Binding) []script.Binding {
	bindings = slices.Clone(bindings)
	for i, binding := range bindings {
		if binding.Entry < 0 {
			continue
		}
		if first := b.compiler.program.entries[binding.Entry].Value; value.IsMistypedNumber(first) {
			bindings[i] = script.Binding{Entry: script.InConstant, Constant: first}
		}
	}
	return bindings
}

// blameText reports text that is no number at the attribute that gave it, if one did.
func (b *Builder) blameText(code *script.Script, bindings []script.Binding, problem script.Problem) bool {
	name := slices.Index(code.Names, problem.Name)
	if name < 0 {
		return false
	}
	text, _ := problem.Text.Text()
	if entry := bindings[name].Entry; entry >= 0 {
		return b.blameLiteral(entry, value.NotNumber(text))
	}
	a := b.node.element.Find(problem.Name)
	if a != nil {
		b.reportAt(a, false, problem.Hint, "%s=%.80q is not a number, and %s reads it as one", a.Name, text, b.ID())
	}
	return a != nil
}

// CheckFirstValue reports a load error if a key's entry starts as a mistyped number, such
// as 0,8, for which read gives an error. It does nothing without CompileOptions.StrictNumbers.
func (b *Builder) CheckFirstValue(key Key, read func(Value) error) {
	if b.reading() != value.Strict || !key.isEntry {
		return
	}
	first := b.compiler.program.entries[key.entry].Value
	if !value.IsMistypedNumber(first) {
		return
	}
	if err := read(first); err != nil && !b.blameLiteral(key.entry, err) {
		cause, hint := explain(err, "")
		b.Errorf(hint, "%s cannot read the first value of {%s}: %s", b.ID(), key.name, cause)
	}
}

// CheckFits reports a load error if v is a mistyped number, such as 0,8, and the key's entry
// is declared as a number. It does nothing without CompileOptions.StrictNumbers.
func (b *Builder) CheckFits(key Key, v Value) {
	if b.reading() != value.Strict || !key.isEntry || !value.IsMistypedNumber(v) {
		return
	}
	entry := b.compiler.program.entries[key.entry]
	if err := entry.Store(v, value.Strict); err != nil {
		cause, hint := explain(err, "")
		b.Errorf(hint, "{%s} of %s holds a number: %s", key.name, b.ID(), cause)
	}
}

// blameLiteral reports an error at the attribute of a SubTree that gave an entry its first value, if one did.
func (b *Builder) blameLiteral(entry int32, err error) bool {
	at, ok := b.compiler.literals[entry]
	if ok {
		cause, hint := explain(err, "")
		reader := positionOf(b.node.element)
		b.compiler.add(diagnose(at.file, at.Position, false, hint, "%s of the subtree is read by %s at %s:%d: %s",
			at.Name, b.ID(), reader.File, reader.Line, cause))
	}
	return ok
}

// subtreeLiteral is an attribute of a SubTree that is no {key}.
type subtreeLiteral struct {
	xmltree.Attribute
	file string
}

func explain(err error, otherwise string) (cause, hint string) {
	if number, ok := errors.AsType[*value.NumberError](err); ok {
		return number.Cause, number.Hint
	}
	return err.Error(), otherwise
}

func (b *Builder) reading() value.Reading { return b.compiler.program.reading }

// Convert is Type.Convert under the tree's CompileOptions.StrictNumbers.
func (b *Builder) Convert(t Type, v Value) (Value, error) { return b.reading().Convert(t, v) }

// Convert is Type.Convert under the tree's CompileOptions.StrictNumbers.
func (c *Context) Convert(t Type, v Value) (Value, error) { return c.machine.env.Reading.Convert(t, v) }

// NumberHint says how to mend text that was meant as a number, such as 0,8 or 5cm. For other text it gives "".
func NumberHint(text string) string {
	if !value.IsMistypedNumber(String(text)) {
		return ""
	}
	return value.NumberHint(text)
}
