//go:build soak && linux

package host_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSoakAnHourOfFeedbackWritesUnderTenMegabytes(t *testing.T) {
	const blockSize = 512
	var before, after syscall.Rusage
	require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &before))
	counted := driveWithFeedback(t, time.Hour)
	require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
	written := int(after.Oublock-before.Oublock) * blockSize
	t.Logf("%d bytes by our count, and %d by the kernel's", counted, written)
	assert.Less(t, max(counted, written), 10_000_000)
}
