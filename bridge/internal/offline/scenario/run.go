package scenario

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/timeline"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// patience is how long after its last written time a scenario with no duration and no bag counts as stuck.
const patience = 10 * time.Minute

// RunOptions says who watches a run.
type RunOptions struct {
	// Line, if set, gets each line of the timeline.
	Line     func(line string)
	Taps     []replay.Tap
	Coverage *Coverage
}

// Result is how a scenario went. It passed if it has no failures.
type Result struct {
	Phase core.Phase
	// Elapsed is virtual time.
	Elapsed  time.Duration
	Failures []*Failure
	// Warnings name the events that came too late to matter.
	Warnings []string
}

// run is a scenario in progress. It is the driver's world, and one of its taps.
type run struct {
	*Scenario
	options RunOptions
	driver  *replay.Driver
	mocks   replay.Mocks
	checks  []*check
	// turns are the nodes' changes in this step. They wait for their causes, which the timeline tells only after the tick.
	turns    []happening
	timeline timeline.Timeline
	watchers watchers
	// waiting marks the events that wait for a happening, and fired those that have happened.
	waiting, fired []bool
	warnings       []string
	// speaking has each publisher's last message, so that a repeat knows when to stop.
	speaking   map[speaker]*event
	noticeKind map[core.NoticeKind]string
	broken     map[int]bool
	over       bool
	report
}

// Run plays the scenario. Its error is for a bag that cannot be read, or for ctx.
func (s *Scenario) Run(ctx context.Context, options RunOptions) (*Result, error) {
	r := &run{
		Scenario: s, options: options, mocks: replay.Mocks{Goals: s.goalMocks, Calls: s.callMocks},
		speaking: map[speaker]*event{}, noticeKind: map[core.NoticeKind]string{}, broken: map[int]bool{},
		fired: make([]bool, len(s.events)), waiting: make([]bool, len(s.events)), watchers: newWatchers(),
	}
	for _, form := range leafPatterns() {
		r.noticeKind[form.notice] = form.kind
	}
	for _, e := range s.expectations {
		c := newCheck(r, e)
		r.checks = append(r.checks, c)
		r.watchers.watch(c)
	}
	start, limit := replay.Epoch, s.lastTime()+patience
	if s.feed != nil {
		start, limit = s.feed.Start, s.feed.Length
		defer s.feed.Stop()
	}
	setup := s.Plan.Setup()
	setup.ManualTicks = len(s.ticks) > 0
	r.driver = replay.NewDriver(setup, start)
	r.driver.Observe(r.observer())
	r.timeline.Notice = r.notice
	r.driver.Taps = append([]replay.Tap{r}, options.Taps...)
	if err := r.driver.Run(ctx, s.start, r, cmp.Or(s.duration, limit)); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	r.finish()
	return &Result{Phase: r.driver.Phase(), Elapsed: r.driver.Now.Steady, Failures: r.failures, Warnings: r.warnings}, nil
}

func (s *Scenario) patterns() (patterns []*pattern) {
	for _, e := range s.events {
		patterns = append(patterns, e.at)
	}
	for _, e := range s.expectations {
		patterns = append(patterns, e.patterns()...)
	}
	return slices.DeleteFunc(patterns, func(p *pattern) bool { return p == nil })
}

// times lists the times that the scenario writes.
func (s *Scenario) times() []time.Duration {
	set := map[time.Duration]bool{0: true}
	for _, p := range s.patterns() {
		if p.kind == timeKind {
			set[time.Duration(p.subjects[0])] = true
		}
	}
	return slices.Sorted(maps.Keys(set))
}

// lastTime is the latest that the scenario writes, with the delay of an event.
func (s *Scenario) lastTime() time.Duration {
	last := slices.Max(s.times())
	for _, e := range s.events {
		last = max(last, e.delay)
		if e.at.kind == timeKind {
			last = max(last, time.Duration(e.at.subjects[0])+e.delay)
		}
	}
	return last
}

// Start schedules the scenario. Written times are booked first, so an event
// comes before a repeat or a mock's answer at the same instant.
func (r *run) Start(d *replay.Driver) {
	r.mocks.Start(d)
	for _, at := range r.ticks {
		d.After(at, d.Tick)
	}
	r.scheduleRecorded()
	for _, at := range r.times() {
		d.After(at, func() { r.see(&happening{kind: timeKind, subject: int64(at)}) })
	}
	for i, e := range r.events {
		if e.at.kind == timeKind {
			d.After(time.Duration(e.at.subjects[0])+e.delay, func() { r.fire(i) })
		} else {
			r.waiting[i] = true
			r.watchers.await(e.at, i)
		}
	}
	if r.feed != nil {
		d.After(0, func() { r.feed.Play(d) })
	}
}

// Do hands an effect to the mocks. A stream's messages are too many to have notices, so they are seen here.
func (r *run) Do(d *replay.Driver, effect core.Effect) {
	if kind := effect.Kind; kind == core.StartStream || kind == core.PublishStream || kind == core.StopStream {
		r.see(&happening{
			kind: r.noticeKind[core.Published], subject: int64(effect.Node), message: effect.Message,
			endpoint: d.Endpoints().Publishers[effect.Endpoint].Resolved,
		})
	}
	r.mocks.Do(d, effect)
}

func (r *run) Started(c core.View) { r.timeline.Started(c) }

func (r *run) Stepped(clock core.Clock, out *core.Output) {
	r.timeline.Stepped(clock, out)
	r.seeTurns()
}

func (r *run) seeTurns() {
	for i := range r.turns {
		r.sayMock(executive.NodeID(r.turns[i].subject), r.turns[i].detail)
		r.see(&r.turns[i])
	}
	r.turns = r.turns[:0]
}

func (r *run) Applied(clock core.Clock, event core.Event) {
	if sample, isSample := event.(core.Sample); isSample {
		r.see(&happening{kind: "message", subject: int64(sample.Topic), message: sample.Message})
	}
	r.timeline.Applied(clock, event)
}

func (r *run) fire(index int) {
	e := r.events[index]
	r.fired[index] = true
	r.say("> " + e.label())
	r.see(&happening{kind: "event", subject: int64(index)})
	if err := e.do(r); err != nil {
		r.fail(e.position, "this event cannot happen: "+err.Error())
	}
}

func (e *event) label() string {
	if e.name == "" {
		return e.text
	}
	return e.name + ": " + e.text
}

func (r *run) see(h *happening) {
	h.now = r.driver.Now.ROS
	r.watchers.show(h)
	for _, index := range r.watchers.due(h) {
		r.waiting[index] = false
		r.driver.After(r.events[index].delay, func() { r.fire(index) })
	}
}

func (r *run) notice(_ time.Duration, n core.Notice) {
	if !n.Kind.IsCause() {
		r.seeTurns()
	}
	r.say(n.String())
	h := happening{kind: r.noticeKind[n.Kind], subject: int64(n.Node), detail: string(n.Reason), message: n.Message}
	h.endpoint = n.Endpoint
	switch n.Kind {
	case core.ConditionRead:
		h.detail = n.Truth.String()
	case core.LockOpened, core.LockShut:
		index := slices.IndexFunc(r.Plan.Publishers, func(p core.Endpoint[msgs.Type]) bool {
			return p.Lock.Resource == n.Text
		})
		h.kind, h.subject, h.detail = "lock", int64(index), "shut"
		if n.Kind == core.LockOpened {
			h.detail = "open"
		}
	case core.InvariantBroken:
		h.kind, h.subject = "broken", int64(n.Invariant)
		if !r.broken[n.Invariant] && !r.expects(&h) {
			r.broken[n.Invariant] = true
			r.fail(r.Tree.Invariants[n.Invariant].At, n.String())
		}
	}
	r.see(&h)
}

// expects tells whether an expectation speaks of a happening, and so judges it.
func (r *run) expects(h *happening) bool {
	return slices.ContainsFunc(r.expectations, func(e *expectation) bool {
		// To forbid it for a time is not to allow it at others.
		if e.most == 0 && cmp.Or(e.after, e.of, e.before) != nil {
			return false
		}
		return slices.ContainsFunc(e.steps, func(p *pattern) bool { return p.concerns(h) })
	})
}

func (r *run) observer() executive.Observer {
	if r.unmockedTree != nil {
		// What a mock hides has not been reached.
		r.options.Coverage.watch(r.unmockedTree.Tree)
	}
	reached := r.options.Coverage.watch(r.Tree.Tree)
	running := make([]bool, len(r.Tree.Nodes))
	wanted := r.MocksSubtrees || slices.ContainsFunc(r.patterns(), func(p *pattern) bool { return p.kind == "node" })
	return executive.Observer{
		Visited: func(node executive.NodeID, result executive.Status) {
			reached[node].add(result.String())
			if wanted && (result != executive.Running || !running[node]) {
				r.turns = append(r.turns, happening{kind: "node", subject: int64(node), detail: result.String()})
			}
			running[node] = result == executive.Running
		},
		Halted: func(node executive.NodeID) {
			reached[node].add(halted)
			running[node] = false
			r.turns = append(r.turns, happening{kind: "node", subject: int64(node), detail: halted})
		},
	}
}

// seeExit tells of the goals that a live run would name as it exits, which may be before their cancel_timeout.
func (r *run) seeExit() {
	if r.driver.Phase().Live() {
		return
	}
	for g := range r.driver.Goals {
		if g.Out() && !g.Unconfirmed {
			r.say(fmt.Sprintf("%s: goal %d has not ended at the exit", g.Name, g.ID))
			endpoint := r.driver.Endpoints().DestinationOf(g.Request)
			r.see(&happening{kind: r.noticeKind[core.StopUnconfirmed], subject: int64(g.Owner), endpoint: endpoint})
		}
	}
}

func (r *run) finish() {
	r.seeExit()
	r.over = true
	for _, c := range r.checks {
		c.finish()
	}
	mission, whole := r.driver.View, executive.Position{File: r.Path}
	switch {
	case slices.ContainsFunc(r.expectations, func(e *expectation) bool { return e.result != "" }):
	case mission.Phase() == core.Faulted:
		r.fail(whole, "the mission ended with a fault: "+mission.Reason())
	case mission.Phase().Live() && r.duration == 0 && r.feed == nil:
		r.fail(whole, "the mission is stuck"+r.unfinished()+" (if it is meant to go on, give the scenario a duration)")
	}
	if len(r.failures) > 0 {
		return
	}
	// A test whose stimulus never came has shown nothing. An included world may hold more than one test needs.
	for index, e := range r.events {
		if r.waiting[index] && !r.isIncluded(e.position) {
			r.fail(e.position,
				fmt.Sprintf("this event waits for %s, which never happened%s", e.at.text, r.unfinished()))
		}
	}
	if len(r.failures) > 0 {
		return
	}
	// The world may go on after a mission, so a late event is only worth a warning.
	for index, e := range r.events {
		if !r.fired[index] && !r.isIncluded(e.position) {
			r.warnings = append(r.warnings, fmt.Sprintf("%s:%d: this event never happened: the run ended before it, at %v", r.Path, e.position.Line, r.driver.Now.Steady))
		}
	}
}
