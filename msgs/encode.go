package msgs

import (
	"encoding/binary"
	"slices"
)

// encoder writes CDR in its canonical form: padding is zero, a bool is 0 or
// 1, and every string has its NUL.
type encoder struct {
	out       []byte
	origin    int // where the body starts in out
	bigEndian bool
}

// Encode returns the message as little-endian CDR, with its header, padded to
// a multiple of 4 bytes. Equal messages give equal bytes.
func (m *Message) Encode() []byte { return m.encode(false) }

// EncodeBigEndian is Encode in the other byte order.
func (m *Message) EncodeBigEndian() []byte { return m.encode(true) }

func (m *Message) encode(bigEndian bool) []byte {
	const slack = 16 // for padding that differs from the source's
	e := encoder{
		out: make([]byte, headerSize, headerSize+len(m.body)-m.start+slack), origin: headerSize, bigEndian: bigEndian,
	}
	if !bigEndian {
		e.out[1] = 1
	}
	c := m.cursor()
	e.copyMessage(m.typ, &c)
	e.align(4)
	return e.out
}

func (e *encoder) body() []byte { return e.out[e.origin:] }

func (e *encoder) align(size int) {
	for (len(e.out)-e.origin)&(size-1) != 0 {
		e.out = append(e.out, 0)
	}
}

func (e *encoder) bits(size int, value uint64) {
	e.align(size)
	start := len(e.out)
	e.out = binary.LittleEndian.AppendUint64(e.out, value)[:start+size]
	if e.bigEndian {
		slices.Reverse(e.out[start:])
	}
}

func (e *encoder) count(f *Field, count int) {
	if f.Shape == BoundedSequence || f.Shape == Sequence {
		e.bits(4, uint64(count))
	}
}

// run appends primitives that are already bytes.
func (e *encoder) run(size int, data []byte, bigEndian bool) {
	if len(data) == 0 {
		return
	}
	e.align(size)
	start := len(e.out)
	e.out = append(e.out, data...)
	if size > 1 && bigEndian != e.bigEndian {
		for one := range slices.Chunk(e.out[start:], size) {
			slices.Reverse(one)
		}
	}
}

func (e *encoder) text(kind Kind, text []byte, bigEndian bool) {
	if kind == KindWString {
		e.bits(4, uint64(len(text)/4))
		e.run(4, text, bigEndian)
		return
	}
	e.bits(4, uint64(len(text)+1))
	e.out = append(append(e.out, text...), 0)
}

func (e *encoder) copyMessage(t *Type, c *cursor) {
	if len(t.Fields) == 0 {
		c.take(1, 1)
		e.bits(1, 0)
	}
	for i := range t.Fields {
		f := &t.Fields[i]
		count := c.count(f)
		e.count(f, count)
		e.copyElements(f, count, c)
	}
}

func (e *encoder) copyElements(f *Field, count int, c *cursor) {
	if size := f.Kind.size(); size > 0 && f.Kind != KindBool {
		e.run(size, c.take(size, count), c.bigEndian)
		return
	}
	for range count {
		switch f.Kind {
		case KindBool:
			e.bits(1, min(c.bits(1), 1))
		case KindMessage:
			e.copyMessage(f.Type, c)
		default:
			e.text(f.Kind, c.text(f), c.bigEndian)
		}
	}
}
