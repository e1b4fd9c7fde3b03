package mcap

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Decoder reads chunks into buffers that it reuses. The zero value is ready.
// It serves any number of readers, but one goroutine.
type Decoder struct {
	stored, plain []byte
	zstd          *zstd.Decoder
	lz4           *lz4.Reader
}

// Messages visits the messages of a chunk in the order written. Each one's
// Data is valid until visit returns. An error from visit is returned as it is.
func (d *Decoder) Messages(r *Reader, c Chunk, visit func(Message) error) error {
	var refused error
	records, err := d.records(r, c)
	if err == nil {
		err = eachRecord(records, func(op byte, f fields) error {
			if op != opMessage {
				return nil
			}
			m := f.message()
			if f.err != nil {
				return f.err
			}
			if m.LogTime < c.Start || m.LogTime > c.End {
				return errors.New("a message lies outside the chunk's time range")
			}
			refused = visit(m)
			return refused
		})
	}
	if err != nil && refused == nil {
		return fmt.Errorf("the chunk at offset %d is corrupt: %w", c.offset, err)
	}
	return refused
}

func (d *Decoder) records(r *Reader, c Chunk) ([]byte, error) {
	stored, err := r.read(c.offset, c.size, d.stored)
	if err != nil {
		return nil, err
	}
	d.stored = stored
	if c.unchunked {
		return stored, nil
	}
	if len(stored) < prefixSize || stored[0] != opChunk {
		return nil, errors.New("the index points to no chunk")
	}
	return d.unpack(fields{rest: stored[prefixSize:]})
}

// unpack returns the records in the content of a chunk record.
func (d *Decoder) unpack(f fields) ([]byte, error) {
	f.take(2 * 8) // the time range
	size, checksum, compression, records := f.i64(), f.u32(), f.string(), f.take(f.u64())
	if f.err != nil {
		return nil, f.err
	}
	if compression != "" {
		var err error
		if records, err = d.decompress(compression, records, size); err != nil {
			return nil, err
		}
	}
	if int64(len(records)) != size {
		return nil, fmt.Errorf("it holds %d bytes and declares %d", len(records), size)
	}
	if checksum != 0 && checksum != crc32.ChecksumIEEE(records) {
		return nil, errors.New("wrong checksum")
	}
	return records, nil
}

// decompress never makes more than the declared size, whatever the data says.
func (d *Decoder) decompress(compression string, data []byte, size int64) ([]byte, error) {
	const maxRatio = 1 << 15 // zstd's best: 128 KiB of one byte, in 4 bytes
	if size > MaxRecordSize {
		return nil, fmt.Errorf("decompressed, its %w", tooLarge(size))
	}
	if size > maxRatio*int64(len(data)) {
		return nil, fmt.Errorf("%d bytes cannot expand to the %d that it declares", len(data), size)
	}
	// One byte more shows data that goes on past the declared size.
	d.plain = slices.Grow(d.plain[:0], int(size)+1)
	var plain []byte
	var err error
	switch compression {
	case "zstd":
		plain, err = d.unzstd(data)
	case "lz4":
		plain, err = d.unlz4(data, d.plain[:size+1])
	default:
		return nil, fmt.Errorf("its compression is %.20q, and not zstd or lz4", compression)
	}
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) || int64(len(plain)) > size {
		return nil, fmt.Errorf("it expands past the %d bytes that it declares", size)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", compression, err)
	}
	return plain, nil
}

func (d *Decoder) unzstd(data []byte) (plain []byte, err error) {
	if d.zstd == nil {
		// With no stream and no concurrency it starts no goroutine, and needs no Close.
		d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			return nil, err
		}
	}
	return d.zstd.DecodeAll(data, d.plain[:0])
}

func (d *Decoder) unlz4(data, into []byte) ([]byte, error) {
	if d.lz4 == nil {
		d.lz4 = lz4.NewReader(nil)
	}
	d.lz4.Reset(bytes.NewReader(data))
	n, err := io.ReadFull(d.lz4, into)
	if n == len(into)-1 && (errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)) {
		err = nil
	}
	return into[:n], err
}
