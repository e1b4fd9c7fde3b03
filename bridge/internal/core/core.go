// Package core runs a mission: its tree, its leaves and its goals. It takes
// events and gives effects, with no clock, goroutine, lock or I/O after
// loading, so the same code drives a robot, replays a bag and is verified.
//
// A driver calls Apply for each event, then Step, and does the effects. It
// calls Step again by the time that Next gives.
package core

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/nav2"
	"github.com/espalier-bt/espalier/executive"
)

// Clock is the time of an input.
type Clock struct {
	// Steady never stops or jumps. Retries, timeouts on servers and the tick timer use it.
	Steady time.Duration
	// ROS is the time since the epoch, real or simulated.
	ROS time.Duration
}

// State is all that a Core remembers after a Step, beside its machine and its tracker.
type State struct {
	Clock Clock
	// World adds up the forward steps of ROS time, and samples age by it.
	// TreeTime does too, but only while the tree runs.
	World, TreeTime time.Duration

	Phase Phase
	// Reason says why the mission was stopped, or what its fault was.
	Reason string
	Ticks  uint64
	Schedule

	Topics     []TopicState
	Conditions []ConditionState
	// AnyChanged is set if a condition has a first change waiting, or has Lagged.
	AnyChanged bool
	// ReviewAt is a world time no later than the next at which a condition changes by itself.
	ReviewAt time.Duration

	ServicesReady []bool
	Calls         []Call
	LastCall      uint64
	Watches       []InvariantState
	// WaitNotices holds, for each wait, the tree time of its notice: 0 while it does not run, and Never once given.
	WaitNotices []time.Duration

	// Frames and Odometry are empty unless a tree or a driver has asked for them. Their times are world times.
	Frames   tf.Buffer
	Odometry nav2.Odometry
}

// Clone returns a copy that shares only immutable messages.
func (s State) Clone() State {
	s.Topics, s.Conditions = slices.Clone(s.Topics), slices.Clone(s.Conditions)
	s.ServicesReady, s.Calls, s.Watches = slices.Clone(s.ServicesReady), slices.Clone(s.Calls), slices.Clone(s.Watches)
	s.Frames, s.Odometry = slices.Clone(s.Frames), slices.Clone(s.Odometry)
	s.WaitNotices = slices.Clone(s.WaitNotices)
	return s
}

// Core runs the trees of one plan, one at a time. Goals outlive the tree that sent them.
type Core struct {
	Plan *Plan
	// Tree and Machine are nil until the first Start.
	Tree    *Tree
	Machine *executive.Machine
	Tracker goals.Tracker
	State
	// Observer, if set, watches each machine from its start.
	Observer *executive.Observer

	// The rest is scratch for one step.
	out       Output
	goalsOut  goals.Output
	notices   []Notice
	publishes []Effect
	halts     []halt
	// lastChanged is the last condition in this tick to read differently than before.
	lastChanged executive.NodeID
	// reread marks the conditions that this tick has evaluated against the blackboard.
	reread map[*condition]bool
	// behind is set if a condition showed a value in this tick that is no longer its latest.
	behind bool
}

// halt is a leaf that was halted, with the condition that had just changed.
type halt struct{ leaf, cause executive.NodeID }

// New makes an idle core. If guarded, each goal waits for GoalRegistered.
func New(plan *Plan, clock Clock, guarded bool) *Core {
	c := &Core{Plan: plan, State: State{Clock: clock, ReviewAt: goals.Never}, lastChanged: executive.NoNode, reread: map[*condition]bool{}}
	c.Tracker.Guarded, c.Tracker.Now = guarded, clock.Steady
	c.Budget = clock.Steady
	c.Grow()
	return c
}

// Of gives a leaf its core.
func Of(c *executive.Context) *Core { return c.Host().(*Core) }

// Grow makes room for the endpoints that the plan has gained.
func (c *Core) Grow() {
	for len(c.Topics) < len(c.Plan.Topics) {
		c.Topics = append(c.Topics, TopicState{OpenedAt: c.World})
	}
	for len(c.ServicesReady) < len(c.Plan.Services) {
		c.ServicesReady = append(c.ServicesReady, false)
	}
}

func (c *Core) advance(clock Clock) {
	elapsed := clock.ROS - c.Clock.ROS
	c.Clock, c.Tracker.Now = clock, clock.Steady
	if elapsed > 0 {
		c.World += elapsed
		if c.Phase == Running {
			c.TreeTime += elapsed
		}
	}
	if elapsed < -jumpTolerance {
		// A restarted simulation is another world. Timers keep the time that they have left.
		for i := range c.Topics {
			c.Topics[i].Sample = nil
		}
		c.Frames.KeepStatic()
		c.ReviewAt, c.Odometry = c.World, nil
		c.notify(Notice{Kind: TimeJumpedBack, Node: executive.NoNode, Took: -elapsed})
	}
	if c.World >= c.ReviewAt {
		c.reviewAll()
	}
}

// jumpTolerance lets a wall clock be nudged back without halting the robot.
const jumpTolerance = 100 * time.Millisecond

// Step acts on deadlines, ticks the tree if a tick is due, and gives what must be done.
func (c *Core) Step(clock Clock) *Output {
	c.advance(clock)
	c.Tracker.Expire()
	c.expireCalls()
	return c.finishStep(c.takeTurn())
}

// Tick is Step with a tick whether or not one is due, for drivers that choose the ticks themselves.
func (c *Core) Tick(clock Clock) *Output {
	c.NextTick = clock.Steady
	return c.Step(clock)
}

func (c *Core) finishStep(tick bool) *Output {
	c.out = Output{Effects: c.out.Effects[:0], Notices: c.out.Notices[:0], Ticked: tick}
	if tick {
		c.tick()
	}
	// Nothing starts on the strength of a value that is already out of date.
	admit := tick && c.Phase == Running && !c.behind
	c.flushGoals(admit)
	if admit {
		c.sendCalls()
	}
	c.out.Effects = append(c.out.Effects, c.publishes...)
	if tick {
		c.watch()
	}
	c.out.Notices = append(c.out.Notices, c.notices...)
	slices.SortStableFunc(c.out.Notices, func(a, b Notice) int { return a.Kind.stage() - b.Kind.stage() })
	c.notices, c.publishes, c.halts = c.notices[:0], c.publishes[:0], c.halts[:0]
	return &c.out
}

func (c *Core) tick() {
	c.Ticks++
	clear(c.reread)
	c.Woken, c.GuardChanged, c.Tracker.WantsTick, c.behind = false, false, false, false
	status, err := c.Machine.Tick(c.TreeTime)
	c.out.Status, c.Woken = status, c.Machine.Woken()
	c.releaseFirsts()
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

func (c *Core) flushGoals(admit bool) {
	c.goalsOut.Effects, c.goalsOut.Notices = c.goalsOut.Effects[:0], c.goalsOut.Notices[:0]
	c.Tracker.Flush(admit, &c.goalsOut)
	for _, e := range c.goalsOut.Effects {
		effect := Effect{Kind: EffectKind(e.Kind), Endpoint: e.Action, Node: executive.NodeID(e.Owner), Goal: e.Goal, Exclusive: e.Resource != goals.NoResource}
		if effect.Kind == SendGoal {
			effect.Message = e.Message
		}
		c.out.Effects = append(c.out.Effects, effect)
	}
	for _, n := range c.goalsOut.Notices {
		c.out.Notices = append(c.out.Notices, c.goalNotice(n))
	}
}
