//go:build soak

package bag_test

import (
	"math"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag/bagtest"
	"github.com/espalier-bt/espalier/msgs"
)

func cpuTime(t *testing.T) time.Duration {
	var usage syscall.Rusage
	require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// decodeAll opens a bag and decodes its messages. It reads the last field of
// each, which steps over all the others, and calls probe now and then.
func decodeAll(t *testing.T, folder string, q bag.Query, probe func()) (count int64, cpu time.Duration) {
	runtime.GC()
	before := cpuTime(t)
	r := open(t, folder)
	types := map[*bag.Topic]*msgs.Type{}
	for _, topic := range r.Topics {
		typ, err := topic.Resolve(msgs.Builtin(""))
		require.NoError(t, err)
		types[topic] = typ
	}
	for m, err := range r.Messages(q) {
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
		count++
		if count%10_000 == 0 {
			probe()
		}
	}
	return count, cpuTime(t) - before
}

func peakLiveHeap(t *testing.T, folder string) (mebibytes float64) {
	decodeAll(t, folder, bag.Query{}, func() {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		mebibytes = max(mebibytes, float64(stats.HeapAlloc)/(1<<20))
	})
	return mebibytes
}

// compare times a query beside rosbags, and returns how many times faster it is.
// Each side counts its best of three, taken in turns, since a busy machine slows even CPU time.
func compare(t *testing.T, folder string, topics ...string) float64 {
	flags := []string{"--count-only"}
	for _, name := range topics {
		flags = append(flags, "--topic", name)
	}
	ours, peer := math.Inf(1), math.Inf(1)
	for range 3 {
		report := bagtest.Rosbags(t, folder, flags...)
		count, cpu := decodeAll(t, folder, bag.Query{Topics: topics}, func() {})
		require.Equal(t, report.MessageCount, count)
		ours, peer = min(ours, cpu.Seconds()), min(peer, report.CPUSeconds)
	}
	t.Logf("topics %v: %.2f s of CPU, and rosbags %.2f s: %.1f times faster", topics, ours, peer, peer/ours)
	return peer / ours
}

func TestSoakAnHourIsReadFiveTimesFasterThanRosbags(t *testing.T) {
	bagtest.NeedRosbags(t)
	for _, storage := range storages {
		t.Run(storage, func(t *testing.T) {
			hour := bagtest.SensorBag(t, storage, time.Hour)
			info, err := os.Stat(open(t, hour).Files[0])
			require.NoError(t, err)
			require.Greater(t, info.Size(), int64(1e9))
			assert.GreaterOrEqual(t, compare(t, hour), 5.0)
			// Both sides spend this one in stepping over the other topics.
			assert.GreaterOrEqual(t, compare(t, hour, bagtest.GuardTopic), 2.0)
		})
	}
}

func TestSoakMemoryDoesNotGrowWithTheBag(t *testing.T) {
	for _, storage := range storages {
		t.Run(storage, func(t *testing.T) {
			short := peakLiveHeap(t, bagtest.SensorBag(t, storage, 6*time.Minute))
			long := peakLiveHeap(t, bagtest.SensorBag(t, storage, time.Hour))
			t.Logf("live heap: %.1f MiB for 6 minutes, and %.1f MiB for an hour", short, long)
			assert.Less(t, long, short+4)
		})
	}
}

func TestSoakHalfOfAnHourSurvivesACut(t *testing.T) {
	for _, storage := range storages {
		t.Run(storage, func(t *testing.T) {
			file := open(t, bagtest.SensorBag(t, storage, time.Hour)).Files[0]
			info, err := os.Stat(file)
			require.NoError(t, err)
			whole, _ := decodeAll(t, file, bag.Query{}, func() {})
			require.NoError(t, os.Truncate(file, info.Size()/2))
			half, cpu := decodeAll(t, file, bag.Query{}, func() {})
			t.Logf("%d of %d messages, in %.1f s of CPU", half, whole, cpu.Seconds())
			assert.InEpsilon(t, whole/2, half, 0.001)
		})
	}
}
