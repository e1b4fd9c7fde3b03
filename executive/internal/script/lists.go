package script

import (
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// view is a list that lasts for one statement, so that a slice or a comparison
// allocates nothing. It is part of base or, with no base, its own truths.
type view struct {
	base         value.List
	from, length int
	truths       []bool
}

func (v *view) Len() int { return v.length }

func (v *view) Index(i int) value.Value {
	if v.base != nil {
		return v.base.Index(v.from + i)
	}
	return truth(v.truths[i])
}

func (env *Env) newView(base value.List, from, length int) *view {
	if env.used == len(env.views) {
		env.views = append(env.views, &view{})
	}
	v := env.views[env.used]
	env.used++
	v.base, v.from, v.length, v.truths = base, from, length, v.truths[:0]
	return v
}

// detach copies a view that is to outlive its statement.
func detach(v value.Value) value.Value {
	list, _ := v.List()
	temporary, ok := list.(*view)
	if !ok {
		return v
	}
	items := make([]value.Value, temporary.length)
	for i := range items {
		items[i] = temporary.Index(i)
	}
	return value.NewList(items...)
}

func (env *Env) list(e *expr, user string) value.List {
	v := env.eval(e)
	list, ok := v.List()
	if !ok {
		env.fail("%s needs a list, not %v", user, v.Kind())
		return env.newView(nil, 0, 0)
	}
	return list
}

// position counts a negative index from the end.
func (env *Env) position(e *expr, length int) int64 {
	v := env.eval(e)
	n, ok := v.Int()
	if !ok {
		env.fail("the index %v is not a whole number", v)
	}
	if n < 0 {
		n += int64(length)
	}
	return n
}

func (env *Env) index(e *expr) value.Value {
	list := env.list(e.left, "an index")
	i := env.position(e.right, list.Len())
	if i < 0 || i >= int64(list.Len()) {
		return env.fail("the index is outside a list of %d", list.Len())
	}
	return list.Index(int(i))
}

// slice refuses bounds outside the list: a guard must not pass on a sector that was never measured.
func (env *Env) slice(e *expr) value.Value {
	list := env.list(e.left, "a slice")
	bounds := [2]int64{0, int64(list.Len())}
	for i, bound := range e.rest {
		if bound != nil {
			bounds[i] = env.position(bound, list.Len())
		}
	}
	from, to := bounds[0], bounds[1]
	if from < 0 || from > to || to > int64(list.Len()) {
		return env.fail("the slice [%d:%d] does not fit a list of %d", from, to, list.Len())
	}
	return value.OfList(env.newView(list, int(from), int(to-from)))
}

// compareItems compares each item of the one list with the other operand.
func (env *Env) compareItems(e *expr, a, b value.Value) value.Value {
	listed := &a
	if b.Kind() == value.KindList {
		listed = &b
	}
	list, _ := listed.List()
	result := env.newView(nil, 0, list.Len())
	result.truths = slices.Grow(result.truths, result.length)
	for i := range result.length {
		*listed = list.Index(i)
		held, ok := value.Truth(env.compare(e, a, b))
		if !ok {
			return env.fail("%s cannot take a list of lists", e.text)
		}
		result.truths = append(result.truths, held)
	}
	return value.OfList(result)
}
