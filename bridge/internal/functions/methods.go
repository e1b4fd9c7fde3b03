package functions

import (
	"errors"
	"slices"
	"strings"

	"go.starlark.net/starlark"
)

// methodNames are those of text, bytes, lists, dicts and messages.
var methodNames = slices.Concat(starlark.String("").AttrNames(), starlark.Bytes("").AttrNames(),
	new(starlark.List).AttrNames(), new(starlark.Dict).AttrNames())

func isCostlyMethod(name string) bool { return name != "append" && slices.Contains(methodNames, name) }

// method meters a method that is bound to its receiver, and passes anything else.
func (m *meter) method(v starlark.Value) (starlark.Value, error) {
	builtin, isBuiltin := v.(*starlark.Builtin)
	if !isBuiltin || builtin.Receiver() == nil {
		return v, nil
	}
	var cost price
	switch name := builtin.Name(); builtin.Receiver().(type) {
	case *starlark.List:
		cost = priceOnList(name)
	case starlark.Mapping:
		cost = priceOnDict(name)
	default:
		cost = priceOnText(name)
	}
	// Bound, it freezes its receiver as the original does.
	return metered(builtin, cost).BindReceiver(builtin.Receiver()), m.spend(stepsPerEntry)
}

func priceOnList(name string) price {
	switch name {
	case "append":
		return func(*call) error { return nil }
	case "extend":
		return func(c *call) error { return c.spend(times(size(append(c.all(), nil)[0]), 2)) }
	case "clear", "insert", "pop":
		return func(c *call) error {
			if name == "pop" && len(c.args) == 0 {
				return nil
			}
			return errors.Join(c.spend(size(c.receiver)/bytesPerStep), takesKeys(1)(c))
		}
	}
	return func(c *call) error { return c.spendOnAll(append(c.all(), c.receiver)...) }
}

func priceOnDict(name string) price {
	switch name {
	case "get", "pop", "setdefault":
		return takesKeys(1)
	case "popitem":
		return func(c *call) error { return c.spend(size(c.receiver) / stepsPerDict) }
	case "update":
		return addsEntries
	}
	return copies(1)
}

func priceOnText(name string) price {
	return func(c *call) error {
		text := ""
		switch receiver := c.receiver.(type) {
		case starlark.String:
			text = string(receiver)
		case starlark.Bytes:
			text = string(receiver)
		}
		argument := func(i int) string {
			given, _ := starlark.AsString(append(slices.Clone(c.args), nil, nil)[i])
			return given
		}
		// A method may look at each character, and make a value of each.
		steps, rounds := len(text), 1
		switch name {
		case "startswith", "endswith", "removeprefix", "removesuffix", "find", "index", "partition":
			steps /= bytesPerStep
		case "elems", "elem_ords", "codepoints", "codepoint_ords", "split", "rsplit", "splitlines":
			steps *= 2
		case "strip", "lstrip", "rstrip":
			steps += times(len(text), len(argument(0))) / bytesPerStep
		case "replace":
			steps += times(strings.Count(text, argument(0)), len(argument(1))) / bytesPerStep
		case "join":
			steps += times(len(text), size(append(c.all(), nil)[0])) / bytesPerStep
		case "format":
			rounds = strings.Count(text, "{")
		}
		return errors.Join(c.spend(steps), c.spendOnEach(rounds, c.all()...))
	}
}
