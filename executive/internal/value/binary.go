package value

import (
	"encoding/binary"
	"errors"
	"slices"
)

// kindHostValue tags what a caller's encoder wrote.
const kindHostValue = KindList + 1

// maxNesting bounds the stack that reading needs.
const maxNesting = 1000

// Append writes v so that equal values give equal bytes. If encode is not nil,
// it is offered each record and list first.
func Append(out []byte, v Value, encode func(Value) ([]byte, bool)) []byte {
	if v.kind >= KindRecord && encode != nil {
		if data, ok := encode(v); ok {
			return AppendText(append(out, byte(kindHostValue)), string(data))
		}
	}
	out = append(out, byte(v.kind))
	switch v.kind {
	case KindInt, KindUint, KindFloat:
		out = binary.AppendUvarint(out, v.bits)
	case KindString:
		text, _ := v.Text()
		out = AppendText(out, text)
	case KindRecord:
		record, _ := v.Record()
		names := slices.Sorted(slices.Values(record.Names()))
		out = binary.AppendUvarint(out, uint64(len(names)))
		for _, name := range names {
			field, _ := record.Field(name)
			out = Append(AppendText(out, name), field, encode)
		}
	case KindList:
		list, _ := v.List()
		out = binary.AppendUvarint(out, uint64(list.Len()))
		for i := range list.Len() {
			out = Append(out, list.Index(i), encode)
		}
	}
	return out
}

// AppendText writes text after its length.
func AppendText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

// Reader reads what Append wrote. After an error it gives zeros.
type Reader struct {
	Data   []byte
	Decode func([]byte) (Value, error)

	err     error
	nesting int
}

var errDamaged = errors.New("it is damaged or cut short")

func (r *Reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.Data = nil
}

// Finish returns the first error. Data left over is one.
func (r *Reader) Finish() error {
	if len(r.Data) > 0 {
		r.fail(errDamaged)
	}
	return r.err
}

// Uint reads a varint.
func (r *Reader) Uint() uint64 {
	n, size := binary.Uvarint(r.Data)
	if size <= 0 {
		r.fail(errDamaged)
		return 0
	}
	r.Data = r.Data[size:]
	return n
}

// Below reads a varint that must be less than limit.
func (r *Reader) Below(limit int) int {
	n := r.Uint()
	if n >= uint64(limit) {
		r.fail(errDamaged)
		return 0
	}
	return int(n)
}

// Bytes reads n bytes, which share Data's memory.
func (r *Reader) Bytes(n uint64) []byte {
	if n > uint64(len(r.Data)) {
		r.fail(errDamaged)
		return nil
	}
	data := r.Data[:n]
	r.Data = r.Data[n:]
	return data
}

// Text reads what AppendText wrote.
func (r *Reader) Text() string { return string(r.Bytes(r.Uint())) }

// Value reads one value.
func (r *Reader) Value() Value {
	r.nesting++
	defer func() { r.nesting-- }()
	if r.nesting > maxNesting {
		r.fail(errDamaged)
	}
	switch kind := Kind(r.Below(int(kindHostValue) + 1)); kind {
	case KindInt, KindUint, KindFloat:
		return Value{kind: kind, bits: r.Uint()}
	case KindString:
		return String(r.Text())
	case KindRecord:
		fields := map[string]Value{}
		for n := r.Uint(); n > 0 && r.err == nil; n-- {
			name := r.Text()
			fields[name] = r.Value()
		}
		return NewRecord(fields)
	case KindList:
		var items []Value
		for n := r.Uint(); n > 0 && r.err == nil; n-- {
			items = append(items, r.Value())
		}
		return OfList(&plainList{items})
	case kindHostValue:
		return r.hostValue([]byte(r.Text()))
	}
	return Value{}
}

func (r *Reader) hostValue(data []byte) Value {
	if r.Decode == nil {
		r.fail(errors.New("it needs the codec that wrote it"))
	}
	if r.err != nil {
		return Value{}
	}
	v, err := r.Decode(data)
	if err != nil {
		r.fail(err)
	}
	return v
}
