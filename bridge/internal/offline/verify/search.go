package verify

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/espalier-bt/espalier/executive"
)

// maxReplays bounds the counterexamples to one invariant that are tried in the hope of a real one.
const maxReplays = 100

const (
	none = -1
	// aFault stands in place of an invariant's number, for the rule that no run ends in a fault.
	aFault = -1
)

// state is one state between ticks, with the tick that first led to it.
type state struct {
	parent, depth int32
	path          []uint16
	// saved is dropped once the state has been expanded.
	saved *saved
	heard topicSet
	// twin is an earlier state that differs only in heard, or none.
	twin   int32
	next   []int32
	canEnd bool
}

// search explores one world.
type search struct {
	*world
	budget   *budget
	bounds   bounds
	replayer *replayer
	states   []state
	known    map[[sha256.Size]byte]int32
	key      []byte
	ticks    int
	waits    waitGraph

	// found has the first counterexample to each invariant and to aFault, or else one that has been replayed.
	found map[int]*Counterexample
	tried map[int]int
	// complete is set once every state has been explored. A search also stops when it has no more to ask.
	complete bool
	// why says why it stopped otherwise. tooLarge is set if a smaller one could still succeed.
	why      string
	tooLarge bool
	// restart is set when the world has learnt that the states so far left something out.
	restart bool
}

// explore runs a way of searching, until that gets by without a restart.
func explore(w *world, budget *budget, bounds bounds, run func(*search)) *search {
	replayer, before := &replayer{world: w, budget: budget}, budget.States
	for {
		s := &search{
			world: w, budget: budget, bounds: bounds, replayer: replayer, known: map[[sha256.Size]byte]int32{},
			found: map[int]*Counterexample{}, tried: map[int]int{}, waits: waitGraph{},
		}
		budget.States = before
		s.restore(s.start)
		s.intern(none)
		run(s)
		if !s.restart {
			return s
		}
	}
}

// breadthFirst explores every state, the nearest first. So the first counterexample is a shortest one.
func (s *search) breadthFirst() {
	for id := int32(0); int(id) < len(s.states); id++ {
		if !s.expand(id) {
			return
		}
	}
	s.complete = s.findLoops()
}

// expand runs every tick that can follow a state, and tells whether to go on.
func (s *search) expand(id int32) bool {
	s.budget.Depth = int(s.states[id].depth) + 1
	var next []int32
	s.follow(nil)
	for ticks, more := 0, true; more; ticks, more = ticks+1, s.advance() {
		if ticks > s.bounds.ticksFromOneState {
			s.tooLarge = true
			return false
		}
		to, goOn := s.tickFrom(id)
		if !goOn {
			return false
		}
		if to != none && (len(next) == 0 || next[len(next)-1] != to) {
			next = append(next, to)
		}
	}
	slices.Sort(next)
	s.states[id].saved, s.states[id].next = nil, slices.Clone(slices.Compact(next))
	return true
}

// tickFrom runs one tick along the current choices. It gives the next state, or none if the mission has ended.
func (s *search) tickFrom(id int32) (to int32, goOn bool) {
	if !s.mayTick() {
		return none, false
	}
	from := s.states[id].saved
	s.restore(from)
	s.tick()
	s.restart, s.why = s.outdated(), s.unsupported
	if s.restart || s.why != "" {
		return none, false
	}
	to = none
	if s.Phase().Live() {
		to = s.intern(id)
		s.noteWaits(id, from, to)
	} else {
		s.states[id].canEnd = true
	}
	for _, question := range slices.Clone(s.broken) {
		if s.isOpen(question) && !s.refute(question, append(s.pathsTo(id), s.path()), 0) {
			return to, false
		}
	}
	return to, true
}

func (s *search) mayTick() bool {
	s.ticks++
	s.why = s.budget.spend()
	switch {
	case s.why != "":
	case len(s.states) > s.budget.MaxStates:
		s.why = fmt.Sprintf("the mission has more than %d states; raise --max-states", s.budget.MaxStates)
		s.tooLarge = true
	case len(s.states) > s.bounds.states || s.ticks > s.bounds.ticks:
		s.tooLarge = true
	default:
		return true
	}
	return false
}

// intern finds or adds the state that the world is in.
func (s *search) intern(parent int32) int32 {
	s.key = s.appendKey(s.key[:0])
	hash := sha256.Sum256(s.key)
	latest, found := s.known[hash]
	if !found {
		latest = none
	}
	for id := latest; id != none; id = s.states[id].twin {
		// A topic that may still be silent can do all that a heard one can. Only a loop must come back exactly.
		heard, exactly := s.states[id].heard, s.followsLoops || s.sampled
		if heard.within(s.guards.heard) && (!exactly || s.guards.heard.within(heard)) {
			return id
		}
	}
	added := state{parent: parent, saved: s.save(), heard: slices.Clone(s.guards.heard), twin: latest}
	if parent != none {
		added.depth, added.path = s.states[parent].depth+1, s.path()
	}
	s.states = append(s.states, added)
	s.known[hash] = int32(len(s.states) - 1)
	s.budget.States++
	return int32(len(s.states) - 1)
}

func (s *search) isOpen(question int) bool {
	return !s.found[question].isReal() && s.tried[question] < maxReplays
}

// refute replays a run that breaks an invariant or faults, and tells whether the search has more to ask.
// loop is the number of ticks at its end that repeat for ever.
func (s *search) refute(question int, paths [][]uint16, loop int) bool {
	if s.slice != nil {
		// A run of a part is no run of the tree.
		return false
	}
	resume := s.choices
	s.choices = choices{}
	found := s.counterexample(question, paths, loop)
	s.choices = resume
	first := s.found[question]
	if first == nil {
		first, s.found[question] = found, found
	}
	if !s.sampled && loop == 0 {
		found.Shortest = len(first.Run)
	}
	s.tried[question]++
	found.Replayed = s.replayer.confirms(found)
	if found.Replayed {
		s.found[question] = found
	}
	s.why = s.budget.outOfTime()
	return s.why == "" && slices.ContainsFunc(s.rules, s.isOpen)
}

func (s *search) pathsTo(id int32) [][]uint16 {
	paths := make([][]uint16, s.states[id].depth)
	for ; id != 0; id = s.states[id].parent {
		paths[s.states[id].depth-1] = s.states[id].path
	}
	return paths
}

func (s *search) unreachable() (nodes []executive.NodeID) {
	// A pre-condition that always decides keeps a node from running, but not its parent.
	for _, node := range s.Tree.Nodes {
		if !s.probe.Ticked(node.Node) && (node.Parent == executive.NoNode || s.probe.Ticked(node.Parent)) {
			nodes = append(nodes, node.Node)
		}
	}
	return nodes
}

// endless works back from the states that can end the mission.
func (s *search) endless() *Endless {
	before := make([][]int32, len(s.states))
	var ending []int32
	for id := range s.states {
		for _, next := range s.states[id].next {
			before[next] = append(before[next], int32(id))
		}
		if s.states[id].canEnd {
			ending = append(ending, int32(id))
		}
	}
	for i := 0; i < len(ending); i++ {
		for _, id := range before[ending[i]] {
			if !s.states[id].canEnd {
				s.states[id].canEnd, ending = true, append(ending, id)
			}
		}
	}
	nearest := slices.IndexFunc(s.states, func(each state) bool { return !each.canEnd })
	if nearest < 0 {
		return nil
	}
	run := s.record(s.pathsTo(int32(nearest)))
	for i := range run {
		run[i].World = slices.DeleteFunc(run[i].World, func(h Happening) bool { return h.Unread })
	}
	return &Endless{States: len(s.states) - len(ending), Run: run}
}
