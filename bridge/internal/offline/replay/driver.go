// Package replay drives a mission's core on a virtual clock, with no ROS and
// no goroutines. Equal inputs give equal runs, whatever the machine's load.
package replay

import (
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

const (
	// Never is the delay of something that does not happen.
	Never = goals.Never
	// Epoch is the ROS time at which a run starts, unless a bag gives one.
	Epoch = 1_000_000_000 * time.Second
	// Longest is the most time that a bag or a scenario may span.
	Longest = 7 * 24 * time.Hour
	// exitGrace is how long an ended mission waits for its goals, as a live one does.
	exitGrace = 3 * time.Second
	// maxTurnsPerInstant catches a world that answers itself for ever without letting time pass.
	maxTurnsPerInstant = 100_000
)

// World is what a mission acts on: [Mocks], or a model of your own.
type World interface {
	// Start comes once, after the tree has started and before its first tick.
	// It says which servers are ready, and schedules what happens by itself.
	Start(d *Driver)
	// Do takes each effect in order. It answers with d.Apply, at once or from d.After.
	Do(d *Driver, effect core.Effect)
}

// Tap watches a run.
type Tap = core.Tap

// Driver runs one core. At each instant it does all that is scheduled, in the
// order of scheduling, and then steps the core. Steady time starts at zero.
type Driver struct {
	core.View
	Now  core.Clock
	Taps []Tap

	core *core.Core
	// tickAsked is set by Tick, until the next step.
	tickAsked bool
	// clockIsSet stops ROS time from following steady time.
	clockIsSet bool
	agenda     agenda
	scheduled  uint64
	// applied is set if the core has had an event since its last step.
	applied bool
	err     error
	// publishers is by topic.
	publishers map[int]*publishers
	// connected are the endpoints that the world knows. opened, if set, follows a step that has added to them.
	connected core.Endpoints
	opened    func(before core.Endpoints)
}

// NewDriver makes a driver whose ROS time starts at start.
func NewDriver(setup core.Setup, start time.Duration) *Driver {
	now := core.Clock{ROS: start}
	c := core.New(setup, now)
	return &Driver{View: c.View(), core: c, Now: now, publishers: map[int]*publishers{}}
}

// Tick makes the step of this instant tick the tree, whether or not a tick is due.
func (d *Driver) Tick() { d.tickAsked = true }

// Apply gives the core an event now.
func (d *Driver) Apply(event core.Event) {
	if err := d.core.Apply(d.Now, event); err != nil {
		d.Fail(err)
		return
	}
	d.applied = true
	for _, tap := range d.Taps {
		tap.Applied(d.Now, event)
	}
}

// After calls do once a delay has passed, which may be Never.
func (d *Driver) After(delay time.Duration, do func()) {
	if delay < Never-d.Now.Steady {
		d.scheduled++
		heap.Push(&d.agenda, appointment{d.Now.Steady + max(delay, 0), d.scheduled, do})
	}
}

// SetROSTime sets ROS time, as /clock does. From then on nothing else moves it.
func (d *Driver) SetROSTime(now time.Duration) { d.Now.ROS, d.clockIsSet = now, true }

// Fail makes Run return an error. The first one counts.
func (d *Driver) Fail(err error) { d.err = cmp.Or(d.err, err) }

// Run starts a tree, and runs until the mission
// has ended and its goals have stopped, or until steady time reaches limit.
func (d *Driver) Run(ctx context.Context, start core.Start, world World, limit time.Duration) error {
	for _, tap := range d.Taps {
		tap.Started(d.View)
	}
	d.Apply(start)
	if d.err != nil {
		return d.err
	}
	d.connected = d.Endpoints()
	world.Start(d)
	ended := false
	for turn, instantBegan := 0, 0; ; turn++ {
		for len(d.agenda) > 0 && d.agenda[0].at <= d.Now.Steady && d.err == nil {
			heap.Pop(&d.agenda).(appointment).do()
		}
		if turn%256 == 0 {
			d.Fail(ctx.Err())
		}
		if turn-instantBegan > maxTurnsPerInstant {
			d.Fail(fmt.Errorf("time stands still at %v: the world answers itself without delay", d.Now.Steady))
		}
		if d.err != nil {
			return d.err
		}
		d.step(world)
		if !ended && !d.Phase().Live() {
			ended, limit = true, d.Now.Steady+exitGrace
		}
		wait := d.wait()
		if wait == 0 {
			continue
		}
		if d.Now.Steady >= limit || ended && d.Settled() {
			return d.err
		}
		d.pass(min(wait, limit-d.Now.Steady))
		instantBegan = turn
	}
}

func (d *Driver) step(world World) {
	var out *core.Output
	if d.tickAsked {
		out = d.core.Tick(d.Now)
	} else {
		out = d.core.Step(d.Now)
	}
	d.applied, d.tickAsked = false, false
	for _, tap := range d.Taps {
		tap.Stepped(d.Now, out)
	}
	d.connect()
	// Apply leaves the output alone, so the world may answer at once.
	for _, effect := range out.Effects {
		world.Do(d, effect)
	}
}

// wait is the time until something is due.
func (d *Driver) wait() time.Duration {
	if d.applied {
		return 0
	}
	next := d.core.Next()
	if len(d.agenda) > 0 {
		next.Steady = min(next.Steady, d.agenda[0].at)
	}
	wait := next.Steady - d.Now.Steady
	if !d.clockIsSet {
		wait = min(wait, next.ROS-d.Now.ROS)
	}
	return max(wait, 0)
}

func (d *Driver) pass(elapsed time.Duration) {
	d.Now.Steady += elapsed
	if !d.clockIsSet {
		d.Now.ROS += elapsed
	}
}

type appointment struct {
	at    time.Duration
	order uint64
	do    func()
}

// agenda is a heap, with the earliest appointment first.
type agenda []appointment

func (a agenda) Len() int      { return len(a) }
func (a agenda) Swap(i, j int) { a[i], a[j] = a[j], a[i] }
func (a *agenda) Push(x any)   { *a = append(*a, x.(appointment)) }

func (a agenda) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(a[i].at, a[j].at), cmp.Compare(a[i].order, a[j].order)) < 0
}

func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}
