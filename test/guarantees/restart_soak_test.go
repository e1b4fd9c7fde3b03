//go:build soak && cgo && linux

package guarantees_test

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

func TestSoakADeliveryOutlastsCutsOfPower(t *testing.T) {
	const deliveries = 20
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("ESPALIER_KILLS"), "1000"))
	require.NoError(t, err)
	sum := deliverThroughKills(t, deliveries, (kills+deliveries-1)/deliveries)
	require.GreaterOrEqual(t, sum["kills"], kills)
	require.Positive(t, sum["jobs/done"])
	require.Positive(t, sum["jobs/failed"], "no kill left the locker in doubt")
}

// timedExecutive times one executive from a sample of its guard to what its server gets.
type timedExecutive struct {
	*harness.World
	guard          *ros.Publisher
	came           chan time.Time
	goals, cancels []time.Duration
}

func newTimedExecutive(w *harness.World, namespace string, args ...string) *timedExecutive {
	e := &timedExecutive{World: w, came: make(chan time.Time, 1)}
	w.Do(func() error {
		e.guard = must(w.Node.Publisher(namespace+"/guard", must(w.Node.Config().Types.Message("std_msgs/msg/Bool")),
			ros.DefaultQoS()))
		_, err := w.Node.ActionServer(namespace+"/drive", navigateType(w), ros.ActionServerOptions{
			Goal: func(goal *ros.ServerGoal) {
				e.came <- time.Now()
				assert.NoError(w.T, goal.Accept())
			},
			Canceling: func(goal *ros.ServerGoal) {
				e.came <- time.Now()
				assert.NoError(w.T, goal.Finish(ros.GoalCanceled, nil))
			},
		})
		return err
	})
	mission := w.Mission(guardBinding+driveBinding, guardedDrive)
	guardianOf(w.T, w.Run(mission, append(args, "--ros-args", "-r", "__ns:="+namespace)...).Pid, 0)
	return e
}

// rest outlasts the write that follows a halt.
func rest() { time.Sleep(45 * time.Millisecond) }

func (e *timedExecutive) say(value byte) time.Duration {
	var sent time.Time
	e.Do(func() error {
		sent = time.Now()
		return e.guard.PublishRaw([]byte{0, 1, 0, 0, value, 0, 0, 0})
	})
	defer rest()
	return harness.Next(e.T, e.came, "a goal or a cancel").Sub(sent)
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func TestSoakStateCostsAGoalOneFlushAndACancelNothing(t *testing.T) {
	w := harness.NewWorld(t)
	plain, stored := newTimedExecutive(w, "/plain"), newTimedExecutive(w, "/stored", "--state", "state")
	file := must(os.Create(filepath.Join(w.Folder, "flushed")))
	defer func() { require.NoError(t, file.Close()) }()
	var flushes []time.Duration
	time.Sleep(3 * time.Second) // for discovery
	for i := range *latencySamples / 5 {
		for _, e := range []*timedExecutive{plain, stored} {
			e.goals = append(e.goals, e.say(1))
			e.cancels = append(e.cancels, e.say(0))
		}
		page, began := bytes.Repeat([]byte{byte(i)}, 4096), time.Now()
		must(file.WriteAt(page, 0))
		require.NoError(t, unix.Fdatasync(int(file.Fd())))
		flushes = append(flushes, time.Since(began))
		rest()
	}
	later := float64(median(stored.goals)-median(plain.goals)) / float64(median(flushes))
	slower := float64(median(stored.cancels)) / float64(median(plain.cancels))
	t.Logf("medians of %d: a flush %v; a goal %v, and with --state %v, which is %.2f flushes later; "+
		"a cancel %v, and with --state %v, ratio %.2f", len(flushes), median(flushes),
		median(plain.goals), median(stored.goals), later, median(plain.cancels), median(stored.cancels), slower)
	assert.LessOrEqual(t, later, 1.5)
	assert.LessOrEqual(t, slower, 1.1)
}
