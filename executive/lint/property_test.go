package lint_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/lint"
	"github.com/espalier-bt/espalier/executive/nodes"
)

func randomTree(r *rand.Rand, depth int) string {
	pick := func(words string) string { return strings.Fields(words)[r.IntN(len(strings.Fields(words)))] }
	switch kind := r.IntN(5); {
	case depth == 0 || kind == 0:
		return pick(`Open Clear Walk Walk Call Say AlwaysSuccess AlwaysFailure AlwaysFailure[_skipIf="given"]`)
	case kind == 1:
		return pick(`Inverter ForceSuccess ForceFailure KeepRunningUntilFailure RunOnce WaitUntil Timeout[msec="0"]
			Repeat[num_cycles="-1"] Repeat[num_cycles="2"] RetryUntilSuccessful[num_attempts="-1"] RetryUntilSuccessful[num_attempts="2"]`) +
			"(" + randomTree(r, depth-1) + ")"
	}
	text := pick("Sequence Fallback ReactiveSequence ReactiveFallback AsyncSequence Parallel") + "("
	for range 2 + r.IntN(2) {
		text += randomTree(r, depth-1) + " "
	}
	return text + ")"
}

// liveLeaves behave as describe says, with results by chance.
func liveLeaves(t *testing.T, r *rand.Rand) *bt.Registry {
	registry := nodes.NewRegistry()
	for _, id := range []string{"Open", "Clear", "Walk", "Call", "Say"} {
		kind := map[bool]bt.NodeKind{true: bt.Condition, false: bt.Action}[id == "Open" || id == "Clear"]
		require.NoError(t, bt.Register(registry, bt.Spec{ID: id, Kind: kind}, func(*bt.Builder) bt.Behavior[bt.NoState] {
			return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
				switch {
				case (id == "Walk" || id == "Call") && c.Status() != bt.Running:
					return bt.Running
				case id == "Say" || r.IntN(2) == 0:
					return bt.Success
				}
				return bt.Failure
			}}
		}))
	}
	return registry
}

// The engine is the judge of the two rules that say what must happen.
func TestFindingsComeTrueWhenTheTreeRuns(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 8))
	registry, counts := liveLeaves(t, r), map[string]int{}
	for range 1500 {
		short := randomTree(r, 3)
		program := compile(t, registry, expand(short), "")
		infos := program.Nodes()
		visited, finished := make([]bool, len(infos)), make([]bool, len(infos))
		machine := program.NewMachine(nil)
		machine.Observe(&bt.Observer{Visited: func(node bt.NodeID, result bt.Status) {
			visited[node], finished[node] = true, finished[node] || result.Finished()
		}})
		for tick := range 60 {
			_, err := machine.Tick(time.Duration(tick))
			require.NoError(t, err)
		}
		for _, f := range lint.Check(program, lint.Options{Describe: describe}) {
			if f.Note {
				continue
			}
			counts[f.Rule]++
			if f.Rule == "unreachable" {
				assert.False(t, visited[f.Node], "%s: %s", short, f.Message)
			}
			for _, node := range infos {
				// Past the child that restarts, no Walk gets its second tick.
				if f.Rule == "restart-loop" && node.ID == "Walk" && node.Node > f.Node && within(infos, node, f.Related[0]) && !within(infos, node, f.Related[1]) {
					assert.False(t, finished[node.Node], "%s: %s", short, f.Message)
				}
			}
		}
	}
	assert.Greater(t, counts["unreachable"], 100)
	assert.Greater(t, counts["restart-loop"], 100)
}

func within(infos []bt.NodeInfo, node bt.NodeInfo, ancestor bt.Position) bool {
	return node.Position == ancestor || node.Parent != bt.NoNode && within(infos, infos[node.Parent], ancestor)
}
