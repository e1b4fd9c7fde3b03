//go:build soak

package campaign

import (
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func setting(t *testing.T, name string, fallback uint64) uint64 {
	text, isSet := os.LookupEnv(name)
	if !isSet {
		return fallback
	}
	n, err := strconv.ParseUint(text, 10, 64)
	require.NoError(t, err, name)
	return n
}

func seeds(t *testing.T) (first, count uint64) {
	return setting(t, "ESPALIER_FIRST_SEED", 0), setting(t, "ESPALIER_MISSIONS", 10_000)
}

func TestSoakNoRandomRunBreaksAProof(t *testing.T) {
	first, count := seeds(t)
	campaign(t, first, count)
}

func TestSoakNoRandomRunWithRestartsBreaksAProof(t *testing.T) {
	first, count := seeds(t)
	campaignOf(t, growRestartable, first, count/4)
}

func TestSoakARestartAtEachStepGoesOnAsAPauseDoes(t *testing.T) {
	first, count := seeds(t)
	compareRestartsWithPauses(t, first, count)
}

func TestSoakATickThatIsSparedWouldChangeNothing(t *testing.T) {
	first, count := seeds(t)
	checkRestOfRandomMissions(t, first, count)
	checkRestOfShippedMissions(t, 300)
}
