package values

import (
	"math"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// ShapeOf tells the type check of expressions what a Record of this type holds.
func ShapeOf(t *msgs.Type) *executive.Shape { return shapes{}.ofMessage(t) }

// shapes holds each type once, however many fields have it.
type shapes map[*msgs.Type]*executive.Shape

func (known shapes) ofMessage(t *msgs.Type) *executive.Shape {
	if known[t] != nil {
		return known[t]
	}
	shape := &executive.Shape{Kind: executive.KindRecord, Name: t.Name, Fields: map[string]*executive.Shape{}}
	known[t] = shape
	for _, name := range Coordinates(t) {
		shape.Fields[name] = &executive.Shape{Kind: executive.KindFloat}
	}
	for _, field := range t.Fields {
		shape.Fields[field.Name] = known.ofField(field)
	}
	return shape
}

func (known shapes) ofField(f msgs.Field) *executive.Shape {
	switch {
	case f.Shape != msgs.Scalar:
		list := &executive.Shape{Kind: executive.KindList, Item: known.ofField(f.Element()), MaxLen: math.MaxInt}
		if f.Shape == msgs.Array {
			list.MinLen = f.Length
		}
		if f.Shape == msgs.Array || f.Shape == msgs.BoundedSequence {
			list.MaxLen = f.Length
		}
		return list
	case f.Type != nil:
		return known.ofMessage(f.Type)
	case f.Kind.IsText():
		return &executive.Shape{Kind: executive.KindString}
	case f.Kind == msgs.KindBool:
		return &executive.Shape{Kind: executive.KindUint}
	}
	return &executive.Shape{Kind: executive.KindFloat}
}
