package view

import (
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	// batchPeriod gathers the frames of one turn of the pump into one write.
	batchPeriod = 5 * time.Millisecond
	// turnTime is how long a page holds a connection. A browser has only six for all its tabs on one address.
	turnTime = 250 * time.Millisecond
)

// stream sends the history, and then each frame as it comes. An empty line follows each batch.
// A live stream ends after twice the history's size, so that its reader starts afresh and stays bounded too.
//
// A page reads in turns: with ?run=RUN&from=OFFSET the stream goes on from there if it can, follows each batch
// with the next offset, and ends after turnTime.
func (s *Server) stream(w http.ResponseWriter, r *http.Request) {
	history, head, query := s.view.history, s.view.header, r.URL.Query()
	var parts [][]byte
	offset, err := strconv.Atoi(query.Get("from"))
	if query.Get("run") == head.Run {
		s.noteAway(-1)
	}
	if err != nil || query.Get("run") != head.Run || !history.holds(offset) {
		parts, offset, err = history.begin(head)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	var turn <-chan time.Time
	if query.Has("run") {
		turn = time.After(turnTime)
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	send := func() bool {
		var next []byte
		if turn != nil {
			next = strconv.AppendInt(nil, int64(offset), 10)
		}
		buffers := net.Buffers(append(parts, append(next, '\n')))
		_, err := buffers.WriteTo(deadlineWriter{w})
		return err == nil && http.NewResponseController(w).Flush() == nil
	}
	if !send() {
		return
	}
	s.open()
	for last := offset + history.limit; head.Live && offset < last; {
		var more <-chan struct{}
		parts, offset, more = history.read(offset)
		if parts != nil && !send() || more == nil {
			return
		}
		select {
		case <-more:
			time.Sleep(batchPeriod)
		case <-turn:
			s.noteAway(1)
			return
		case <-r.Context().Done():
			return
		}
	}
}

// noteAway counts a page that leaves or returns. One whose last request broke was never counted.
func (s *Server) noteAway(pages int64) {
	if s.away.Add(pages) < 0 {
		s.away.Add(-pages)
	}
}
