//go:build cgo && linux

package guarantees_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

// newLateScene has a mission that first learns the name of its action, and that of its guard's topic, in a tick.
func newLateScene(t *testing.T) (*scene, *harness.Topic) {
	s := newScene(t)
	s.mission = s.Mission(`
conditions:
  Guard: {topic: "{server}_allowed", type: std_msgs/msg/Bool, when: data, qos: latched}
actions:
  Drive:
    {action: "{server}", type: nav2_msgs/action/NavigateToPose,
     server_timeout: 1m, accept_timeout: 1m, cancel_timeout: 1m}
`, `<Sequence><Script code="server := 'dr' + 'ive'"/><ReactiveSequence><Guard/><Drive/></ReactiveSequence></Sequence>`)
	guard := s.Topic("drive_allowed", ros.QoS{Reliable: true, TransientLocal: true, Depth: 1})
	guard.Once(true)
	return s, guard
}

func TestGoalToALateNameIsJournalledAndCancelledAfterAKill(t *testing.T) {
	t.Parallel()
	s, _ := newLateScene(t)
	s = s.start()
	require.Contains(t, s.journal(), s.goal.ID.String()+" /drive")
	require.NoError(t, syscall.Kill(-s.executive.Pid, syscall.SIGKILL))
	s.awaitCancel()
	awaitGone(t, s.guardian)
}

func TestGuardOnALateNameCancelsAndItsRecordingReplays(t *testing.T) {
	t.Parallel()
	s, guard := newLateScene(t)
	s = s.start("--record", "run")
	guard.Once(false)
	s.awaitCancel()
	require.Equal(t, 1, s.executive.Exit())
	replay := s.Start("replay", "run")
	replay.Exit()
	require.Contains(t, replay.Stdout.String(), "Repeated the recorded run tick for tick")
}
