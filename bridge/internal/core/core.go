// Package core runs a mission: its tree, its leaves and its goals. It takes
// events and gives effects, with no clock, goroutine, lock or I/O, so the same
// code drives a robot, replays a bag and is verified.
//
// A driver calls Apply for each event, then Step, and does the effects. It
// calls Step again by the time that Next gives. It reads the core through a
// View. Leaves reach the core through handles, and the verifier through an Explorer.
package core

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/conditions"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// Never is the time of something that is not due.
const Never = goals.Never

// jumpTolerance lets a wall clock be nudged back without halting the robot.
const jumpTolerance = 100 * time.Millisecond

// Clock is the time of an input.
type Clock struct {
	// Steady never stops or jumps. Retries, timeouts on servers and the tick timer use it.
	Steady time.Duration `json:"steady"`
	// ROS is the time since the epoch, real or simulated.
	ROS time.Duration `json:"ros"`
}

// Setup is what a core is made with.
type Setup struct {
	// Endpoints are open from the start. A tree that starts may bring more.
	Endpoints  Endpoints
	TickPeriod time.Duration
	Poses      PoseLimits
	// Guarded makes each goal wait for GoalRegistered.
	Guarded bool
	// ManualTicks turns off the timer's ticks and the woken ones, for a driver that calls Tick.
	ManualTicks bool
}

// Core runs trees, one at a time. Goals outlive the tree that sent them.
type Core struct {
	setup     Setup
	endpoints Endpoints
	// tree and machine are nil until the first Start.
	tree     *Tree
	machine  *executive.Machine
	observer *executive.Observer
	// supposed, if set, tells invariants the values of conditions: see Explorer.Answer.
	supposed func(invariant int, condition executive.NodeID, truth Truth) bool
	// explored is set for an Explorer, whose user stands in for the code that makes messages.
	explored bool
	// supposedName stands for a name that comes from entries: see Explorer.Name.
	supposedName func(*executive.Context, *Naming) string

	run   Run
	clock Clock
	// world adds up the forward steps of ROS time, and samples age by it.
	world    time.Duration
	schedule Schedule
	inputs   readings
	tracker  goals.Tracker
	calls    Calls
	queues   queues
	// locks is numbered as the tracker's are.
	locks []lockPublisher
	// waitNotices holds, for each wait, the tree time of its notice: 0 while it does not run, and Never once given.
	waitNotices []time.Duration
	restart     Restarted

	// The rest lasts for one step.
	out       Output
	goalsOut  goals.Output
	notices   []Notice
	publishes []Effect
	halts     []halt
	successes []success
	// judging is the invariant that is being judged.
	judging int
	// lastChanged is the last condition in this tick to read differently than before.
	lastChanged executive.NodeID
	reads       tickReads
}

// halt is a leaf that was halted, with the condition that had just changed.
type halt struct{ leaf, cause executive.NodeID }

// New makes an idle core.
func New(setup Setup, clock Clock) *Core {
	c := &Core{setup: setup, clock: clock, lastChanged: executive.NoNode}
	c.inputs.core, c.queues.core, c.reads = c, c, tickReads{core: c, reread: map[*Condition]bool{}}
	c.tracker.Guarded, c.tracker.Now = setup.Guarded, clock.Steady
	c.schedule.Budget, c.inputs.ReviewAt = clock.Steady, Never
	c.open(setup.Endpoints)
	return c
}

// coreOf gives a handle the core that is ticking its node.
func coreOf(c *executive.Context) *Core { return c.Host().(host).core }

// host is what a machine holds of its core. It gives a node written in Go no way in but its handles.
type host struct{ core *Core }

// ScriptTime makes now() ROS time.
func (h host) ScriptTime() time.Duration { return h.core.clock.ROS }

// open takes a list of endpoints that extends the core's.
func (c *Core) open(endpoints Endpoints) {
	c.endpoints = endpoints
	for len(c.inputs.Topics) < len(endpoints.Topics) {
		next := &endpoints.Topics[len(c.inputs.Topics)]
		topic := conditions.Topic{OpenedAt: c.world, Discovering: next.IsLate && next.IsOnGraph()}
		c.inputs.Topics = append(c.inputs.Topics, TopicState{Topic: topic})
	}
	for len(c.calls.Ready) < len(endpoints.Services) {
		c.calls.Ready = append(c.calls.Ready, false)
	}
	c.openLocks()
}

// Apply takes one event. Only Start, Restart and SetEntries can fail, and the first two then change nothing.
func (c *Core) Apply(clock Clock, event Event) error {
	c.advance(clock)
	return event.apply(c)
}

func (c *Core) advance(clock Clock) {
	elapsed := clock.ROS - c.clock.ROS
	c.clock, c.tracker.Now = clock, clock.Steady
	if elapsed > 0 {
		c.world += elapsed
		if c.run.Phase == Running {
			c.run.TreeTime += elapsed
		}
	}
	if elapsed < -jumpTolerance {
		// A restarted simulation is another world. Timers keep the time that they have left.
		for i := range c.inputs.Topics {
			c.inputs.Topics[i].Expire()
		}
		for i := range c.inputs.Conditions {
			c.inputs.Conditions[i].Topic.Expire()
		}
		c.inputs.Frames.KeepStatic()
		c.inputs.ReviewAt, c.inputs.Odometry = c.world, nil
		c.notify(Notice{Kind: TimeJumpedBack, Node: executive.NoNode, Took: -elapsed})
	}
	if c.world >= c.inputs.ReviewAt {
		c.inputs.reviewAll()
	}
}

// Step acts on deadlines, ticks the tree if a tick is due, and gives what must be done.
func (c *Core) Step(clock Clock) *Output {
	c.advance(clock)
	c.tracker.Expire()
	c.calls.expire(c)
	c.resumeOnceHeard()
	tick := c.run.Phase == Running && c.schedule.take(c)

	c.out = Output{Effects: c.out.Effects[:0], Notices: c.out.Notices[:0], Ticked: tick}
	var names []string
	if tick {
		names = c.inputs.names()
		c.tick()
	}
	// Nothing starts on the strength of a value that is already out of date.
	admit := tick && c.run.Phase == Running && !c.reads.stale.holdsRequests
	c.flushGoals(admit && !c.reads.stale.holdsGoals)
	if admit && c.run.Phase == Running {
		c.calls.send(c)
	}
	c.out.Effects = append(c.out.Effects, c.publishes...)
	if tick {
		checkInvariants(c)
		c.inputs.followNames(names)
	}
	c.out.Notices = append(c.out.Notices, c.notices...)
	c.out.Notices = dropLateRefusals(c.out.Notices)
	slices.SortStableFunc(c.out.Notices, func(a, b Notice) int { return a.Kind.stage() - b.Kind.stage() })
	c.notices, c.publishes, c.halts = c.notices[:0], c.publishes[:0], c.halts[:0]
	return &c.out
}

// Tick is Step with a tick whether or not one is due, for drivers that choose the ticks themselves.
func (c *Core) Tick(clock Clock) *Output {
	c.advance(clock)
	c.resumeOnceHeard()
	c.schedule.NextTick = clock.Steady
	return c.Step(clock)
}

func (c *Core) tick() {
	c.run.Ticks++
	c.reads.clear()
	c.schedule.Woken, c.schedule.GuardChanged, c.tracker.WantsTick = false, false, false
	c.repeatUnsent()
	c.reads.findResumedGuards()
	status, err := c.machine.Tick(c.run.TreeTime)
	c.out.Status, c.schedule.Woken = status, c.machine.Woken()
	c.reads.followResumedGuards(executive.NoNode)
	c.reads.checkEntries()
	c.inputs.offerNextChanges()
	c.reportWaits()
	switch {
	case err != nil:
		c.end(Faulted, err.Error())
	case status == executive.Failure:
		c.end(Failed, "")
	case status != executive.Running:
		c.end(Succeeded, "")
	}
	c.lastChanged = executive.NoNode
}

// goalEffects gives the core's kind for each of the tracker's.
var goalEffects = [...]EffectKind{
	goals.Cancel: CancelGoal, goals.AskResult: AskResult, goals.Register: RegisterGoal, goals.Send: SendGoal, goals.Forget: ForgetGoal,
	goals.CancelDriven: CancelDriven,
}

func (c *Core) flushGoals(admit bool) {
	c.goalsOut.Effects, c.goalsOut.Notices = c.goalsOut.Effects[:0], c.goalsOut.Notices[:0]
	c.tracker.Flush(admit, &c.goalsOut)
	for i := range c.goalsOut.Effects {
		e := &c.goalsOut.Effects[i]
		effect := Effect{
			Endpoint: e.Action, Node: executive.NodeID(e.Owner),
			Goal: e.Goal, Exclusive: e.Resource != goals.NoResource, Foreign: e.Foreign,
		}
		switch {
		case e.Kind == goals.PublishLock:
			effect = c.lockEffect(e)
		case e.IsStream():
			if !c.streamEffect(e, &effect, admit) {
				continue
			}
		case e.Kind == goals.Send:
			effect.Kind, effect.Message = SendGoal, e.Message
		default:
			effect.Kind = goalEffects[e.Kind]
		}
		c.out.Effects = append(c.out.Effects, effect)
	}
	for _, n := range c.goalsOut.Notices {
		c.out.Notices = append(c.out.Notices, goalNotice(c, n))
	}
}
