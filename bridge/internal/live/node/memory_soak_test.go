//go:build soak

package node_test

import (
	"cmp"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSoakAWeekKeepsMemoryFlat(t *testing.T) {
	count, err := strconv.Atoi(cmp.Or(os.Getenv("ESPALIER_DAYS"), "7"))
	require.NoError(t, err)
	days := heapsAfter(t, count, 24*time.Hour, 5*time.Minute)
	for _, day := range days[1:] {
		assert.Less(t, day.HeapAlloc, days[0].HeapAlloc+512<<10)
		assert.Less(t, day.HeapObjects, days[0].HeapObjects+1000)
	}
}
