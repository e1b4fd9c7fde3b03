package realtime

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoStretchOfTimeHasMoreThanItsShareAtRealTimePriority(t *testing.T) {
	const cores, checks = 4, 400
	random := rand.New(rand.NewPCG(5, 6))
	for range 100 {
		var b budget
		var realTime [checks + 1]time.Duration
		allowed, load := true, 0.0
		for i := range checks {
			if random.IntN(20) == 0 {
				load = []float64{0, 0.4, 0.6, 1, cores}[random.IntN(5)]
			}
			used := time.Duration(load * float64(checkGap))
			realTime[i+1] = realTime[i]
			if allowed {
				realTime[i+1] += used
			}
			allowed = b.allows(checkGap, used)
		}
		var excess time.Duration
		for from := range checks {
			for to := from + 1; to <= checks; to++ {
				excess = max(excess, realTime[to]-realTime[from]-time.Duration(to-from)*checkGap/2)
			}
		}
		require.LessOrEqual(t, excess, savedTime+cores*checkGap)
	}
}

func TestABurstIsAllowedAndPriorityReturnsAfterAnOverload(t *testing.T) {
	var b budget
	assert.True(t, b.allows(checkGap, 2*checkGap), "a burst")
	for range 1000 {
		require.True(t, b.allows(checkGap, checkGap*4/10))
	}
	for range 100 {
		b.allows(checkGap, checkGap)
	}
	calm := checkGap
	for ; !b.allows(checkGap, 0); calm += checkGap {
	}
	assert.Equal(t, penaltyTime, calm)
}
