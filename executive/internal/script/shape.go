package script

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/espalier-bt/espalier/executive/internal/value"
)

// Shape is what is known of a value at load.
type Shape struct {
	// Kind is KindString, KindRecord, KindList, KindFloat for a number, or KindUint for one that is never negative.
	Kind value.Kind
	// Name and Fields are those of a record.
	Name   string
	Fields map[string]*Shape
	// Item is that of a list, whose length is from MinLen to MaxLen.
	Item           *Shape
	MinLen, MaxLen int
}

// A sample stands for all the values of a shape, and every operator that takes some of them takes it.
// The type check runs the evaluator's own operators on samples, so that the two cannot disagree.
var sampleNumber, sampleNegative, sampleText = value.Float(1), value.Float(-1), value.String("1")

func (s *Shape) sample() value.Value {
	switch s.Kind {
	case value.KindUint:
		return value.Uint(1)
	case value.KindString:
		return sampleText
	case value.KindRecord:
		return value.OfRecord(sampleRecord{s})
	case value.KindList:
		return value.OfList(sampleList{item: s.Item.sample(), least: s.MinLen, most: s.MaxLen})
	}
	return sampleNumber
}

type sampleRecord struct{ shape *Shape }

func (r sampleRecord) Names() []string { return slices.Sorted(maps.Keys(r.shape.Fields)) }

func (r sampleRecord) Field(name string) (value.Value, bool) {
	if field := r.shape.Fields[name]; field != nil {
		return field.sample(), true
	}
	return value.Value{}, false
}

// sampleList shows one item for all. The bounds of its length are checked beside the operators.
type sampleList struct {
	item        value.Value
	least, most int
	// open is set if the items may be lists too.
	open bool
}

func (l sampleList) Len() int              { return min(1, l.most) }
func (l sampleList) Index(int) value.Value { return l.item }

func asSampleList(v value.Value) (sampleList, bool) {
	list, _ := v.List()
	sample, ok := list.(sampleList)
	return sample, ok
}

// commonLength gives the lengths that all the lists among some values can have.
func commonLength(values []value.Value) sampleList {
	common := sampleList{most: math.MaxInt}
	for _, v := range values {
		if list, ok := asSampleList(v); ok {
			common = sampleList{
				least: max(common.least, list.least), most: min(common.most, list.most), open: common.open || list.open,
			}
		}
	}
	return common
}

// sampleOf gives the sample for what an operator made of some operands.
func sampleOf(result value.Value, operands []value.Value) value.Value {
	list, isList := result.List()
	_, isSample := list.(sampleList)
	switch {
	case result.IsNumber():
		return sampleNumber
	case result.Kind() == value.KindString:
		return sampleText
	case !isList || isSample:
		return result
	}
	sample := commonLength(operands)
	if list.Len() > 0 {
		var items []value.Value
		for _, operand := range operands {
			if outer, ok := asSampleList(operand); ok {
				items = append(items, outer.item)
			}
		}
		sample.item = sampleOf(list.Index(0), items)
	}
	return value.OfList(sample)
}

// possible is what a part of a script may give. With no sample, the part always fails.
type possible struct {
	samples []value.Value
	// exact is set if the one sample is the value itself, and open if the value may be anything.
	exact, open bool
}

func exactly(v value.Value) possible { return possible{samples: []value.Value{v}, exact: true} }

func anything() possible {
	listOf := func(item value.Value) value.Value {
		return value.OfList(sampleList{item: item, most: math.MaxInt, open: true})
	}
	return possible{samples: []value.Value{sampleNumber, sampleText, listOf(sampleNumber), listOf(sampleText)}, open: true}
}

func (p *possible) add(samples ...value.Value) {
	const most = 16
	for _, sample := range samples {
		if !slices.Contains(p.samples, sample) {
			p.samples = append(p.samples, sample)
		}
	}
	if p.open || len(p.samples) > most {
		*p = anything()
	}
}

// describe names a part of a script for a person, as in "ranges (a list of numbers)".
func (p possible) describe(e *expr) string {
	what := describeSample(p.samples[0], false)
	switch {
	case p.exact:
		what = fmt.Sprintf("%.80s", p.samples[0])
	case p.open:
		what = "any value"
	}
	if path := e.path(); path != "" {
		return path + " (" + what + ")"
	}
	return what
}

func describeSample(v value.Value, several bool) string {
	one, many := "a number", "numbers"
	record, _ := v.Record()
	switch list, isList := asSampleList(v); {
	case isList:
		items := describeSample(list.item, true)
		if list.least == list.most {
			items = fmt.Sprint(list.most, " ", items)
		} else if list.most < math.MaxInt {
			items = fmt.Sprint("at most ", list.most, " ", items)
		}
		one, many = "a list of "+items, "lists of "+items
	case record != nil:
		many = "mapping"
		if sample, isSample := record.(sampleRecord); isSample {
			many = sample.shape.Name
		}
		one = "a " + many
	case v.Kind() == value.KindString:
		one, many = "a string", "strings"
	case v == sampleNegative:
		one = "a negative number"
	}
	if several {
		return many
	}
	return one
}
