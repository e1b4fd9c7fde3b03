package commands

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMisspeltDistributionIsRefused(t *testing.T) {
	for _, name := range []string{"check", "model", "replay", "run", "sim", "test", "verify"} {
		code, _, stderr := commandLine(t, name, "--ros-distro", "humbel", "absent.yaml")
		assert.Equal(t, exitBadInput, code, name)
		assert.Contains(t, stderr, `"humbel" for "--ros-distro" flag: give one of`, name)
	}
	code, _, stderr := commandLine(t, "check", "--ros-distro", "Humble", "../../config/missions/door.yaml")
	assert.Zero(t, code, stderr)
}
