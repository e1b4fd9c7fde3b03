package script

import (
	"fmt"
	"math"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// checkCall says what is wrong with a call, if anything.
func checkCall(name string, arguments int) string {
	switch name {
	case "min", "max":
	case "len", "any", "all", "abs":
		if arguments != 1 {
			return name + " takes one argument"
		}
	case "hypot":
		if arguments < 2 {
			return "hypot takes two or more arguments"
		}
	default:
		return fmt.Sprintf("there is no function %q, only len, min, max, any, all, abs and hypot", name)
	}
	return ""
}

func (env *Env) call(e *expr) value.Value {
	switch e.text {
	case "len":
		v := env.eval(e.rest[0])
		if text, ok := v.Text(); ok {
			return value.Int(int64(len(text)))
		}
		if list, ok := v.List(); ok {
			return value.Int(int64(list.Len()))
		}
		return env.fail("len needs a list or a string, not %v", v.Kind())
	case "abs":
		return value.Float(math.Abs(env.number(e, env.eval(e.rest[0]))))
	case "hypot":
		length := 0.0
		for _, argument := range e.rest {
			length = math.Hypot(length, env.number(e, env.eval(argument)))
		}
		return value.Float(length)
	case "any", "all":
		return env.quantify(e, e.text == "any")
	}
	return env.extreme(e, e.text == "min")
}

func (env *Env) number(call *expr, v value.Value) float64 {
	x, ok := v.Float()
	if !ok {
		env.fail("%s needs numbers, not %v", call.text, v.Kind())
	}
	return x
}

// quantify looks for one item with the decisive truth.
func (env *Env) quantify(e *expr, decisive bool) value.Value {
	list := env.list(e.rest[0], e.text)
	for i := range list.Len() {
		held, ok := value.Truth(list.Index(i))
		if !ok {
			return env.fail("%s needs truths, not %v", e.text, list.Index(i))
		}
		if held == decisive {
			return truth(decisive)
		}
	}
	return truth(!decisive)
}

// extreme is min or max over numbers and lists. It passes over NaN.
func (env *Env) extreme(e *expr, least bool) value.Value {
	best := math.NaN()
	consider := func(v value.Value) {
		if x := env.number(e, v); math.IsNaN(best) || least && x < best || !least && x > best {
			best = x
		}
	}
	for _, argument := range e.rest {
		v := env.eval(argument)
		list, isList := v.List()
		if !isList {
			consider(v)
			continue
		}
		for i := range list.Len() {
			consider(list.Index(i))
		}
	}
	if math.IsNaN(best) {
		return env.fail("%s has no number to choose from", e.text)
	}
	return value.Float(best)
}
