package verify

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/executive"
)

// world is a core with all that surrounds it, as a series of choices.
type world struct {
	*core.Explorer
	Plan *plan.Plan
	Tree *plan.Tree
	// goNodes holds the nodes that the user wrote, or is nil.
	goNodes *executive.Registry
	choices
	probe *executive.Probe
	start *saved
	// limit is coarseLimit or fineLimit.
	limit    int
	models   []model
	bindings map[string]binding
	// limiting lists, for each leaf, the invariants that say when it may act.
	limiting map[executive.NodeID][]*core.Invariant
	// timersOrdered is set if the order of two deadlines before one tick can show.
	timersOrdered bool

	conditions map[executive.NodeID]*condition
	heard      topicSet
	// turn numbers the ticks, so that what is noted during one needs no clearing.
	turn int
	// lastRead is the last condition to have been read, in the tick lastReadTurn.
	lastRead     executive.NodeID
	lastReadTurn int
	// published counts this tick's messages that an invariant limits, up to maxRounds for each leaf.
	published int
	// metArbitrary is set when a bound leaf reads an arbitrary value.
	metArbitrary bool
	// step, if set, takes notes of the tick.
	step *Step

	// modelChanged is set when a node's model has changed, and unsupported when none will do.
	modelChanged bool
	unsupported  string
	// widened and counted name the entries made arbitrary between ticks, and within a ForEach.
	widened, counted []string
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

func newWorld(p *plan.Plan, tree *plan.Tree, goNodes *executive.Registry, limit int) (*world, error) {
	explorer, err := core.NewExplorer(p.Setup(), tree.Tree)
	if err != nil {
		return nil, err
	}
	w := &world{Explorer: explorer, Plan: p, Tree: tree, goNodes: goNodes, limit: limit}
	for action := range tree.Actions {
		w.Tracker.ServerReady(action, true)
	}
	w.limiting = map[executive.NodeID][]*core.Invariant{}
	for i := range w.Tree.Invariants {
		rule := &w.Tree.Invariants[i]
		for _, leaf := range rule.Leaves {
			w.limiting[leaf] = append(w.limiting[leaf], rule)
		}
	}
	for i := range w.Calls.Ready {
		w.Calls.Ready[i] = true
	}
	w.probe = w.Machine.Probe(w)
	w.bindings = bindingsOf(p.Mission)
	w.findConditions()
	w.chooseModels()
	w.start = w.save()
	return w, nil
}

// tick runs one tick along the current choices, and gives the invariant that it broke, or none.
func (w *world) tick() int {
	w.turn, w.published = w.turn+1, 0
	w.expireTimers()
	out := w.Tick()
	for i := range w.Calls.Ready {
		w.Calls.Ready[i] = true
	}
	broken := none
	for i := range out.Notices {
		if n := &out.Notices[i]; n.Kind == core.InvariantBroken && broken == none {
			broken = n.Invariant
		}
	}
	if w.step != nil {
		w.step.note(w.Explorer, out)
	}
	if w.Phase().Live() {
		w.settleGoals()
		w.probe.Widen(w.limit, w.noteWidened)
	}
	return broken
}

// beforeEffects runs between the tree's tick and the core's sending of goals and checking of invariants.
func (w *world) beforeEffects() {
	w.contestResources()
	if w.fallsBehind() {
		w.SupposeOutdated()
	} else {
		w.delayRequests()
	}
	w.settleGuards()
}

func (w *world) noteWidened(key string) { w.widened = append(w.widened, key) }

func (w *world) noteCounted(key string) {
	if !slices.Contains(w.counted, key) {
		w.counted = append(w.counted, key)
	}
}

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
		if !w.maybe() {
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
		calls: slices.Clone(w.Calls.Open), heard: slices.Clone(w.heard), memories: slices.Collect(w.Memories),
	}
}

func (w *world) restore(s *saved) {
	w.probe.Restore(s.machine)
	w.Rewind(s.memories)
	// Goal and call numbers only ever grow, which keeps them in order in every state.
	w.Tracker.Goals = append(w.Tracker.Goals[:0], s.goals...)
	w.Tracker.Outcomes = append(w.Tracker.Outcomes[:0], s.outcomes...)
	w.Calls.Open = append(w.Calls.Open[:0], s.calls...)
	copy(w.heard, s.heard)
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
	}
	return w.appendMemories(key)
}

func (w *world) appendMemories(key []byte) []byte {
	for memory := range w.Memories {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(memory.Invariant)), memory.Value)
	}
	return key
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
