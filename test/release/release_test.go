//go:build cgo && linux

// Package release_test opens the files of each earlier release with today's binary, as a user would.
package release_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// eachRelease runs a test on the folder of each release.
func eachRelease(t *testing.T, test func(t *testing.T, release string)) {
	t.Parallel()
	for _, folder := range glob(t, "testdata/*") {
		release, err := filepath.Abs(folder)
		require.NoError(t, err)
		t.Run(filepath.Base(folder), func(t *testing.T) { test(t, release) })
	}
}

func glob(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths, pattern)
	return paths
}

func lines(t *testing.T, path string) []string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

// espalier runs a command in a folder, checks its exit code, and returns all that it printed.
func espalier(t *testing.T, folder string, code int, args ...string) string {
	t.Helper()
	cmd := exec.Command(harness.Binary(), args...)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), "ROS_DISTRO=", "AMENT_PREFIX_PATH=")
	output, _ := cmd.CombinedOutput() // The exit code tells all.
	require.Equal(t, code, cmd.ProcessState.ExitCode(), "espalier %s\n%s", strings.Join(args, " "), output)
	return string(output)
}

func journalPath(w *harness.World) string {
	return fmt.Sprintf("%s/espalier/journal/domain-%d/espalier.0.journal", w.Folder, w.Domain)
}

func TestRecordingsReplayAndExportAsTheyDid(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		replays := lines(t, release+"/replays.tsv")
		require.Len(t, glob(t, release+"/recordings/*"), len(replays))
		for _, line := range replays {
			name, rest, _ := strings.Cut(line, "\t")
			code, summary, _ := strings.Cut(rest, "\t")
			t.Run(name, func(t *testing.T) {
				// An empty folder shows that a recording needs no other file.
				folder, recording := t.TempDir(), release+"/recordings/"+name
				assert.Contains(t, espalier(t, folder, int(code[0]-'0'), "replay", recording), summary)
				espalier(t, folder, 0, "view", recording, "--export", "run.html")
				assert.FileExists(t, folder+"/run.html")
			})
		}
	})
}

// Each file starts from a snapshot, which a replay of the whole folder would pass over.
func TestEachFileOfARecordingReplaysAlone(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		for _, file := range glob(t, release+"/recordings/nav2/*.mcap") {
			assert.Contains(t, espalier(t, t.TempDir(), 0, "replay", file), "tick for tick")
		}
	})
}

func TestShippedMissionsPassTheirScenarios(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		espalier(t, release, 0, "check", "config/missions")
		espalier(t, release, 0, "test", "test/scenarios")
		espalier(t, release, 0, "verify", "config/missions/door.yaml")
	})
}

func TestShippedWorldsLoad(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		w := harness.NewWorld(t)
		for _, world := range glob(t, release+"/config/worlds/*") {
			sim := w.Start("sim", world, "--loopback", "--json")
			sim.Stdout.Await(`"type":"ready"`)
			require.NoError(t, sim.Signal(syscall.SIGINT))
			assert.Zero(t, sim.Exit())
		}
	})
}

func TestTheCounterexampleBreaksOnlyTheFaultyMission(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		assert.Contains(t, espalier(t, release, 1, "test", "counterexample.yaml"), "IsDoorOpen")
		espalier(t, release, 0, "test", "counterexample.yaml", "--mission", "config/missions/door.yaml")
		espalier(t, release, 0, "view", "counterexample.yaml", "--export", t.TempDir()+"/run.html")
	})
}

func TestTheStarterIsCheckedTestedAndProved(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		espalier(t, release+"/starter", 0, "check", ".")
		espalier(t, release+"/starter", 0, "test", ".")
		espalier(t, release+"/starter", 0, "verify", "mission.yaml")
	})
}

func TestTheJournalsGoalIsCancelledAtTheNextStart(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		w := harness.NewWorld(t)
		journal := lines(t, release+"/espalier.0.journal")
		id := uuid.MustParse(strings.Fields(journal[1])[1])
		server := w.Server("navigate_to_pose")
		sendGoal(w, "navigate_to_pose", id)
		left := w.Accept(server)

		text, err := os.ReadFile(release + "/espalier.0.journal")
		require.NoError(t, err)
		w.Write(strings.TrimPrefix(journalPath(w), w.Folder), string(text))
		w.Run(w.Mission("", `<Sleep msec="600000"/>`))
		assert.Same(t, left, harness.Next(t, server.Cancels, "the cancel of the journal's goal"))
	})
}

// sendGoal stands for the executive that wrote the journal.
func sendGoal(w *harness.World, name string, id ros.GoalID) {
	w.Do(func() error {
		action, err := w.Node.Config().Types.Action("nav2_msgs/action/NavigateToPose")
		if err != nil {
			return err
		}
		var client *ros.ActionClient
		client, err = w.Node.ActionClient(name, action, ros.ActionHandler{Ready: func(ready bool) {
			if ready {
				assert.NoError(w.T, client.SendGoal(id, action.Goal.Zero()))
			}
		}})
		return err
	})
}
