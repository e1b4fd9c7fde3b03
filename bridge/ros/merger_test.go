package ros

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// Three readers join at random points of one publisher's stream, and advance at random.
func TestMergerGivesEachSampleOnceAndInOrder(t *testing.T) {
	const last = 30
	readers := []QoS{{}, {Reliable: true}, {Reliable: true, TransientLocal: true}}
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		next := []int64{1 + random.Int64N(10), 1 + random.Int64N(10), 1 + random.Int64N(10)}
		var m merger
		var admitted []int64
		for min(next[0], next[1], next[2]) <= last {
			i := random.IntN(len(readers))
			if next[i] <= last && m.admit(readers[i], transport.Origin{Stamp: next[i]}) {
				admitted = append(admitted, next[i])
			}
			next[i]++
		}
		require.IsIncreasing(t, admitted, "seed %d", seed)
		require.Contains(t, admitted, int64(last), "seed %d", seed)
	}
}

func TestMergerSurvivesClocksThatJumpOrLag(t *testing.T) {
	volatile, latched := QoS{Reliable: true}, QoS{Reliable: true, TransientLocal: true}
	m := merger{started: time.Now()}
	for i, stamp := range []int64{100, 200, 50, 60, 60} {
		for publisher, lag := range []int64{0, 1000} {
			from := transport.Origin{Publisher: [16]byte{byte(publisher)}, Stamp: stamp - lag}
			assert.NotEqual(t, m.admit(latched, from), m.admit(volatile, from), "sample %d of publisher %d comes once", i, publisher)
		}
	}
}

func TestLatchedPublisherThatRebootsWithAnOldClockIsHeard(t *testing.T) {
	m, latched := merger{started: time.Now().Add(-time.Minute)}, QoS{Reliable: true, TransientLocal: true}
	assert.True(t, m.admit(latched, transport.Origin{Publisher: [16]byte{1}, Stamp: 1e18}))
	assert.True(t, m.admit(latched, transport.Origin{Publisher: [16]byte{2}, Stamp: 1}))
}

func TestMergerForgetsOldPublishers(t *testing.T) {
	var m merger
	for i := range 2 * maxSources {
		m.admit(QoS{}, transport.Origin{Publisher: [16]byte{byte(i), byte(i >> 8)}})
	}
	assert.Len(t, m.sources, maxSources)
}
