package verify

import (
	"maps"
	"slices"

	"github.com/espalier-bt/espalier/executive"
)

// An invariant that waits is broken by a loop of ticks in which it waits throughout. A loop counts only if it is
// fair: no goal, call or deadline may be put off in every one of its ticks, and none of them may follow a pause
// or a restart.

// delay is something that the world must end sooner or later: a node's goal, call or silence, or one of its timers.
type delay struct {
	node    executive.NodeID
	timer   executive.Timer
	isTimer bool
}

// putOff is a delay that a tick has chosen, with the number of the goal or the call.
type putOff struct {
	delay
	goal, call uint64
	isCall     bool
}

func (w *world) putOff(p putOff) {
	if w.followsLoops {
		w.delays = append(w.delays, p)
	}
}

// lastingDelays leaves out what the tick then stopped or started afresh.
func (w *world) lastingDelays() (delays []delay) {
	for _, p := range w.delays {
		lasts := true
		switch {
		case p.isTimer:
			lasts = w.probe.Postponed(p.timer)
		case p.isCall:
			lasts = w.servers.hasCall(p.node, p.call)
		case p.goal != 0:
			g := w.servers.wanted(p.node)
			lasts = g != nil && uint64(g.ID) == p.goal
		}
		if lasts {
			delays = append(delays, p.delay)
		}
	}
	return delays
}

// waitGraph holds, for each invariant, the ticks before and after which it waits, by the state that they leave.
type waitGraph map[int]map[int32][]edge

type edge struct {
	to     int32
	path   []uint16
	delays []delay
}

// noteWaits adds the last tick to the graphs.
func (s *search) noteWaits(id int32, from *saved, to int32) {
	if !s.followsLoops || s.breaks.wasPaused() || s.breaks.restarted {
		return
	}
	for _, before := range from.memories {
		rule := s.rules[before.Invariant]
		waits := s.Tree.Invariants[rule].Kind.Waits
		if waits == nil || !waits(before.Value) || !waits(s.Memory(before.Invariant)) {
			continue
		}
		if s.waits[rule] == nil {
			s.waits[rule] = map[int32][]edge{}
		}
		delays := s.lastingDelays()
		same := func(e edge) bool { return e.to == to && slices.Equal(e.delays, delays) }
		if !slices.ContainsFunc(s.waits[rule][id], same) {
			s.waits[rule][id] = append(s.waits[rule][id], edge{to, s.path(), delays})
		}
	}
}

// findLoops tries a fair loop from each group of states that has one, and tells whether it got through them all.
func (s *search) findLoops() bool {
	for _, rule := range s.rules {
		for _, group := range groups(s.waits[rule]) {
			if !s.isOpen(rule) {
				break
			}
			start := slices.Min(group)
			loop := fairLoop(s.waits[rule], group, start)
			if loop != nil && !s.refute(rule, append(s.pathsTo(start), loop...), len(loop)) {
				return false
			}
		}
	}
	return true
}

// groups gives the strongly connected components of a graph, by Tarjan's method, the earliest first.
func groups(graph map[int32][]edge) (all [][]int32) {
	order, lowest, placed := map[int32]int{}, map[int32]int{}, map[int32]bool{}
	var stack []int32
	var visit func(id int32)
	visit = func(id int32) {
		at := len(stack)
		order[id] = len(order) + 1
		lowest[id], stack = order[id], append(stack, id)
		for _, e := range graph[id] {
			if order[e.to] == 0 {
				visit(e.to)
			}
			if !placed[e.to] {
				lowest[id] = min(lowest[id], lowest[e.to])
			}
		}
		if lowest[id] == order[id] {
			all, stack = append(all, slices.Clone(stack[at:])), stack[:at]
			for _, member := range all[len(all)-1] {
				placed[member] = true
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(graph)) {
		if order[id] == 0 {
			visit(id)
		}
	}
	slices.SortFunc(all, func(a, b []int32) int { return int(slices.Min(a) - slices.Min(b)) })
	return all
}

// fairLoop gives the paths of a fair loop from start within its group, or nil. It adds a round for as long
// as some delay is in every tick so far. If no round can end that delay, then no loop in the group is fair.
func fairLoop(graph map[int32][]edge, group []int32, start int32) (paths [][]uint16) {
	inGroup := map[int32]bool{}
	for _, id := range group {
		inGroup[id] = true
	}
	loop := round(graph, inGroup, start, func(e edge) bool { return len(e.delays) == 0 })
	if loop == nil {
		loop = round(graph, inGroup, start, func(edge) bool { return true })
	}
	for loop != nil {
		lasting := slices.IndexFunc(loop[0].delays, func(d delay) bool {
			return !slices.ContainsFunc(loop, func(e edge) bool { return !slices.Contains(e.delays, d) })
		})
		if lasting < 0 {
			break
		}
		ends := func(e edge) bool { return !slices.Contains(e.delays, loop[0].delays[lasting]) }
		more := round(graph, inGroup, start, ends)
		if more == nil {
			return nil
		}
		loop = append(loop, more...)
	}
	for _, e := range loop {
		paths = append(paths, e.path)
	}
	return paths
}

// round gives the shortest way from start back to it that takes a wanted edge, or nil.
func round(graph map[int32][]edge, inGroup map[int32]bool, start int32, wanted func(edge) bool) (edges []edge) {
	type place struct {
		id    int32
		taken bool
	}
	type arrival struct {
		from place
		by   edge
	}
	first, last := place{start, false}, place{start, true}
	reached := map[place]arrival{first: {}}
	for queue := []place{first}; len(queue) > 0; queue = queue[1:] {
		for _, e := range graph[queue[0].id] {
			next := place{e.to, queue[0].taken || wanted(e)}
			if _, known := reached[next]; !known && inGroup[e.to] {
				reached[next], queue = arrival{queue[0], e}, append(queue, next)
			}
		}
	}
	if _, found := reached[last]; !found {
		return nil
	}
	for at := last; at != first; at = reached[at].from {
		edges = append(edges, reached[at].by)
	}
	slices.Reverse(edges)
	return edges
}
