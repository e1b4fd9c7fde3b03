package verify_test

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
)

// enumeration is the brute force that the verifier is compared with, and
// shares no code with it. Before each tick it tries every combination of every
// condition, server, goal, call and timer, read or not, as ordinary events. It
// keeps halted goals, acceptance, and the whole blackboard.
type enumeration struct {
	*core.Core
	tree *core.Tree
	// names are the IDs of the tree's conditions.
	names  []string
	ticked []bool
	// codes are the error codes that results may have.
	codes []int
	// tried counts the combinations.
	tried int
}

// A few trees in a hundred have so many combinations that the enumeration would take minutes.
const (
	mostCombinations = 100_000
	tooMany          = -1
)

// noon is the time throughout.
var noon = core.Clock{Steady: 12 * time.Hour}

// enumerate gives the fewest ticks that break an invariant, or 0, or tooMany.
func (e *enumeration) enumerate(p *plan.Plan) int {
	tree, _ := p.Tree("") // It has been verified.
	e.Core, e.tree = core.New(p.Setup(), noon), tree.Tree
	e.View().Observe(executive.Observer{Visited: func(node executive.NodeID, _ executive.Status) { e.ticked[node] = true }})
	e.apply(core.Start{Tree: e.tree})
	e.ticked = make([]bool, len(e.tree.Nodes))
	for _, leaf := range e.tree.Conditions() {
		if !slices.Contains(e.names, e.tree.Nodes[leaf.Node].ID) {
			e.names = append(e.names, e.tree.Nodes[leaf.Node].ID)
		}
	}
	seen, answered := map[string]bool{}, map[string]bool{}
	level := []*core.Snapshot{e.save()}
	for ticks := 1; len(level) > 0; ticks++ {
		var next []*core.Snapshot
		broken := false
		tick := func() {
			out := e.Tick(noon)
			broken = broken || slices.ContainsFunc(out.Notices, func(n core.Notice) bool { return n.Kind == core.InvariantBroken })
			e.edit(func(s *core.Snapshot) {
				for i := range s.Tracker.Goals {
					s.Tracker.Goals[i].Since = noon.Steady
				}
			})
			if key := e.key(); e.View().Phase().Live() && !seen[key] {
				seen[key], next = true, append(next, e.save())
			}
		}
		for _, from := range level {
			e.restore(from)
			e.each(append(e.answers(), []func(){nothing, e.pause}), func() {
				if key := e.key(); !answered[key] {
					answered[key] = true
					e.each(e.surroundings(), tick)
				}
			})
		}
		if e.tried > mostCombinations {
			return tooMany
		}
		if level = next; broken {
			return ticks
		}
	}
	return 0
}

// each does every combination of one thing from each list.
func (e *enumeration) each(lists [][]func(), then func()) {
	if e.tried > mostCombinations {
		return
	}
	if len(lists) == 0 {
		e.tried++
		then()
		return
	}
	before := e.save()
	for i, do := range lists[0] {
		if i > 0 {
			e.restore(before)
		}
		do()
		e.each(lists[1:], then)
	}
}

func nothing() {}

func (e *enumeration) pause() {
	e.apply(core.Pause{})
	e.apply(core.Resume{})
}

func (e *enumeration) apply(event core.Event) {
	if err := e.Apply(noon, event); err != nil {
		panic(err)
	}
}

func (e *enumeration) sending(event core.Event) func() { return func() { e.apply(event) } }

func (e *enumeration) surroundings() (lists [][]func()) {
	for _, name := range e.names {
		var list []func()
		for _, truth := range []core.Truth{core.True, core.False, core.Unknown} {
			list = append(list, e.sending(core.ForceCondition{Name: name, Truth: truth}))
		}
		if name == "Q" && !e.heardOfQ() {
			list = append(list, nothing)
		}
		lists = append(lists, list)
	}
	for i := range e.tree.Actions {
		lists = append(lists, []func(){e.sending(core.ActionReady{Action: i}), e.sending(core.ActionReady{Action: i, Ready: true})})
	}
	for i := range e.tree.Services {
		lists = append(lists, []func(){e.sending(core.ServiceReady{Service: i}), e.sending(core.ServiceReady{Service: i, Ready: true})})
	}
	for _, timer := range e.machine().PendingTimers() {
		lists = append(lists, []func(){nothing, func() { e.machine().Hasten(timer.Timer) }})
	}
	return lists
}

// heardOfQ tells whether the one condition with an on_unknown has had its first value.
func (e *enumeration) heardOfQ() bool {
	for i, leaf := range e.tree.Conditions() {
		if e.tree.Nodes[leaf.Node].ID == "Q" {
			return e.save().Inputs.Conditions[i].Forced
		}
	}
	return false
}

func (e *enumeration) answers() (lists [][]func()) {
	now := e.save()
	for i, g := range now.Tracker.Goals {
		ref := core.GoalRef{Action: g.Action, Goal: g.ID}
		result := func(status goals.Status, code int) func() {
			message, _ := e.tree.Actions[g.Action].Type.Result.New(map[string]any{"error_code": code})
			return e.sending(core.GoalResult{GoalRef: ref, Status: status, Result: message})
		}
		if g.Claim != goals.Wanted {
			list := []func(){result(goals.StatusCanceled, 0)}
			// Only a leaf's latest halted goal may linger, or they would pile up without end.
			if !slices.ContainsFunc(now.Tracker.Goals[i+1:], func(later goals.Goal) bool { return later.Owner == g.Owner && later.Claim != goals.Wanted }) {
				list = append(list, nothing)
			}
			lists = append(lists, list)
			continue
		}
		list := []func(){nothing, func() { e.edit(func(s *core.Snapshot) { s.Tracker.Goals[i].Since -= time.Hour }) }}
		if g.Phase == goals.Sent {
			list = append(list, e.sending(core.GoalResponse{GoalRef: ref, Accepted: true}),
				e.sending(core.GoalResponse{GoalRef: ref}))
		}
		if g.Phase >= goals.Sent {
			list = append(list, result(goals.StatusUnknown, 0), e.sending(core.GoalStatus{GoalRef: ref, Status: goals.StatusSucceeded}))
			for _, code := range e.codes {
				list = append(list, result(goals.StatusSucceeded, code), result(goals.StatusAborted, code))
			}
		}
		lists = append(lists, list)
	}
	for i, call := range now.Calls.Open {
		list := []func(){nothing, func() { e.edit(func(s *core.Snapshot) { s.Calls.Open[i].Deadline = noon.Steady }) }}
		for _, success := range []bool{true, false} {
			message, _ := e.tree.Services[call.Service].Type.Response.New(map[string]any{"success": success})
			list = append(list, e.sending(core.ServiceReply{Service: call.Service, Call: call.ID, Response: message}))
		}
		lists = append(lists, list)
	}
	return lists
}

func (e *enumeration) machine() *executive.Machine { return e.View().Machine().(*executive.Machine) }

func (e *enumeration) save() *core.Snapshot { return e.View().Snapshot() }

func (e *enumeration) restore(s *core.Snapshot) {
	if err := e.Restore(s); err != nil {
		panic(err)
	}
}

// edit moves a deadline, since the clock stands still.
func (e *enumeration) edit(change func(*core.Snapshot)) {
	s := e.save()
	change(s)
	e.restore(s)
}

func (e *enumeration) key() string {
	key, now := e.machine().AppendKey(nil), e.save()
	flags := func(list ...bool) {
		for _, flag := range list {
			key = append(key, map[bool]byte{true: 1}[flag])
		}
	}
	for _, g := range now.Tracker.Goals {
		run := slices.IndexFunc(now.Tracker.Goals, func(other goals.Goal) bool { return other.Run == g.Run })
		key = append(key, 'g', byte(g.Owner), byte(g.Phase), byte(g.Claim), byte(g.Status), byte(run))
		flags(g.Since < noon.Steady)
	}
	for _, outcome := range now.Tracker.Outcomes {
		key = append(append(key, 'o', byte(outcome.Owner)), outcome.Reason...)
		if outcome.Result != nil {
			key = binary.AppendVarint(key, outcome.Result.Int("error_code"))
		}
	}
	for _, call := range now.Calls.Open {
		key = append(append(key, 'c', byte(call.Node)), call.Reason...)
		flags(call.ID != 0, call.Done, call.Deadline <= noon.Steady, call.Response != nil && call.Response.Bool("success"))
	}
	for _, watch := range now.Run.Invariants {
		key = append(key, byte(watch.Memory))
	}
	flags(e.heardOfQ())
	return string(key)
}
