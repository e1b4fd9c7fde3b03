//go:build soak && linux

package ros2

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The two navigators drive at the same time, each in a domain of its own, with the same servers and files.
func TestSoakFootprintBesideBtNavigator(t *testing.T) {
	env, _ := buildWorkspace(t)
	needNav2(t)
	forEachDDS(t, func(t *testing.T, rmw string) {
		a, b := newWorld(t, env, rmw), newWorld(t, env, rmw)
		stacks := []nav2Stack{a.startNav2("", "shuttle", a.theirNavigator()), b.startNav2("", "shuttle", b.ourNavigator())}
		for _, stack := range stacks {
			stack.client.await("driving")
		}
		theirs, ours := []int{stacks[0].launch.pidOf("bt_navigator")}, []int{stacks[1].launch.pidOf("espalier")}
		for _, pid := range b.processes() {
			if statField(t, pid, parentField) == ours[0] {
				ours = append(ours, pid)
			}
		}
		require.Len(t, ours, 2, "the navigator and its guardian")

		theirTime, ourTime := -cpuTime(t, theirs), -cpuTime(t, ours)
		var theirMemory, ourMemory float64
		for range 12 {
			time.Sleep(5 * time.Second)
			theirMemory, ourMemory = max(theirMemory, residentMiB(t, theirs)), max(ourMemory, residentMiB(t, ours))
		}
		theirTime, ourTime = theirTime+cpuTime(t, theirs), ourTime+cpuTime(t, ours)
		for _, stack := range stacks {
			require.Contains(t, stack.client.output(), "succeeded")
			require.NotContains(t, stack.client.output(), "aborted")
		}

		t.Logf("CPU time: bt_navigator %v, espalier %v, ratio %.2f", theirTime, ourTime, ourTime.Seconds()/theirTime.Seconds())
		t.Logf("memory: bt_navigator %.1f MiB, espalier %.1f MiB, ratio %.2f", theirMemory, ourMemory, ourMemory/theirMemory)
		t.Run("HalfTheCPUTime", func(t *testing.T) { assert.LessOrEqual(t, ourTime, theirTime/2) })
		t.Run("HalfTheMemory", func(t *testing.T) { assert.LessOrEqual(t, ourMemory, theirMemory/2) })
	})
}

// Fields of /proc/PID/stat, as proc(5) numbers them. Times are in hundredths of a second.
const parentField, userTimeField, systemTimeField = 4, 14, 15

func statField(t *testing.T, pid, number int) int {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	require.NoError(t, err)
	_, afterName, _ := strings.Cut(string(stat), ") ")
	value, err := strconv.Atoi(strings.Fields(afterName)[number-3])
	require.NoError(t, err)
	return value
}

func cpuTime(t *testing.T, pids []int) (total time.Duration) {
	for _, pid := range pids {
		total += time.Duration(statField(t, pid, userTimeField)+statField(t, pid, systemTimeField)) * 10 * time.Millisecond
	}
	return total
}

// residentMiB is the memory that processes have in use. Pages of a file that several of them map count once.
func residentMiB(t *testing.T, pids []int) float64 {
	total, shared := 0, map[string]int{}
	for _, pid := range pids {
		maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps", pid))
		require.NoError(t, err)
		var part string
		var resident, anonymous int
		for line := range strings.Lines(string(maps)) {
			switch fields := strings.Fields(line); {
			case !strings.HasSuffix(fields[0], ":"):
				part = strings.Join(fields[1:5], " ") // the permissions, offset, device and inode
			case fields[0] == "Rss:":
				resident, err = strconv.Atoi(fields[1])
			case fields[0] == "Anonymous:":
				anonymous, err = strconv.Atoi(fields[1])
				total += anonymous
				shared[part] = max(shared[part], resident-anonymous)
			}
			require.NoError(t, err)
		}
	}
	for _, kiB := range shared {
		total += kiB
	}
	return float64(total) / 1024
}
