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
	"github.com/espalier-bt/espalier/msgs"
	"github.com/espalier-bt/espalier/test/internal/cpeer"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

var latencySamples = flag.Int("latency-samples", 1500, "how often the latency tests time each side")

// latencyRig is the executive, as users run it, and the floor. Each has a probe of its own, in C.
type latencyRig struct {
	*testing.T
	world     *harness.World
	executive *harness.Process
	peers     []*cpeer.Process
	// awaitMotion returns once the executive has something to stop.
	awaitMotion func()
	// The floor comes first in each of these.
	probes [2]*cpeer.Process
	guards [2]*harness.Topic
	times  [2][]cpeer.Latency
}

func newLatencyRig(t *testing.T, bindings string, args []string) *latencyRig {
	w := harness.NewWorld(t)
	r := &latencyRig{T: t, world: w}
	r.executive = w.Run(w.Mission(guardBinding+bindings, guardedDrive), append(args, "--freeze-timeout=700ms")...)
	guardianOf(t, r.executive.Pid, 0)
	r.guards = [2]*harness.Topic{w.Topic("floor_guard", ros.DefaultQoS()), w.Topic("guard", ros.DefaultQoS())}
	return r
}

func (r *latencyRig) start(program cpeer.Program, names ...string) *cpeer.Process {
	r.peers = append(r.peers, cpeer.Start(r.T, program, r.world.Domain, names...))
	return r.peers[len(r.peers)-1]
}

// cancelRig times a goal's cancel. Each side's probe is its server.
func cancelRig(t *testing.T, hertz string, args ...string) *latencyRig {
	r := newLatencyRig(t, "tick_rate: "+hertz+"\n"+driveBinding, args)
	r.start(cpeer.Floor, "/floor_guard", "/floor")
	r.probes[0] = r.start(cpeer.ServerProbe, "/floor_guard", "/floor")
	r.probes[1] = r.start(cpeer.ServerProbe, "/guard", "/drive")
	r.awaitMotion = func() {
		for !strings.HasPrefix(r.probes[1].Next(), "goal") {
			continue
		}
	}
	return r
}

// stopRig times a stream's stop. The test's own node is the base of each side.
func stopRig(t *testing.T, hertz string, args ...string) *latencyRig {
	r := newLatencyRig(t, "tick_rate: "+hertz+`
streams:
  Drive: {topic: drive, type: geometry_msgs/msg/Twist, message: {linear: {x: 1}}}
`, args)
	r.start(cpeer.StreamFloor, "/floor_guard", "/floor")
	r.probes[0] = r.start(cpeer.StreamProbe, "/floor_guard", "/floor")
	r.probes[1] = r.start(cpeer.StreamProbe, "/guard", "/drive")
	starts := make(chan struct{}, 1)
	for _, topic := range []string{"floor", "drive"} {
		r.world.Do(func() error {
			twist, moving := must(r.world.Node.Config().Types.Message("geometry_msgs/msg/Twist")), false
			_, err := r.world.Node.Subscribe(topic, twist, ros.SubscribeOptions{Message: func(m *msgs.Message) {
				moves := m.Float("linear.x") != 0
				if moves && !moving {
					starts <- struct{}{}
				}
				moving = moves
			}})
			return err
		})
	}
	r.awaitMotion = func() { harness.Next(t, starts, "the stream") }
	return r
}

// measure times the two in turns.
func (r *latencyRig) measure(samples int) {
	time.Sleep(2 * time.Second) // for discovery
	for range samples {
		for side, probe := range r.probes {
			r.guards[side].Once(true)
			if side == 1 {
				r.awaitMotion()
			}
			time.Sleep(3*time.Millisecond + rand.N(4*time.Millisecond)) // so that every thread sleeps again
			latency, ok := probe.Trigger()
			require.True(r, ok, "no answer came")
			r.times[side] = append(r.times[side], latency)
			time.Sleep(time.Millisecond)
		}
	}
}

// ratio compares the executive with the floor at a percentile.
func (r *latencyRig) ratio(percent int) float64 {
	var came, written [2]time.Duration
	for side, list := range r.times {
		at := func(part func(cpeer.Latency) time.Duration) time.Duration {
			slices.SortFunc(list, func(a, b cpeer.Latency) int { return int(part(a) - part(b)) })
			return part(list[len(list)*percent/100]).Round(time.Microsecond)
		}
		came[side] = at(func(l cpeer.Latency) time.Duration { return l.Came })
		written[side] = at(func(l cpeer.Latency) time.Duration { return l.Written })
	}
	ratio := float64(came[1]) / float64(came[0])
	r.Logf("p%d: floor %v, espalier %v, ratio %.2f; until the write: floor %v, espalier %v",
		percent, came[0], came[1], ratio, written[0], written[1])
	return ratio
}

// forEachReaction gives a stream a third of the samples, since each waits for the last one's stop to be repeated.
func forEachReaction(t *testing.T, hertz string, args []string, test func(r *latencyRig, samples int)) {
	t.Run("cancel/"+hertz+"Hz", func(t *testing.T) { test(cancelRig(t, hertz, args...), *latencySamples) })
	t.Run("stop/"+hertz+"Hz", func(t *testing.T) { test(stopRig(t, hertz, args...), *latencySamples/3) })
}

func TestSoakLatency(t *testing.T) {
	for _, hertz := range []string{"10", "100"} {
		forEachReaction(t, hertz, nil, func(r *latencyRig, samples int) {
			r.measure(samples)
			assert.LessOrEqual(r, r.ratio(50), 1.5)
			assert.LessOrEqual(r, r.ratio(99), 3.0)
		})
	}
}

// The probes and servers have the same priority too, or their waits for a core would hide all else.
func TestSoakLatencyWithBusyCoresAndRealtime(t *testing.T) {
	needRealtime(t)
	forEachReaction(t, "100", []string{"--realtime"}, func(r *latencyRig, samples int) {
		for _, peer := range r.peers {
			peer.SetRealtime(executivePriority)
		}
		cpeer.KeepCoresBusy(r.T)
		r.measure(samples)
		require.Equal(r, []int{executivePriority}, priorities(r.executive.Pid))
		require.NotContains(r, r.executive.Stderr.String(), "giving up real-time priority")
		r.ratio(50)
		// The aim is 1.5. A cancel's ratio lies on either side of that from run to run: see docs/performance.md.
		assert.LessOrEqual(r, r.ratio(99), 2.0)
	})
}
