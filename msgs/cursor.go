package msgs

import (
	"encoding/binary"
	"fmt"
	"slices"
)

const headerSize = 4

// cursor steps through the body of a CDR payload. Alignment counts from the
// start of body. After a fault it stays at the end, and reads only zeros.
type cursor struct {
	body      []byte
	pos       int
	bigEndian bool
	// narrow reads a wstring as Cyclone's RMW writes it from Lyrical on: a count of bytes, and two for each unit.
	narrow bool
	fault  string
}

func aligned(pos, size int) int { return (pos + size - 1) &^ (size - 1) }

func (c *cursor) fail(format string, args ...any) {
	if c.fault == "" {
		c.fault = fmt.Sprintf(format, args...)
	}
	c.pos = len(c.body)
}

// take returns the bytes of count primitives. An empty run is not aligned.
func (c *cursor) take(size, count int) []byte {
	if count == 0 {
		return []byte{}
	}
	start := aligned(c.pos, size)
	if !c.advance(start + size*count) {
		return nil
	}
	return c.body[start:c.pos:c.pos]
}

func (c *cursor) advance(end int) bool {
	if end > len(c.body) {
		c.fail("the payload ends after %d bytes, %d too soon", len(c.body)+headerSize, end-len(c.body))
		return false
	}
	c.pos = end
	return true
}

// bits reads one primitive of any kind, without its meaning.
func (c *cursor) bits(size int) uint64 {
	b := c.take(size, 1)
	var value uint64
	if c.bigEndian {
		for _, x := range b {
			value = value<<8 | uint64(x)
		}
		return value
	}
	switch len(b) {
	case 1:
		value = uint64(b[0])
	case 2:
		value = uint64(binary.LittleEndian.Uint16(b))
	case 4:
		value = uint64(binary.LittleEndian.Uint32(b))
	case 8:
		value = binary.LittleEndian.Uint64(b)
	}
	return value
}

// length reads a count of things that take at least size bytes each, and
// refuses one that the rest of the payload cannot hold.
func (c *cursor) length(size int) int {
	count := c.bits(4)
	if left := len(c.body) - c.pos; count*uint64(size) > uint64(left) {
		c.fail("a length of %d does not fit in the %d bytes left", count, left)
		return 0
	}
	return int(count)
}

// count reads how many elements a field holds.
func (c *cursor) count(f *Field) int {
	switch f.Shape {
	case Scalar:
		return 1
	case Array:
		return f.Length
	}
	count := c.length(f.minElementSize())
	if f.Shape == BoundedSequence && count > f.Length {
		c.fail("%d elements are over the bound of %d", count, f.Length)
		return 0
	}
	return count
}

// text returns the bytes of a string, without the NUL, or of a wstring, at
// four to a unit.
func (c *cursor) text(f *Field) []byte {
	unit := f.Kind.unitSize()
	var text []byte
	if c.narrow && f.Kind == KindWString {
		text = c.widened()
	} else {
		text = c.take(unit, c.length(unit))
	}
	if f.Kind == KindString && len(text) > 0 {
		if text[len(text)-1] != 0 {
			c.fail("a string does not end in NUL")
			return nil
		}
		text = text[:len(text)-1]
	}
	if f.StringBound > 0 && len(text)/unit > f.StringBound {
		c.fail("a string of length %d is over the bound of %d", len(text)/unit, f.StringBound)
	}
	return text
}

func (c *cursor) widened() (text []byte) {
	size := c.length(1)
	if size%2 != 0 {
		c.fail("a wstring has an odd number of bytes")
	}
	for unit := range slices.Chunk(c.take(2, size/2), 2) {
		if c.bigEndian {
			text = append(text, 0, 0, unit[0], unit[1])
		} else {
			text = append(text, unit[0], unit[1], 0, 0)
		}
	}
	return text
}

func (k Kind) unitSize() int {
	if k == KindWString {
		return 4
	}
	return 1
}

// skipMessage checks a message and steps over it.
func (c *cursor) skipMessage(t *Type) {
	if size := t.fixedSize[c.pos&7]; size > 0 {
		c.advance(c.pos + size)
		return
	}
	c.skipFields(t, len(t.Fields))
}

// skipFields checks the first fields of a message and steps over them.
func (c *cursor) skipFields(t *Type, count int) {
	for i := range t.fieldSizes[:count] {
		if end := c.pos + int(t.fieldSizes[i][c.pos&7]); end > c.pos && end <= len(c.body) {
			c.pos = end
			continue
		}
		f := &t.Fields[i]
		c.skip(f, c.count(f))
		if c.fault != "" {
			c.fault = f.Name + ": " + c.fault
			return
		}
	}
}

// skip checks count elements of a field and steps over them.
func (c *cursor) skip(f *Field, count int) {
	switch size := f.Kind.size(); {
	case size > 0:
		c.take(size, count)
	case f.Type == nil:
		for ; count > 0 && c.fault == ""; count-- {
			c.text(f)
		}
	case f.Type.fixedSize[0] > 0:
		c.advance(f.Type.fixedEnd(c.pos, count))
	default:
		for ; count > 0 && c.fault == ""; count-- {
			c.skipMessage(f.Type)
		}
	}
}

// seek goes from the start of a message to the start of one of its fields.
func (c *cursor) seek(t *Type, index int) *Field {
	c.skipFields(t, index)
	return &t.Fields[index]
}
