package commands

import (
	"strings"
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

func TestADistributionThatIsNotBuiltInIsNamed(t *testing.T) {
	for distro, want := range map[string]string{"makoa": "using Lyrical's", "iron": "using Jazzy's", "kilted": "", "": ""} {
		t.Setenv("ROS_DISTRO", distro)
		var model, stderr strings.Builder
		args := []string{"model", "../../config/missions/nav2.yaml"}
		assert.Zero(t, Program{Name: "espalier"}.Execute(t.Context(), args, &model, &stderr))
		assert.Contains(t, stderr.String(), want)
		assert.Equal(t, want == "", stderr.Len() == 0, distro)
	}
}
