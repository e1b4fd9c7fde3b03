package functions

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"github.com/espalier-bt/espalier/executive"
)

// Function is a def at the top of a file.
type Function struct {
	Name       string
	At         executive.Position
	Parameters []Parameter
	// Outputs are the keys of the dicts that its return statements spell out.
	// MayOutputMore is set if one of those statements could give some other dict.
	Outputs       []string
	MayOutputMore bool

	// positional counts the parameters that a script can give, and variadic is set if it may give more.
	positional int
	variadic   bool
	meter      *meter
	code       *starlark.Function
}

// Parameter is a named parameter.
type Parameter struct {
	Name     string
	Optional bool
	// IsOutput is set if the function may return a dict with its name.
	IsOutput bool
	// Default is nothing unless it is a truth, a number or text.
	Default executive.Value
	// fallback is the default as Starlark has it. Its type says how text is read.
	fallback starlark.Value
}

// Argument is a value for a parameter.
type Argument struct {
	Name  string
	Value executive.Value
}

func (f *Function) bind(m *meter, code *starlark.Function) {
	f.meter, f.code = m, code
	for i := range f.Parameters {
		p := &f.Parameters[i]
		switch p.fallback = code.ParamDefault(i); p.fallback.(type) {
		case starlark.Bool, starlark.Int, starlark.Float, starlark.String:
			p.Default, _ = newResult().of(p.fallback, 0) // One that is too large is only not shown.
		}
	}
}

// ForScripts gives the function as scripts and expressions call it.
func (f *Function) ForScripts() executive.Function {
	scripted := executive.Function{Name: f.Name, Most: f.positional, Call: f.Call}
	for _, p := range f.Parameters[:f.positional] {
		if !p.Optional {
			scripted.Least++
		}
	}
	if f.variadic {
		scripted.Most = math.MaxInt
	}
	return scripted
}

// Call gives the arguments by position.
func (f *Function) Call(arguments []executive.Value) (executive.Value, error) {
	return f.run(func() (starlark.Value, error) {
		given := make(starlark.Tuple, len(arguments))
		for i, argument := range arguments {
			p := Parameter{Name: "argument " + strconv.Itoa(i+1)}
			if i < f.positional {
				p = f.Parameters[i]
			}
			var err error
			if given[i], err = f.argument(p, argument); err != nil {
				return nil, err
			}
		}
		return starlark.Call(&f.meter.thread, f.code, given, nil)
	})
}

// CallByName gives them by the names of Parameters.
func (f *Function) CallByName(arguments []Argument) (executive.Value, error) {
	return f.run(func() (starlark.Value, error) {
		given := make([]starlark.Tuple, len(arguments))
		for i, argument := range arguments {
			at := slices.IndexFunc(f.Parameters, func(p Parameter) bool { return p.Name == argument.Name })
			v, err := f.argument(f.Parameters[at], argument.Value)
			if err != nil {
				return nil, err
			}
			given[i] = starlark.Tuple{starlark.String(argument.Name), v}
		}
		return starlark.Call(&f.meter.thread, f.code, nil, given)
	})
}

func (f *Function) run(call func() (starlark.Value, error)) (executive.Value, error) {
	if f.code == nil {
		return executive.Value{}, fmt.Errorf("%s did not load", f.At.File)
	}
	f.meter.busy.Lock()
	defer f.meter.busy.Unlock()
	f.meter.start()
	returned, err := call()
	var result executive.Value
	if err == nil {
		result, err = newResult().of(returned, 0)
	}
	if err == nil {
		return result, nil
	}
	failed := f.meter.explain(f.At.File, err)
	if len(failed.stack) == 0 {
		failed.stack = []starlark.CallFrame{{Name: f.Name, Pos: f.code.Position()}}
	}
	return executive.Value{}, failed
}

// argument refuses an empty value that was not asked for, since "not stopped" would be true of it.
func (f *Function) argument(p Parameter, v executive.Value) (starlark.Value, error) {
	if v.IsNone() && p.fallback != starlark.None {
		return nil, fmt.Errorf("%s has no value: set it first, or give it the default None", p.Name)
	}
	if text, isText := v.Text(); isText && p.Default.IsNumber() {
		// A subtree's ports and SetBlackboard leave numbers as text.
		var err error
		if v, err = p.Literal(text); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
	}
	return f.meter.toStarlark(v, 0)
}

// Literal reads an attribute's text. It stays text for a parameter whose default is text.
// Otherwise it is a truth or a number if it looks like one, and must be if the default is.
func (p Parameter) Literal(text string) (executive.Value, error) {
	if p.Default.Kind() == executive.KindString {
		return executive.String(text), nil
	}
	word := strings.TrimSpace(text)
	whole, notWhole := strconv.ParseInt(word, 10, 64)
	x, isNumber := executive.ParseNumber(strings.TrimPrefix(word, "+"))
	switch {
	case strings.EqualFold(word, "true"), strings.EqualFold(word, "false"):
		return executive.Bool(strings.EqualFold(word, "true")), nil
	case notWhole == nil:
		return executive.Int(whole), nil
	case isNumber:
		return executive.Float(x), nil
	case p.fallback == starlark.True || p.fallback == starlark.False:
		return executive.Value{}, fmt.Errorf("'%.80s' is neither true nor false", text)
	case p.Default.IsNumber():
		return executive.Value{}, fmt.Errorf("'%.80s' is not a number", text)
	}
	return executive.String(text), nil
}
