package test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/internal/demo"
)

func TestEachDemoHasALaunchFileWithItsMissionAndWorld(t *testing.T) {
	require.NotEmpty(t, demo.All())
	for _, d := range demo.All() {
		text, err := os.ReadFile("../launch/" + d.Name + ".launch.py")
		require.NoError(t, err)
		assert.Contains(t, string(text), fmt.Sprintf("'config/missions/%s.yaml'", d.Mission))
		assert.Contains(t, string(text), fmt.Sprintf("'config/worlds/%s.yaml'", d.World))
	}
}
