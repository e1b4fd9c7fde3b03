//go:build soak && cgo && linux

package guarantees_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/test/internal/cpeer"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

func residentKiB(pid int) int { return must(strconv.Atoi(stat(pid)[21])) * os.Getpagesize() >> 10 }

func cpuTime(pids ...int) (total time.Duration) {
	for _, pid := range pids {
		for _, file := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))) {
			var nanoseconds int64
			must(fmt.Sscan(string(must(os.ReadFile(file))), &nanoseconds))
			total += time.Duration(nanoseconds)
		}
	}
	return total
}

type footprint struct{ HeapKiB, ResidentKiB, Goroutines, Descriptors, GuardianKiB, GuardianDescriptors int }

func measure(t *testing.T, guardian int) footprint {
	debug.FreeOSMemory()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	self := os.Getpid()
	return footprint{int(memory.HeapAlloc >> 10), residentKiB(self), runtime.NumGoroutine(), descriptors(t, self), residentKiB(guardian), descriptors(t, guardian)}
}

// The executive runs inside the test, where its heap and goroutines can be counted.
func TestSoakTenThousandHalts(t *testing.T) {
	w := harness.NewWorld(t)
	server := cpeer.Start(t, cpeer.NavigateServer, w.Domain, "/drive")
	guard, mission := w.Topic("guard", ros.DefaultQoS()), w.Mission(guardBinding+driveBinding, guardedDrive)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	done := make(chan error, 1)
	go func() {
		done <- bridge.Run(ctx, mission, bridge.RunOptions{Domain: w.Domain, Loopback: true, Log: io.Discard, StateDir: w.Folder, FreezeTimeout: time.Minute})
	}()
	guardian, books, random := guardianOf(t, os.Getpid(), 0), ledger{running: map[string]bool{}}, rand.New(rand.NewPCG(1, 0))
	haltUntil := func(goals int) footprint {
		for books.goals < goals {
			for _, value := range []bool{true, false} {
				guard.Once(value)
				time.Sleep(time.Duration(random.Int64N(int64(4 * time.Millisecond))))
			}
			for len(server.Lines) > 0 {
				books.note(server.Next())
				require.LessOrEqual(t, len(books.running), 1)
			}
			require.Empty(t, done)
		}
		time.Sleep(time.Second)
		for len(server.Lines) > 0 {
			books.note(server.Next())
		}
		require.Empty(t, books.running)
		return measure(t, guardian.Pid)
	}
	early, late := haltUntil(3000), haltUntil(10_000)
	t.Logf("after 3,000 halts %+v\nafter %d halts %+v", early, books.goals, late)
	assert.Less(t, late.HeapKiB, early.HeapKiB+256)
	assert.Less(t, late.ResidentKiB, early.ResidentKiB+4096)
	assert.Less(t, late.GuardianKiB, early.GuardianKiB+4096)
	assert.LessOrEqual(t, late.Goroutines, early.Goroutines)
	assert.LessOrEqual(t, late.Descriptors, early.Descriptors)
	assert.LessOrEqual(t, late.GuardianDescriptors, early.GuardianDescriptors)
	stop()
	require.NoError(t, <-done)
}

func TestSoakIdleMission(t *testing.T) {
	s := newScene(t)
	s.Topic("guard", ros.LatchedQoS()).Once(true)
	s.mission = s.Mission("tick_rate: 100\n"+guardBinding+driveBinding, guardedDrive)
	s = s.start("--freeze-timeout=700ms")
	pids := []int{s.executive.Pid, s.guardian.Pid, cpeer.Start(t, cpeer.IdleFloor, s.Domain).Pid}
	time.Sleep(3 * time.Second)
	const span = 20 * time.Second
	var used [3]time.Duration
	for i, pid := range pids {
		used[i] = -cpuTime(pid)
	}
	floor := idleFloor(t, span)
	for i, pid := range pids {
		used[i] += cpuTime(pid)
	}
	percent := func(d time.Duration) float64 { return 100 * d.Seconds() / span.Seconds() }
	ratio := float64(used[0]+used[1]) / float64(floor)
	t.Logf("of a core: executive %.2f%%, guardian %.2f%%, floor %.2f%%, ratio %.2f; a C process takes %.2f%%",
		percent(used[0]), percent(used[1]), percent(floor), ratio, percent(used[2]))
	assert.LessOrEqual(t, ratio, 1.3)
}

// idleFloor is the CPU time of one thread that sleeps 10 ms at a time, as in cpeer's BenchmarkIdle.
func idleFloor(t *testing.T, span time.Duration) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	used := func() time.Duration {
		var now unix.Timespec
		require.NoError(t, unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now))
		return time.Duration(now.Nano())
	}
	before, period := used(), unix.NsecToTimespec(int64(10*time.Millisecond))
	for start := time.Now(); time.Since(start) < span; {
		_ = unix.Nanosleep(&period, nil) // an early return is still one wake-up
	}
	return used() - before
}

// flood publishes a load topic in bursts, from a node of its own.
func flood(w *harness.World, size, burst int, every time.Duration) {
	node := must(ros.Open(ros.Config{Config: transport.Config{Name: "flood", Domain: w.Domain, Loopback: true}}))
	image := must(node.Config().Types.Message("sensor_msgs/msg/Image"))
	publisher, payload := must(node.Publisher("load", image, ros.DefaultQoS())), must(image.New(map[string]any{"width": 1, "data": make([]byte, size)})).Encode()
	node.Every(every, func() {
		for range burst {
			assert.NoError(w.T, publisher.PublishRaw(payload))
		}
	})
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- node.Run(ctx) }()
	w.T.Cleanup(func() {
		stop()
		assert.NoError(w.T, <-done)
		assert.NoError(w.T, node.Close())
	})
}

// The tree publishes on every tick, and starts and halts a goal ten times a second.
func TestSoakTicksKeepTheirPeriod(t *testing.T) {
	const (
		period, span = 20 * time.Millisecond, 5 * time.Second
		bindings     = "tick_rate: 50\n" + driveBinding + "conditions:\n  Load: {topic: load, type: sensor_msgs/msg/Image, when: width == 1}\n" +
			"publishers:\n  Beat: {topic: beat, type: std_msgs/msg/Bool, message: {data: true}}\n"
		tree = `<ReactiveSequence><Load/><Beat/><KeepRunningUntilFailure><ForceSuccess><Timeout msec="100"><Drive/></Timeout></ForceSuccess></KeepRunningUntilFailure></ReactiveSequence>`
	)
	for name, load := range map[string]struct {
		size, burst     int
		every           time.Duration
		frozen, blocked bool
	}{
		"frozen server":  {1, 1, time.Second, true, false},
		"blocked stderr": {1, 1, time.Second, false, true},
		"10 kHz":         {1, 20, 2 * time.Millisecond, false, false},
		"1 MB at 30 Hz":  {1 << 20, 1, time.Second / 30, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorld(t)
			server := cpeer.Start(t, cpeer.NavigateServer, w.Domain, "/drive")
			flood(w, load.size, load.burst, load.every)
			beats := make(chan time.Time, 1<<16)
			w.Do(func() error {
				_, err := w.Node.Subscribe("beat", must(w.Node.Config().Types.Message("std_msgs/msg/Bool")), ros.SubscribeOptions{Raw: func([]byte) { beats <- time.Now() }})
				return err
			})
			p := w.StartWith(func(cmd *exec.Cmd) {
				if load.blocked {
					cmd.Stderr = fullPipe(t)
				}
			}, "run", w.Mission(bindings, tree), "--loopback")
			guardianOf(t, p.Pid, 0)
			server.Next()
			time.Sleep(2 * time.Second)
			if load.frozen {
				require.NoError(t, server.Signal(sigstop))
			}
			began, before := time.Now(), residentKiB(p.Pid)
			var gaps []time.Duration
			for last := began; last.Sub(began) < span; {
				if beat := harness.Next(t, beats, "a tick"); beat.After(began) {
					gaps, last = append(gaps, beat.Sub(last)), beat
				}
			}
			t.Logf("%d ticks, longest gap %v, resident %d to %d KiB", len(gaps), slices.Max(gaps), before, residentKiB(p.Pid))
			assert.GreaterOrEqual(t, len(gaps), int(span/period))
			assert.Less(t, slices.Max(gaps), 3*period)
			assert.Less(t, residentKiB(p.Pid), before+32<<10)
		})
	}
}

// fullPipe gives a file to which every write blocks.
func fullPipe(t *testing.T) *os.File {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	require.NoError(t, writer.SetWriteDeadline(time.Now().Add(100*time.Millisecond)))
	_, err = writer.Write(make([]byte, 1<<20))
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	return writer
}
