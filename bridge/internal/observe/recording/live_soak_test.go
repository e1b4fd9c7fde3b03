//go:build soak

package recording_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

func TestSoak100LiveRunsWithFaultsReplayToTheSameEffects(t *testing.T) {
	seen := checkLiveRuns(t, 100)
	t.Logf("goals: %d sent, %d succeeded, %d halted, %d failed, %d given up as ended",
		seen[core.GoalSent], seen[core.GoalSucceeded], seen[core.GoalHalted], seen[core.LeafFailed], seen[core.GoalWatched])
	assert.Positive(t, seen[core.GoalWatched])
}
