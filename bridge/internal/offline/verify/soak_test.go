//go:build soak

package verify_test

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
)

func TestSoakAgreesWithEnumeration(t *testing.T) {
	var sum tally
	for seed := range uint64(1000) {
		sum.compare(t, seed)
	}
	t.Logf("%+v", sum)
	require.Less(t, sum.leftOut, 100)
}

func TestSoakShippedMissionsTakeUnderTenSeconds(t *testing.T) {
	for _, path := range shippedMissions(t) {
		result := verifyShipped(t, path)
		t.Logf("%s: %v in %v", path, result.Effort, result.Elapsed)
		require.Less(t, result.Elapsed, 10*time.Second)
	}
}

func TestSoakTenThousandNodes(t *testing.T) {
	for _, shape := range shapes() {
		t.Run(shape, func(t *testing.T) {
			proof, refutation := checkLarge(t, shape, 10_000, 100)
			t.Logf("%d nodes: proved in %v (%v); refuted in %v, by a run of %d ticks",
				len(proof.Tree.Nodes), proof.Elapsed, proof.Effort, refutation.Elapsed, len(refutation.Counterexample.Run))
			require.Less(t, proof.Elapsed, time.Minute)
			require.Less(t, refutation.Elapsed, time.Minute)
		})
	}
}

// processorTime is what this process has used, which other programs change far less than they do the wall clock.
func processorTime(t *testing.T) time.Duration {
	var usage syscall.Rusage
	require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func TestSoakCrowdsTakeUnderTenSeconds(t *testing.T) {
	for _, c := range crowds() {
		t.Run(c.name, func(t *testing.T) {
			for _, want := range []verify.Verdict{verify.Proved, verify.Refuted} {
				before := processorTime(t)
				f := c.mission(want == verify.Proved)
				f.options.Timeout = time.Minute
				result := f.verify(t)
				took := processorTime(t) - before
				t.Logf("%d: %v in %v of processor time (%v)", c.size, result.Verdict, took.Round(time.Millisecond), result.Effort)
				requireAll(t, want, result)
				require.Less(t, took, 10*time.Second)
			}
		})
	}
}

func TestSoakPatrolOfAThousandWaypointsTakesUnderTenSeconds(t *testing.T) {
	waypoints := "  waypoints:\n"
	for i := range 997 {
		waypoints += fmt.Sprintf("    - {x: %d, y: 1, yaw: 0}\n", i)
	}
	for want, control := range map[verify.Verdict]string{verify.Proved: "ReactiveSequence", verify.Refuted: "Sequence"} {
		before := processorTime(t)
		result := patrol(t, "  waypoints:\n", waypoints, "ReactiveSequence", control).verify(t)
		took := processorTime(t) - before
		t.Logf("%v in %v of processor time (%v)", result.Verdict, took.Round(time.Millisecond), result.Effort)
		require.Equal(t, want, result.Verdict, result)
		require.Less(t, took, 10*time.Second)
	}
}

func TestSoakExpressionsAgreeWithEnumeration(t *testing.T) {
	proved, leftOut := 0, 0
	for seed := range uint64(500) {
		switch isProved, compared := compareClaim(t, seed); {
		case !compared:
			leftOut++
		case isProved:
			proved++
		}
	}
	t.Logf("%d proved, %d left out", proved, leftOut)
	require.Less(t, leftOut, 50)
}

func TestSoakPartsAgreeWithTheWhole(t *testing.T) {
	var sum partsTally
	for seed := range uint64(1000) {
		sum.compare(t, seed)
	}
	t.Logf("%+v", sum)
}
