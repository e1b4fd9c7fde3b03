// Package projects_test runs the trees of public projects, with their XML unchanged and no node in Go.
package projects_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/bridge/scenariotest"
)

// corpus holds the trees. They are not ours to copy.
const corpus = "../../../shared/trees/wild/"

// published has the start of the SHA-256 of each file, as its project has it.
var published = map[string]string{
	"husarion-ugv/safety.xml":             "21e33d679c456d9c",
	"husarion-docking/docking.xml":        "43dc23e932df64e3",
	"turtlebot3-demos/tree_queue.xml":     "8a98de9d5c7ff069",
	"turtlebot3-demos/tree_naive.xml":     "333eaedf01945f80",
	"turtlebot3-demos/nav_tree_queue.xml": "202286f15f43de51",
	"openmower-next/behavior_tree.xml":    "19ce244181588550",
}

func TestPublicTreesRunUnchanged(t *testing.T) {
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("there is no " + corpus)
	}
	t.Setenv("AMENT_PREFIX_PATH", "")
	for name, sum := range published {
		text, err := os.ReadFile(corpus + name)
		require.NoError(t, err)
		require.Equal(t, sum, fmt.Sprintf("%.8x", sha256.Sum256(text)), name)
	}
	scenariotest.Run(t, bridge.ScenarioOptions{}, ".")
}
