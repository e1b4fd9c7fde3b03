package verify

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/invariants"
	"github.com/espalier-bt/espalier/executive"
)

// Step is one tick of a run.
type Step struct {
	// At is its time, once the run has been scheduled.
	At    time.Duration
	World []Happening
	// Effects are the goals, cancels, calls and messages that went out.
	Effects []core.Effect
	Running []string

	// timers are pending after it. Their deadlines are their lengths, plus the index of the step that started them.
	timers []executive.PendingTimer
	// goals and calls are waiting or out after it.
	goals []goals.Goal
	calls []core.Call
}

// HappeningKind is a kind of choice that the world made.
type HappeningKind uint8

// The kinds, each about Node.
const (
	// ConditionIs is read with Truth, and ConditionSilent still waits for a sample.
	ConditionIs HappeningKind = iota
	ConditionSilent
	// ConditionFlickers has changed again since the value that the tick read.
	ConditionFlickers
	// GoalEnds for Reason, which is empty for success. GoalStops has ended without its leaf knowing how.
	GoalEnds
	GoalStops
	GoalReports
	// CallEnds is answered, unless there is a Reason.
	CallEnds
	ServerAbsent
	TimerExpires
	// DataDecides gives a test of an arbitrary value the result Truth, and CaseChosen a Switch its Case.
	DataDecides
	CaseChosen
	// NodeReturns is a stand-in's Status.
	NodeReturns
	// ConditionGivesUp has been unknown for its give_up_after.
	ConditionGivesUp
	// PauseEnds is a pause of the mission and its resuming. FlagIs starts the input numbered Case as Truth.
	PauseEnds
	FlagIs
	// Restarts is the death of the executive, and its taking the mission up again.
	Restarts
)

// Happening is one choice of the world.
type Happening struct {
	Kind   HappeningKind
	Node   executive.NodeID
	Truth  core.Truth
	Reason goals.Reason
	Status executive.Status
	Case   int
	// Unread is set for a condition that only an invariant looks at.
	Unread bool

	// stores is set for a condition that copies from a sample.
	stores    bool
	invariant int
	goal      goals.ID
	timer     executive.Timer
}

// isGuess tells the choices that no event of a scenario can make.
func (h Happening) isGuess() bool {
	return h.Kind == DataDecides || h.Kind == CaseChosen || h.Kind == NodeReturns
}

// Counterexample is a run that breaks an invariant, or faults, in its last tick. Or it ends in a loop.
type Counterexample struct {
	// Invariant is nil for a run that ends in Fault.
	Invariant *invariants.Invariant
	Fault     string
	Run       []Step
	// Loop counts the ticks at the end of Run that can repeat for ever.
	Loop int
	// Shortest is the length of the shortest there is, or 0 if that is not known.
	// It is less than that of Run if that one did not replay.
	Shortest int
	// Late is set if it needs its ticks to come just when they do, which the executive's timer would not give.
	Late bool
	// Obstacle says why it has not been Replayed.
	Replayed bool
	Obstacle string

	index  int
	script *script
}

func (c *Counterexample) isReal() bool { return c != nil && c.Replayed }

// counterexample runs some paths again, and keeps what bears on one invariant or on aFault.
func (w *world) counterexample(question int, paths [][]uint16, loop int) *Counterexample {
	found := &Counterexample{Run: w.record(paths), Loop: loop, index: question}
	if question == aFault {
		found.Fault = w.Reason()
	} else {
		found.Invariant = &w.Tree.Invariants[question]
	}
	for i := range found.Run {
		step := &found.Run[i]
		step.World = slices.DeleteFunc(step.World, func(h Happening) bool {
			return h.Unread && (h.invariant != question || found.Invariant.Kind.WantsTruth && i < len(found.Run)-1)
		})
	}
	return found
}

// record runs the paths again from the start, taking notes.
func (w *world) record(paths [][]uint16) []Step {
	// Goals get the numbers that they have in a real run.
	lastGoal := w.Tracker.Last
	w.Tracker.Last = 0
	w.restore(w.start)
	run := make([]Step, len(paths))
	for i, path := range paths {
		w.step = &run[i]
		w.SetTreeTime(time.Duration(i))
		w.follow(path)
		w.tick()
	}
	w.SetTreeTime(0)
	w.step, w.Tracker.Last = nil, max(lastGoal, w.Tracker.Last)
	return run
}

func (s *Step) note(c *core.Explorer, out *core.Output) {
	s.Effects, s.Running, s.timers = visible(out.Effects), c.RunningLeaves(), c.Machine.PendingTimers()
	s.goals, s.calls = slices.Clone(c.Tracker.Goals), slices.Clone(c.Calls.Open)
}

// visible keeps the effects that act on the robot.
func visible(effects []core.Effect) []core.Effect {
	return slices.DeleteFunc(slices.Clone(effects), func(e core.Effect) bool {
		return !e.Kind.Acts() && !isStop(e)
	})
}

func isStop(e core.Effect) bool { return e.Kind == core.CancelGoal || e.Kind == core.StopStream }
