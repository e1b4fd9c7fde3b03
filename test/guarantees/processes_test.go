//go:build cgo && linux

// Package guarantees_test kills, freezes and overloads the executive, over real DDS.
package guarantees_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

func TestMain(m *testing.M) {
	var domain int
	var name string
	_, err := fmt.Sscan(os.Getenv(speakerVariable), &domain, &name)
	if err == nil {
		speak(domain, name)
		return
	}
	harness.Main(m)
}

// The timeouts are long so that a busy machine fails no leaf.
const driveBinding = `actions:
  Drive: {action: drive, type: nav2_msgs/action/NavigateToPose, server_timeout: 1m, accept_timeout: 1m, cancel_timeout: 1m}
`

// scene is an executive with one accepted goal.
type scene struct {
	*harness.World
	server    *harness.Server
	mission   string
	executive *harness.Process
	guardian  *os.Process
	goal      *ros.ServerGoal
}

func newScene(t *testing.T) *scene {
	w := harness.NewWorld(t)
	return &scene{World: w, server: w.Server("drive"), mission: w.Mission(driveBinding, "<Drive/>")}
}

func (s *scene) start(args ...string) *scene { return s.adopt(s.Run(s.mission, args...)) }

func (s *scene) adopt(executive *harness.Process) *scene {
	next := *s
	next.executive, next.goal = executive, s.Accept(s.server)
	executive.Stderr.Await("goal 1 sent")
	next.guardian = guardianOf(s.T, executive.Pid, 0)
	return &next
}

func (s *scene) awaitCancel() {
	s.T.Helper()
	require.Equal(s.T, s.goal.ID, harness.Next(s.T, s.server.Cancels, "a cancel").ID)
}

func (s *scene) status() (status ros.GoalStatus) {
	s.Do(func() error {
		status = s.goal.Status()
		return nil
	})
	return status
}

// killBoth leaves neither process the time to cancel.
func (s *scene) killBoth() {
	require.NoError(s.T, s.executive.Signal(sigstop))
	eventually(s.T, "the executive to stop", func() bool { return stat(s.executive.Pid)[0] == "T" })
	require.NoError(s.T, s.guardian.Kill())
	awaitGone(s.T, s.guardian)
	require.NoError(s.T, s.executive.Kill())
	s.executive.Exit()
	require.Equal(s.T, ros.GoalExecuting, s.status())
}

func (s *scene) journal() string {
	files, err := filepath.Glob(filepath.Join(s.Folder, "espalier/journal/*/*.journal"))
	require.NoError(s.T, err)
	var all strings.Builder
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(s.T, err)
		all.Write(text)
	}
	return all.String()
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, harness.Patience, 10*time.Millisecond, "waiting for %s", what)
}

// stat gives the fields of /proc/PID/stat from the state on. A process that has gone is a zombie of nobody.
func stat(pid int) []string {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil || len(text) == 0 {
		return []string{"Z", "0"}
	}
	return strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
}

// guardianOf finds an executive's guardian, other than the one with the PID not.
func guardianOf(t testing.TB, executive, not int) (guardian *os.Process) {
	eventually(t, "a guardian", func() bool {
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			if pid, err := strconv.Atoi(entry.Name()); err == nil && pid != not && stat(pid)[1] == strconv.Itoa(executive) {
				if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); string(name) == "espalier-guardian\x00" {
					guardian, _ = os.FindProcess(pid)
				}
			}
		}
		return guardian != nil
	})
	t.Cleanup(func() { _ = guardian.Kill() }) // It has usually gone.
	return guardian
}

func awaitGone(t testing.TB, p *os.Process) {
	t.Helper()
	eventually(t, "a process to end", func() bool { return stat(p.Pid)[0] == "Z" })
}

func descriptors(t testing.TB, pid int) int {
	entries, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	require.NoError(t, err)
	return len(entries)
}
