package script

import (
	"fmt"
	"math"
	"strings"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// function is a row of the table of functions. It has one of fold, call and own.
//
// The type check learns what a function takes and gives by running it on the
// number 1, the text '1' and lists of those, so it must not refuse them for their value.
type function struct {
	name string
	// least and most bound the number of arguments.
	least, most int
	// fold takes in one number after another, starting from 0. Lists go through it item by item.
	fold func(sofar, x float64) float64
	// call takes the arguments whole, and gives no list.
	call func(env *Env, name string, arguments []value.Value) value.Value
	// readsClock is set if its value does not follow from its arguments.
	readsClock bool
	own        *Function
}

// functions is all that the parser, the evaluator and the type check know of functions.
var functions = []function{
	{name: "len", least: 1, most: 1, call: length},
	{name: "min", least: 1, most: math.MaxInt, call: extreme(true)},
	{name: "max", least: 1, most: math.MaxInt, call: extreme(false)},
	{name: "any", least: 1, most: 1, call: quantifier(true)},
	{name: "all", least: 1, most: 1, call: quantifier(false)},
	{name: "has", least: 2, most: 2, call: has},
	{name: "now", call: now, readsClock: true},
	{name: "abs", least: 1, most: 1, fold: func(_, x float64) float64 { return math.Abs(x) }},
	{name: "hypot", least: 2, most: math.MaxInt, fold: math.Hypot},
}

func findFunction(table []function, name string, arguments int) (*function, error) {
	var names []string
	for i := range table {
		switch f := &table[i]; {
		case f.name != name:
			names = append(names, f.name)
		case arguments < f.least:
			return nil, fmt.Errorf("%s takes at least %s", name, countArguments(f.least))
		case arguments > f.most:
			return nil, fmt.Errorf("%s takes at most %s", name, countArguments(f.most))
		default:
			return f, nil
		}
	}
	return nil, fmt.Errorf("there is no function %q, only %s", name, strings.Join(names, ", "))
}

func countArguments(n int) string {
	if n == 1 {
		return "one argument"
	}
	return fmt.Sprint(n, " arguments")
}

func (env *Env) call(e *expr) value.Value {
	first := len(env.arguments)
	for _, argument := range e.rest {
		v := env.eval(argument)
		env.arguments = append(env.arguments, v)
	}
	result := env.callWith(e, env.arguments[first:])
	env.arguments = env.arguments[:first]
	return result
}

func (env *Env) callWith(e *expr, arguments []value.Value) value.Value {
	if e.function.own != nil {
		return env.callOrRecall(e, arguments)
	}
	if e.function.call != nil {
		return e.function.call(env, e.text, arguments)
	}
	result := value.Float(0)
	for _, argument := range arguments {
		result = env.fold(e, result, argument)
	}
	return result
}

func (env *Env) fold(e *expr, sofar, v value.Value) value.Value {
	if eitherIsList(sofar, v) {
		return env.itemByItem(e, sofar, v)
	}
	return value.Float(e.function.fold(env.number(e.text, sofar), env.number(e.text, v)))
}

func (env *Env) number(function string, v value.Value) float64 {
	x, ok := v.Float()
	if !ok {
		env.fail("%s needs numbers, not %v", function, v.Kind())
	}
	return x
}

func length(env *Env, name string, arguments []value.Value) value.Value {
	if text, ok := arguments[0].Text(); ok {
		return value.Int(int64(len(text)))
	}
	if list, ok := arguments[0].List(); ok {
		return value.Int(int64(list.Len()))
	}
	return env.fail("%s needs a list or a string, not %v", name, arguments[0].Kind())
}

// search looks through a list, and the lists in it, for one item with the decisive truth.
type search struct {
	decisive, found, sawItem bool
	// unknown is the cause of an unknown item.
	unknown value.Value
}

func (s *search) through(env *Env, name string, list value.List) {
	derived := isDerived(list)
	for i, n := 0, list.Len(); i < n && !s.found && env.err == nil; i++ {
		v := list.Index(i)
		switch held, ok := value.Truth(v); {
		case ok && (!derived || !isNaN(v)):
			s.found, s.sawItem = held == s.decisive, true
		case v.Kind() == value.KindList:
			s.through(env, name, env.list(v, name))
		case itemAt(list, i).doubt == isUnknown:
			s.unknown = itemAt(list, i).Value
		default:
			env.fail("%s needs truths, not %v", name, v)
		}
	}
}

// quantifier makes any, which one true item decides, or all, which one false item does.
func quantifier(decisive bool) func(*Env, string, []value.Value) value.Value {
	return func(env *Env, name string, arguments []value.Value) value.Value {
		list, s := env.list(arguments[0], name), search{decisive: decisive}
		s.through(env, name, list)
		switch {
		case s.found:
			return truth(decisive)
		case !s.unknown.IsNone():
			return env.failOnItem(s.unknown)
		case !s.sawItem && !decisive && isDerived(list):
			return env.fail("%s has no item to judge (if an empty list is fine, write !any of the opposite)", name)
		}
		return truth(!decisive)
	}
}

// extreme makes min or max, over numbers and lists. They pass over NaN, except in a derived list.
func extreme(least bool) func(*Env, string, []value.Value) value.Value {
	return func(env *Env, name string, arguments []value.Value) value.Value {
		best := math.NaN()
		for _, argument := range arguments {
			best = env.improve(name, least, best, argument)
		}
		if math.IsNaN(best) {
			return env.fail("%s has no number to choose from", name)
		}
		return value.Float(best)
	}
}

func (env *Env) improve(name string, least bool, best float64, v value.Value) float64 {
	if v.Kind() != value.KindList {
		return better(least, best, env.number(name, v))
	}
	list, _ := v.List()
	for i := range list.Len() {
		v := list.Index(i)
		switch x, ok := v.Float(); {
		case ok && !math.IsNaN(x):
			best = better(least, best, x)
		case itemAt(list, i).doubt == isUnknown:
			env.failOnItem(itemAt(list, i).Value)
		default:
			best = env.improve(name, least, best, v)
		}
	}
	return best
}

func better(least bool, best, x float64) float64 {
	if math.IsNaN(best) || least && x < best || !least && x > best {
		return x
	}
	return best
}
