//go:build soak

package bench_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/internal/bench"
)

// bestTimes takes turns among the trees, and gives the nanoseconds of each one's best load and tick.
func bestTimes(t *testing.T, paths ...string) (loads, ticks []float64) {
	for range paths {
		loads, ticks = append(loads, math.Inf(1)), append(ticks, math.Inf(1))
	}
	for range 20 {
		for i, path := range paths {
			machine, took := load(t, path)
			loads[i] = min(loads[i], float64(took))
			_, err := machine.Tick(0)
			require.NoError(t, err)
			size, err := bench.BatchSize(machine, time.Millisecond)
			require.NoError(t, err)
			took, err = bench.Ticks(machine, size)
			require.NoError(t, err)
			ticks[i] = min(ticks[i], float64(took)/float64(size))
		}
	}
	return loads, ticks
}

// Caches make a large tree somewhat slower per node. Quadratic growth would make it 100 times so.
func TestSoakCostsGrowLinearly(t *testing.T) {
	sizes := []float64{1000, 10_000, 100_000}
	var paths []string
	for _, size := range sizes {
		paths = append(paths, mixedTree(t, int(size)))
	}
	loads, ticks := bestTimes(t, paths...)
	for i, size := range sizes {
		bytes := bytesToLoad(t, paths[i]) / size
		t.Logf("%6.0f nodes, each: load %.0f ns, tick %.1f ns, %.0f bytes allocated", size, loads[i]/size, ticks[i]/size, bytes)
		assert.Less(t, loads[i]/size, 4*loads[0]/sizes[0])
		assert.Less(t, ticks[i]/size, 4*ticks[0]/sizes[0])
		assert.Less(t, bytes, 1.5*bytesToLoad(t, paths[0])/sizes[0])
	}
}

func TestSoakResumingCostsTheSameAtAnyChild(t *testing.T) {
	_, ticks := bestTimes(t, resumingTree(t, 10), resumingTree(t, 10_000))
	t.Logf("at child 10: %.1f ns; at child 10,000: %.1f ns", ticks[0], ticks[1])
	assert.Less(t, ticks[1], 2*ticks[0])
}
