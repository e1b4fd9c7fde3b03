package verify_test

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// enumeration is the brute force that the verifier is compared with, and
// shares no code with it. Before each tick it tries every combination of every
// condition, server, goal, call and timer, read or not, as ordinary events. It
// keeps halted goals, acceptance, and the whole blackboard.
type enumeration struct {
	*core.Core
	// names are the IDs of the tree's conditions.
	names  []string
	ticked []bool
	// codes are the error codes that results may have.
	codes []int
}

type moment struct {
	machine *executive.Snapshot
	state   core.State
	tracker goals.State
}

// enumerate gives the fewest ticks that break an invariant, or 0.
func (e *enumeration) enumerate(plan *core.Plan) int {
	e.Core = core.New(plan, core.Clock{Steady: 24 * time.Hour}, false)
	e.Observer = &executive.Observer{Visited: func(node executive.NodeID, _ executive.Status) { e.ticked[node] = true }}
	e.apply(core.Event{Kind: core.Start})
	e.ticked = make([]bool, len(e.Tree.Nodes))
	for _, leaf := range e.Tree.ConditionLeaves() {
		if !slices.Contains(e.names, leaf.ID.Value) {
			e.names = append(e.names, leaf.ID.Value)
		}
	}
	seen, answered := map[string]bool{}, map[string]bool{}
	level := []moment{e.save()}
	for ticks := 1; len(level) > 0; ticks++ {
		var next []moment
		broken := false
		tick := func() {
			out := e.Tick(e.Clock)
			broken = broken || slices.ContainsFunc(out.Notices, func(n core.Notice) bool { return n.Kind == core.InvariantBroken })
			for i := range e.Tracker.Goals {
				e.Tracker.Goals[i].Since = e.Clock.Steady
			}
			if key := e.key(); e.Phase.Live() && !seen[key] {
				seen[key], next = true, append(next, e.save())
			}
		}
		for _, from := range level {
			e.restore(from)
			e.each(e.answers(), func() {
				if key := e.key(); !answered[key] {
					answered[key] = true
					e.each(e.surroundings(), tick)
				}
			})
		}
		if level = next; broken {
			return ticks
		}
	}
	return 0
}

// each does every combination of one thing from each list.
func (e *enumeration) each(lists [][]func(), then func()) {
	if len(lists) == 0 {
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

func (e *enumeration) apply(event core.Event) {
	if err := e.Apply(e.Clock, event); err != nil {
		panic(err)
	}
}

func (e *enumeration) sending(event core.Event) func() { return func() { e.apply(event) } }

func (e *enumeration) surroundings() (lists [][]func()) {
	for _, name := range e.names {
		var list []func()
		for _, truth := range []core.Truth{core.True, core.False, core.Unknown} {
			list = append(list, e.sending(core.Event{Kind: core.ForceCondition, Text: name, Truth: truth, Flag: true}))
		}
		if name == "Q" && !e.heardOfQ() {
			list = append(list, nothing)
		}
		lists = append(lists, list)
	}
	for kind, count := range map[core.EventKind]int{core.ActionReady: len(e.Plan.Actions), core.ServiceReady: len(e.Plan.Services)} {
		for i := range count {
			lists = append(lists, []func(){e.sending(core.Event{Kind: kind, Endpoint: i}), e.sending(core.Event{Kind: kind, Endpoint: i, Flag: true})})
		}
	}
	for _, timer := range e.Machine.PendingTimers() {
		lists = append(lists, []func(){nothing, func() { e.Machine.Hasten(timer.Timer) }})
	}
	return lists
}

// heardOfQ tells whether the one condition with an on_unknown has had its first value.
func (e *enumeration) heardOfQ() bool {
	for i, leaf := range e.Tree.ConditionLeaves() {
		if leaf.ID.Value == "Q" {
			return e.Conditions[i].Forced
		}
	}
	return false
}

func (e *enumeration) answers() (lists [][]func()) {
	for i, g := range e.Tracker.Goals {
		result := func(status goals.Status, code int) func() {
			message, _ := e.Plan.Actions[g.Action].Type.Result.New(map[string]any{"error_code": code})
			return e.sending(core.Event{Kind: core.GoalResult, Endpoint: g.Action, Goal: g.ID, Status: status, Message: message})
		}
		if g.Claim != goals.Wanted {
			list := []func(){result(goals.StatusCanceled, 0)}
			// Only a leaf's latest halted goal may linger, or they would pile up without end.
			if !slices.ContainsFunc(e.Tracker.Goals[i+1:], func(later goals.Goal) bool { return later.Owner == g.Owner && later.Claim != goals.Wanted }) {
				list = append(list, nothing)
			}
			lists = append(lists, list)
			continue
		}
		list := []func(){nothing, func() { e.Tracker.Goals[i].Since -= time.Hour }}
		if g.Phase == goals.Sent {
			list = append(list, e.sending(core.Event{Kind: core.GoalResponse, Endpoint: g.Action, Goal: g.ID, Flag: true}),
				e.sending(core.Event{Kind: core.GoalResponse, Endpoint: g.Action, Goal: g.ID}))
		}
		if g.Phase >= goals.Sent {
			list = append(list, result(goals.StatusUnknown, 0), e.sending(core.Event{Kind: core.GoalStatus, Endpoint: g.Action, Goal: g.ID, Status: goals.StatusSucceeded}))
			for _, code := range e.codes {
				list = append(list, result(goals.StatusSucceeded, code), result(goals.StatusAborted, code))
			}
		}
		lists = append(lists, list)
	}
	for i, call := range e.Calls {
		list := []func(){nothing, func() { e.Calls[i].Deadline = e.Clock.Steady }}
		for _, success := range []bool{true, false} {
			message, _ := e.Plan.Services[call.Service].Type.Response.New(map[string]any{"success": success})
			list = append(list, e.sending(core.Event{Kind: core.ServiceReply, Endpoint: call.Service, Call: call.ID, Message: message}))
		}
		lists = append(lists, list)
	}
	return lists
}

func (e *enumeration) save() moment {
	return moment{e.Machine.Snapshot(), e.Clone(), e.Tracker.Clone()}
}

func (e *enumeration) restore(m moment) {
	if err := e.Machine.Restore(m.machine); err != nil {
		panic(err)
	}
	e.State, e.Tracker = m.state.Clone(), goals.Tracker{State: m.tracker.Clone()}
}

func (e *enumeration) key() string {
	key := e.Machine.AppendKey(nil)
	flags := func(list ...bool) {
		for _, flag := range list {
			key = append(key, map[bool]byte{true: 1}[flag])
		}
	}
	for _, g := range e.Tracker.Goals {
		run := slices.IndexFunc(e.Tracker.Goals, func(other goals.Goal) bool { return other.Run == g.Run })
		key = append(key, 'g', byte(g.Owner), byte(g.Phase), byte(g.Claim), byte(g.Status), byte(run))
		flags(g.Since < e.Clock.Steady)
	}
	for _, outcome := range e.Tracker.Outcomes {
		key = append(append(key, 'o', byte(outcome.Owner)), outcome.Reason...)
		if outcome.Result != nil {
			key = binary.AppendVarint(key, outcome.Result.Int("error_code"))
		}
	}
	for _, call := range e.Calls {
		key = append(append(key, 'c', byte(call.Node)), call.Reason...)
		flags(call.ID != 0, call.Done, call.Deadline <= e.Clock.Steady, call.Response != nil && call.Response.Bool("success"))
	}
	for _, watch := range e.Watches {
		flags(watch.Happened)
	}
	flags(e.heardOfQ())
	return string(key)
}
