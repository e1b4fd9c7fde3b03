//go:build soak && cgo

package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func runIn(t *testing.T, folder string, env []string, command ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = folder, env, &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s:\n%s%s", command, out, &stderr)
	return strings.TrimSpace(string(out))
}

// runsTheDemo uses an empty folder and a bare environment, so that nothing of the checkout or of ROS can help.
func runsTheDemo(t *testing.T, binary string) {
	home := t.TempDir()
	env := []string{"HOME=" + home, "TMPDIR=" + os.TempDir()}
	assert.Regexp(t, `^espalier version (v?\d+\.\d+\.\d+|\(devel\))`, runIn(t, home, env, binary, "--version"))
	assert.Contains(t, runIn(t, home, env, binary, "completion", "bash"), "__start_espalier")
	assert.Regexp(t, "(?s)mission ended: SUCCESS.*collisions: 0", runIn(t, home, env, binary, "demo"))
}

func TestSoakTheDemoRunsFromTheArchive(t *testing.T) {
	folder := t.TempDir()
	archive := runIn(t, "..", nil, "scripts/dist.sh", folder)
	runIn(t, folder, nil, "tar", "-xzf", archive)
	runsTheDemo(t, filepath.Join(strings.TrimSuffix(archive, ".tar.gz"), "bin/espalier"))
}

func TestSoakTheDemoRunsAfterGoInstallFromAGitURL(t *testing.T) {
	repository, err := filepath.Abs("..")
	require.NoError(t, err)
	if _, err := os.Stat(filepath.Join(repository, ".git")); err != nil {
		t.Skip("this is not a git checkout")
	}
	folder, bin := t.TempDir(), t.TempDir()
	runIn(t, folder, nil, "git", "clone", "--quiet", fmt.Sprint("file://", repository), "espalier")
	runIn(t, folder, append(os.Environ(), "GOBIN="+bin), "go", "-C", "espalier", "install", "./cmd/espalier")
	require.NoError(t, os.RemoveAll(filepath.Join(folder, "espalier")))
	runsTheDemo(t, filepath.Join(bin, "espalier"))
}
