package executive_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
)

// certainty is the oracle of a tree with no arbitrary values.
type certainty struct{ bt.Oracle }

func (certainty) Arbitrary(*bt.Context, bt.Key, bt.Value) bool { return false }

// A probed machine that strays and is restored must keep step with a plain one,
// and its short keys must tell apart whatever the full ones do.
func TestProbeRestoresAndTellsStatesApart(t *testing.T) {
	registry := testRegistry(t)
	for seed := range uint64(150) {
		program, text := randomProgram(t, registry, seed)
		var turn uint64
		host := &world{result: func(c *bt.Context, name string) bt.Status { return chance(seed<<8|turn, 0).result(c, name) }}
		plain, probed := program.NewMachine(host), program.NewMachine(host)
		probe := probed.Probe(certainty{})
		for node := range program.Len() {
			probe.Keep(bt.NodeID(node))
		}
		random, fullKeys := rand.New(rand.NewPCG(seed, 1)), map[string]string{}
		for range randomTicks {
			mark := probe.Mark()
			for range 2 {
				turn = random.Uint64N(256)
				_, err := probed.Tick(0)
				require.NoError(t, err, text)
			}
			probe.Restore(mark)

			var due []bt.Timer
			for _, timer := range plain.PendingTimers() {
				if random.IntN(2) == 0 {
					plain.Hasten(timer.Timer)
					due = append(due, timer.Timer)
				}
			}
			probe.Expire(due)
			want, _ := plain.Tick(0)
			got, _ := probed.Tick(0)
			require.Equal(t, want, got, text)
			full, short := string(plain.AppendKey(nil)), string(probe.AppendKey(nil))
			require.Equal(t, full, string(probed.AppendKey(nil)), text)
			if known, seen := fullKeys[short]; seen {
				require.Equal(t, known, full, text)
			}
			fullKeys[short] = full
		}
	}
}

func TestProbeTurnsStaleOnlyForAnEntryThatWasWritten(t *testing.T) {
	body := `<AsyncSequence><ScriptCondition code="a == 1"/><SetBlackboard value="2" output_key="b"/><ScriptCondition code="b == 2"/></AsyncSequence>`
	program, err := tryCompile(document(body), testRegistry(t), bt.CompileOptions{Blackboard: map[string]bt.Value{"a": bt.Int(1)}})
	require.NoError(t, err)
	m := program.NewMachine(nil)
	probe := m.Probe(certainty{})
	start := probe.Mark()
	for _, firstSearch := range []bool{true, false} {
		probe.Restore(start)
		for tick := range 3 {
			_, err := m.Tick(0)
			require.Equal(t, firstSearch && tick == 2, probe.Stale())
			require.Equal(t, firstSearch && tick == 2, err != nil)
		}
	}
}

func TestKeyOfALongListIsShortAndTellsItsLastItem(t *testing.T) {
	keyWith := func(last int64) string {
		items := append(slices.Repeat([]bt.Value{bt.Int(7)}, 999), bt.Int(last))
		options := bt.CompileOptions{Blackboard: map[string]bt.Value{"list": bt.NewList(items...)}}
		program, err := tryCompile(document(`<ForEach items="{list}"><Sleep msec="1"/></ForEach>`), testRegistry(t), options)
		require.NoError(t, err)
		m := program.NewMachine(nil)
		probe := m.Probe(certainty{})
		_, err = m.Tick(0)
		require.NoError(t, err)
		return string(probe.AppendKey(nil))
	}
	require.Equal(t, keyWith(1), keyWith(1))
	require.NotEqual(t, keyWith(1), keyWith(2))
	require.Less(t, len(keyWith(1)), 200)
}
