package executive_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

const (
	randomTrees = 400
	randomTicks = 25
	period      = 100 * time.Millisecond
)

type generator struct {
	*rand.Rand
	leaves int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// node writes a random tree that uses every control and decorator.
func (g *generator) node(depth int, subtrees bool) string {
	attributes := g.pick("", "", "", "", "", "", ` _skipIf="@a > 1"`, ` _while="@a != 2"`, ` _post="@a = @a > 2 ? 0 : @a + 1"`, ` _onHalted="@b = !@b"`, ` _failureIf="@b"`)
	if depth == 0 || g.IntN(8) == 0 {
		g.leaves++
		leaf := fmt.Sprintf(`Leaf name="L%d"`, g.leaves)
		choices := []string{leaf, leaf, leaf, leaf, `Sleep msec="150"`, `Script code="@b = !@b"`, `WasEntryUpdated entry="@a"`, `SetBlackboard value="x" output_key="{@a}"`}
		if subtrees {
			choices = append(choices, `SubTree ID="Sub"`)
		}
		return "<" + g.pick(choices...) + attributes + "/>"
	}
	tag, children := g.pick("Inverter", "ForceSuccess", "KeepRunningUntilFailure", `Repeat num_cycles="{@a}"`, `RetryUntilSuccessful num_attempts="2"`,
		"RunOnce", `Precondition if="@b" else="SKIPPED"`, `Timeout msec="250"`, `Delay delay_msec="50"`, `LoopInt queue="1;2" value="{item}"`,
		`SkipUnlessUpdated entry="@a"`, `WaitValueUpdate entry="@b"`), 1
	if g.IntN(3) > 0 {
		tag, children = g.pick("Sequence", "Fallback", "AsyncSequence", "AsyncFallback", "SequenceWithMemory", "ReactiveSequence", "ReactiveFallback",
			"Parallel", `Parallel success_count="2" failure_count="2"`, "ParallelAll", "IfThenElse", "WhileDoElse", "TryCatch",
			`TryCatch catch_on_halt="true"`, `Switch2 variable="{@a}" case_1="0" case_2="1"`), 3
	}
	text := "<" + tag + attributes + ">"
	for range children {
		text += g.node(depth-1, subtrees)
	}
	return text + "</" + strings.Fields(tag)[0] + ">"
}

func randomDocument(seed uint64) string {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	return document(g.node(4, true), tree("Sub", g.node(2, false)))
}

func randomProgram(t *testing.T, registry *bt.Registry, seed uint64) (*bt.Program, string) {
	text := randomDocument(seed)
	program, err := tryCompile(text, registry, bt.CompileOptions{Blackboard: map[string]bt.Value{"a": bt.Int(1), "b": bt.Int(0)}})
	require.NoError(t, err, text)
	return program, text
}

// chance gives each node a result that depends only on the node and the time since origin.
func chance(seed uint64, origin time.Duration) *world {
	return &world{result: func(c *bt.Context, _ string) bt.Status {
		draw := rand.NewPCG(seed<<32|uint64(c.Node()), uint64(c.Now()-origin)).Uint64()
		return [...]bt.Status{bt.Running, bt.Running, bt.Running, bt.Success, bt.Success, bt.Success, bt.Failure, bt.Skipped}[draw%8]
	}}
}

// ledger keeps its own account of which leaves run, from inside the leaves.
type ledger struct {
	world           *world
	running, ticked map[bt.NodeID]bool
	strayHalts      int
	halts           int
}

func ledgerRegistry(t *testing.T) *bt.Registry {
	registry := nodes.NewRegistry()
	require.NoError(t, bt.Register(registry, bt.Spec{ID: "Leaf", Kind: bt.Action}, func(*bt.Builder) bt.Behavior[bt.NoState] {
		return bt.Behavior[bt.NoState]{
			Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
				counts := c.Host().(*ledger)
				result := counts.world.result(c, "")
				counts.ticked[c.Node()] = true
				if result == bt.Running {
					counts.running[c.Node()] = true
				} else if result != bt.Skipped {
					delete(counts.running, c.Node())
				}
				return result
			},
			Halt: func(c *bt.Context, _ *bt.NoState) {
				counts := c.Host().(*ledger)
				if !counts.running[c.Node()] {
					counts.strayHalts++
				}
				counts.halts++
				delete(counts.running, c.Node())
			},
		}
	}))
	return registry
}

func TestEveryRunningLeafIsTickedAndIsHaltedExactlyOnce(t *testing.T) {
	registry, halts := ledgerRegistry(t), 0
	for seed := range uint64(randomTrees) {
		program, text := randomProgram(t, registry, seed)
		counts := &ledger{world: chance(seed, 0), running: map[bt.NodeID]bool{}}
		m := program.NewMachine(counts)
		for i := range randomTicks {
			counts.ticked = map[bt.NodeID]bool{}
			status := tick(t, m, time.Duration(i)*period)
			for leaf := range counts.running {
				require.True(t, counts.ticked[leaf] && status == bt.Running && m.Status(leaf) == bt.Running, "tick %d left node %d running in %s", i, leaf, text)
			}
			if i%8 == 7 {
				require.NoError(t, m.Halt())
				require.Empty(t, counts.running, text)
				for node := range bt.NodeID(program.Len()) {
					require.True(t, m.Status(node) == bt.Idle, text)
				}
			}
		}
		require.Zero(t, counts.strayHalts, text)
		halts += counts.halts
	}
	require.Greater(t, halts, randomTrees, "the trees should halt often")
}

// play runs some ticks, and returns all that could be seen of them.
func play(t *testing.T, m *bt.Machine, w *world, origin time.Duration, from, to int) (seen []string) {
	for i := from; i < to; i++ {
		status := tick(t, m, origin+time.Duration(i)*period)
		seen = append(seen, fmt.Sprint(status, w.take(), m.Woken(), m.Get("a"), m.Get("b")))
	}
	return seen
}

func TestRestoreRepeatsTheSameTicks(t *testing.T) {
	registry := testRegistry(t)
	for seed := range uint64(randomTrees) {
		program, text := randomProgram(t, registry, seed)
		w, cut := chance(seed, 0), int(seed%10)
		m := program.NewMachine(w)
		play(t, m, w, 0, 0, cut)
		snapshot := m.Snapshot()
		want := play(t, m, w, 0, cut, randomTicks)
		end := m.Snapshot()
		require.False(t, end.Equal(snapshot))

		decoded, err := program.DecodeSnapshot(snapshot.Encode(bt.Codec{}), bt.Codec{})
		require.NoError(t, err)
		require.True(t, decoded.Equal(snapshot), text)
		for _, restored := range []*bt.Machine{m, program.NewMachine(w)} {
			require.NoError(t, restored.Restore(decoded))
			require.Equal(t, want, play(t, restored, w, 0, cut, randomTicks), text)
			require.True(t, end.Equal(restored.Snapshot()), text)
		}
	}
}

func TestEqualKeysTickAlike(t *testing.T) {
	registry, merged := testRegistry(t), 0
	for seed := range uint64(randomTrees / 4) {
		program, text := randomProgram(t, registry, seed)
		w := chance(seed, 0)
		m, futures := program.NewMachine(w), map[string][]string{}
		for i := range randomTicks {
			play(t, m, w, 0, i, i+1)
			now := time.Duration(i) * period
			other := chance(seed+1, now)
			fork := program.NewMachine(other)
			require.NoError(t, fork.Restore(m.Snapshot()))
			key, future := string(m.AppendKey(nil)), play(t, fork, other, now, 1, 6)
			if earlier, ok := futures[key]; ok {
				require.Equal(t, earlier, future, text)
				merged++
			}
			futures[key] = future
		}
	}
	require.Greater(t, merged, randomTrees, "states should recur at other times and write counts")
}

func TestAnObserverChangesNothingAndSeesEveryChange(t *testing.T) {
	registry := testRegistry(t)
	for seed := range uint64(randomTrees / 2) {
		program, text := randomProgram(t, registry, seed)
		w := chance(seed, 0)
		want := play(t, program.NewMachine(w), w, 0, 0, randomTicks)

		m, mirror := program.NewMachine(w), make([]bt.Status, program.Len())
		m.Observe(&bt.Observer{Changed: func(node bt.NodeID, from, to bt.Status) {
			require.True(t, mirror[node] == from && from != to, text)
			mirror[node] = to
		}})
		require.Equal(t, want, play(t, m, w, 0, 0, randomTicks), text)
		for node, status := range mirror {
			require.True(t, status == m.Status(bt.NodeID(node)), text)
		}
	}
}

func TestSequenceAndFallbackMirrorEachOther(t *testing.T) {
	swap := strings.NewReplacer("Sequence", "Fallback", "Fallback", "Sequence")
	opposite := [...]bt.Status{bt.Running: bt.Running, bt.Success: bt.Failure, bt.Failure: bt.Success, bt.Skipped: bt.Skipped}
	for seed := range uint64(randomTrees / 2) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		var node func(depth int) string
		node = func(depth int) string {
			g.leaves++
			if depth == 0 || g.IntN(4) == 0 {
				return fmt.Sprintf(`<Leaf name="L%d"/>`, g.leaves)
			}
			tag, text := g.pick("", "", "Reactive", "Async")+g.pick("Sequence", "Fallback"), ""
			for range 1 + g.IntN(4) {
				text += node(depth - 1)
			}
			return "<" + tag + ">" + text + "</" + tag + ">"
		}
		text, w := document(node(3)), chance(seed, 0)
		inverted := &world{result: func(c *bt.Context, name string) bt.Status { return opposite[w.result(c, name)] }}
		m, mirror := compile(t, text).NewMachine(w), compile(t, swap.Replace(text)).NewMachine(inverted)
		for i := range time.Duration(randomTicks) {
			require.Equal(t, opposite[tick(t, m, i)], tick(t, mirror, i), text)
			require.Equal(t, w.take(), inverted.take(), text)
		}
	}
}
