// Package randomrun drives a real core with seeded random events. Tests hold the verifier to what such runs do.
package randomrun

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// Options says what the world may do.
type Options struct {
	// Blackboard is laid over the mission's entries.
	Blackboard       map[string]executive.Value
	Pauses, Restarts bool
	// Rests allows Run.Idle.
	Rests bool
	// Log, if set, is told what happens.
	Log func(line string)
}

// Run is one run of a tree.
type Run struct {
	core.View
	*rand.Rand
	options  Options
	core     *core.Core
	messages *Messages
	now      core.Clock
	odds     odds
	rest     core.Rest
	// calls are those that have no reply yet.
	calls []core.Effect
	// publishers numbers those of each topic, of the so many that have joined.
	publishers [][2]uint64
	joined     uint64
	// known counts the endpoints that have been opened.
	known int
	// Notices and Effects are those since the last Tick began.
	Notices []core.Notice
	Effects []core.Effect
}

// odds are the chances, before each tick, that differ from run to run. Deep states
// need a steady world, and rare ones a restless one, so no single mix would do.
type odds struct {
	sample, answer, failure, outage, delay, pause, second float64
}

// New starts a run. The messages must be for the tree's plan.
func New(setup core.Setup, tree *core.Tree, messages *Messages, seed uint64, options Options) (*Run, error) {
	r := &Run{Rand: rand.New(rand.NewPCG(seed, 1)), options: options, messages: messages}
	r.now = core.Clock{Steady: time.Hour, ROS: time.Hour}
	r.odds = odds{
		sample: OneOf(r.Rand, 0.1, 0.3, 0.8), answer: OneOf(r.Rand, 0.15, 0.5, 0.9), failure: OneOf(r.Rand, 0, 0.2, 0.6),
		outage: OneOf(r.Rand, 0, 0, 0, 0.1), delay: OneOf(r.Rand, 0.05, 0.3), second: OneOf(r.Rand, 0, 0, 0.3),
	}
	if options.Pauses {
		r.odds.pause = OneOf(r.Rand, 0, 0.05, 0.2)
	}
	setup.ManualTicks, setup.Guarded = true, r.odds.outage > 0 && r.chance(0.5)
	r.core = core.New(setup, r.now)
	r.View = r.core.View()
	r.rest.Started(r.View)
	if err := r.core.Apply(r.now, core.Start{Tree: tree, Blackboard: options.Blackboard}); err != nil {
		return nil, err
	}
	r.open()
	return r, nil
}

// OneOf picks an option.
func OneOf[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func (r *Run) chance(p float64) bool { return p > 0 && r.Float64() < p }

// BeFair makes the world from now on one in which servers answer and deadlines pass.
func (r *Run) BeFair() {
	r.odds.answer, r.odds.delay, r.odds.outage, r.odds.pause = 0.9, 1, 0, 0
	r.options.Restarts = false
	r.connect()
}

// open follows the start, and each step in which entries have named more endpoints.
func (r *Run) open() {
	all := r.Endpoints()
	for i := len(r.publishers); i < len(all.Topics); i++ {
		r.publishers = append(r.publishers, [2]uint64{})
		if all.Topics[i].IsLate {
			r.apply(core.Discovery{Topic: i, Over: true})
		}
	}
	r.known = all.Len()
	r.connect()
}

func (r *Run) connect() {
	for i := range r.Endpoints().Actions {
		r.apply(core.ActionReady{Action: i, Ready: !r.chance(3 * r.odds.outage)})
	}
	for i := range r.Endpoints().Services {
		r.apply(core.ServiceReady{Service: i, Ready: !r.chance(3 * r.odds.outage)})
	}
}

// Tick lets the world change, and then ticks the tree.
func (r *Run) Tick() {
	r.Notices, r.Effects = r.Notices[:0], r.Effects[:0]
	r.change()
	if r.Ticks() > 0 && r.chance(r.odds.pause) {
		r.apply(core.Pause{})
		r.take(r.core.Step(r.now))
		r.change()
		r.apply(core.Resume{})
	}
	if r.options.Restarts && r.Ticks() > 0 && r.Phase().Live() && r.chance(0.15) {
		r.restart()
	}
	if r.options.Log != nil {
		r.options.Log(fmt.Sprintf("tick %d at %v", r.Ticks()+1, r.now.Steady-time.Hour))
	}
	r.take(r.core.Tick(r.now))
}

// Idle is Tick in a world that stands still, but for the clock and perhaps one sample or answer.
// It tells whether a live driver might have slept through that tick.
func (r *Run) Idle() (spared bool) {
	r.Notices, r.Effects = r.Notices[:0], r.Effects[:0]
	if topics := r.Endpoints().Topics; len(topics) > 0 && r.chance(0.1) {
		i := r.IntN(len(topics))
		r.apply(core.Sample{Topic: i, Publisher: r.publisher(i), Message: r.messages.Of(r.Rand, topics[i].Type)})
	}
	if goals := slices.Collect(r.Goals); len(goals) > 0 && r.chance(0.1) {
		r.serve(&goals[r.IntN(len(goals))])
	}
	next := r.rest.Next(r.core)
	r.wait()
	spared = r.rest.Resting() && r.now.Steady < next.Steady && r.now.ROS < next.ROS
	if r.options.Log != nil {
		r.options.Log(fmt.Sprintf("idle tick %d at %v, spared: %v", r.Ticks()+1, r.now.Steady-time.Hour, spared))
	}
	r.take(r.core.Tick(r.now))
	return spared
}

// Resting is that of the run's core.Rest.
func (r *Run) Resting() bool { return r.rest.Resting() }

func (r *Run) restart() {
	r.apply(r.Checkpoint(nil).Restart())
	r.take(r.core.Step(r.now))
	clear(r.publishers)
	r.apply(core.Resume{})
	r.change()
	if r.Phase() == core.Paused && r.chance(0.5) {
		r.now.Steady, r.now.ROS = r.now.Steady+core.GuardWait, r.now.ROS+core.GuardWait
	}
}

func (r *Run) change() {
	r.wait()
	r.publish()
	if r.chance(r.odds.outage) {
		r.connect()
	}
	for _, goal := range slices.Collect(r.Goals) {
		r.serve(&goal)
	}
	r.calls = slices.DeleteFunc(r.calls, r.reply)
	if r.chance(0.15) {
		// A second change comes before the tick that the first one asked for.
		r.take(r.core.Step(r.now))
		r.publish()
	}
}

func (r *Run) wait() {
	const ms = time.Millisecond
	elapsed := OneOf(r.Rand, ms, 20*ms, 60*ms)
	if r.chance(r.odds.delay) {
		elapsed = OneOf(r.Rand, 110*ms, 400*ms, 1100*ms, 2100*ms, 11000*ms)
	}
	r.now.Steady, r.now.ROS = r.now.Steady+elapsed, r.now.ROS+elapsed
}

func (r *Run) publish() {
	for i, topic := range r.Endpoints().Topics {
		first := r.Ticks() == 0 && r.chance(0.8)
		switch {
		case topic.Feed.Kind == core.StaticFeed || !first && !r.chance(r.odds.sample):
		case r.chance(r.odds.outage):
			r.apply(OneOf[core.Event](r.Rand, core.SamplesLost{Topic: i},
				core.Sample{Topic: i, Publisher: r.publisher(i), Problem: "it cannot be decoded"}))
		default:
			r.apply(core.Sample{Topic: i, Publisher: r.publisher(i), Message: r.messages.Of(r.Rand, topic.Type)})
		}
	}
}

// publisher gives one of a topic's, which may be new. In some runs a topic has two, and they come and go.
func (r *Run) publisher(topic int) uint64 {
	place := &r.publishers[topic][0]
	if r.chance(r.odds.second) {
		place = &r.publishers[topic][1]
	}
	if *place != 0 && r.chance(r.odds.second/2) {
		r.apply(core.PublisherLeft{Topic: topic, Publisher: *place})
		*place = 0
	}
	if *place == 0 {
		r.joined++
		*place = r.joined
		r.apply(core.PublisherJoined{Topic: topic, Publisher: *place})
	}
	return *place
}

func (r *Run) apply(event core.Event) {
	if r.options.Log != nil {
		r.options.Log(fmt.Sprintf("    %T%+[1]v", event))
	}
	_ = r.core.Apply(r.now, event) // Only a start and a write of entries can fail.
	if r.options.Rests {
		r.rest.Applied(r.now, event)
	}
}

func (r *Run) take(out *core.Output) {
	if r.options.Rests {
		r.rest.Stepped(r.now, out)
	}
	r.Notices, r.Effects = append(r.Notices, out.Notices...), append(r.Effects, out.Effects...)
	if r.Endpoints().Len() > r.known {
		r.open()
	}
	for _, effect := range out.Effects {
		if effect.Kind == core.CallService {
			r.calls = append(r.calls, effect)
		}
	}
	for i := 0; r.options.Log != nil && i < len(out.Notices); i++ {
		r.options.Log("  " + out.Notices[i].String())
	}
}
