package mcap

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// Reader knows where everything in a file is. It holds no messages: a
// [Decoder] reads those, one chunk at a time.
type Reader struct {
	Profile, Library string
	Channels         map[uint16]Channel
	Chunks           []Chunk // in the file's order, which need not be that of time
	// Indexed is whether the file has a summary that could be used.
	Indexed bool
	// Damage says what was lost of a file that is otherwise readable.
	Damage string

	file    io.ReaderAt
	size    int64
	schemas map[uint16]Schema
	kept    int // bytes of schemas and channels
}

// Chunk is a run of messages that is read as one.
type Chunk struct {
	Start, End int64 // the earliest and latest log times

	offset, size int64
	// unchunked marks records that lie in the file itself, not in a chunk record.
	unchunked bool
	channels  []uint16 // nil where unknown
}

// MayHold reports false only if the chunk has no message of a wanted channel.
func (c Chunk) MayHold(wanted func(channel uint16) bool) bool {
	return c.channels == nil || slices.ContainsFunc(c.channels, wanted)
}

// ErrNoHeader is a file that ends, or is corrupt, within its first record.
var ErrNoHeader = errors.New("its MCAP header is cut short or corrupt")

// Open reads a file's summary or, where it has none to trust, all its records.
func Open(file io.ReaderAt, size int64, decoder *Decoder) (*Reader, error) {
	r := &Reader{file: file, size: size}
	if magic, err := r.read(0, int64(len(Magic)), nil); err != nil || string(magic) != Magic {
		return nil, errors.New("not an MCAP file")
	}
	header, err := r.record(int64(len(Magic)), opHeader)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoHeader, err)
	}
	dataStart := int64(len(Magic) + prefixSize + len(header.rest))
	r.Profile, r.Library = header.string(), header.string()

	footer, err := r.read(size-footerSize-int64(len(Magic)), footerSize+int64(len(Magic)), nil)
	closed := err == nil && footer[0] == opFooter && string(footer[footerSize:]) == Magic
	r.reset()
	if closed {
		if err := r.readSummary(footer[:footerSize]); err != nil {
			r.Damage = fmt.Sprintf("its index is corrupt (%v), so the whole file was searched", err)
		} else if r.Indexed && len(r.Chunks) > 0 && len(r.Channels) > 0 {
			return r, nil
		}
		r.reset()
	}
	if err := r.scan(dataStart, closed, decoder); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Reader) reset() {
	r.Channels, r.schemas, r.Chunks, r.kept = map[uint16]Channel{}, map[uint16]Schema{}, nil, 0
}

// read checks a range against the file before it allocates anything.
func (r *Reader) read(offset, size int64, reuse []byte) ([]byte, error) {
	if offset < 0 || size < 0 || size > r.size-offset {
		return nil, fmt.Errorf("%d bytes at offset %d lie outside the file", size, offset)
	}
	if size > MaxRecordSize {
		return nil, tooLarge(size)
	}
	data := slices.Grow(reuse[:0], int(size))[:size]
	if n, err := r.file.ReadAt(data, offset); n < len(data) {
		return nil, err
	}
	return data, nil
}

var errTooLarge = fmt.Errorf("over the limit of %d MiB", MaxRecordSize>>20)

func tooLarge(size int64) error { return fmt.Errorf("%d bytes are %w", size, errTooLarge) }

func (r *Reader) record(offset int64, op byte) (fields, error) {
	prefix, err := r.read(offset, prefixSize, nil)
	if err != nil {
		return fields{}, err
	}
	if prefix[0] != op {
		return fields{}, fmt.Errorf("the record at offset %d has opcode %d, not %d", offset, prefix[0], op)
	}
	length := fields{rest: prefix[1:]}
	content, err := r.read(offset+prefixSize, int64(length.u64()), nil)
	return fields{rest: content}, err
}

func (r *Reader) readSummary(footer []byte) error {
	f := fields{rest: footer[prefixSize:]}
	start, _, checksum := f.i64(), f.i64(), f.u32()
	if start == 0 {
		return f.err
	}
	summary, err := r.read(start, r.size-footerSize-int64(len(Magic))-start, nil)
	if err != nil {
		return err
	}
	if checksum != 0 && checksum != crc32.Update(crc32.ChecksumIEEE(summary), crc32.IEEETable, footer[:footerSize-4]) {
		return errors.New("wrong checksum")
	}
	// The summary's records may come in any order, and channels need schemas.
	for _, schemas := range []bool{true, false} {
		err := eachRecord(summary, func(op byte, content fields) error {
			if (op == opSchema) != schemas {
				return nil
			}
			return r.noteIndex(op, content)
		})
		if errors.Is(err, errNoSchema) {
			return nil // a summary may leave schemas out
		} else if err != nil {
			return err
		}
	}
	slices.SortStableFunc(r.Chunks, func(a, b Chunk) int { return cmp.Compare(a.offset, b.offset) })
	end := int64(0)
	for _, c := range r.Chunks {
		if c.offset < end || c.size > start-c.offset {
			return errors.New("chunks overlap")
		}
		end = c.offset + c.size
	}
	r.Indexed = true
	return nil
}

func (r *Reader) noteIndex(op byte, f fields) error {
	if op != opChunkIndex {
		return r.define(op, f)
	}
	c := Chunk{Start: f.i64(), End: f.i64(), offset: f.i64(), size: f.i64()}
	for index := (fields{rest: f.sized()}); len(index.rest) > 0; index.u64() {
		c.channels = append(c.channels, index.u16())
	}
	r.Chunks = append(r.Chunks, c)
	return f.err
}

var errNoSchema = errors.New("a channel names a schema that the file does not define")

// define takes in a schema or a channel. Repeats of one are identical.
func (r *Reader) define(op byte, f fields) error {
	if op != opSchema && op != opChannel {
		return nil
	}
	size, id := len(f.rest), f.u16()
	_, seen := r.Channels[id]
	if op == opSchema {
		_, seen = r.schemas[id]
	}
	if seen {
		return nil
	}
	const maxKept = 64 << 20
	r.kept += size
	if r.kept > maxKept {
		return fmt.Errorf("schemas and channels are over the limit of %d MiB", maxKept>>20)
	}
	if op == opSchema {
		r.schemas[id] = Schema{Name: f.string(), Encoding: f.string(), Data: f.string()}
		return f.err
	}
	schemaID := f.u16()
	schema, known := r.schemas[schemaID]
	if !known && schemaID != 0 {
		return errNoSchema
	}
	r.Channels[id] = Channel{Schema: schema, Topic: f.string(), Encoding: f.string(), Metadata: f.stringMap()}
	return f.err
}
