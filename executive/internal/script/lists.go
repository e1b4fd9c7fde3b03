package script

import (
	"math"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// view is a list that lasts for one statement, so that working on lists
// allocates nothing. It is part of base or, with no base, its own truths or values.
type view struct {
	base         value.List
	from, length int
	truths       []itemTruth
	values       []value.Value
	// causes holds, at the index of each unknown truth, the value that made it so.
	causes []value.Value
	// derived marks any list but an array as it came, its slices, and their comparisons with one value.
	// In an array NaN is everyday, as for a beam with no echo. In a derived list it is unknown.
	derived bool
}

type itemTruth struct {
	held  bool
	doubt doubt
}

// doubt says what an item's truth rests on.
type doubt uint8

const (
	isSure doubt = iota
	// isOfNaN is the comparison of an array's NaN with one value, for which only != holds.
	isOfNaN
	// isUnknown is an error, unless other items or the other side of && or || decide.
	isUnknown
)

// item is an operand. For an unknown one, the value is the cause.
type item struct {
	value.Value
	doubt  doubt
	listed bool
}

func (v *view) Len() int { return v.length }

// Index gives nothing for an unknown truth.
func (v *view) Index(i int) value.Value {
	switch {
	case v.base != nil:
		return v.base.Index(v.from + i)
	case len(v.truths) == 0:
		return v.values[i]
	case v.truths[i].doubt == isUnknown:
		return value.Value{}
	}
	return truth(v.truths[i].held)
}

func itemAt(list value.List, i int) item {
	v, isView := list.(*view)
	switch {
	case !isView:
		return item{list.Index(i), isSure, true}
	case v.base != nil:
		return itemAt(v.base, v.from+i)
	case len(v.truths) == 0 && isNaN(v.values[i]):
		return item{v.values[i], isUnknown, true}
	case len(v.truths) == 0:
		return item{v.values[i], isSure, true}
	case v.truths[i].doubt == isUnknown:
		return item{v.causes[i], isUnknown, true}
	}
	return item{truth(v.truths[i].held), v.truths[i].doubt, true}
}

func isDerived(list value.List) bool {
	v, isView := list.(*view)
	return isView && v.derived
}

func isNaN(v value.Value) bool {
	x, _ := v.Float()
	return math.IsNaN(x)
}

func (env *Env) failOnItem(cause value.Value) value.Value {
	if text, isText := cause.Text(); isText {
		return env.fail("%w", value.NotNumber(text))
	}
	return env.fail("an item of the list is NaN")
}

func (env *Env) newView(length int, derived bool) *view {
	if env.used == len(env.views) {
		env.views = append(env.views, &view{})
	}
	v := env.views[env.used]
	env.used++
	*v = view{length: length, derived: derived, truths: v.truths[:0], values: v.values[:0], causes: v.causes[:0]}
	return v
}

// detach copies a view that is to outlive its statement.
func (env *Env) detach(v value.Value) value.Value {
	list, _ := v.List()
	temporary, ok := list.(*view)
	if !ok {
		return v
	}
	items := make([]value.Value, temporary.length)
	for i := range items {
		items[i] = env.detach(env.pick(temporary, i))
	}
	return value.NewList(items...)
}

func (env *Env) pick(list value.List, i int) value.Value {
	it := itemAt(list, i)
	if it.doubt == isUnknown && list.Index(i).IsNone() {
		return env.failOnItem(it.Value)
	}
	return it.Value
}

func (env *Env) list(v value.Value, user string) value.List {
	list, ok := v.List()
	if !ok {
		env.fail("%s needs a list, not %v", user, v.Kind())
		return env.newView(0, false)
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
	return fromStart(n, int64(length))
}

func fromStart(index, length int64) int64 {
	if index < 0 {
		return index + length
	}
	return index
}

func (env *Env) index(e *expr) value.Value {
	owner := env.eval(e.left)
	if table, isTable := owner.Record(); isTable {
		return env.lookUp(e, table)
	}
	list := env.list(owner, "an index")
	i := env.position(e.right, list.Len())
	if i < 0 || i >= int64(list.Len()) {
		return env.fail("the index is outside a list of %d", list.Len())
	}
	return env.pick(list, int(i))
}

// slice refuses bounds outside the list: a guard must not pass on a sector that was never measured.
func (env *Env) slice(e *expr) value.Value {
	list := env.list(env.eval(e.left), "a slice")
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
	part := env.newView(int(to-from), isDerived(list))
	part.base, part.from = list, int(from)
	return value.OfList(part)
}
