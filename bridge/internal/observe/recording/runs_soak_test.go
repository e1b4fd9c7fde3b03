//go:build soak

package recording_test

import (
	"testing"
	"time"
)

func TestSoakTwoHundredRestartsStayWithinOneLimit(t *testing.T) {
	const limit = 1 << 20
	most, left := restart(t, 200, limit, 20*time.Second)
	t.Logf("the folder never held more than %d of %d bytes, and the %d runs that are left replay", most, limit, left)
}
