//go:build cgo && linux && makerelease

package release_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

var newRelease = flag.String("release", "", "the name of the folder to make under testdata")

// TestMakeData writes a release's test data. Run it at that release's commit.
func TestMakeData(t *testing.T) {
	require.NotEmpty(t, *newRelease, "give -release NAME")
	folder, err := filepath.Abs(filepath.Join("testdata", *newRelease))
	require.NoError(t, err)
	for _, shipped := range []string{"config/missions", "config/trees", "config/worlds", "test/scenarios"} {
		require.NoError(t, os.CopyFS(filepath.Join(folder, shipped), os.DirFS("../../"+shipped)))
	}
	require.NoError(t, os.CopyFS(filepath.Join(folder, "inputs"), os.DirFS("inputs")))
	// Every path is relative to the folder, so that none of this machine's is recorded.
	t.Chdir(folder)
	require.NoError(t, os.Mkdir("recordings", 0o755))

	t.Run("live", func(t *testing.T) {
		for name, run := range liveRuns {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				run(maker{harness.NewWorld(t), "recordings/" + name})
			})
		}
	})

	runCommand(t, 0, "init", "starter")
	require.NoError(t, os.RemoveAll("starter/schemas"))
	runCommand(t, 1, "verify", "config/missions/door-hazard.yaml", "--save", "counterexample.yaml")
	// Only a scenario that fails is recorded, so those in inputs expect a result that they do not get.
	runCommand(t, 1, "test", "counterexample.yaml", "inputs/scenarios", "--record", "recordings")
	require.NoError(t, os.RemoveAll("inputs"))

	var replays strings.Builder
	recordings, err := os.ReadDir("recordings")
	require.NoError(t, err)
	for _, recording := range recordings {
		cmd := exec.Command(harness.Binary(), "replay", "recordings/"+recording.Name())
		output, _ := cmd.Output() // The exit code is part of the data.
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		fmt.Fprintf(&replays, "%s\t%d\t%s\n", recording.Name(), cmd.ProcessState.ExitCode(), lines[len(lines)-1])
	}
	require.NoError(t, os.WriteFile("replays.tsv", []byte(replays.String()), 0o644))
	require.NoError(t, os.WriteFile("flags.txt", []byte(strings.Join(commandsAndFlags(t), "\n")+"\n"), 0o644))
}

func runCommand(t *testing.T, code int, args ...string) {
	cmd := exec.Command(harness.Binary(), args...)
	output, _ := cmd.CombinedOutput() // The exit code tells all.
	require.Equal(t, code, cmd.ProcessState.ExitCode(), "%s", output)
}

// saveJournal copies the journal while the executive is stopped with a goal out.
func saveJournal(m maker, executive *harness.Process) {
	require.NoError(m.T, executive.Signal(syscall.SIGSTOP))
	text, err := os.ReadFile(journalPath(m.World))
	require.NoError(m.T, err)
	require.NoError(m.T, os.WriteFile("espalier.0.journal", text, 0o644))
	require.NoError(m.T, executive.Signal(syscall.SIGCONT))
}
