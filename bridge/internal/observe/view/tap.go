package view

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

const (
	// heartbeat is the longest gap between the frames of a tree that has not ended, if the core steps that often.
	// By it the page knows that the mission is alive.
	heartbeat = 200 * time.Millisecond
	// maxQuiet bounds the quiet ticks of one frame.
	maxQuiet = 1000
	// A ROS time after wallTimes, in 2004, is a time of day. Simulated and virtual clocks stay below it.
	wallTimes = 1_100_000_000 * time.Second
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
	// live is set if the run is happening now. epoch is the Unix time of its start, or zero.
	live  bool
	epoch int64
	// starts counts the trees that have started.
	starts int

	present  present
	next     frame
	marker   marker
	readings readings
	entries  entries
}

// Started begins to watch a core.
func (t *Tap) Started(c core.View) {
	if c.Tree() != nil {
		// A recording that has lost its start begins in the middle of a run, and keeps its times.
		t.next.Time, t.starts = micros(c.Clock().Steady), 1
		if c.Clock().ROS > wallTimes {
			// The steady clock began a little before the core.
			t.next.Time = micros(min(c.Clock().Steady, c.World()))
		}
	}
	t.core, t.began, t.tree = c, c.Clock().Steady-time.Duration(t.next.Time)*time.Microsecond, nil
	if now := c.Clock().ROS; now > wallTimes || t.live {
		if now <= wallTimes {
			now = time.Duration(time.Now().UnixNano())
		}
		t.epoch = micros(now) - t.next.Time
		t.next.set(epochKey, t.epoch)
	}
	t.next.Tick += c.Ticks()
	c.Observe(t.marker.observer())
	if c.Tree() != nil {
		t.restart()
	}
	for g := range c.Goals {
		if g.Out() {
			t.next.addEvent(eventOfOpen(c, &g))
		}
	}
}

// Applied notes the start of a tree.
func (t *Tap) Applied(_ core.Clock, event core.Event) {
	switch event.(type) {
	case core.Sample:
		return
	case core.Restart:
		t.restart()
		t.starts++
		t.next.set(restartKey, t.tree.Program.Tree()+" is restored after a restart")
	case core.Start:
		t.restart()
		if t.starts++; t.starts > 1 {
			t.next.set(restartKey, t.tree.Program.Tree()+" starts")
		}
	}
	t.present.stale = true
}

func (t *Tap) restart() {
	c := t.core
	if t.tree != c.Tree() {
		t.tree = c.Tree()
		t.next.set(treeKey, outlineOf(c))
	}
	t.next.set(stopKey, nil)
	t.marker.restart(c.Machine())
	t.readings.restart(c)
	t.entries.restart(c.Tree())
	t.present.stale = true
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
		// A mission may resume in the step of its restart, whose mark says more.
		if out.Notices[i].Kind == core.MissionResumed && f.Set[restartKey] == nil {
			f.set(restartKey, "resumed")
		}
	}
	moved := t.marker.settle(c.Machine())
	changed := t.readings.addChanges(c, out, f)
	if out.Ticked {
		t.readings.addPreconditions(c, t.marker.marks, f)
	}
	t.entries.addChanges(c, out, f)
	t.present.addChanges(c, out, moved || changed, f)
	beats := f.Time-t.flushedAt >= micros(heartbeat) && (out.Ticked || t.phase.Live() || !c.Settled())
	if !t.flush(beats) && out.Ticked && len(f.Quiet) < maxQuiet {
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
	if !force && t.next.isEmpty() {
		return false
	}
	f := t.next
	// Until now these were times. A page reads small numbers much faster.
	for i, at := range f.Quiet {
		f.Quiet[i] = f.Time - at
	}
	t.sink.add(&f)
	t.next, t.flushedAt = frame{Time: f.Time, World: f.World, Tick: f.Tick}, f.Time
	return true
}
