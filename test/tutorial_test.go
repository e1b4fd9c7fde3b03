//go:build cgo

package test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

// The steps that need no robot are tested in internal/commands.
func TestTheTutorialsRobotStopsAndItsRecordingSaysWhy(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	page, err := os.ReadFile("../docs/tutorial.md")
	require.NoError(t, err)
	for _, file := range regexp.MustCompile("(?s)```\\w+\n((?:#|<!--) (\\S+).*?)```").FindAllSubmatch(page, -1) {
		w.Write(string(file[2]), string(file[1]))
	}
	// command gives the arguments of the page's command that starts so, and the lines shown below it.
	command := func(start string) (args, lines []string) {
		found := regexp.MustCompile(`(?m)^(?:\$ )?espalier (` + start + `.*)\n((?: .*\n)*)`).FindSubmatch(page)
		require.NotNil(t, found, start)
		return strings.Fields(string(found[1])), strings.Split(strings.TrimSpace(string(found[2])), "\n")
	}

	args, _ := command("sim")
	robot := w.Start(args...)
	args, _ = command("run")
	run := w.Start(append(args, "--freeze-timeout=1m")...)
	run.Stderr.Await("IsWayClear is false")
	for _, process := range []*harness.Process{run, robot} {
		require.NoError(t, process.Signal(syscall.SIGINT))
		require.Zero(t, process.Exit())
	}

	args, lines := command("replay")
	replay := w.Start(args...)
	require.Zero(t, replay.Exit())
	require.Len(t, lines, 4)
	// Times and distances vary. On a busy machine, the halt may be for a scan that came late.
	varying := regexp.MustCompile(`[\d.]+|is (false|unknown)`)
	for _, line := range lines {
		assert.Contains(t, varying.ReplaceAllString(replay.Stdout.String(), "_"),
			varying.ReplaceAllString(strings.TrimSpace(line), "_"))
	}

	args, _ = command("view")
	require.Zero(t, w.Start(args...).Exit())
	assert.FileExists(t, filepath.Join(w.Folder, "stop.html"))
}
