//go:build cgo && linux

package guarantees_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

const (
	sigstop, sigcont = syscall.SIGSTOP, syscall.SIGCONT
	// pastDenial is longer than a guardian needs to count an unknown goal as ended.
	pastDenial = 3 * time.Second
)

func TestKilledExecutivesGoalIsCancelled(t *testing.T) {
	t.Parallel()
	s := newScene(t).start()
	require.NoError(t, syscall.Kill(-s.executive.Pid, syscall.SIGKILL))
	s.awaitCancel()
	awaitGone(t, s.guardian)
}

func TestGoalAcceptedLongAfterTheExecutiveDiedIsCancelled(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.executive = s.Run(s.mission)
	s.goal, s.guardian = harness.Next(t, s.server.Goals, "a goal"), guardianOf(t, s.executive.Pid, 0)
	require.NoError(t, s.executive.Kill())
	s.executive.Exit()
	s.Do(func() error {
		s.Node.After(pastDenial, func() { _ = s.goal.Accept() }) // A failure shows as a missing cancel.
		return nil
	})
	s.awaitCancel()
	awaitGone(t, s.guardian)
}

func TestFrozenExecutivesGoalIsCancelledAndItsThawIsAFault(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.mission = s.Mission(driveBinding, `<RetryUntilSuccessful num_attempts="5"><Drive/></RetryUntilSuccessful>`)
	s = s.start("--freeze-timeout=3s")
	require.NoError(t, s.executive.Signal(sigstop))
	s.awaitCancel()
	require.NoError(t, s.executive.Signal(sigcont))
	require.Equal(t, 1, s.executive.Exit())
	require.Contains(t, s.executive.Stderr.String(), "the executive froze")
	require.Empty(t, s.server.Goals, "the thawed tree carried on")
}

func TestNextStartCancelsBeforeAnyGoal(t *testing.T) {
	t.Parallel()
	old := newScene(t).start()
	old.killBoth()
	require.Contains(t, old.journal(), old.goal.ID.String()+" /drive")
	old.Run(old.mission)
	harness.Next(t, old.server.Goals, "the next run's goal")
	require.Equal(t, ros.GoalCanceled, old.status())
}

func TestDeadOrFrozenGuardianIsReplaced(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, sigstop} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			s := newScene(t).start()
			require.NoError(t, s.guardian.Signal(signal))
			second := guardianOf(t, s.executive.Pid, s.guardian.Pid)
			// By the time it has sockets, it has long had its orders.
			eventually(t, "the guardian to join the graph", func() bool { return descriptors(t, second.Pid) > 12 })
			require.Equal(t, ros.GoalExecuting, s.status())
			require.NoError(t, s.executive.Kill())
			s.awaitCancel()
		})
	}
}

func TestGuardianGivesUpAGoalThatARestartedServerLacks(t *testing.T) {
	t.Parallel()
	s := newScene(t).start("--freeze-timeout=3s")
	require.NoError(t, s.executive.Signal(sigstop))
	// The guardian is left with a list in which the goal still runs.
	s.Do(s.server.Close)
	s.Server("drive")
	s.executive.Stderr.Await("goal " + s.goal.ID.String() + " counts as ended")
}

func TestCtrlCLeavesNoProcessAndAnEmptyJournal(t *testing.T) {
	t.Parallel()
	s := newScene(t).start()
	// A service manager signals the guardian too.
	require.NoError(t, s.guardian.Signal(syscall.SIGTERM))
	require.NoError(t, syscall.Kill(-s.executive.Pid, syscall.SIGINT))
	s.awaitCancel()
	require.Zero(t, s.executive.Exit())
	require.ErrorIs(t, s.guardian.Signal(syscall.Signal(0)), os.ErrProcessDone)
	require.NotContains(t, s.executive.Stderr.String(), "guardian")
	require.NotContains(t, s.journal(), "/drive")
}

func TestTwoExecutivesLeaveEachOtherAlone(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"espalier", "other"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first := newScene(t).start()
			second := first.start("--ros-args", "-r", "__node:="+name)
			second.killBoth()
			third := first.start("--ros-args", "-r", "__node:="+name)
			second.awaitCancel()
			require.NoError(t, third.executive.Kill())
			third.awaitCancel()
			awaitGone(t, third.guardian)
			require.Equal(t, ros.GoalExecuting, first.status())
		})
	}
}

func TestJournalServesOnAFullDisk(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	disk := filepath.Dir(s.Write("espalier/unused", ""))
	if err := unix.Mount("tmpfs", disk, "tmpfs", 0, "size=64k"); err != nil {
		t.Skip("cannot mount a small disk: ", err)
	}
	t.Cleanup(func() { require.NoError(t, unix.Unmount(disk, unix.MNT_DETACH)) })
	first := s.start()
	first.killBoth()
	require.ErrorIs(t, os.WriteFile(filepath.Join(disk, "filler"), make([]byte, 1<<20), 0o644), syscall.ENOSPC)
	second := s.start()
	first.awaitCancel()
	require.Contains(t, s.journal(), second.goal.ID.String())
}

func TestGuardianServesWhenTheJournalCannotBeWritten(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.mission = s.Mission(driveBinding, "<Sequence><Drive/><Drive/></Sequence>")
	s = s.start()
	require.NoError(t, unix.Prlimit(s.executive.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{}, nil))
	s.Do(func() error { return s.goal.Finish(ros.GoalSucceeded, nil) })
	s.goal = s.Accept(s.server)
	s.executive.Stderr.Await("cannot write the goal journal")
	require.NoError(t, s.executive.Kill())
	s.awaitCancel()
}

func TestGuardianServesWithAnUnwritableHome(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	underAFile := func(cmd *exec.Cmd) { cmd.Env = append(cmd.Env, "ROS_HOME="+s.mission) }
	s = s.adopt(s.StartWith(underAFile, "run", s.mission, "--loopback", "--freeze-timeout=1m"))
	s.executive.Stderr.Await("set ROS_HOME to a writable folder")
	require.NoError(t, s.executive.Kill())
	s.awaitCancel()
}

func TestFreezeTimeoutIsChecked(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for _, timeout := range []string{"-1s", "0", "5ms"} {
		p := s.Run(s.mission, "--freeze-timeout="+timeout)
		require.Equal(t, 2, p.Exit())
		require.Regexp(t, "freeze.timeout", p.Stderr.String())
	}
}

func TestServiceAsGuardIsReportedThoughNoGoalLeaves(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Do(func() error {
		trigger, err := s.Node.Config().Types.Service("std_srvs/srv/Trigger")
		if err == nil {
			_, err = s.Node.Server("ask", trigger, func(r ros.Request) { _ = r.Reply(trigger.Response.Zero()) }) // The leaf would time out.
		}
		return err
	})
	bindings := driveBinding + "services:\n  Ask: {service: ask, type: std_srvs/srv/Trigger, server_timeout: 1m, reply_timeout: 1m}\n"
	p := s.Run(s.Mission(bindings, "<ReactiveSequence><Ask/><Drive/></ReactiveSequence>"))
	p.Stderr.Await("Drive is flapping")
	require.NoError(t, p.Signal(syscall.SIGINT))
	p.Exit()
}
