// Package view shows a mission in a browser, live or afterwards.
//
// A Tap turns the steps of a core into frames, each holding what changed. A
// history keeps the latest frames as lines of JSON. The page in web/ reads
// those lines from the server, or from inside itself when it is exported.
package view

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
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
	v := &View{header: header{Version: formatVersion, Title: title}, history: newHistory(recordedLimit), stopPump: func() {}}
	v.tap = Tap{sink: v.history, outside: make(chan func(*frame), queueLength)}
	return v
}

// Live makes a view whose tap never waits.
func Live() *View {
	v := Recorded("")
	v.header.Live, v.history, v.queue = true, newHistory(liveLimit), make(queue, queueLength)
	v.tap.sink = v.queue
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
	v.tap.flush(v.tap.next.Quiet != nil)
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

// Alarm shows a sentence as the reason for a stop, such as an expectation that a scenario did not meet.
func (v *View) Alarm(text string) {
	v.post(func(f *frame) {
		f.set(stopKey, &stop{Time: f.Time, Tick: f.Tick, Text: text, Level: core.Error, Node: executive.NoNode, Cause: executive.NoNode})
		f.addEvent(event{Text: lazyText{plain(text)}, Level: core.Error, Node: executive.NoNode})
	})
}

// Simulator takes a line of `espalier sim --json`.
func (v *View) Simulator(line []byte) error {
	var record struct {
		Type, Name, Do, Obstacle string
		World, State             json.RawMessage
	}
	if err := json.Unmarshal(line, &record); err != nil {
		return err
	}
	v.post(func(f *frame) {
		if record.World != nil {
			f.set(worldKey, record.World)
		}
		if record.State != nil {
			f.set(robotKey, record.State)
		}
		if record.Obstacle != "" {
			f.set(obstacleKey+record.Obstacle, record.Do == "add_obstacle")
		}
		switch record.Type {
		case "event":
			f.addEvent(event{Text: lazyText{plain("world: " + record.Do + " " + record.Obstacle)}, Level: core.Info, Node: executive.NoNode})
		case "collision":
			f.set(collisionKey, record.Name)
			f.addEvent(event{Text: lazyText{plain("world: the robot hit the " + record.Name)}, Level: core.Error, Node: executive.NoNode})
		}
	})
	return nil
}
