package outbox

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
)

// fate is how far one effect has come, as an observer outside the outbox sees it.
type fate uint8

const (
	undecided fate = iota
	decided
	beingWritten
	onDisk
	left
	dropped
)

// The effects that a system can decide on. Each but the lock is decided on once.
const (
	goal = iota
	stream
	message
	lock
	things
)

var starts = [things]core.EffectKind{core.SendGoal, core.StartStream, core.Publish, core.OpenLock}

func effect(kind core.EffectKind, thing int) core.Effect {
	return core.Effect{Kind: kind, Endpoint: thing, Goal: goals.ID(thing)}
}

// system is an outbox with all that a core and a disk can do to it.
type system struct {
	Outbox
	fates  [things]fate
	halted [things]bool
	// order lists what is decided on and has not left.
	order []int
	// unwritten is set from a change until a write begins, and inFlight while a write with a change is under way.
	unwritten, inFlight bool
	problem             string
}

func (s system) clone() *system {
	s.held, s.open, s.order = slices.Clone(s.held), slices.Clone(s.open), slices.Clone(s.order)
	return &s
}

func (s *system) check(holds bool, problem string) {
	if !holds && s.problem == "" {
		s.problem = problem
	}
}

func (s *system) waiting(thing int) bool { return slices.Contains(s.order, thing) }

func (s *system) end(thing int, how fate) {
	s.fates[thing], s.order = how, slices.DeleteFunc(s.order, func(other int) bool { return other == thing })
}

func (s *system) start(thing int) {
	if s.fates[thing] == undecided {
		s.fates[thing], s.order, s.unwritten = decided, append(s.order, thing), true
		s.check(!s.Take(effect(starts[thing], thing)), "it left with no write")
	}
}

// repeat is a stream's next message, or a lock's.
func (s *system) repeat(kind core.EffectKind, thing int) {
	if s.fates[thing] != undecided && s.fates[thing] != dropped && !s.halted[thing] {
		s.check(s.Take(effect(kind, thing)) == (s.fates[thing] == left), "a repeat must leave just if the first has")
	}
}

func (s *system) stop(thing int, kinds ...core.EffectKind) {
	s.halted[thing] = s.fates[thing] != undecided
	for _, kind := range kinds {
		s.check(s.Take(effect(kind, thing)), "a stop waited")
	}
}

func (s *system) shut() {
	s.check(s.Take(effect(core.ShutLock, lock)), "a lock's shutting waited")
	s.end(lock, undecided)
}

func (s *system) move(from, to fate) {
	for thing := range things {
		if s.fates[thing] == from {
			s.fates[thing] = to
		}
	}
}

func (s *system) begin() {
	if !s.Begin() {
		return
	}
	s.check(!s.inFlight, "two writes are under way")
	s.unwritten, s.inFlight = false, true
	s.move(decided, beingWritten)
}

func (s *system) finish(flushed bool) {
	if !s.inFlight {
		return
	}
	s.End(flushed)
	s.inFlight, s.unwritten = false, s.unwritten || !flushed
	s.move(beingWritten, map[bool]fate{true: onDisk, false: decided}[flushed])
}

func (s *system) release(guardsChanged bool) {
	leaving, withdrawn := s.Release(func(e core.Effect) bool { return s.halted[e.Endpoint] }, guardsChanged)
	for _, e := range withdrawn {
		s.check(s.halted[e.Endpoint] && s.waiting(e.Endpoint), "what is wanted, or has left, was withdrawn")
		s.end(e.Endpoint, dropped)
	}
	for _, e := range leaving {
		s.check(s.fates[e.Endpoint] == onDisk, "it left before its state was safe, or twice")
		s.check(!s.halted[e.Endpoint], "it left after its halt")
		s.check(!guardsChanged, "it left on a guard that had changed")
		s.check(slices.Index(s.order, e.Endpoint) == 0, "it overtook another")
		s.end(e.Endpoint, left)
	}
	s.check(guardsChanged || !slices.Contains(s.fates[:], onDisk), "what is safe stayed")
}

func (s *system) clear() {
	for _, e := range s.Clear() {
		s.end(e.Endpoint, dropped)
	}
	s.check(len(s.order) == 0, "something outlasted Clear")
}

var moves = []struct {
	name string
	do   func(*system)
}{
	{"send", func(s *system) { s.start(goal) }},
	{"stream", func(s *system) { s.start(stream) }},
	{"publish", func(s *system) { s.start(message) }},
	{"open", func(s *system) { s.start(lock) }},
	{"stream on", func(s *system) { s.repeat(core.PublishStream, stream) }},
	{"stay open", func(s *system) { s.repeat(core.OpenLock, lock) }},
	{"cancel", func(s *system) { s.stop(goal, core.CancelGoal, core.CancelDriven, core.AskResult, core.ForgetGoal) }},
	{"halt with the cancel held back", func(s *system) { s.stop(goal) }},
	{"stop", func(s *system) { s.stop(stream, core.StopStream, core.ForgetStream) }},
	{"shut", (*system).shut},
	{"change", func(s *system) { s.Change(); s.unwritten = true }},
	{"begin", (*system).begin},
	{"flush", func(s *system) { s.finish(true) }},
	{"fail", func(s *system) { s.finish(false) }},
	{"release", func(s *system) { s.release(false) }},
	{"release after a change of guard", func(s *system) { s.release(true) }},
	{"clear", (*system).clear},
}

func (s *system) checkState() {
	s.check(s.Saved() == (!s.unwritten && !s.inFlight), "Saved is wrong")
	waits := slices.Contains(s.fates[:], decided) || slices.Contains(s.fates[:], beingWritten)
	s.check(s.Waits() == waits && len(s.Held()) == len(s.order), "Waits or Held is wrong")
	rest := s.clone()
	rest.finish(true)
	rest.begin()
	rest.finish(true)
	rest.release(false)
	s.check(rest.problem == "" && len(rest.order) == 0 && rest.Saved(), "a disk that works does not empty it")
}

func TestNothingLeavesBeforeItsStateIsSafeAndNoStopWaits(t *testing.T) {
	type visit struct {
		*system
		path []string
	}
	seen := map[string]bool{}
	for queue := []visit{{system: &system{}}}; len(queue) > 0; queue = queue[1:] {
		for _, move := range moves {
			next := visit{system: queue[0].clone()}
			move.do(next.system)
			key := next.key()
			if next.problem == "" && seen[key] {
				continue
			}
			next.checkState()
			next.path = append(slices.Clip(queue[0].path), move.name)
			if next.problem != "" {
				t.Fatalf("%s, after %q", next.problem, next.path)
			}
			seen[key], queue = true, append(queue, next)
		}
	}
	t.Log(len(seen), "states")
	require.Greater(t, len(seen), 1000)
}

func (s *system) key() string {
	key := []byte{byte(s.safe), byte(s.covered), byte(len(s.open)), byte(len(s.held))}
	for _, e := range s.held {
		key = append(key, byte(e.Endpoint))
	}
	for _, thing := range s.order {
		key = append(key, byte(thing))
	}
	for thing, fate := range s.fates {
		// Nothing more can come of these, however they ended.
		if fate == dropped || fate == left && (s.halted[thing] || thing == goal || thing == message) {
			key = append(key, byte(dropped))
		} else {
			key = strconv.AppendBool(append(key, byte(fate)), s.halted[thing])
		}
	}
	for _, flag := range []bool{s.changed, s.writing, s.unwritten, s.inFlight} {
		key = strconv.AppendBool(key, flag)
	}
	return string(key)
}

func TestACallWaitsAsAGoalDoes(t *testing.T) {
	var o Outbox
	require.False(t, o.Take(core.Effect{Kind: core.CallService}))
	require.True(t, o.Waits())
}
