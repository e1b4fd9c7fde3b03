package campaign

import (
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
)

// tally counts what a campaign has met, by name.
type tally map[string]int

func (sum tally) String() string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(sum)) {
		lines = append(lines, fmt.Sprintf("%9d  %s", sum[name], name))
	}
	return strings.Join(lines, "\n")
}

func (sum tally) addIf(happened bool, name string) {
	if happened {
		sum[name]++
	}
}

func (sum tally) add(t *trial) {
	sum["missions"]++
	sum.addIf(t.ticks > 0 && t.has("Job"), "missions with random runs and a queue")
	sum.addIf(t.ticks > 0 && strings.Contains(t.yaml(), "{to}"), "missions with random runs and names from ports")
	sum.addIf(t.calls, "missions with functions")
	sum["ticks of random runs"] += t.ticks
	sum.addIf(t.ticks > 0, "missions with random runs")
	sum.addIf(t.result.Fault != nil && t.result.Fault.Replayed, "faults found and replayed")
	_, faulted := t.broke[faults]
	sum.addIf(faulted, "missions in which an unknown value led to a fault")
	for i, o := range t.result.Outcomes {
		verdict := o.Verdict.String()
		if o.NeverRan {
			verdict = "never put to the test"
		}
		sum["invariants "+verdict]++
		sum.addIf(o.Verdict == verify.Proved, "proofs of "+o.Invariant.Kind.Example)
		if o.Verdict == verify.Refuted && t.ticks > 0 {
			// This shows how likely the runs are to break a proof that is wrong.
			_, broken := t.broke[i]
			sum["refuted in a mission with random runs"]++
			sum.addIf(broken, "refuted, and broken by a random run too")
		}
	}
}

// campaign tries the missions of some seeds.
func campaign(t *testing.T, first, count uint64) tally { return campaignOf(t, grow, first, count) }

func campaignOf(t *testing.T, grow func(seed uint64) mission, first, count uint64) tally {
	const mostTold = 5
	// Nearly all that a mission allocates is garbage at once.
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	sum := tally{}
	for seed := first; seed < first+count; seed++ {
		m, inParts := grow(seed), seed%4 == 0
		trial, err := try(t.Context(), m, inParts, runs)
		require.NoError(t, err, "seed %d:\n%v", seed, m)
		sum.add(trial)
		what, _ := trial.mistake(t.Context())
		if what == "" {
			continue
		}
		sum["WRONG: "+what]++
		if sum["WRONG: "+what] > mostTold {
			t.Errorf("seed %d: %s", seed, what)
			continue
		}
		m = shrink(m, func(m mission) bool {
			smaller, err := try(t.Context(), m, inParts, 5*runs)
			if err != nil {
				return false
			}
			still, _ := smaller.mistake(t.Context())
			if still == what {
				trial = smaller
			}
			return still == what
		})
		_, story := trial.mistake(t.Context())
		t.Errorf("seed %d: %s\n%v\n%v\n%s", seed, what, m, trial.result, story())
	}
	t.Logf("\n%v", sum)
	return sum
}

func TestNoRandomRunBreaksAProof(t *testing.T) {
	sum := campaign(t, 0, 150)
	for _, name := range []string{"invariants proved", "invariants refuted", "refuted, and broken by a random run too"} {
		require.Greater(t, sum[name], 10, name)
	}
}
