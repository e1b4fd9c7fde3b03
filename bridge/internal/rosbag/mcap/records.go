// Package mcap reads and writes MCAP files (https://mcap.dev/spec): as much of
// the format as rosbag2 uses, and what is whole of a file that was cut short.
package mcap

import (
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"slices"
)

// Magic starts and ends a file.
const Magic = "\x89MCAP0\r\n"

// MaxRecordSize bounds a record, and a chunk once it is decompressed.
const MaxRecordSize = 256 << 20

const (
	opHeader        = 0x01
	opFooter        = 0x02
	opSchema        = 0x03
	opChannel       = 0x04
	opMessage       = 0x05
	opChunk         = 0x06
	opMessageIndex  = 0x07
	opChunkIndex    = 0x08
	opStatistics    = 0x0b
	opSummaryOffset = 0x0e
	opDataEnd       = 0x0f

	prefixSize = 1 + 8 // a record's opcode and length
	footerSize = prefixSize + 8 + 8 + 4
)

// Schema defines the type of a channel's messages.
type Schema struct {
	Name, Encoding, Data string
}

// Channel is a stream of messages on a topic.
type Channel struct {
	Topic, Encoding string
	Schema          Schema // zero for none
	Metadata        map[string]string
}

// Message is one sample. Times are in nanoseconds.
type Message struct {
	Channel              uint16
	Sequence             uint32
	LogTime, PublishTime int64
	Data                 []byte
}

var errMalformed = errors.New("a record is shorter than its fields")

// fields reads the content of a record. Past the end it reads zeros, and
// keeps the first fault.
type fields struct {
	rest []byte
	err  error
}

func (f *fields) take(size uint64) []byte {
	if size > uint64(len(f.rest)) {
		f.rest, f.err = nil, errMalformed
		return nil
	}
	taken := f.rest[:size]
	f.rest = f.rest[size:]
	return taken
}

func (f *fields) fixed(size uint64) []byte {
	if taken := f.take(size); taken != nil {
		return taken
	}
	return make([]byte, 8)
}

func (f *fields) u16() uint16    { return binary.LittleEndian.Uint16(f.fixed(2)) }
func (f *fields) u32() uint32    { return binary.LittleEndian.Uint32(f.fixed(4)) }
func (f *fields) u64() uint64    { return binary.LittleEndian.Uint64(f.fixed(8)) }
func (f *fields) sized() []byte  { return f.take(uint64(f.u32())) }
func (f *fields) string() string { return string(f.sized()) }

// i64 reads a time, an offset or a size, none of which reaches 2^63.
func (f *fields) i64() int64 {
	value := f.u64()
	if value > math.MaxInt64 {
		f.err = errors.New("a time or a size is out of range")
		return 0
	}
	return int64(value)
}

func (f *fields) stringMap() map[string]string {
	pairs, values := fields{rest: f.sized()}, map[string]string{}
	for len(pairs.rest) > 0 {
		key := pairs.string()
		values[key] = pairs.string()
	}
	if f.err == nil {
		f.err = pairs.err
	}
	return values
}

func (f *fields) message() Message {
	return Message{
		Channel: f.u16(), Sequence: f.u32(), LogTime: f.i64(), PublishTime: f.i64(), Data: f.take(uint64(len(f.rest))),
	}
}

// eachRecord visits records that lie end to end.
func eachRecord(data []byte, visit func(op byte, content fields) error) error {
	for len(data) > 0 {
		if len(data) < prefixSize || binary.LittleEndian.Uint64(data[1:]) > uint64(len(data)-prefixSize) {
			return errors.New("a record runs past the end of what holds it")
		}
		end := prefixSize + int(binary.LittleEndian.Uint64(data[1:]))
		if err := visit(data[0], fields{rest: data[prefixSize:end]}); err != nil {
			return err
		}
		data = data[end:]
	}
	return nil
}

// buffer builds records.
type buffer []byte

func (b buffer) u16(value uint16) buffer { return binary.LittleEndian.AppendUint16(b, value) }
func (b buffer) u32(value uint32) buffer { return binary.LittleEndian.AppendUint32(b, value) }
func (b buffer) i64(value int64) buffer  { return binary.LittleEndian.AppendUint64(b, uint64(value)) }
func (b buffer) string(s string) buffer  { return append(b.u32(uint32(len(s))), s...) }
func (b buffer) sized(data buffer) buffer {
	return append(b.u32(uint32(len(data))), data...)
}

func (b buffer) stringMap(values map[string]string) buffer {
	var pairs buffer
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pairs = pairs.string(key).string(values[key])
	}
	return b.sized(pairs)
}

// record appends a record whose content is the parts, joined.
func (b buffer) record(op byte, parts ...buffer) buffer {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	b = append(b, op).i64(int64(size))
	for _, part := range parts {
		b = append(b, part...)
	}
	return b
}
