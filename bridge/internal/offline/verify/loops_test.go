package verify

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/executive"
)

// hasFairWalk tries every walk from start, for one that comes back with no delay left that has lasted throughout.
func hasFairWalk(graph map[int32][]edge, start int32, delays int) bool {
	type place struct {
		id      int32
		lasting int
	}
	seen := map[place]bool{}
	for queue := []place{{start, 1<<delays - 1}}; len(queue) > 0; queue = queue[1:] {
		for _, e := range graph[queue[0].id] {
			next := place{e.to, 0}
			for _, d := range e.delays {
				next.lasting |= queue[0].lasting & (1 << d.node)
			}
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return seen[place{start, 0}]
}

func TestFairLoopIsFoundJustWhereThereIsOne(t *testing.T) {
	const states, delays = 6, 3
	counts := map[bool]int{}
	for seed := range uint64(500) {
		random, graph := rand.New(rand.NewPCG(seed, 2)), map[int32][]edge{}
		for range 9 {
			from, e := random.Int32N(states), edge{to: random.Int32N(states)}
			e.path = []uint16{uint16(len(graph[from]))}
			for node := range executive.NodeID(delays) {
				if random.IntN(3) > 0 {
					e.delays = append(e.delays, delay{node: node})
				}
			}
			graph[from] = append(graph[from], e)
		}
		for _, group := range groups(graph) {
			paths := fairLoop(graph, group, group[0])
			counts[paths != nil]++
			for _, id := range group {
				require.Equal(t, hasFairWalk(graph, id, delays), paths != nil, "seed %d", seed)
			}
			at, lasting := group[0], []delay{{node: 0}, {node: 1}, {node: 2}}
			for _, path := range paths {
				e := graph[at][path[0]]
				at, lasting = e.to, slices.DeleteFunc(lasting, func(d delay) bool { return !slices.Contains(e.delays, d) })
			}
			require.True(t, paths == nil || at == group[0] && len(lasting) == 0, "seed %d", seed)
		}
	}
	require.Len(t, counts, 2)
}
