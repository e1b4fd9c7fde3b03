//go:build soak

package executive_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/internal/bench"
)

func TestSoakAwkwardInputsTakeUnderASecondAndAGibibyte(t *testing.T) {
	var scripts strings.Builder
	for i := range 60 {
		scripts.WriteString(script(fmt.Sprint(i, strings.Repeat(";1+1", 60_000))))
	}
	for _, input := range append(awkwardInputs(),
		awkward{"249,000 timers", sequenceOf(249_000, `<Sleep msec="10"/>`), ""},
		awkward{"4 million elements", sequenceOf(4_000_000, "<a/>"), "more than 500000 elements"},
		awkward{"14 MB of scripts", sequenceOf(1, scripts.String()), "more than 2000000 terms"},
		awkward{"an error in a tree called 30,000 times", chain(15, 2, `<SubTree ID="Nope"/>`), "there is no tree"},
	) {
		t.Run(input.name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			took, err := bench.Time(func() error { input.check(t); return nil })
			require.NoError(t, err)
			runtime.ReadMemStats(&after)
			allocated := after.TotalAlloc - before.TotalAlloc
			t.Logf("%v, %d MiB allocated", took, allocated>>20)
			assert.Less(t, took, time.Second)
			assert.Less(t, allocated, uint64(1<<30))
		})
	}
}
