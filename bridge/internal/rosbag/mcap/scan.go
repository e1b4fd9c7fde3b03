package mcap

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// unchunkedRunSize is how many bytes of records outside chunks are read as one.
const unchunkedRunSize = 1 << 20

// scanner builds the index that a file lacks.
type scanner struct {
	*Reader
	decoder *Decoder
	stream  *bufio.Reader
	offset  int64
	content []byte
}

var errCut = errors.New("a record runs past the end of the file")

// scan reads each record. In a file that was never closed, a broken last
// record is the cut that a crash leaves; anywhere else it is corruption.
func (r *Reader) scan(start int64, closed bool, decoder *Decoder) error {
	s := scanner{Reader: r, decoder: decoder}
	s.seek(start)
	for {
		at := s.offset
		op, err := s.next()
		if err == nil && (op == opDataEnd || op == opFooter) {
			if !closed {
				r.Damage = "it is cut short after its last message, so nothing is lost but its index"
			}
			return nil
		}
		if err == nil {
			err = s.note(op, at)
		}
		switch {
		case err == nil:
		case closed || errors.Is(err, errTooLarge) || !errors.Is(err, errCut) && !s.onlyZerosFollow():
			return fmt.Errorf("corrupt at offset %d: %w", at, err)
		case op == opChunk && errors.Is(err, errCut) && s.enterPlainChunk(at):
		default:
			r.Damage = fmt.Sprintf("it is cut short: the messages in its first %d of %d bytes are whole", at, r.size)
			return nil
		}
	}
}

func (s *scanner) seek(offset int64) {
	s.offset = offset
	s.stream = bufio.NewReaderSize(io.NewSectionReader(s.file, offset, s.size-offset), 64<<10)
}

func (s *scanner) next() (op byte, err error) {
	if s.size-s.offset < prefixSize {
		return 0, errCut
	}
	var prefix [prefixSize]byte
	if _, err := io.ReadFull(s.stream, prefix[:]); err != nil {
		return 0, err
	}
	s.offset += prefixSize
	f := fields{rest: prefix[1:]}
	op, size := prefix[0], f.u64()
	switch {
	case op == 0:
		return op, errors.New("a record has opcode 0")
	case size > uint64(s.size-s.offset):
		return op, errCut
	case size > MaxRecordSize:
		return op, tooLarge(int64(size))
	}
	s.offset += int64(size)
	s.content = slices.Grow(s.content[:0], int(size))[:size]
	_, err = io.ReadFull(s.stream, s.content)
	return op, err
}

// onlyZerosFollow finds the tail that a file system leaves after a power cut.
func (s *scanner) onlyZerosFollow() bool {
	for {
		if b, err := s.stream.ReadByte(); err != nil || b != 0 {
			return errors.Is(err, io.EOF)
		}
	}
}

// enterPlainChunk goes on inside a cut chunk if that is not compressed, since
// its first records are whole.
func (s *scanner) enterPlainChunk(at int64) bool {
	const plainHeaderSize = 3*8 + 4 + 4 + 8
	header, err := s.read(at+prefixSize, plainHeaderSize, nil)
	if f := (fields{rest: header}); err != nil || f.take(3*8+4) == nil || f.u32() != 0 {
		return false
	}
	s.offset = at + prefixSize + plainHeaderSize
	s.stream.Reset(io.NewSectionReader(s.file, s.offset, s.size-s.offset))
	return true
}

func (s *scanner) note(op byte, at int64) error {
	f := fields{rest: s.content}
	switch op {
	case opChunk:
		return s.noteChunk(f, at)
	case opMessage:
		m := f.message()
		if f.err != nil {
			return f.err
		}
		last := len(s.Chunks) - 1
		if last < 0 || !s.Chunks[last].unchunked || s.offset-s.Chunks[last].offset > unchunkedRunSize {
			s.Chunks, last = append(s.Chunks, Chunk{Start: m.LogTime, offset: at, unchunked: true}), last+1
		}
		run := &s.Chunks[last]
		run.Start, run.End, run.size = min(run.Start, m.LogTime), max(run.End, m.LogTime), s.offset-run.offset
	default:
		return s.define(op, f)
	}
	return f.err
}

func (s *scanner) noteChunk(f fields, at int64) error {
	records, err := s.decoder.unpack(f)
	if err != nil {
		return err
	}
	c := Chunk{Start: math.MaxInt64, offset: at, size: s.offset - at}
	seen := map[uint16]bool{}
	err = eachRecord(records, func(op byte, f fields) error {
		if op != opMessage {
			return s.define(op, f)
		}
		m := f.message()
		c.Start, c.End = min(c.Start, m.LogTime), max(c.End, m.LogTime)
		if !seen[m.Channel] {
			seen[m.Channel], c.channels = true, append(c.channels, m.Channel)
		}
		return f.err
	})
	if err == nil && len(seen) > 0 {
		s.Chunks = append(s.Chunks, c)
	}
	return err
}
