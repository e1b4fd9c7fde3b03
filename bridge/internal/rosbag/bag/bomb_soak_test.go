//go:build soak

package bag_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/mcap"
)

// These bombs state no size, so each is followed up to its limit.
func TestSoakBombsOfUnknownSize(t *testing.T) {
	assertRefused(t, save(t, filepath.Join(t.TempDir(), "bomb.mcap.zstd"), bomb(mcap.Magic, 8, false)), "expand past the limit")
	for _, storage := range storages {
		assertRefused(t, bagOf(t, storage, bomb("", 8, false)), "a message on /a expands past the limit of 256 MiB")
	}
}

// The kernel's cap also covers SQLite's memory, which is outside Go's heap.
func TestSoakRefusalsFitUnderAMemoryCap(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector maps far more than the cap")
	}
	out, err := exec.CommandContext(t.Context(), "sh", "-c",
		`ulimit -d 204800 && exec "$0" -test.v -test.run '^Test(Bad|Cut|SoakBombs)'`, os.Args[0]).CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Contains(t, string(out), "--- PASS: TestSoakBombsOfUnknownSize")
}
