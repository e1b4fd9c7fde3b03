//go:build cgo && linux

package cpeer_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
	"github.com/espalier-bt/espalier/test/internal/cpeer"
)

// relayVariable makes the test binary a relay. It holds the domain and the tick rate.
const relayVariable = "CPEER_RELAY"

func TestMain(m *testing.M) {
	var domain, hertz int
	if _, err := fmt.Sscan(os.Getenv(relayVariable), &domain, &hertz); err == nil {
		panic(relay(domain, hertz))
	}
	m.Run()
}

// relay does the floor's job on package ros, with a tick timer running.
func relay(domain, hertz int) error {
	node := must(ros.Open(config(domain)))
	client := must(node.ActionClient("relay", navigateToPose(), ros.ActionHandler{}))
	must(node.Subscribe("relay_guard", must(node.Config().Types.Message("std_msgs/msg/Bool")), ros.SubscribeOptions{
		Message: func(m *msgs.Message) {
			if !m.Bool("data") {
				must(0, client.Cancel(uuid.Max))
			}
		},
	}))
	node.Every(time.Second/time.Duration(hertz), func() {})
	return node.Run(context.Background())
}

func startRelay(b *testing.B, domain, hertz int) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), relayVariable+"="+strconv.Itoa(domain)+" "+strconv.Itoa(hertz))
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(b, cmd.Start())
	b.Cleanup(func() {
		require.NoError(b, cmd.Process.Kill())
		require.Error(b, cmd.Wait())
	})
	return cmd
}

// BenchmarkGuardToCancel times package ros and the floor in turns. Use -benchtime 1000x.
func BenchmarkGuardToCancel(b *testing.B) {
	for _, hertz := range []int{10, 100} {
		b.Run(fmt.Sprintf("%dHz", hertz), func(b *testing.B) {
			domain := reserve(b)
			startRelay(b, domain, hertz)
			cpeer.Start(b, cpeer.Floor, domain, "/floor_guard", "/floor")
			probes := []*cpeer.Process{
				cpeer.Start(b, cpeer.Probe, domain, "/floor_guard", "/floor"),
				cpeer.Start(b, cpeer.Probe, domain, "/relay_guard", "/relay"),
			}
			for _, probe := range probes {
				for tries := 0; ; tries++ {
					if _, ok := probe.Trigger(); ok {
						break
					}
					require.Less(b, tries, 30, "no cancel came")
				}
			}
			var times [2][]time.Duration
			for b.Loop() {
				for i, probe := range probes {
					time.Sleep(time.Millisecond + rand.N(4*time.Millisecond)) // so that every thread sleeps again
					latency, ok := probe.Trigger()
					require.True(b, ok)
					times[i] = append(times[i], latency.Came)
				}
			}
			b.ReportMetric(0, "ns/op")
			for _, percent := range []int{50, 99} {
				floor, ours := percentile(times[0], percent), percentile(times[1], percent)
				b.ReportMetric(floor, fmt.Sprintf("floor-p%d-µs", percent))
				b.ReportMetric(ours/floor, fmt.Sprintf("p%d/floor", percent))
			}
		})
	}
}

func percentile(times []time.Duration, percent int) (microseconds float64) {
	slices.Sort(times)
	return float64(times[len(times)*percent/100]) / float64(time.Microsecond)
}

// BenchmarkIdle reports the share of a core that a node takes to tick at 100 Hz, all threads counted.
// The floor is one thread that sleeps for 10 ms at a time.
func BenchmarkIdle(b *testing.B) {
	node := must(ros.Open(config(reserve(b))))
	defer func() { require.NoError(b, node.Close()) }()
	node.Every(10*time.Millisecond, func() {})
	used := func(who int) time.Duration {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(who, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used(syscall.RUSAGE_SELF)
	for b.Loop() {
		require.NoError(b, node.Spin(time.Second))
	}
	b.ReportMetric(100*float64(used(syscall.RUSAGE_SELF)-before)/float64(b.Elapsed()), "%core")

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before = used(syscall.RUSAGE_THREAD)
	start, period := time.Now(), syscall.NsecToTimespec(int64(10*time.Millisecond))
	for range b.N {
		_ = syscall.Nanosleep(&period, nil) // an early return is still one wake-up
	}
	b.ReportMetric(100*float64(used(syscall.RUSAGE_THREAD)-before)/float64(time.Since(start)), "floor-%core")
}
