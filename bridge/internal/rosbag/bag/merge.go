package bag

import (
	"bytes"
	"cmp"
	"container/heap"
	"fmt"
	"iter"
	"math"
	"slices"
)

// Query selects messages. The zero value selects all, in order of time.
type Query struct {
	// Topics are names as recorded. Nil selects all, and an empty list none.
	Topics []string
	// From and Until select From <= time < Until. Zero leaves that end open.
	From, Until int64
	// AsWritten keeps the recorder's order, even where its clock stepped back.
	AsWritten bool
	// NoData leaves Message.Data nil.
	NoData bool
}

// maxHeld bounds the messages that wait in memory for their turn.
const maxHeld = 512 << 20

// ballastSize is the size of an unused buffer that a long pass keeps. Without it the heap is so
// small that the garbage collector runs after every few payloads, and takes a third of the time.
const ballastSize = 16 << 20

// segment is a run of messages that is read as one: a chunk of an MCAP file,
// or a whole SQLite file. Segments may overlap in time.
type segment struct {
	file       string
	start, end int64
	open       func(*pass) (stream, error)
}

// stream gives a segment's messages in the order that a query asks for.
type stream interface {
	next(*Message) (bool, error)
	close()
}

// pass is one reading of a bag.
type pass struct {
	Query
	first, last  int64 // the window, with both ends included
	wanted       map[*Topic]bool
	decompressor decompressor
	held         int
	spare        *chunkStream // a finished chunk, whose buffers the next one takes
	copied       int64
	ballast      []byte
}

func (r *Reader) newPass(q Query) *pass {
	p := &pass{Query: q, first: cmp.Or(q.From, math.MinInt64), last: math.MaxInt64, wanted: map[*Topic]bool{}}
	if q.Until != 0 {
		p.last = q.Until - 1
	}
	for _, t := range r.Topics {
		p.wanted[t] = q.Topics == nil || slices.Contains(q.Topics, t.Name)
	}
	return p
}

// message copies a payload out of the storage's buffer.
func (p *pass) message(t *Topic, time int64, stored []byte) (m Message, err error) {
	m = Message{Topic: t, Time: time}
	switch {
	case p.NoData:
	case bytes.HasPrefix(stored, []byte(zstdMagic)) && t.Format == "cdr":
		m.Data, err = p.decompressor.decompress(t, stored)
	default:
		m.Data = bytes.Clone(stored)
	}
	p.copied += int64(len(m.Data))
	if p.copied > ballastSize && p.ballast == nil {
		p.ballast = make([]byte, ballastSize)
	}
	return m, err
}

// Messages streams the selected messages by time, and those of equal time in
// the order written. An error ends it. Only the segments that overlap the
// present time are open, so memory does not grow with the bag.
func (r *Reader) Messages(q Query) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		m := merger{pass: r.newPass(q)}
		defer m.close()
		for i, s := range r.segments {
			if s.end >= m.first && s.start <= m.last {
				m.waiting = append(m.waiting, &cursor{segment: &r.segments[i], rank: i})
			}
		}
		if !q.AsWritten {
			slices.SortStableFunc(m.waiting, func(a, b *cursor) int { return cmp.Compare(a.start, b.start) })
		}
		err := m.openDue()
		for err == nil && len(m.active) > 0 && yield(m.active[0].head, nil) {
			if err = m.advance(); err == nil {
				err = m.openDue()
			}
		}
		if err != nil {
			yield(Message{}, err)
		}
	}
}

type cursor struct {
	*segment
	rank   int
	stream stream
	head   Message
}

type merger struct {
	*pass
	waiting []*cursor
	active  cursorHeap
}

// openDue opens each segment that may hold the next message.
func (m *merger) openDue() error {
	for len(m.waiting) > 0 && (len(m.active) == 0 || !m.AsWritten && m.waiting[0].start <= m.active[0].head.Time) {
		c := m.waiting[0]
		m.waiting = m.waiting[1:]
		var err error
		if c.stream, err = c.open(m.pass); err != nil {
			return fmt.Errorf("%s: %w", c.file, err)
		}
		if more, err := c.step(); more {
			heap.Push(&m.active, c)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) advance() error {
	more, err := m.active[0].step()
	if !more {
		heap.Pop(&m.active)
	} else if len(m.active) > 1 {
		heap.Fix(&m.active, 0)
	}
	return err
}

// step moves to the next message, or closes the stream.
func (c *cursor) step() (bool, error) {
	more, err := c.stream.next(&c.head)
	if more && err == nil {
		return true, nil
	}
	c.stream.close()
	c.stream, c.head = nil, Message{}
	if err != nil {
		err = fmt.Errorf("%s: %w", c.file, err)
	}
	return false, err
}

func (m *merger) close() {
	for _, c := range m.active {
		c.stream.close()
	}
}

type cursorHeap []*cursor

func (h cursorHeap) Len() int      { return len(h) }
func (h cursorHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h cursorHeap) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].head.Time, h[j].head.Time), cmp.Compare(h[i].rank, h[j].rank)) < 0
}
func (h *cursorHeap) Push(c any) { *h = append(*h, c.(*cursor)) }
func (h *cursorHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
