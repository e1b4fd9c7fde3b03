package functions

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

const meterKey = "meter"

func meterOf(thread *starlark.Thread) *meter { return thread.Local(meterKey).(*meter) }

// call is a call of a built-in function or method. Its price may replace the arguments.
type call struct {
	*meter
	receiver starlark.Value
	args     starlark.Tuple
	kwargs   []starlark.Tuple
}

// price pays for a call before it is made.
type price func(c *call) error

// modules are the same for every file. They find their meter through the thread.
var modules = starlark.StringDict{
	"math": mathModule(), "geometry": geometryModule(),
	"json": &starlarkstruct.Module{Name: "json", Members: starlark.StringDict{
		"encode": metered(json.Module.Members["encode"].(*starlark.Builtin), readsAll),
		"decode": metered(json.Module.Members["decode"].(*starlark.Builtin), decodes),
	}},
}

// prices has each of Starlark's own functions whose cost depends on its arguments.
// The rest are priced as reading them all, so that a new one is safe.
var prices = map[string]price{
	"abs": nil, "bool": nil, "chr": nil, "len": nil, "type": nil,
	"all": copies(1), "any": copies(1), "list": copies(1), "reversed": copies(1), "tuple": copies(1),
	"enumerate": copies(stepsPerValue), "zip": copies(stepsPerValue),
	"dir": copies(stepsPerEntry), "getattr": namesField, "hasattr": namesField,
	"dict": addsEntries, "int": parsesInt, "range": takesKeys(3), "min": ranks(false), "max": ranks(false),
	"sorted": ranks(true),
}

func (m *meter) predeclared() starlark.StringDict {
	m.thread.SetLocal(meterKey, m)
	names := maps.Clone(modules)
	for name, pass := range m.hooks() {
		names["$"+name] = &hook{pass: pass}
	}
	for name, v := range starlark.Universe {
		builtin, isBuiltin := v.(*starlark.Builtin)
		cost, isPriced := prices[name]
		if !isPriced {
			cost = readsAll
		}
		// The dialect has no sets, and only refuses their name if it is not predeclared.
		if isBuiltin && cost != nil && name != "set" {
			names[name] = metered(builtin, cost)
		}
	}
	names["sum"] = metered(starlark.NewBuiltin("sum", sum), copies(stepsPerValue))
	names["round"] = starlark.NewBuiltin("round", round)
	return names
}

func metered(builtin *starlark.Builtin, cost price) *starlark.Builtin {
	return starlark.NewBuiltin(builtin.Name(), func(
		thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
	) (starlark.Value, error) {
		c := call{meterOf(thread), builtin.Receiver(), args, kwargs}
		if err := errors.Join(c.spend(stepsPerValue), cost(&c)); err != nil {
			return nil, err
		}
		result, err := builtin.CallInternal(thread, c.args, c.kwargs)
		if err != nil {
			return nil, err
		}
		return c.listed(result)
	})
}

// listed keeps two things from escaping the meter: a method that getattr has found, and
// what "text".elems() and its like give, whose length is not known. That has been paid for.
func (m *meter) listed(result starlark.Value) (starlark.Value, error) {
	lazy, isIterable := result.(starlark.Iterable)
	if isIterable && (strings.HasPrefix(lazy.Type(), "string.") || strings.HasPrefix(lazy.Type(), "bytes.")) {
		return starlark.NewList(slices.Collect(starlark.Elements(lazy))), nil
	}
	return m.method(result)
}

func (c *call) all() []starlark.Value {
	all := slices.Clone(c.args)
	for _, pair := range c.kwargs {
		all = append(all, pair[1])
	}
	return all
}

func readsAll(c *call) error { return c.spendOnAll(c.all()...) }

// copies prices going through the receiver and the arguments, but not through what their items hold.
func copies(stepsPerItem int) price {
	return func(c *call) (err error) {
		for _, v := range append(c.all(), c.receiver) {
			err = c.spend(times(size(v), stepsPerItem))
		}
		return err
	}
}

func namesField(c *call) error {
	return c.spendOnAll(c.args[min(1, len(c.args)):min(2, len(c.args))]...)
}

// takesKeys prices the first arguments as keys or indexes.
func takesKeys(count int) price {
	return func(c *call) (err error) {
		c.args = slices.Clone(c.args)
		for i := 0; i < min(count, len(c.args)) && err == nil; i++ {
			c.args[i], err = c.key(c.args[i])
		}
		return err
	}
}

// addsEntries prices dict() and update(), and makes a dict of what they are given.
func addsEntries(c *call) error {
	if err := c.spend(stepsPerDict + stepsPerEntry*len(c.kwargs)); err != nil || len(c.args) != 1 {
		return err
	}
	mapping, isMapping := c.args[0].(starlark.IterableMapping)
	if pairs, isSequence := c.args[0].(starlark.Sequence); isSequence && !isMapping {
		if err := c.spend(times(pairs.Len(), 2*stepsPerEntry)); err != nil {
			return err
		}
		keyed := make(starlark.Tuple, 0, pairs.Len())
		for pair := range starlark.Elements(pairs) {
			parts, isPair := pair.(starlark.Indexable)
			if !isPair || parts.Len() != 2 {
				return fmt.Errorf("a dict is made of pairs, not of a %s", pair.Type())
			}
			key, err := c.key(parts.Index(0))
			if err != nil {
				return err
			}
			keyed = append(keyed, starlark.Tuple{key, parts.Index(1)})
		}
		c.args = starlark.Tuple{keyed}
	}
	if !isMapping {
		return nil
	}
	dict, err := c.copyDict(mapping, nil)
	c.args = starlark.Tuple{dict}
	return err
}

func parsesInt(c *call) error {
	for _, v := range c.all() {
		if text, isText := v.(starlark.String); isText && len(text) > MaxIntBits {
			return errHugeInt
		}
	}
	return c.spend(stepsPerEntry)
}

// ranks prices min, max and sorted. They compare the items, or else what the key function makes of those.
func ranks(sorts bool) price {
	return func(c *call) error {
		items := starlark.Value(c.args)
		if len(c.args) == 1 || sorts && len(c.args) > 0 {
			items = c.args[0]
		}
		if len(c.args) == 0 || sorts && len(c.args) > 1 {
			return errors.New("give the items first, and key= and reverse= by name")
		}
		// A clamp such as min(x, 5) would turn what was not measured into a good reading.
		if len(c.args) > 1 && slices.ContainsFunc(c.args, isNaN) {
			return errNaN
		}
		rounds := 1
		if sorts {
			rounds = bits.Len(uint(size(items)))
		}
		at := slices.IndexFunc(c.kwargs, func(pair starlark.Tuple) bool { return pair[0] == starlark.String("key") })
		if at < 0 {
			return c.spendOnEach(rounds, items)
		}
		key, m := c.kwargs[at][1], c.meter
		c.kwargs = slices.Clone(c.kwargs)
		c.kwargs[at] = starlark.Tuple{starlark.String("key"), starlark.NewBuiltin("key", func(
			thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple,
		) (starlark.Value, error) {
			rank, err := starlark.Call(thread, key, args, nil)
			if err != nil {
				return nil, err
			}
			return rank, m.spendOnEach(rounds, rank)
		})}
		return c.spend(size(items))
	}
}

// decodes also refuses what the decoder would take too much stack or time for: deep nesting and endless numbers.
func decodes(c *call) error {
	for _, v := range c.all() {
		text, _ := starlark.AsString(v)
		if err := c.spend(times(len(text), 2) + stepsPerDict*strings.Count(text, "{")); err != nil {
			return err
		}
		depth, digits, quoted := 0, 0, false
		for i := 0; i < len(text); i++ {
			switch b := text[i]; {
			case b == '"':
				quoted = !quoted
			case quoted && b == '\\':
				i++
			case quoted:
			case b == '[' || b == '{':
				depth++
			case b == ']' || b == '}':
				depth--
			}
			if digits++; quoted || text[min(i, len(text)-1)]-'0' > 9 {
				digits = 0
			}
			if depth > MaxNesting {
				return errNesting
			}
			if digits > MaxIntBits {
				return errHugeInt
			}
		}
	}
	return nil
}
