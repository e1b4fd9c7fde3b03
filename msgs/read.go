package msgs

import (
	"encoding/binary"
	"math"
	"unicode/utf16"
)

// field reads a whole field as a Go value.
func (c *cursor) field(f *Field) any {
	if f.Shape == Scalar {
		return c.element(f)
	}
	count := c.count(f)
	switch f.Kind {
	case KindBool:
		return primitives[bool](c, 1, count)
	case KindByte, KindChar, KindUint8:
		return c.take(1, count)
	case KindInt8:
		return primitives[int8](c, 1, count)
	case KindInt16:
		return primitives[int16](c, 2, count)
	case KindUint16:
		return primitives[uint16](c, 2, count)
	case KindInt32:
		return primitives[int32](c, 4, count)
	case KindUint32:
		return primitives[uint32](c, 4, count)
	case KindInt64:
		return primitives[int64](c, 8, count)
	case KindUint64:
		return primitives[uint64](c, 8, count)
	case KindFloat32:
		return primitives[float32](c, 4, count)
	case KindFloat64:
		return primitives[float64](c, 8, count)
	case KindMessage:
		views, messages := make([]Message, count), make([]*Message, count)
		for i := range views {
			views[i], messages[i] = c.message(f.Type), &views[i]
		}
		return messages
	}
	texts := make([]string, count)
	for i := range texts {
		texts[i] = c.string(f)
	}
	return texts
}

// element reads one element of a field as a Go value.
func (c *cursor) element(f *Field) any {
	switch f.Kind {
	case KindMessage:
		m := c.message(f.Type)
		return &m
	case KindString, KindWString:
		return c.string(f)
	}
	size := f.Kind.size()
	bits := c.bits(size)
	switch {
	case f.Kind == KindBool:
		return bits != 0
	case f.Kind == KindFloat32:
		return float64(math.Float32frombits(uint32(bits)))
	case f.Kind == KindFloat64:
		return math.Float64frombits(bits)
	case f.Kind.isSigned():
		spare := 64 - 8*size
		return int64(bits<<spare) >> spare
	}
	return bits
}

func (c *cursor) message(t *Type) Message {
	start := c.pos
	c.skipMessage(t)
	return Message{typ: t, body: c.body[:c.pos], start: start, bigEndian: c.bigEndian}
}

func (c *cursor) string(f *Field) string {
	text := c.text(f)
	if f.Kind == KindString {
		return string(text)
	}
	wide := cursor{body: text, bigEndian: c.bigEndian}
	units := make([]uint16, len(text)/4)
	for i := range units {
		units[i] = uint16(wide.bits(4))
	}
	return string(utf16.Decode(units))
}

func primitives[T any](c *cursor, size, count int) []T {
	var order binary.ByteOrder = binary.LittleEndian
	if c.bigEndian {
		order = binary.BigEndian
	}
	values := make([]T, count)
	if _, err := binary.Decode(c.take(size, count), order, values); err != nil {
		return nil // only if the payload was changed after it was checked
	}
	return values
}
