// Package view shows a mission in a browser, live or afterwards.
//
// A Tap turns the steps of a core into frames, each holding what changed. A
// history keeps the latest frames as lines of JSON. The page in web/ reads
// those lines from the server, or from inside itself when it is exported.
package view

import (
	"crypto/rand"
	"sync"
	"time"
)

const (
	// The bytes of history that are kept.
	liveLimit     = 16 << 20
	recordedLimit = 128 << 20
	// A live tap's frames wait in a queue, which is emptied every pumpPeriod.
	// Nothing waits on the queue, so that a tick never has a thread to wake.
	queueLength = 256
	pumpPeriod  = 50 * time.Millisecond
)

// View is the history of one run.
type View struct {
	header  header
	history *history
	tap     Tap

	queue queue
	// stopPump returns once the pump has stopped.
	stopPump func()
	// mu guards finished, and after that the tap.
	mu       sync.Mutex
	finished bool
}

type queue chan *frame

func (q queue) hasRoom() bool { return len(q) < cap(q) }
func (q queue) add(f *frame)  { q <- f }

// Recorded makes a view whose tap does its work at once, for a run on a virtual clock.
func Recorded(title string) *View {
	head := header{Version: formatVersion, Title: title, Run: rand.Text()}
	v := &View{header: head, history: newHistory(recordedLimit), stopPump: func() {}}
	v.tap = Tap{sink: v.history, outside: make(chan func(*frame), queueLength)}
	return v
}

// Live makes a view whose tap never waits.
func Live() *View {
	v := Recorded("")
	v.header.Live, v.history, v.queue = true, newHistory(liveLimit), make(queue, queueLength)
	v.tap.sink, v.tap.live = v.queue, true
	stop, stopped := make(chan struct{}), make(chan struct{})
	v.stopPump = func() { close(stop); <-stopped }
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(pumpPeriod)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				v.pump()
			case <-stop:
				v.pump()
				return
			}
		}
	}()
	return v
}

func (v *View) pump() {
	for range len(v.queue) {
		v.history.add(<-v.queue)
	}
}

// Tap gives the tap for the view's one run.
func (v *View) Tap() *Tap { return &v.tap }

// Finish says that the run is over. It must follow the tap's last use.
func (v *View) Finish() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.finished {
		return
	}
	v.stopPump()
	v.finished, v.tap.sink = true, v.history
	v.tap.next.set(endKey, "ended")
	v.tap.flush(true)
}

// post has a change made to the next frame. It drops the change if the tap has stopped taking them.
func (v *View) post(change func(*frame)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	select {
	case v.tap.outside <- change:
	default:
	}
	if v.finished {
		v.tap.flush(false)
	}
}
