package verify

import (
	"cmp"
	"crypto/sha256"
	"slices"

	"github.com/espalier-bt/espalier/executive"
)

// maxReplays bounds the counterexamples that are tried before the search gives up on finding a real one.
const maxReplays = 100

const notReplayed = "the search found a counterexample, but it does not replay"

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

const none = -1

// search is breadth first, so the first counterexample is a shortest one.
type search struct {
	*world
	budget   *budget
	replayer *replayer
	states   []state
	known    map[[sha256.Size]byte]int32
	key      []byte
	result   Result
	tried    int
}

// explore starts again whenever the world learns that its states so far left something out.
func explore(w *world, budget *budget) *Result {
	replayer := &replayer{world: w, budget: budget}
	for {
		s := &search{world: w, budget: budget, replayer: replayer, known: map[[sha256.Size]byte]int32{}}
		s.run()
		if s.result.Verdict != 0 {
			return &s.result
		}
	}
}

func (s *search) run() {
	s.restore(s.start)
	s.intern(none)
	for id := int32(0); int(id) < len(s.states); id++ {
		if !s.expand(id) {
			return
		}
	}
	if s.result.Counterexample != nil {
		s.giveUp(notReplayed)
		return
	}
	s.result = Result{Verdict: Proved, Assumptions: s.assumptions(), Unreachable: s.unreachable(), Endless: s.endless()}
}

// expand runs every tick that can follow a state, and tells whether to go on.
func (s *search) expand(id int32) bool {
	from := s.states[id].saved
	s.states[id].saved, s.budget.Depth = nil, int(s.states[id].depth)+1
	var next []int32
	s.follow(nil)
	for more := true; more; more = s.advance() {
		if why := s.budget.spend(); why != "" {
			s.giveUp(why)
			return false
		}
		s.restore(from)
		broken := s.tick()
		switch {
		case s.outdated():
			return false
		case s.unsupported != "":
			s.giveUp(s.unsupported)
			return false
		case broken != none:
			if !s.refute(id, broken) {
				return false
			}
		case !s.Phase().Live():
			s.states[id].canEnd = true
		default:
			if to := s.intern(id); len(next) == 0 || next[len(next)-1] != to {
				next = append(next, to)
			}
		}
	}
	slices.Sort(next)
	s.states[id].next = slices.Clone(slices.Compact(next))
	return true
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
		// A topic that may still be silent can do all that a heard one can.
		if s.states[id].heard.within(s.heard) {
			return id
		}
	}
	added := state{parent: parent, saved: s.save(), heard: slices.Clone(s.heard), twin: latest}
	if parent != none {
		added.depth, added.path = s.states[parent].depth+1, s.path()
	}
	s.states = append(s.states, added)
	s.known[hash], s.budget.States = int32(len(s.states)-1), len(s.states)
	return int32(len(s.states) - 1)
}

// refute replays the tick that just broke an invariant, and tells whether to look for another.
func (s *search) refute(from int32, invariant int) bool {
	paths, resume := append(s.pathsTo(from), s.path()), s.choices
	s.choices = choices{}
	found := &Counterexample{Invariant: &s.Tree.Invariants[invariant], Run: s.record(paths), index: invariant}
	s.choices = resume
	found.Shortest = len(cmp.Or(s.result.Counterexample, found).Run)
	if s.replayer.confirms(found) {
		s.result = Result{Verdict: Refuted, Counterexample: found}
		return false
	}
	s.result.Counterexample = cmp.Or(s.result.Counterexample, found)
	s.tried++
	why := s.budget.outOfTime()
	if why == "" && s.tried < maxReplays {
		return true
	}
	s.giveUp(cmp.Or(why, notReplayed))
	return false
}

func (s *search) giveUp(why string) {
	s.result.Verdict, s.result.Why = Inconclusive, why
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
	return &Endless{States: len(s.states) - len(ending), Run: s.record(s.pathsTo(int32(nearest)))}
}
