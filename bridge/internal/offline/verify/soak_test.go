//go:build soak

package verify_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestSoakAgreesWithEnumeration(t *testing.T) {
	var sum tally
	for seed := range uint64(1000) {
		sum.compare(t, seed)
	}
	t.Logf("%+v", sum)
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
