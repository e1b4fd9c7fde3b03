//go:build soak && linux

package ros2

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var latencySamples = flag.Int("latency-samples", 1500, "how often the latency test times each side")

func TestSoakLatencyBesideBareRcl(t *testing.T) {
	env, workspace := buildWorkspace(t, "testdata/latency_peers")
	peers := filepath.Join(workspace, "install/latency_peers/lib/latency_peers")
	forEachDDS(t, func(t *testing.T, rmw string) {
		w := newWorld(t, env, rmw)
		w.start(filepath.Join(peers, "floor"))
		mission := w.guardedMission("", polishWhile)
		w.start("espalier", "run", mission, "--ros-args", "-r", "__ns:=/ours")
		probe := w.start(filepath.Join(peers, "probe"), strconv.Itoa(*latencySamples))
		// Looking for its exit again and again would disturb the two sides.
		select {
		case <-probe.exited:
		case <-time.After(patience + time.Duration(*latencySamples)*100*time.Millisecond):
		}
		require.Zero(w, probe.exit())

		var floor, ours []time.Duration
		for line := range strings.Lines(probe.output()) {
			var pair [2]time.Duration
			_, err := fmt.Sscan(line, &pair[0], &pair[1])
			require.NoError(w, err, line)
			floor, ours = append(floor, pair[0]), append(ours, pair[1])
		}
		require.Len(w, ours, *latencySamples)
		slices.Sort(floor)
		slices.Sort(ours)
		ratio := func(percent int) float64 {
			at := len(ours) * percent / 100
			ratio := float64(ours[at]) / float64(floor[at])
			w.Logf("p%d: floor %v, espalier %v, ratio %.2f", percent, floor[at].Round(time.Microsecond),
				ours[at].Round(time.Microsecond), ratio)
			return ratio
		}
		assert.LessOrEqual(t, ratio(50), 1.5)
		assert.LessOrEqual(t, ratio(99), 3.0)
	})
}

func forEachDDS(t *testing.T, test func(t *testing.T, rmw string)) {
	for _, rmw := range []string{"rmw_fastrtps_cpp", "rmw_cyclonedds_cpp"} {
		t.Run(rmw, func(t *testing.T) {
			need(t, rmw)
			test(t, rmw)
		})
	}
}
