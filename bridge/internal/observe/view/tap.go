package view

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

const (
	// heartbeat is the longest gap between the frames of a ticking tree.
	heartbeat = 200 * time.Millisecond
	// maxQuiet bounds the quiet ticks of one frame.
	maxQuiet = 1000
)

// sink takes frames. Neither method may wait.
type sink interface {
	hasRoom() bool
	add(f *frame)
}

// Tap turns what a core does into frames. During a tick it only lists the
// visits; the rest is done once the effects are on their way. While its sink is
// full it merges steps into one frame, so it never waits and never grows.
type Tap struct {
	sink sink
	// outside holds changes from other goroutines, for the next frame.
	outside chan func(*frame)

	core      core.View
	began     time.Duration
	tree      *core.Tree
	phase     core.Phase
	flushedAt int64

	next     frame
	marker   marker
	readings readings
	entries  entries
}

// Started begins to watch a core.
func (t *Tap) Started(c core.View) {
	t.core, t.began = c, c.Clock().Steady-time.Duration(t.next.Time)*time.Microsecond
	t.tree = nil
	t.next.Tick += c.Ticks()
	c.Observe(t.marker.observer())
	// A recording that has lost its start begins in the middle of a run.
	if c.Tree() != nil {
		t.restart()
	}
}

// Applied notes the start of a tree.
func (t *Tap) Applied(_ core.Clock, event core.Event) {
	if _, started := event.(core.Start); started {
		t.restart()
	}
}

func (t *Tap) restart() {
	c := t.core
	if t.tree != c.Tree() {
		t.tree = c.Tree()
		t.next.set(treeKey, outline{c.Tree()})
	}
	t.next.set(stopKey, nil)
	t.marker.restart(c.Machine())
	t.readings.restart(c)
	t.entries.restart(c.Tree())
}

// Stepped makes a frame, if the step changed anything.
func (t *Tap) Stepped(clock core.Clock, out *core.Output) {
	c, f := t.core, &t.next
	if c.Tree() == nil {
		return
	}
	if t.tree != c.Tree() {
		// The tree's start was in a gap of the recording.
		t.restart()
	}
	f.Time, f.World = micros(clock.Steady-t.began), micros(c.World())
	if out.Ticked {
		f.Tick++
	}
	if t.phase != c.Phase() {
		t.phase = c.Phase()
		f.set(phaseKey, c.Phase().String())
	}
	if stop := explain(c, out.Notices, t.marker.visits); stop != nil {
		stop.Time, stop.Tick = f.Time, f.Tick
		f.set(stopKey, stop)
	}
	for i := range out.Notices {
		f.addEvent(eventOf(out.Notices[i]))
	}
	t.marker.settle(c.Machine())
	t.readings.addChanges(c, out, f)
	t.entries.addChanges(c, out, f)
	if !t.flush(out.Ticked && f.Time-t.flushedAt >= micros(heartbeat)) && out.Ticked && len(f.Quiet) < maxQuiet {
		f.Quiet = append(f.Quiet, f.Time)
	}
}

// flush hands over the next frame, if there is room for it, and it holds a change or is forced.
func (t *Tap) flush(force bool) bool {
	if !t.sink.hasRoom() {
		return false
	}
	for range len(t.outside) {
		(<-t.outside)(&t.next)
	}
	t.marker.addChanges(&t.next)
	if !force && t.next.Marks == nil && t.next.Set == nil && t.next.Events == nil {
		return false
	}
	f := t.next
	t.sink.add(&f)
	t.next, t.flushedAt = frame{Time: f.Time, World: f.World, Tick: f.Tick}, f.Time
	return true
}
