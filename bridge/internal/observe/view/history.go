package view

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

// chunksKept is how finely the history is trimmed.
const chunksKept = 16

// history holds the latest frames, encoded, up to a number of bytes.
type history struct {
	limit int

	mu     sync.Mutex
	chunks []*chunk
	// state is the sum of all frames so far.
	state state
	// size counts the bytes ever added.
	size  int
	ended bool
	// grown is closed when there is more to read. It is nil while nobody waits.
	grown chan struct{}
	err   error
}

// chunk is a stretch of frames, one a line, that can be read without those before it.
type chunk struct {
	before state
	offset int
	lines  bytes.Buffer
}

type state struct {
	last  frame
	marks []mark
	set   map[string]any
	// open has the last step of each goal that has not ended.
	open map[goals.ID]event
}

func (s *state) clone() state {
	return state{s.last, slices.Clone(s.marks), maps.Clone(s.set), maps.Clone(s.open)}
}

func (s *state) apply(f *frame) {
	s.last = frame{Time: f.Time, World: f.World, Tick: f.Tick}
	for i := 0; i < len(f.Marks); i += 2 {
		node := int(f.Marks[i])
		s.marks = append(s.marks, make([]mark, max(0, node+1-len(s.marks)))...)
		s.marks[node] = mark(f.Marks[i+1])
	}
	for _, e := range f.Events {
		if e.Goal != nil && e.Goal.isLast() {
			delete(s.open, e.Goal.ID)
		} else if e.Goal != nil {
			s.open[e.Goal.ID] = e
		}
	}
	for _, past := range f.Past {
		maps.Copy(s.set, past.Set)
	}
	for key, value := range f.Set {
		s.set[key] = value
		if value == nil {
			delete(s.set, key)
		}
	}
}

// frame gives the whole state as one frame.
func (s state) frame() frame {
	f := s.last
	f.Set = s.set
	for _, id := range slices.Sorted(maps.Keys(s.open)) {
		e, step := s.open[id], *s.open[id].Goal
		step.Early, e.Goal = true, &step
		f.Events = append(f.Events, e)
	}
	for node, m := range s.marks {
		if m != 0 {
			f.Marks = append(f.Marks, int32(node), int32(m))
		}
	}
	return f
}

func newHistory(limit int) *history {
	empty := state{set: map[string]any{}, open: map[goals.ID]event{}}
	return &history{limit: limit, chunks: []*chunk{{}}, state: empty}
}

func (h *history) hasRoom() bool { return true }

func (h *history) add(f *frame) {
	h.mu.Lock()
	defer h.mu.Unlock()
	last := h.chunks[len(h.chunks)-1]
	if last.lines.Len() >= h.limit/chunksKept {
		last = &chunk{before: h.state.clone(), offset: h.size}
		h.chunks = append(h.chunks, last)
		for len(h.chunks) > 2 && h.size-h.chunks[0].offset > h.limit {
			h.chunks[0], h.chunks = nil, h.chunks[1:]
		}
	}
	if err := json.NewEncoder(&last.lines).Encode(f); err != nil {
		h.err = err
	}
	h.size = last.offset + last.lines.Len()
	h.state.apply(f)
	h.wake()
}

// end says that no frame will follow.
func (h *history) end() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ended = true
	h.wake()
}

func (h *history) wake() {
	if h.grown != nil {
		close(h.grown)
		h.grown = nil
	}
}

// begin gives the opening of a stream and all the frames that are kept, and the offset to read on from.
func (h *history) begin(head header) (parts [][]byte, offset int, err error) {
	h.mu.Lock()
	first := h.chunks[0]
	parts, offset, err = h.from(first.offset), h.size, h.err
	h.mu.Unlock()
	if err != nil {
		return nil, 0, err
	}
	var opening bytes.Buffer
	head.Trimmed = first.offset > 0
	if err = json.NewEncoder(&opening).Encode(head); err == nil && head.Trimmed {
		err = json.NewEncoder(&opening).Encode(first.before.frame())
	}
	return append([][]byte{opening.Bytes()}, parts...), offset, err
}

// holds tells whether reading can go on from an offset.
func (h *history) holds(offset int) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.chunks[0].offset <= offset && offset <= h.size
}

// read gives the frames from an offset on, and a channel that is closed when there are more.
// That is nil if there will be none, or if the offset is no longer kept.
func (h *history) read(offset int) (parts [][]byte, next int, more <-chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if offset < h.chunks[0].offset {
		return nil, offset, nil
	}
	if h.grown == nil && !h.ended {
		h.grown = make(chan struct{})
	}
	return h.from(offset), h.size, h.grown
}

// from shares the bytes that it gives, which are only ever appended to.
func (h *history) from(offset int) (parts [][]byte) {
	for _, c := range h.chunks {
		if skip := max(0, offset-c.offset); skip < c.lines.Len() {
			parts = append(parts, c.lines.Bytes()[skip:])
		}
	}
	return parts
}
