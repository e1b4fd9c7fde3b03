//go:build cgo

package test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

func TestARecordingReplaysAfterSIGKILL(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	drive, folder := w.Server("drive"), filepath.Join(t.TempDir(), "run")
	w.Topic("door/open", ros.DefaultQoS()).Hold(true)
	run := w.Run(w.Mission(doorBindings, `<ReactiveSequence><IsDoorOpen/><Drive/></ReactiveSequence>`), "--no-guardian", "--record", folder)
	w.Accept(drive)
	require.Eventually(t, func() bool {
		var timeline strings.Builder
		// A read may meet a write that is half done.
		_, _ = bridge.Replay(t.Context(), "", folder, bridge.ReplayOptions{Timeline: &timeline})
		return strings.Contains(timeline.String(), "goal 1 accepted")
	}, time.Minute, 50*time.Millisecond)
	require.NoError(t, run.Signal(syscall.SIGKILL))
	require.Equal(t, -1, run.Exit())

	replay := w.Start("replay", folder)
	assert.Equal(t, 0, replay.Exit())
	assert.Contains(t, replay.Stdout.String(), "Drive: goal 1 accepted")
	assert.Contains(t, replay.Stdout.String(), "Repeated the recorded run tick for tick")
}
