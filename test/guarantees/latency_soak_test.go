//go:build soak && cgo && linux

package guarantees_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/test/internal/cpeer"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

var latencySamples = flag.Int("latency-samples", 1500, "how often the latency tests time each side")

// latencyRig is the executive, as users run it, and the floor. Each has a probe and a server of its own, in C.
type latencyRig struct {
	*testing.T
	executive *harness.Process
	server    *cpeer.Process
	peers     []*cpeer.Process
	// The floor comes first in each of these.
	probes [2]*cpeer.Process
	guards [2]*harness.Topic
	times  [2][]time.Duration
}

func newLatencyRig(t *testing.T, hertz string, args ...string) *latencyRig {
	w, r := harness.NewWorld(t), &latencyRig{T: t}
	start := func(program cpeer.Program, names ...string) *cpeer.Process {
		r.peers = append(r.peers, cpeer.Start(t, program, w.Domain, names...))
		return r.peers[len(r.peers)-1]
	}
	mission := w.Mission("tick_rate: "+hertz+"\n"+guardBinding+driveBinding, guardedDrive)
	r.executive = w.Run(mission, append(args, "--freeze-timeout=700ms")...)
	guardianOf(t, r.executive.Pid, 0)
	start(cpeer.Floor, "/floor_guard", "/floor")
	start(cpeer.NavigateServer, "/floor")
	r.server = start(cpeer.NavigateServer, "/drive")
	r.probes = [2]*cpeer.Process{start(cpeer.Probe, "/floor_guard", "/floor"), start(cpeer.Probe, "/guard", "/drive")}
	r.guards = [2]*harness.Topic{w.Topic("floor_guard", ros.DefaultQoS()), w.Topic("guard", ros.DefaultQoS())}
	time.Sleep(2 * time.Second) // for discovery
	return r
}

// measure times the two in turns.
func (r *latencyRig) measure() {
	for range *latencySamples {
		for side, probe := range r.probes {
			r.guards[side].Once(true)
			for side == 1 && !strings.HasPrefix(r.server.Next(), "goal") {
				continue
			}
			time.Sleep(3*time.Millisecond + rand.N(4*time.Millisecond)) // so that every thread sleeps again
			latency, ok := probe.Trigger()
			require.True(r, ok, "no cancel came")
			r.times[side] = append(r.times[side], latency)
			time.Sleep(time.Millisecond)
		}
	}
}

// ratio compares the executive with the floor at a percentile.
func (r *latencyRig) ratio(percent int) float64 {
	at := func(times []time.Duration) time.Duration {
		return slices.Sorted(slices.Values(times))[len(times)*percent/100]
	}
	floor, ours := at(r.times[0]), at(r.times[1])
	r.Logf("p%d: floor %v, espalier %v, ratio %.2f", percent, floor, ours, float64(ours)/float64(floor))
	return float64(ours) / float64(floor)
}

func TestSoakLatency(t *testing.T) {
	for _, hertz := range []string{"10", "100"} {
		t.Run(hertz+"Hz", func(t *testing.T) {
			r := newLatencyRig(t, hertz)
			r.measure()
			assert.LessOrEqual(t, r.ratio(50), 1.5)
			assert.LessOrEqual(t, r.ratio(99), 3.0)
		})
	}
}

// The probes and servers have the same priority too, or their waits for a core would hide all else.
func TestSoakLatencyWithBusyCoresAndRealtime(t *testing.T) {
	needRealtime(t)
	r := newLatencyRig(t, "100", "--realtime")
	for _, peer := range r.peers {
		peer.SetRealtime(executivePriority)
	}
	cpeer.KeepCoresBusy(t)
	r.measure()
	require.Equal(t, []int{executivePriority}, priorities(r.executive.Pid))
	require.NotContains(t, r.executive.Stderr.String(), "giving up real-time priority")
	r.ratio(50)
	assert.LessOrEqual(t, r.ratio(99), 1.5)
}
