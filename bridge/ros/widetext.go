package ros

import (
	"encoding/binary"
	"slices"

	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/internal/distros"
	"github.com/espalier-bt/espalier/msgs"
)

const cdrHeader = 4

// wantsNarrow tells whether a node's peers read a wstring as Cyclone's RMW does from Lyrical on: a count of bytes,
// and two for each unit. Every other RMW has a count of units, and four bytes for each.
func wantsNarrow(t transport.Transport, distro string) bool {
	middleware, tells := t.(interface{ IsCyclone() bool })
	return tells && middleware.IsCyclone() && distros.Of(distro) >= distros.Lyrical
}

// encode gives a message as the node's peers read it.
func (n *Node) encode(m *msgs.Message) []byte {
	payload := m.Encode()
	if !n.narrow || !hasWideText(m.Type()) {
		return payload
	}
	c := narrower{in: payload[cdrHeader:], out: slices.Clone(payload[:cdrHeader])}
	c.message(m.Type())
	c.align(4)
	return c.out
}

func hasWideText(t *msgs.Type) bool {
	for i := range t.Fields {
		if f := &t.Fields[i]; f.Kind == msgs.KindWString || f.Type != nil && hasWideText(f.Type) {
			return true
		}
	}
	return false
}

// narrower copies the body that Encode gave. What follows a wstring moves, and so is aligned anew.
type narrower struct {
	in, out []byte
	pos     int
}

func (c *narrower) message(t *msgs.Type) {
	if len(t.Fields) == 0 {
		c.copy(1, 1)
	}
	for i := range t.Fields {
		f := &t.Fields[i]
		count := max(f.Length, 1)
		if f.Shape == msgs.Sequence || f.Shape == msgs.BoundedSequence {
			count = c.copyCount()
		}
		c.elements(f, count)
	}
}

func (c *narrower) elements(f *msgs.Field, count int) {
	switch f.Kind {
	case msgs.KindMessage:
		for range count {
			c.message(f.Type)
		}
	case msgs.KindString:
		for range count {
			c.copy(1, c.copyCount())
		}
	case msgs.KindWString:
		for range count {
			c.wideText()
		}
	case msgs.KindInt64, msgs.KindUint64, msgs.KindFloat64:
		c.copy(8, count)
	case msgs.KindInt32, msgs.KindUint32, msgs.KindFloat32:
		c.copy(4, count)
	case msgs.KindInt16, msgs.KindUint16:
		c.copy(2, count)
	default:
		c.copy(1, count)
	}
}

func (c *narrower) wideText() {
	units := binary.LittleEndian.Uint32(c.take(4, 1))
	c.align(4)
	c.out = binary.LittleEndian.AppendUint32(c.out, 2*units)
	for unit := range slices.Chunk(c.take(4, int(units)), 4) {
		c.out = append(c.out, unit[:2]...)
	}
}

func (c *narrower) copyCount() int {
	c.copy(4, 1)
	return int(binary.LittleEndian.Uint32(c.out[len(c.out)-4:]))
}

// copy copies count primitives. An empty run is not aligned.
func (c *narrower) copy(size, count int) {
	if count > 0 {
		c.align(size)
		c.out = append(c.out, c.take(size, count)...)
	}
}

func (c *narrower) take(size, count int) []byte {
	start := (c.pos + size - 1) &^ (size - 1)
	c.pos = start + size*count
	return c.in[start:c.pos]
}

func (c *narrower) align(size int) {
	for (len(c.out)-cdrHeader)%size != 0 {
		c.out = append(c.out, 0)
	}
}
