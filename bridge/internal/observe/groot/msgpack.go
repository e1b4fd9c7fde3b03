package groot

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/executive"
)

// pack appends a value as MessagePack, in its shortest form and with sorted keys, as BehaviorTree.CPP sends it.
func pack(out []byte, v executive.Value) []byte {
	switch v.Kind() {
	case executive.KindInt, executive.KindUint:
		if n, isNatural := v.Uint(); isNatural {
			return packNatural(out, n)
		}
		n, _ := v.Int()
		return packNegative(out, n)
	case executive.KindFloat:
		x, _ := v.Float()
		if float64(float32(x)) == x {
			return packed(out, 0xca, uint64(math.Float32bits(float32(x))), 4)
		}
		return packed(out, 0xcb, math.Float64bits(x), 8)
	case executive.KindString:
		text, _ := v.Text()
		return packText(out, text)
	case executive.KindList:
		list, _ := v.List()
		out = packLength(out, list.Len(), 0x90, 16, 0xdc)
		for i := range list.Len() {
			out = pack(out, list.Index(i))
		}
		return out
	case executive.KindRecord:
		record, _ := v.Record()
		names := slices.Sorted(slices.Values(record.Names()))
		out = packLength(out, len(names), 0x80, 16, 0xde)
		for _, name := range names {
			field, _ := record.Field(name)
			out = pack(packText(out, name), field)
		}
		return out
	}
	return append(out, 0xc0)
}

// packed appends a tag, and the low bytes of a number.
func packed(out []byte, tag byte, n uint64, size int) []byte {
	return append(append(out, tag), binary.BigEndian.AppendUint64(nil, n)[8-size:]...)
}

func packNatural(out []byte, n uint64) []byte {
	if n <= math.MaxInt8 {
		return append(out, byte(n))
	}
	tag, size := byte(0xcc), 1
	for size < 8 && n>>(8*size) != 0 {
		tag, size = tag+1, 2*size
	}
	return packed(out, tag, n, size)
}

func packNegative(out []byte, n int64) []byte {
	if n >= -32 {
		return append(out, byte(n))
	}
	tag, size := byte(0xd0), 1
	for n>>(8*size-1) != -1 {
		tag, size = tag+1, 2*size
	}
	return packed(out, tag, uint64(n), size)
}

// packLength adds a length below few to the short tag. The long tag takes two bytes, and the next one four.
func packLength(out []byte, length int, short byte, few int, long byte) []byte {
	switch {
	case length < few:
		return append(out, short+byte(length))
	case length <= math.MaxUint16:
		return packed(out, long, uint64(length), 2)
	}
	return packed(out, long+1, uint64(length), 4)
}

func packText(out []byte, text string) []byte {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(text) >= 32 && len(text) <= math.MaxUint8 {
		return append(packed(out, 0xd9, uint64(len(text)), 1), text...)
	}
	return append(packLength(out, len(text), 0xa0, 32, 0xda), text...)
}
