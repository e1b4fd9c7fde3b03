package script

import (
	"slices"
	"strconv"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// keyOf gives the name under which a record holds a key. A whole number is its digits, as in rooms[101].
func keyOf(key value.Value) (string, bool) {
	if n, isWhole := key.Int(); isWhole {
		return strconv.FormatInt(n, 10), true
	}
	return key.Text()
}

// lookUp is table[key].
func (env *Env) lookUp(e *expr, table value.Record) value.Value {
	key := env.eval(e.right)
	name, ok := keyOf(key)
	if !ok {
		return env.fail("the key %.80s is neither text nor a whole number", key)
	}
	v, ok := table.Field(name)
	if !ok {
		const shown = 12
		names := table.Names()
		if len(names) > shown {
			names = append(slices.Clone(names[:shown]), "...")
		}
		return env.fail("there is no key %.80q among %v", name, names)
	}
	return env.measured(e, v)
}

// has tells whether a record has a key, or a list an item.
func has(env *Env, name string, arguments []value.Value) value.Value {
	wanted := arguments[1]
	if kind := wanted.Kind(); kind != value.KindString && !wanted.IsNumber() || isNaN(wanted) {
		return env.fail("%s looks for text or a number, not %.80s", name, wanted)
	}
	if table, isTable := arguments[0].Record(); isTable {
		key, isKey := keyOf(wanted)
		_, found := table.Field(key)
		return truth(isKey && found)
	}
	list, isList := arguments[0].List()
	if !isList {
		return env.fail("%s needs a mapping or a list, not %v", name, arguments[0].Kind())
	}
	for i := range list.Len() {
		if sameItem(env.pick(list, i), wanted) {
			return truth(true)
		}
	}
	return truth(false)
}

// sameItem compares text with text, and else numbers, for which text such as '101' may stand.
func sameItem(a, b value.Value) bool {
	if a.Kind() == value.KindString && b.Kind() == value.KindString {
		return a.Equal(b)
	}
	x, okA := value.Strict.Comparand(a)
	y, okB := value.Strict.Comparand(b)
	return okA && okB && holds(opEqual, x, y)
}

// lookUp gives what table[key] may be, if its owner may be a record.
func (c *checker) lookUp(e *expr, owner possible) (result possible, isTable bool) {
	if e.op != opIndex || len(owner.samples) == 0 {
		return possible{}, false
	}
	table, isRecord := owner.samples[0].Record()
	if !owner.open && !isRecord {
		return possible{}, false
	}
	key := c.check(e.right)
	isKey := func(v value.Value) bool {
		_, ok := keyOf(v)
		return ok
	}
	switch {
	case len(key.samples) == 0:
		return possible{}, true
	case !slices.ContainsFunc(key.samples, isKey):
		const hint = "count a list's items from 0, or from -1 for the last"
		return c.report(hint, "the index %s is not a whole number", key.describe(e.right)), true
	case owner.open || !key.exact || len(owner.samples) > 1:
		return anything(), true
	}
	name, _ := keyOf(key.samples[0])
	if field, found := table.Field(name); found {
		return possible{samples: []value.Value{field}, exact: owner.exact}, true
	}
	return c.report("leave out the brackets", "%s is not a list", owner.describe(e.left)), true
}
