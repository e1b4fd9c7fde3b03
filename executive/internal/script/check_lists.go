package script

import (
	"math"
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

func (c *checker) field(e *expr) possible {
	owner := c.check(e.left)
	if owner.open || len(owner.samples) == 0 {
		return owner
	}
	if table, isTable := owner.samples[0].Record(); isTable && owner.exact {
		if v, found := table.Field(e.text); found {
			return exactly(v)
		}
	}
	var result possible
	for _, sample := range owner.samples {
		c.env.err, c.env.used = nil, 0
		if v := c.env.fieldOf(e, sample); c.env.err == nil {
			result.add(sampleOf(v, []value.Value{sample}))
		}
	}
	if len(result.samples) == 0 {
		c.report("leave out ."+e.text, "%s has no field %q", owner.describe(e.left), e.text)
		problem := &c.problems[len(c.problems)-1]
		problem.Field = e.text
		if record := recordIn(owner.samples[0]); record != nil {
			problem.Fields = record.Names()
		}
	}
	return result
}

// bound is an index, or one end of a slice.
type bound struct {
	at             int64
	known, omitted bool
}

func (c *checker) bound(e *expr) (b bound, ok bool) {
	if e == nil {
		return bound{omitted: true}, true
	}
	index := c.check(e)
	for _, sample := range index.samples {
		if at, whole := sample.Int(); whole {
			// No list is this long, and sums of such bounds cannot overflow.
			return bound{at: max(-1<<40, min(at, 1<<40)), known: index.exact}, true
		}
	}
	if len(index.samples) > 0 {
		c.report("count the items from 0, or from -1 for the last", "the index %s is not a whole number", index.describe(e))
	}
	return bound{}, false
}

func (c *checker) subscript(e *expr) possible {
	owner, ends := c.check(e.left), e.rest
	if result, isTable := c.lookUp(e, owner); isTable {
		return result
	}
	if e.op == opIndex {
		ends = []*expr{e.right, nil}
	}
	from, fromOK := c.bound(ends[0])
	to, toOK := c.bound(ends[1])
	if !fromOK || !toOK || len(owner.samples) == 0 {
		return possible{}
	}
	result, isList := possible{open: owner.open}, false
	for _, sample := range owner.samples {
		list, ok := asSampleList(sample)
		isList = isList || ok
		switch {
		case !ok:
		case e.op == opSlice:
			if part, fits := list.slice(from, to); fits {
				result.add(value.OfList(part))
			}
		case list.most > 0 && (!from.known || max(from.at, -from.at-1) < int64(list.most)):
			result.open = result.open || list.open
			result.add(list.item)
		}
	}
	switch {
	case len(result.samples) > 0:
		return result
	case !isList:
		return c.report("leave out the brackets", "%s is not a list", owner.describe(e.left))
	case e.op == opSlice:
		return c.report("a slice runs from its first index up to, but not including, its second", "the slice never fits %s",
			owner.describe(e.left))
	}
	return c.report("the first item is [0], and the last [-1]", "the index is outside %s", owner.describe(e.left))
}

func (l sampleList) slice(from, to bound) (part sampleList, fits bool) {
	part = l
	// The length of the slice is fixed if that of the list is, or if both ends count from the same side.
	fixed := (from.known || from.omitted) && (to.known || to.omitted) &&
		(l.least == l.most || (from.at < 0) == (to.at < 0 || to.omitted))
	// If any length fits, so does the allowed one nearest to one of these.
	a, b := max(from.at, -from.at), max(to.at, -to.at)
	for _, length := range []int64{0, a, b, a + b} {
		length = max(int64(l.least), min(length, int64(l.most)))
		start, end := int64(0), length
		if from.known {
			start = fromStart(from.at, length)
		}
		if to.known {
			end = fromStart(to.at, length)
		}
		if start < 0 || start > end || end > length {
			continue
		}
		part.least = 0
		if fixed {
			part.least, part.most = int(end-start), int(end-start)
		}
		return part, true
	}
	return part, false
}

// checkEmptyAll warns of all() over a field that may be empty, for which it is true,
// unless the condition asks for a length.
func (c *checker) checkEmptyAll(condition *expr) {
	calls := func(e *expr, name string) bool { return e.op == opCall && e.text == name }
	if len(c.problems) > 0 || condition.has(func(e *expr) bool { return calls(e, "len") }) {
		return
	}
	condition.has(func(e *expr) bool {
		if !calls(e, "all") {
			return false
		}
		parts := e.rest
		if isComparison(parts[0].op) {
			parts = []*expr{parts[0].left, parts[0].right}
		}
		quiet := &checker{env: Env{Reading: c.env.Reading}, bindings: c.bindings, record: c.record}
		arrays := slices.DeleteFunc(slices.Clone(parts), func(part *expr) bool { return !quiet.mayBeEmptyArray(part) })
		if len(arrays) == 1 {
			path := arrays[0].path()
			c.report("if that is no proof, add len("+path+") > 0 &&", "all() is true when %s is empty", path)
			c.problems[len(c.problems)-1].Warning = true
		}
		return false
	})
}

// mayBeEmptyArray tells a field that is itself a sequence, and not one of a list of messages.
func (c *checker) mayBeEmptyArray(e *expr) bool {
	listed := func(e *expr) (sampleList, bool) {
		if result := c.check(e); len(result.samples) == 1 {
			return asSampleList(result.samples[0])
		}
		return sampleList{most: math.MaxInt}, false
	}
	if e.path() == "" {
		return false
	}
	if e.op == opField {
		if _, ofMessages := listed(e.left); ofMessages {
			return false
		}
	}
	list, isList := listed(e)
	return isList && list.least == 0
}
