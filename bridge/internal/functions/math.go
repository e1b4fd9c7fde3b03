package functions

import (
	"fmt"
	"maps"
	"math"
	"slices"

	starmath "go.starlark.net/lib/math"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

// quickCalls are the functions of one number that a loop over a scan calls most. A call of one is rewritten as a hook.
var quickCalls = map[string]func(x float64) starlark.Value{
	"math.isnan":    func(x float64) starlark.Value { return starlark.Bool(math.IsNaN(x)) },
	"math.isinf":    func(x float64) starlark.Value { return starlark.Bool(math.IsInf(x, 0)) },
	"math.isfinite": func(x float64) starlark.Value { return starlark.Bool(!math.IsNaN(x) && !math.IsInf(x, 0)) },
	"math.sin":      func(x float64) starlark.Value { return starlark.Float(math.Sin(x)) },
	"math.cos":      func(x float64) starlark.Value { return starlark.Float(math.Cos(x)) },
	"math.sqrt":     func(x float64) starlark.Value { return starlark.Float(math.Sqrt(x)) },
}

func quickCall(name string) step {
	compute := quickCalls[name]
	return func(v starlark.Value) (starlark.Value, error) {
		x, isNumber := starlark.AsFloat(v)
		if !isNumber {
			return nil, fmt.Errorf("%s needs a number, not a %s", name, v.Type())
		}
		return compute(x), nil
	}
}

func mathModule() *starlarkstruct.Module {
	members := maps.Clone(starmath.Module.Members)
	members["inf"] = starlark.Float(math.Inf(1))
	for name := range quickCalls {
		compute := quickCall(name)
		members[name[len("math."):]] = starlark.NewBuiltin(name, func(
			_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
		) (starlark.Value, error) {
			var x starlark.Value
			if err := starlark.UnpackPositionalArgs(name, args, kwargs, 1, &x); err != nil {
				return nil, err
			}
			return compute(x)
		})
	}
	return &starlarkstruct.Module{Name: "math", Members: members}
}

// number unpacks an integer or a float.
type number float64

func (n *number) Unpack(v starlark.Value) error {
	x, isNumber := starlark.AsFloat(v)
	if !isNumber {
		return fmt.Errorf("got %s, want a number", v.Type())
	}
	*n = number(x)
	return nil
}

func sum(
	_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
) (starlark.Value, error) {
	var items starlark.Iterable
	err := starlark.UnpackPositionalArgs("sum", args, kwargs, 1, &items)
	if err != nil {
		return nil, err
	}
	total := starlark.Value(starlark.MakeInt(0))
	for item := range starlark.Elements(items) {
		if truth, isBool := item.(starlark.Bool); isBool {
			item = starlark.MakeInt(slices.Index([]starlark.Bool{false, true}, truth))
		}
		if total, err = starlark.Binary(syntax.PLUS, total, item); err != nil {
			return nil, err
		}
	}
	return total, nil
}

// round is Python's: a half goes to the even side, and with no digits the result is an integer.
func round(
	_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
) (starlark.Value, error) {
	var x number
	var digits int
	if err := starlark.UnpackArgs("round", args, kwargs, "number", &x, "ndigits?", &digits); err != nil {
		return nil, err
	}
	if len(args)+len(kwargs) == 1 {
		return starlark.NumberToInt(starlark.Float(math.RoundToEven(float64(x))))
	}
	scale := math.Pow10(digits)
	return starlark.Float(math.RoundToEven(float64(x)*scale) / scale), nil
}
