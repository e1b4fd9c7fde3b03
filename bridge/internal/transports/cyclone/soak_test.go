//go:build soak && cgo && linux

package cyclone_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/transport"
)

func residentMiB() int {
	var size, pages int
	must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &size, &pages))
	return pages * os.Getpagesize() >> 20
}

// The reader spins once a second, so nearly everything is overwritten.
func TestSoakFloodKeepsMemoryBounded(t *testing.T) {
	for _, c := range []struct{ size, hertz, limitMiB int }{{8, 10_000, 16}, {1 << 20, 100, 256}} {
		t.Run(fmt.Sprintf("%dB at %dHz", c.size, c.hertz), func(t *testing.T) {
			domain, typ := reserve(t), transport.MessageType{Name: "a/msg/B"}
			talker, listener := open(t, domain, "talker", ""), open(t, domain, "listener", "")
			delivered, lost, matched := 0, 0, 0
			must(listener.Subscription("/x", typ, transport.QoS{Reliable: true, Depth: 100}, transport.SubscriptionHandler{
				Sample:  func([]byte, transport.Origin) { delivered++ },
				Lost:    func(samples int) { lost += samples },
				Matched: func(publishers int) { matched = publishers },
			}))
			publisher := must(talker.Publisher("/x", typ, transport.QoS{Reliable: true, Depth: 10}))
			until(t, "the match", func() bool { return matched == 1 && publisher.Subscribers() == 1 }, listener)

			payload, start, before, peak := make([]byte, c.size), time.Now(), residentMiB(), 0
			total := 10 * c.hertz
			for sent := 1; sent <= total; sent++ {
				require.NoError(t, publisher.Publish(payload))
				time.Sleep(time.Until(start.Add(time.Duration(sent) * time.Second / time.Duration(c.hertz))))
				if sent%c.hertz == 0 {
					require.NoError(t, listener.Spin(0))
					peak = max(peak, residentMiB())
				}
			}
			t.Logf("sent %d, delivered %d, lost %d, resident memory grew by %d MiB", total, delivered, lost, peak-before)
			assert.Less(t, peak-before, c.limitMiB)
			assert.Positive(t, delivered)
			assert.LessOrEqual(t, delivered+lost, total)
		})
	}
}
