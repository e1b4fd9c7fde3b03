package mcap

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// WriterOptions say how a file is written.
type WriterOptions struct {
	Profile, Library string
	ChunkSize        int  // bytes before compression; 0 for rosbag2's 768 KiB
	Compress         bool // with zstd
}

// Writer writes an indexed file. Each write to the file ends in a footer,
// which the next overwrites, so a process that is killed leaves a valid file
// with all that it flushed, and only without an index.
//
// It is not safe for concurrent use. After a failed write, every call fails.
type Writer struct {
	options WriterOptions
	file    io.WriterAt
	zstd    *zstd.Encoder
	err     error
	written int64  // bytes of the file that are final
	pending buffer // records to follow them

	chunk      buffer
	packed     []byte
	chunkTimes timeRange
	chunkIndex map[uint16]buffer

	schemas map[Schema]uint16
	counts  []int64 // messages of each channel, by its ID less one
	times   timeRange
	summary map[byte]buffer // records by opcode
	tally   map[byte]uint32
}

type timeRange struct {
	start, end int64
	used       bool
}

func (r *timeRange) add(time int64) {
	if !r.used {
		r.start, r.used = time, true
	}
	r.start, r.end = min(r.start, time), max(r.end, time)
}

// NewWriter starts a file, which must be empty.
func NewWriter(file io.WriterAt, options WriterOptions) (*Writer, error) {
	options.ChunkSize = cmp.Or(options.ChunkSize, 768<<10)
	w := &Writer{
		options: options, file: file, chunkIndex: map[uint16]buffer{},
		schemas: map[Schema]uint16{}, summary: map[byte]buffer{}, tally: map[byte]uint32{},
	}
	if options.Compress {
		w.zstd, w.err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20), zstd.WithSingleSegment(true))
	}
	w.pending = buffer(Magic).record(opHeader, buffer{}.string(options.Profile).string(options.Library))
	return w, w.Flush()
}

// Size is about what the file would take without its index, were it flushed.
func (w *Writer) Size() int64 { return w.offset() + int64(len(w.chunk)) }

// IndexSize is about what the index adds to Size.
func (w *Writer) IndexSize() (size int64) {
	for _, op := range [...]byte{opSchema, opChannel, opChunkIndex} {
		size += int64(len(w.summary[op]))
	}
	return size
}

func (w *Writer) offset() int64 { return w.written + int64(len(w.pending)) }

func (w *Writer) summarize(op byte, content buffer) {
	w.summary[op] = w.summary[op].record(op, content)
	w.tally[op]++
}

// AddChannel returns the ID that the channel's messages carry.
func (w *Writer) AddChannel(c Channel) (uint16, error) {
	if len(w.counts) == math.MaxUint16 {
		return 0, errors.New("too many channels")
	}
	define := func(op byte, content buffer) {
		w.pending = w.pending.record(op, content)
		w.summarize(op, content)
	}
	if _, known := w.schemas[c.Schema]; !known && c.Schema != (Schema{}) {
		id := uint16(len(w.schemas) + 1)
		w.schemas[c.Schema] = id
		define(opSchema, buffer{}.u16(id).string(c.Schema.Name).string(c.Schema.Encoding).string(c.Schema.Data))
	}
	w.counts = append(w.counts, 0)
	id := uint16(len(w.counts))
	define(opChannel, buffer{}.u16(id).u16(w.schemas[c.Schema]).string(c.Topic).string(c.Encoding).stringMap(c.Metadata))
	return id, w.err
}

// Write copies a message into the open chunk, and flushes that when it is full.
func (w *Writer) Write(m Message) error {
	switch {
	case w.err != nil:
		return w.err
	case m.Channel == 0 || int(m.Channel) > len(w.counts):
		return fmt.Errorf("there is no channel %d", m.Channel)
	case m.LogTime < 0 || m.PublishTime < 0:
		return errors.New("a message's time is before 1970")
	case len(m.Data) > MaxRecordSize/2:
		return fmt.Errorf("a message of %d bytes is over the limit of %d MiB", len(m.Data), MaxRecordSize>>21)
	}
	w.chunkIndex[m.Channel] = w.chunkIndex[m.Channel].i64(m.LogTime).i64(int64(len(w.chunk)))
	var head [2 + 4 + 8 + 8]byte
	w.chunk = w.chunk.record(opMessage,
		buffer(head[:0]).u16(m.Channel).u32(m.Sequence).i64(m.LogTime).i64(m.PublishTime), m.Data)
	w.counts[m.Channel-1]++
	w.chunkTimes.add(m.LogTime)
	w.times.add(m.LogTime)
	if len(w.chunk) >= w.options.ChunkSize {
		return w.Flush()
	}
	return nil
}

// Flush hands everything so far to the file, in one write.
func (w *Writer) Flush() error {
	w.endChunk()
	if len(w.pending) == 0 {
		return w.err
	}
	final := len(w.pending)
	w.pending = w.pending.record(opDataEnd, buffer{}.u32(0)).record(opFooter, buffer{}.i64(0).i64(0).u32(0))
	return w.commit(final)
}

// commit writes what is pending, and the closing magic.
func (w *Writer) commit(final int) error {
	w.pending = append(w.pending, Magic...)
	if w.err == nil {
		_, w.err = w.file.WriteAt(w.pending, w.written)
	}
	w.written, w.pending = w.written+int64(final), w.pending[:0]
	return w.err
}

func (w *Writer) endChunk() {
	if len(w.chunk) == 0 {
		return
	}
	stored, compression := w.chunk, ""
	if w.zstd != nil {
		w.packed = w.zstd.EncodeAll(w.chunk, w.packed[:0])
		stored, compression = w.packed, "zstd"
	}
	start, size, storedSize := w.offset(), int64(len(w.chunk)), int64(len(stored))
	times := slices.Clip(buffer{}.i64(w.chunkTimes.start).i64(w.chunkTimes.end))
	w.pending = w.pending.record(opChunk,
		times.i64(size).u32(crc32.ChecksumIEEE(w.chunk)).string(compression).i64(storedSize), stored)
	end := w.offset()
	var offsets buffer
	for _, channel := range slices.Sorted(maps.Keys(w.chunkIndex)) {
		offsets = offsets.u16(channel).i64(w.offset())
		w.pending = w.pending.record(opMessageIndex, buffer{}.u16(channel).sized(w.chunkIndex[channel]))
	}
	w.summarize(opChunkIndex,
		times.i64(start).i64(end-start).sized(offsets).i64(w.offset()-end).string(compression).i64(storedSize).i64(size))
	w.chunk, w.chunkTimes = w.chunk[:0], timeRange{}
	clear(w.chunkIndex)
}

// Close writes the index. It leaves the file open.
func (w *Writer) Close() error {
	w.endChunk()
	w.pending = w.pending.record(opDataEnd, buffer{}.u32(0))
	w.summarize(opStatistics, w.statistics())
	summaryStart, covered := w.offset(), len(w.pending)
	var groups buffer
	for _, op := range slices.Sorted(maps.Keys(w.summary)) {
		groups = groups.record(opSummaryOffset, buffer{op}.i64(w.offset()).i64(int64(len(w.summary[op]))))
		w.pending = append(w.pending, w.summary[op]...)
	}
	groupsStart := w.offset()
	w.pending = append(append(w.pending, groups...), opFooter).
		i64(footerSize - prefixSize).i64(summaryStart).i64(groupsStart)
	w.pending = w.pending.u32(crc32.ChecksumIEEE(w.pending[covered:]))
	err := w.commit(len(w.pending) + len(Magic))
	w.err = cmp.Or(err, errors.New("the file is closed"))
	return err
}

func (w *Writer) statistics() buffer {
	var total int64
	var counts buffer
	for i, count := range w.counts {
		total, counts = total+count, counts.u16(uint16(i+1)).i64(count)
	}
	return buffer{}.i64(total).u16(uint16(w.tally[opSchema])).u32(w.tally[opChannel]).
		u32(0).u32(0). // no attachments or metadata records
		u32(w.tally[opChunkIndex]).
		i64(w.times.start).i64(w.times.end).sized(counts)
}
