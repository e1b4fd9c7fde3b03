package recording

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
)

const (
	// DefaultLimit is the most bytes that the recordings in a folder keep.
	DefaultLimit = 256 << 20
	// flushEvery is about the most that a SIGKILL loses.
	flushEvery = 200 * time.Millisecond
	// A disk that falls further behind than this, in time or in entries, costs a gap.
	maxBacklog       = 5 * time.Second
	maxBacklogWeight = 1 << 17
	// changesPerWeight is how many changes of status weigh as much as an entry.
	changesPerWeight = 32
	closeTimeout     = 10 * time.Second
	// retryEvery is how soon a new run is begun after a write has failed.
	retryEvery = 30 * time.Second
)

// Options says how a run is recorded.
type Options struct {
	// Node resolves the mission's names, and ReadFile, if set, is what the mission was read with.
	Node     ros.Config
	ReadFile func(path string) ([]byte, error)
	// Limit bounds the bytes kept, by dropping the oldest parts. Zero is DefaultLimit.
	Limit int64
	// Add makes the recording one more run in its folder, under one Limit for all. Without it the folder must be empty.
	Add bool
	// Offline writes on the caller's goroutine, and so never drops anything.
	Offline bool
	// Warn, if set, hears of each gap and of a failed write, on another goroutine.
	Warn func(message string)
	// Began, if set, hears in the same way of the folder of each bag that has begun.
	Began func(folder string)
}

// entry is one thing to write: a snapshot, an input or a step, and before it the setup if endpoints is set.
type entry struct {
	clock     core.Clock
	endpoints *core.Endpoints
	tree      *core.TreeFiles
	snapshot  *core.Snapshot
	afterGap  bool
	event     core.Event
	step      *step
	notices   []core.Notice
}

// Recorder is a tap that records a run. Its methods only queue what they are
// given, so no disk delays a tick. Close it after the last step.
type Recorder struct {
	folder  string
	options Options
	format  format
	setup   *setup
	// sink is set only Offline.
	sink    *sink
	core    core.View
	changes changes
	// endpoints and tree are those of the last setup.
	endpoints int
	tree      *core.TreeFiles
	// inGap is set from a dropped entry until the next snapshot.
	inGap bool

	mu     sync.Mutex // guards queue and weight
	queue  []entry
	weight int

	// partIsFull asks for the snapshot that starts the next part.
	partIsFull atomic.Bool
	closing    chan struct{}
	closed     chan struct{}
}

// Create starts a recording of a plan. Unless it is Offline, it leaves the folder to another goroutine.
func Create(folder string, loaded *plan.Plan, options Options) (r *Recorder, err error) {
	options.Limit = cmp.Or(options.Limit, DefaultLimit)
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	if options.Began == nil {
		options.Began = func(string) {}
	}
	r = &Recorder{folder: folder, options: options, closing: make(chan struct{}), closed: make(chan struct{})}
	if r.format, err = newFormat(); err == nil {
		r.setup, err = newSetup(loaded, options)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot record: %w", err)
	case !options.Offline:
		go r.drain()
		return r, nil
	}
	if r.sink = r.openSink(); r.sink.err != nil {
		return nil, r.sink.close()
	}
	return r, nil
}

// NeedsEveryTick implements core.EveryTickTap. A changed mission is played on the recorded ticks, and may need them all.
func (*Recorder) NeedsEveryTick() {}

// Started records the state that the run starts from.
func (r *Recorder) Started(c core.View) {
	// The sink reads its setup only after the first entry.
	r.core, r.setup.ManualTicks = c, c.Setup().ManualTicks
	c.Observe(executive.Observer{Changed: r.changes.add})
	r.snapshot(c.Clock())
}

// Applied records an input.
func (r *Recorder) Applied(clock core.Clock, event core.Event) {
	if !r.inGap {
		r.inGap = !r.add(entry{clock: clock, event: event}, 1)
	}
}

// Stepped records a step.
func (r *Recorder) Stepped(clock core.Clock, out *core.Output) {
	if !r.inGap {
		changed := changes{slices.Clone(r.changes.nodes), slices.Clone(r.changes.to)}
		s := &step{out.Ticked, out.Status, r.core.Phase(), slices.Clone(out.Effects), changed}
		r.inGap = !r.add(entry{clock: clock, step: s, notices: slices.Clone(out.Notices)}, 1+len(s.nodes)/changesPerWeight)
	}
	r.changes.clear()
	if r.inGap && r.caughtUp() || !r.inGap && r.partIsFull.Swap(false) {
		r.snapshot(clock)
	}
}

func (r *Recorder) snapshot(clock core.Clock) {
	r.inGap = !r.add(entry{clock: clock, snapshot: r.core.Snapshot(), afterGap: r.inGap}, 1)
}

func (r *Recorder) caughtUp() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.queue) == 0
}

// add reports false if it had to drop the entry.
func (r *Recorder) add(e entry, weight int) bool {
	var files *core.TreeFiles
	if tree := r.core.Tree(); tree != nil {
		files = tree.Files
	}
	if open := r.core.Endpoints(); open.Len() != r.endpoints || files != r.tree || e.snapshot != nil {
		r.endpoints, r.tree, e.endpoints, e.tree = open.Len(), files, new(open), files
	}
	if r.options.Offline {
		r.sink.write(&e)
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) > 0 && (r.weight > maxBacklogWeight || e.clock.Steady-r.queue[0].clock.Steady > maxBacklog) {
		return false
	}
	r.queue, r.weight = append(r.queue, e), r.weight+weight
	return true
}

// drain is woken by its own timer, so that the tick never pays for a wake-up.
func (r *Recorder) drain() {
	defer close(r.closed)
	timer := time.NewTicker(flushEvery)
	defer timer.Stop()
	s := r.openSink()
	var batch []entry
	var failedAt time.Time
	// told is set from a failure until the recording has begun again, so that a dead disk costs one warning.
	told := false
	for last := false; !last; {
		select {
		case <-timer.C:
		case <-r.closing:
			last = true
		}
		r.mu.Lock()
		batch, r.queue, r.weight = r.queue, batch[:0], 0
		r.mu.Unlock()
		for i := range batch {
			s.write(&batch[i])
		}
		s.flush()
		clear(batch)
		if last || s.err != nil {
			_ = s.close() // The error stays in the sink.
		}
		switch {
		case s.err == nil:
			told = told && s.partStart == 0
		case failedAt.IsZero():
			if !told && last {
				r.options.Warn(s.err.Error())
			} else if !told {
				const text = "%v; the mission goes on, and recording is tried again every %v"
				r.options.Warn(fmt.Sprintf(text, s.err, retryEvery))
			}
			failedAt, told = time.Now(), true
		case !last && time.Since(failedAt) >= retryEvery:
			s, failedAt = r.openSink(), time.Time{}
			r.partIsFull.Store(true)
		}
	}
}

// Close writes what is left. Offline, its error is the first that any write had. Otherwise Warn hears of those.
func (r *Recorder) Close() error {
	if r.options.Offline {
		return r.sink.close()
	}
	close(r.closing)
	select {
	case <-r.closed:
		if r.inGap {
			r.options.Warn("the recording lacks the end of the run: the disk was too slow")
		}
	case <-time.After(closeTimeout):
		r.options.Warn("the recording lacks the end of the run: the disk does not answer")
	}
	return nil
}
