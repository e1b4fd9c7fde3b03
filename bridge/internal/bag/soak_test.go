//go:build soak

package bag_test

import (
	"os"
	"runtime"
	"runtime/metrics"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/bag"
	"github.com/espalier-bt/espalier/bridge/internal/bag/bagtest"
	"github.com/espalier-bt/espalier/msgs"
)

func cpuTime(t *testing.T) time.Duration {
	var usage syscall.Rusage
	require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// decodeAll opens a bag and decodes its messages. It reads the last field of
// each, which steps over all the others, and watches the live heap.
func decodeAll(t *testing.T, folder string, topics []string) (count int64, cpu time.Duration, peakHeap uint64) {
	runtime.GC()
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	before := cpuTime(t)
	r := open(t, folder)
	types := map[*bag.Topic]*msgs.Type{}
	for _, topic := range r.Topics {
		typ, err := topic.Resolve(msgs.Builtin(""))
		require.NoError(t, err)
		types[topic] = typ
	}
	for m, err := range r.Messages(bag.Query{Topics: topics}) {
		var decoded *msgs.Message
		if err == nil {
			decoded, err = types[m.Topic].Decode(m.Data)
		}
		if err != nil {
			t.Fatal(err)
		}
		last := decoded.At(len(decoded.Type().Fields) - 1)
		if m.Topic.Name == bagtest.GuardTopic && last != bagtest.GuardAt(time.Duration(m.Time-bagtest.Start)) {
			t.Fatalf("the guard is %v at %d", last, m.Time)
		}
		if count++; count%10_000 == 0 {
			metrics.Read(live)
			peakHeap = max(peakHeap, live[0].Value.Uint64())
		}
	}
	return count, cpuTime(t) - before, peakHeap
}

func TestSoakAnHourIsReadFiveTimesFasterThanRosbags(t *testing.T) {
	bagtest.NeedRosbags(t)
	for _, storage := range []string{"mcap", "sqlite3"} {
		t.Run(storage, func(t *testing.T) {
			hour, short := bagtest.SensorBag(t, storage, time.Hour), bagtest.SensorBag(t, storage, 6*time.Minute)
			info, err := os.Stat(open(t, hour).Files[0])
			require.NoError(t, err)
			require.Greater(t, info.Size(), int64(1e9))
			for _, topics := range [][]string{nil, {bagtest.GuardTopic}} {
				flags := []string{"--count-only"}
				for _, name := range topics {
					flags = append(flags, "--topic", name)
				}
				_, _, shortHeap := decodeAll(t, short, topics)
				count, cpu, heap := decodeAll(t, hour, topics)
				peer := bagtest.Rosbags(t, hour, flags...)
				ratio := peer.CPUSeconds / cpu.Seconds()
				t.Logf("%d MB, topics %v: %d messages in %.2f s of CPU; rosbags %.2f s (%.1f times); live heap %.1f MiB, and %.1f MiB for a tenth",
					info.Size()/1e6, topics, count, cpu.Seconds(), peer.CPUSeconds, ratio, float64(heap)/(1<<20), float64(shortHeap)/(1<<20))
				assert.Equal(t, peer.MessageCount, count)
				assert.GreaterOrEqual(t, ratio, 5.0)
				assert.Less(t, heap, shortHeap+8<<20)
			}
		})
	}
}
