package executive_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bt "github.com/espalier-bt/espalier/executive"
)

func TestVisitsWithChildKRunningForMTicks(t *testing.T) {
	for _, k := range []int{0, 1, 2, 5, 10, 100} {
		for _, ticks := range []int{1, 2, 7, 50} {
			memory, reactive := k+ticks, (k+1)*ticks
			for tag, want := range map[string]int{
				"Sequence": memory, "Fallback": memory, "FallbackWithMemory": memory, "SequenceWithMemory": memory,
				"ReactiveSequence": reactive, "ReactiveFallback": reactive,
			} {
				w := returning(map[string]bt.Status{"early": bt.Success})
				if strings.Contains(tag, "Fallback") {
					w = returning(map[string]bt.Status{"early": bt.Failure})
				}
				body := strings.Repeat(`<Leaf name="early"/>`, k) + `<Leaf name="busy"/><Leaf name="late"/>`
				m := compile(t, document(fmt.Sprintf("<%s>%s</%[1]s>", tag, body))).NewMachine(w)
				// SequenceWithMemory takes a tick for each early child before child k runs.
				for done := 0; done < ticks; {
					require.Equal(t, bt.Running, tick(t, m, 0))
					if m.Status(bt.NodeID(k+1)) == bt.Running {
						done++
					}
				}
				assert.Len(t, w.events, want, "%s, k=%d, M=%d", tag, k, ticks)
			}
		}
	}
}

func TestPassedChildrenKeepTheirStatusUntilTheParentEnds(t *testing.T) {
	for tag, passed := range map[string]bt.Status{"Sequence": bt.Success, "Fallback": bt.Failure} {
		for _, end := range []bt.Status{bt.Success, bt.Failure, bt.Idle} {
			results := map[string]bt.Status{"A": passed}
			m := compile(t, document(fmt.Sprintf(`<%s><Leaf name="A"/><Leaf name="B"/></%[1]s>`, tag))).NewMachine(returning(results))
			for range 3 {
				tick(t, m, 0)
				assert.Equal(t, passed, m.Status(1))
			}
			results["B"] = end
			if end == bt.Idle {
				require.NoError(t, m.Halt())
			} else {
				assert.Equal(t, end, tick(t, m, 0))
			}
			assert.Equal(t, []bt.Status{bt.Idle, bt.Idle, bt.Idle}, []bt.Status{m.Status(0), m.Status(1), m.Status(2)})
		}
	}
}

// A skipped node shows as Idle, but must keep what BehaviorTree.CPP keeps until it is reset.
func TestASkippedChildDoesNotRestartADelay(t *testing.T) {
	results := map[string]bt.Status{"A": bt.Skipped}
	w := returning(results)
	m := compile(t, document(`<KeepRunningUntilFailure><Delay delay_msec="100"><Leaf name="A"/></Delay></KeepRunningUntilFailure>`)).NewMachine(w)
	tick(t, m, 0)
	tick(t, m, period)
	tick(t, m, period)
	assert.Equal(t, "A A", w.take())
	assert.Equal(t, bt.Idle, m.Status(1))
	require.NoError(t, m.Halt())
	tick(t, m, period)
	assert.Empty(t, w.take(), "after a halt it waits again")
}
