package scenario_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFixedTicksAreTheOnlyOnes(t *testing.T) {
	timeline, _ := run(t, guarded, closes+"duration: 2s\nticks: [100ms, 900ms]\n")
	require.Contains(t, timeline, "0.100  Go: goal 1 sent")
	require.Contains(t, timeline, "0.900  Go halted")

	_, err := load(guarded, "ticks: [2s, 1s]\n")
	require.ErrorContains(t, err, "this tick is not later than the one before")
}
