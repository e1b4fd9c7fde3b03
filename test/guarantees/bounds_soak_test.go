//go:build soak && cgo && linux

package guarantees_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/test/internal/cpeer"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

func TestSoakGuardianCancelsInTime(t *testing.T) {
	for signal, bound := range map[syscall.Signal]time.Duration{syscall.SIGKILL: 100 * time.Millisecond, sigstop: time.Second} {
		var took []time.Duration
		for range 10 {
			t.Run(signal.String(), func(t *testing.T) {
				s := newScene(t)
				s = s.adopt(s.Start("run", s.mission, "--loopback"))
				time.Sleep(rand.N(100 * time.Millisecond))
				began := time.Now()
				require.NoError(t, s.executive.Signal(signal))
				s.awaitCancel()
				took = append(took, time.Since(began))
			})
		}
		t.Logf("%v to cancel: %v to %v", signal, slices.Min(took), slices.Max(took))
		assert.Less(t, slices.Max(took), bound)
	}
}

func TestSoakKilledServerFailsItsLeaf(t *testing.T) {
	w := harness.NewWorld(t)
	server := cpeer.Start(t, cpeer.NavigateServer, w.Domain, "/drive")
	p := w.Run(w.Mission(driveBinding, "<Drive/>"))
	server.Next()
	time.Sleep(time.Second)
	require.NoError(t, server.Kill())
	began := time.Now()
	p.Stderr.Await("server lost")
	t.Log("server lost after", time.Since(began))
	assert.Less(t, time.Since(began), 11*time.Second)
	assert.Equal(t, 1, p.Exit())
}

func TestSoakFrozenServerThawsAfterTheExit(t *testing.T) {
	w := harness.NewWorld(t)
	server := cpeer.Start(t, cpeer.NavigateServer, w.Domain, "/drive")
	bindings := "blackboard: {x: 1}\nactions:\n  Follow: {action: drive, type: nav2_msgs/action/NavigateToPose, replace: true, goal: {pose: {pose: {position: {x: \"{x}\"}}}}}\n"
	p := w.Run(w.Mission(bindings, `<Parallel><Follow/><Delay delay_msec="3000"><Script code="x := 2"/></Delay></Parallel>`))
	p.Stderr.Await("goal 1 sent")
	time.Sleep(time.Second)
	guardianOf(t, p.Pid, 0)
	require.NoError(t, server.Signal(sigstop))
	require.Equal(t, 1, p.Exit())
	require.Contains(t, p.Stderr.String(), "unconfirmed goals")
	require.NoError(t, server.Signal(sigcont))
	// The server's DDS drops the second goal if it reads of the executive's exit first. Its cancels must still go on.
	const enoughCancels = 6
	books, cancels := ledger{running: map[string]bool{}}, 0
	for len(books.running) > 0 || books.goals < 2 && cancels < enoughCancels {
		line := server.Next()
		books.note(line)
		if strings.HasPrefix(line, "cancel") && strings.Contains(line, "-000000000002 ") {
			cancels++
		}
	}
}

// ledger follows what the C server prints.
type ledger struct {
	goals   int
	running map[string]bool
}

func (l *ledger) note(line string) {
	if words := strings.Fields(line); words[0] == "goal" {
		l.goals, l.running[words[1]] = l.goals+1, true
	} else {
		delete(l.running, words[1])
	}
}
