//go:build cgo && linux

package guarantees_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/espalier-bt/espalier/bridge/ros"
)

const executivePriority, guardianPriority = 40, 41

func needRealtime(t *testing.T) {
	if output, err := exec.Command("chrt", "--rr", strconv.Itoa(guardianPriority), "true").CombinedOutput(); err != nil {
		t.Skipf("real-time priority is not to be had here: %v %s", err, output)
	}
}

// priorities gives the distinct real-time priorities of a process's threads, where 0 is normal.
func priorities(pid int) (all []int) {
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if attributes, err := unix.SchedGetAttr(id, 0); err == nil {
			all = append(all, int(attributes.Priority))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func TestRealtimeReachesEveryThreadOfBothProcesses(t *testing.T) {
	t.Parallel()
	needRealtime(t)
	s := newScene(t).start("--ros-args", "-p", "realtime:=true")
	assert.Equal(t, []int{executivePriority}, priorities(s.executive.Pid))
	assert.Equal(t, []int{guardianPriority}, priorities(s.guardian.Pid))
	require.NoError(t, s.executive.Kill())
	s.awaitCancel()
}

func TestRefusedRealtimeIsExplainedAndTheMissionRuns(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	withoutTheRight := func(cmd *exec.Cmd) {
		prefix := []string{"prlimit", "--rtprio=0"}
		if os.Getuid() == 0 {
			prefix = append(prefix, "setpriv", "--bounding-set=-sys_nice", "--inh-caps=-sys_nice")
		}
		cmd.Args = append(prefix, cmd.Args...)
		cmd.Path, cmd.Err = exec.LookPath(prefix[0])
	}
	s = s.adopt(s.StartWith(withoutTheRight, "run", s.mission, "--loopback", "--freeze-timeout=1m", "--realtime"))
	s.executive.Stderr.Await("real-time priority 40 was refused")
	s.executive.Stderr.Await("LimitRTPRIO=41")
	assert.Equal(t, []int{0}, priorities(s.executive.Pid))
	s.Do(func() error { return s.goal.Finish(ros.GoalSucceeded, nil) })
	assert.Zero(t, s.executive.Exit())
}

// runawayTree copies long strings, so that at 1,000 Hz the tick and the garbage collector never rest.
// It counts its ticks, since the node would sleep through ticks that change nothing.
var runawayTree = `<Parallel><Script code="ticks := 0"/><Drive/><KeepRunningUntilFailure><Sequence><Script code="ticks += 1"/>` +
	strings.Repeat(`<Script code="s := 'x'`+strings.Repeat("; s += s", 15)+`"/>`, 300) +
	`</Sequence></KeepRunningUntilFailure></Parallel>`

func TestARunawayTreeLosesRealtimePriority(t *testing.T) {
	t.Parallel()
	needRealtime(t)
	s := newScene(t)
	s.mission = s.Mission("tick_rate: 1000\n"+driveBinding, runawayTree)
	s = s.start("--realtime")
	s.executive.Stderr.Await("giving up real-time priority")
	assert.Equal(t, []int{0}, priorities(s.executive.Pid))
	assert.Equal(t, []int{guardianPriority}, priorities(s.guardian.Pid))
	require.NoError(t, s.executive.Signal(syscall.SIGINT))
	s.awaitCancel()
}
