package test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/config"
	"github.com/espalier-bt/espalier/internal/demo"
)

func TestEachShippedMissionHasALaunchFileWithItsDemosWorld(t *testing.T) {
	missions, err := fs.Glob(config.Files, "missions/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, missions)
	for _, mission := range missions {
		name := strings.TrimSuffix(path.Base(mission), ".yaml")
		text, err := os.ReadFile("../launch/" + name + ".launch.py")
		require.NoError(t, err)
		d, err := demo.Find(name)
		require.NoError(t, err)
		assert.Contains(t, string(text), fmt.Sprintf("'config/%s'", mission))
		assert.Contains(t, string(text), fmt.Sprintf("'config/worlds/%s.yaml'", d.World))
	}
}
