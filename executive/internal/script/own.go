package script

import (
	"math"
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// Function is one that a host adds to the language.
type Function struct {
	Name string
	// Least and Most bound the number of arguments.
	Least, Most int
	// Call must depend on its arguments alone, and must not keep their slice.
	Call func(arguments []value.Value) (value.Value, error)
}

// Outline is Parse for a script that is only looked at. It may call any function, and cannot be run.
func Outline(source string) (*Script, error) {
	return parse(source, func(name string, _ int) (*function, error) {
		return &function{name: name, most: math.MaxInt}, nil
	})
}

// ParseWith is Parse with a host's functions, which win over built-in ones of the same name.
func ParseWith(source string, own []Function) (*Script, error) {
	var table []function // Most scripts call nothing, and need none.
	return parse(source, func(name string, arguments int) (*function, error) {
		if table == nil {
			for i, f := range own {
				table = append(table, function{name: f.Name, least: f.Least, most: f.Most, own: &own[i]})
			}
			table = append(table, functions...)
		}
		return findFunction(table, name, arguments)
	})
}

func (env *Env) callOwn(f *Function, arguments []value.Value) value.Value {
	// The result may hold an argument, and so outlive the statement.
	for i, argument := range arguments {
		arguments[i] = env.detach(argument)
	}
	if env.err != nil {
		return value.Value{}
	}
	result, err := f.Call(arguments)
	if err != nil {
		return env.fail("%w", err)
	}
	return result
}

// callOwn checks only the arguments, since a host's function may refuse a sample for its value.
func (c *checker) callOwn(e *expr) possible {
	if slices.ContainsFunc(c.checkEach(e.rest), func(p possible) bool { return len(p.samples) == 0 }) {
		return possible{}
	}
	return anything()
}
