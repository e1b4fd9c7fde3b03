package verify

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/invariants"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
)

// subject is what is verified.
type subject struct {
	Plan *plan.Plan
	Tree *plan.Tree
	// goNodes holds the nodes that the user wrote, or is nil.
	goNodes *executive.Registry
}

// scope is what one world looks at, and how closely.
type scope struct {
	// rules numbers the invariants that are watched.
	rules []int
	// limit is how many values of an entry are followed.
	limit int
	// slice, if set, marks the nodes that are not hidden.
	slice []bool
	// loose numbers the entries that may hold any number at each read, so that their writers can be hidden.
	loose []int32
	// sampled is set for a world whose questions need labels.
	sampled bool
	// restarts allows a restart before any tick.
	restarts bool
}

// world is a core with all that surrounds it, as a series of choices.
type world struct {
	*core.Explorer
	Plan    *plan.Plan
	Tree    *plan.Tree
	goNodes *executive.Registry
	scope
	choices
	probe  *executive.Probe
	start  *saved
	models []model
	// followsLoops is set if an invariant may wait.
	followsLoops bool
	coverage     *coverage
	// timersOrdered is set if the order of two deadlines before one tick can show.
	timersOrdered bool

	// Each of these makes the choices about one part of the world.
	guards   guards
	servers  servers
	breaks   interruptions
	leaves   leafModels
	standIns standIns

	// turn numbers the ticks, so that what is noted during one needs no clearing.
	turn   int
	delays []putOff
	// broken lists the invariants that this tick broke, and aFault if it faulted.
	broken []int
	// step, if set, takes notes of the tick.
	step *Step

	// modelChanged is set when a node's model has changed, and unsupported when none will do.
	modelChanged bool
	unsupported  string
	// widened names the entries made arbitrary between ticks, and loosened those that are loose.
	widened, loosened []string
}

// saved is a world between ticks. Conditions are not in it: each tick chooses theirs afresh.
type saved struct {
	machine  *executive.Mark
	goals    []goals.Goal
	outcomes []goals.Outcome
	calls    []core.Call
	memories []core.Memory
	heard    topicSet
}

func (s subject) newWorld(scope scope) (*world, error) {
	w := &world{Plan: s.Plan, Tree: s.Tree, goNodes: s.goNodes, scope: scope}
	w.coverage = newCoverage(s.Tree)
	w.guards, w.breaks, w.standIns = guards{world: w}, interruptions{world: w}, standIns{world: w}
	w.servers = servers{world: w, heldByHidden: map[int]bool{}, heldByActions: map[int]bool{}}
	w.leaves = leafModels{world: w, watched: map[executive.NodeID]bool{}}
	for _, leaf := range s.Tree.Leaves {
		if action, sendsGoals := leaf.As(core.ActionLeaf); sendsGoals {
			w.servers.heldByActions[action.Resource] = true
		}
	}
	tree := *s.Tree.Tree
	tree.Invariants = nil
	for _, i := range scope.rules {
		rule := &s.Tree.Invariants[i]
		tree.Invariants, w.followsLoops = append(tree.Invariants, *rule), w.followsLoops || rule.Kind.Waits != nil
		for _, leaf := range rule.Leaves(invariants.Moving, invariants.Acting) {
			w.leaves.watched[leaf] = true
		}
	}
	var err error
	if w.Explorer, err = core.NewExplorer(s.Plan.Setup(), &tree); err != nil {
		return nil, err
	}
	for action := range tree.Actions {
		w.Tracker.ServerReady(action, true)
	}
	for i := range w.Calls.Ready {
		w.Calls.Ready[i] = true
	}
	if scope.slice != nil {
		w.IgnoreCompounds()
	}
	w.Answer(w.guards.isNow)
	w.Name(w.servers.chooseName)
	w.servers.findLateResources()
	w.probe = w.Machine.Probe(w)
	w.openInputs()
	for _, entry := range scope.loose {
		w.loosened = append(w.loosened, w.probe.Loosen(entry))
	}
	for formula := range w.formulas {
		if formula.Claim != nil {
			w.probe.KeepClaim(formula.Claim)
		}
	}
	w.leaves.bindings = bindingsOf(s.Plan.Mission, s.Tree)
	w.guards.findConditions()
	w.chooseModels()
	w.start = w.save()
	return w, nil
}

// formulas yields those of the invariants that are watched, each with the kind of its invariant.
func (w *world) formulas(yield func(*invariants.Formula, *invariants.Kind) bool) {
	for _, i := range w.rules {
		rule := &w.Tree.Invariants[i]
		for _, formula := range rule.Formulas() {
			if !yield(formula, rule.Kind) {
				return
			}
		}
	}
}

// with runs some of the verifier's code as a node. A fault in that is no behaviour of the mission, and ends the search.
func (w *world) with(node executive.NodeID, use func(*executive.Context)) {
	if err := w.Machine.With(node, use); err != nil {
		w.unsupported = "the verifier cannot follow " + err.Error()
	}
}

// tick runs one tick along the current choices.
func (w *world) tick() {
	w.turn, w.leaves.published, w.guards.gaveUp, w.breaks.earlierGoals = w.turn+1, 0, false, w.Tracker.Last
	w.delays, w.broken = w.delays[:0], w.broken[:0]
	if w.Machine.Status(0) != executive.Running {
		w.chooseFlags()
	}
	w.breaks.chooseRestart()
	w.expireTimers()
	out := w.Tick()
	for i := range w.Calls.Ready {
		w.Calls.Ready[i] = true
	}
	w.judge(out)
	if w.step != nil {
		w.step.note(w.Explorer, out)
	}
	w.leaves.renewStreams()
	if w.Phase().Live() {
		w.servers.settleGoals()
		w.probe.Widen(w.limit, w.noteWidened)
	}
}

// judge notes what a tick has broken, and what it has shown to be possible.
func (w *world) judge(out *core.Output) {
	if w.Phase() == core.Faulted && !w.guards.gaveUp {
		// What else a fault breaks is not worth telling.
		w.broken = append(w.broken, aFault)
		return
	}
	for i := range out.Notices {
		if n := &out.Notices[i]; n.Kind == core.InvariantBroken {
			w.broken = append(w.broken, w.rules[n.Invariant])
		}
	}
	for i := range out.Effects {
		if e := &out.Effects[i]; e.Kind.Acts() {
			w.coverage.acted[e.Node] = true
		}
	}
	for memory := range w.Memories {
		i := w.rules[memory.Invariant]
		if applies := w.Tree.Invariants[i].Kind.Applies; applies != nil && applies(memory.Value) {
			w.coverage.applied[i] = true
		}
	}
}

// beforeEffects runs between the tree's tick and the core's sending of goals and checking of invariants.
func (w *world) beforeEffects() {
	w.breaks.pauseUnticked()
	w.breaks.restartUnticked()
	w.about(0, GoalStops)
	if w.slice != nil {
		w.servers.loseResources()
	}
	w.servers.contestResources()
	switch {
	case !w.servers.fallsBehind():
		w.servers.delayRequests()
	case w.servers.callsAnyway():
		w.SupposeEntryChanged()
		w.servers.delayRequests()
	default:
		w.SupposeOutdated()
	}
}

func (w *world) noteWidened(key string) { w.widened = append(w.widened, key) }

// outdated tells, once, that the search must start again.
func (w *world) outdated() bool {
	outdated := w.probe.Stale() || w.modelChanged
	w.modelChanged = false
	return outdated
}

// expireTimers lets any of the pending deadlines pass, whatever their lengths.
func (w *world) expireTimers() {
	if _, pending := w.Machine.NextDeadline(); !pending {
		return
	}
	var due []executive.PendingTimer
	for _, timer := range w.Machine.PendingTimers() {
		w.about(timer.Node, TimerExpires)
		// A wait ends well when its time is up, and a limit on a child does not.
		if w.decide(2, w.Tree.Nodes[timer.Node].Traits.Takes != 0) == 0 {
			w.putOff(putOff{delay: delay{timer.Node, timer.Timer, true}})
			continue
		}
		at := len(due)
		if w.timersOrdered {
			at -= w.choose(len(due) + 1)
		}
		due = slices.Insert(due, at, timer)
	}
	timers := make([]executive.Timer, len(due))
	for i, timer := range due {
		timers[i] = timer.Timer
		w.happen(Happening{Kind: TimerExpires, Node: timer.Node, timer: timer.Timer})
	}
	if w.followsLoops && w.step == nil {
		w.probe.Postpone()
	}
	w.probe.Expire(timers)
}

func (w *world) happen(h Happening) {
	if w.step != nil {
		w.step.World = append(w.step.World, h)
	}
}

func (w *world) save() *saved {
	return &saved{
		machine: w.probe.Mark(), goals: slices.Clone(w.Tracker.Goals), outcomes: slices.Clone(w.Tracker.Outcomes),
		calls: slices.Clone(w.Calls.Open), heard: slices.Clone(w.guards.heard), memories: slices.Collect(w.Memories),
	}
}

func (w *world) restore(s *saved) {
	w.probe.Restore(s.machine)
	w.Rewind(s.memories)
	// Goal and call numbers only ever grow, which keeps them in order in every state.
	w.Tracker.Goals = append(w.Tracker.Goals[:0], s.goals...)
	w.Tracker.Outcomes = append(w.Tracker.Outcomes[:0], s.outcomes...)
	w.Calls.Open = append(w.Calls.Open[:0], s.calls...)
	copy(w.guards.heard, s.heard)
}

// appendKey leaves out messages, goal numbers and times. Of two goals on one resource, it keeps which came first.
func (w *world) appendKey(key []byte) []byte {
	key = w.probe.AppendKey(key)
	number := func(n int) { key = binary.AppendVarint(key, int64(n)) }
	live := slices.Clone(w.Tracker.Goals)
	slices.SortStableFunc(live, func(a, b goals.Goal) int {
		if a.Resource == goals.NoResource && b.Resource == goals.NoResource {
			return cmp.Compare(a.Owner, b.Owner)
		}
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Run, b.Run))
	})
	number(len(live))
	for i := range live {
		number(int(live[i].Owner))
		number(live[i].Resource)
		key = append(key, byte(live[i].Phase), byte(live[i].Claim))
	}
	slices.SortFunc(w.Tracker.Outcomes, func(a, b goals.Outcome) int { return cmp.Compare(a.Owner, b.Owner) })
	number(len(w.Tracker.Outcomes))
	for _, outcome := range w.Tracker.Outcomes {
		number(int(outcome.Owner))
		key = append(append(key, outcome.Reason...), 0)
	}
	slices.SortFunc(w.Calls.Open, func(a, b core.Call) int { return cmp.Compare(a.Node, b.Node) })
	number(len(w.Calls.Open))
	for _, call := range w.Calls.Open {
		number(int(call.Node))
		number(int(min(call.ID, 1)))
		if call.Done {
			key = append(key, "done "+call.Reason...)
		}
		key = append(key, 0)
	}
	return w.appendMemories(key)
}

func (w *world) appendMemories(key []byte) []byte {
	for memory := range w.Memories {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(memory.Invariant)), uint64(memory.Value))
	}
	return binary.AppendUvarint(key, uint64(w.Successes()))
}

// topicSet has a bit for each topic whose first sample matters.
type topicSet []uint64

func (s topicSet) has(bit int) bool { return s[bit/64]>>(bit%64)&1 == 1 }

func (s topicSet) add(bit int) { s[bit/64] |= 1 << (bit % 64) }

func (s topicSet) within(other topicSet) bool {
	for i, word := range s {
		if word&^other[i] != 0 {
			return false
		}
	}
	return true
}
