//go:build soak

package bridge_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag/bagtest"
)

func TestSoakAnHourReplaysInSecondsAndLittleMemory(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "espalier")
	out, err := exec.Command("go", "build", "-o", binary, "../cmd/espalier").CombinedOutput()
	require.NoError(t, err, string(out))
	// measure gives the best of three, since a busy machine slows any one run.
	measure := func(t *testing.T, args ...string) (timeline string, speed float64) {
		var cpu time.Duration
		var peak int64
		for range 3 {
			cmd, began := exec.Command(binary, append([]string{"replay"}, args...)...), time.Now()
			out, err := cmd.Output()
			require.NoError(t, err)
			if now := time.Hour.Seconds() / time.Since(began).Seconds(); now > speed {
				speed, cpu = now, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
			}
			timeline, peak = string(out), max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
		}
		t.Logf("%.0f times real time, %v of CPU, at most %d MiB", speed, cpu.Round(time.Millisecond), peak)
		assert.Less(t, peak, int64(100))
		assert.Equal(t, 60, strings.Count(timeline, "Drive halted, as IsOpen is false"))
		return timeline, speed
	}
	mission := writeDoorGuardedMission(t)
	for _, storage := range []string{"mcap", "sqlite3"} {
		t.Run(storage, func(t *testing.T) {
			folder := bagtest.SensorBag(t, storage, time.Hour)
			timeline, speed := measure(t, mission, folder)
			assert.Contains(t, timeline, "3599.000  Drive halted")
			assert.GreaterOrEqual(t, speed, 1000.0)
			if storage == "mcap" {
				recorded := filepath.Join(t.TempDir(), "recorded")
				require.NoError(t, exec.Command(binary, "replay", mission, folder, "--record", recorded).Run())
				size, err := exec.Command("du", "-sm", recorded).Output()
				require.NoError(t, err)
				t.Logf("its recording, of %s MiB:", strings.Fields(string(size))[0])
				measure(t, recorded)
			}
		})
	}
}
