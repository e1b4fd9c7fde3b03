//go:build cgo

package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

func TestTheExampleProgramWorksWithItsOwnNodes(t *testing.T) {
	t.Parallel()
	example, err := filepath.Abs("../examples/custom-node")
	require.NoError(t, err)
	binary, mission := filepath.Join(t.TempDir(), "lanes"), example+"/mission/mission.yaml"
	output, err := exec.Command("go", "-C", example, "build", "-o", binary, ".").CombinedOutput()
	require.NoError(t, err, "after a change to go.mod, run go mod tidy in the example too:\n%s", output)
	lanes := func(w *harness.World, args ...string) *harness.Process {
		return w.StartWith(func(cmd *exec.Cmd) { cmd.Path, cmd.Args[0] = binary, binary }, args...)
	}
	// drive runs the mission until it has a goal, and then kills the program.
	drive := func(t *testing.T, w *harness.World, server *harness.Server, program *harness.Process) {
		w.Topic("emergency_stop", ros.QoS{Reliable: true, TransientLocal: true, Depth: 1}).Once(false)
		goal := w.Accept(server)
		assert.InDelta(t, 0.5, goal.Goal.Float("pose.pose.position.y"), 1e-9)
		require.NoError(t, program.Kill())
		assert.Same(t, goal, harness.Next(t, server.Cancels, "the guardian's cancel"))
	}
	run := []string{"run", mission, "--loopback", "--freeze-timeout=1m"}

	t.Run("offline", func(t *testing.T) {
		w := harness.NewWorld(t)
		assert.Zero(t, lanes(w, "check", "--strict", example+"/mission").Exit())
		assert.Zero(t, lanes(w, "test", example+"/mission").Exit())
		assert.Zero(t, lanes(w, "verify", mission).Exit())
		assert.NoFileExists(t, filepath.Join(w.Folder, "lane-done"), "a task ran offline")
		missing := lanes(w, "verify", "missing.yaml", "--nonsense")
		assert.Equal(t, 2, missing.Exit())
		assert.Contains(t, missing.Stderr.String(), "see 'lanes verify --help'")
	})
	t.Run("halted, recorded and replayed", func(t *testing.T) {
		w := harness.NewWorld(t)
		server, done := w.Server("navigate_to_pose"), filepath.Join(w.Folder, "lane-done")
		stop := w.Topic("emergency_stop", ros.QoS{Reliable: true, TransientLocal: true, Depth: 1})
		program := lanes(w, append(run, "--record", "recorded")...)
		stop.Once(false)
		first := w.Accept(server)
		stop.Once(true)
		assert.Same(t, first, harness.Next(t, server.Cancels, "the cancel"))
		stop.Once(false)
		second := w.Accept(server)
		w.Do(func() error { return second.Finish(ros.GoalSucceeded, nil) })
		require.Zero(t, program.Exit())
		require.NoError(t, os.Remove(done), "the task did not run")

		replay := lanes(w, "replay", "recorded")
		assert.Zero(t, replay.Exit())
		assert.Contains(t, replay.Stdout.String(), "MarkDone: mark_done answered")
		assert.NoFileExists(t, done, "a task ran in a replay")
	})
	t.Run("once", func(t *testing.T) {
		w := harness.NewWorld(t)
		drive(t, w, w.Server("navigate_to_pose"), lanes(w, run...))
	})
	t.Run("managed", func(t *testing.T) {
		w := harness.NewWorld(t)
		managed := append(run, "--managed", "--ros-args", "-p", "autostart:=true", "-p", "run_on_activate:=true")
		drive(t, w, w.Server("navigate_to_pose"), lanes(w, managed...))
	})
	t.Run("navigator", func(t *testing.T) {
		w := harness.NewWorld(t)
		mission := w.Mission("", `<LaneCenter lane="1" y="{y}"/>`)
		navigator := lanes(w, "run", mission, "--loopback", "--navigator", "--ros-args", "-p", "autostart:=true")
		navigator.Stderr.Await("active")
	})
}
