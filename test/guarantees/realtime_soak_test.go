//go:build soak && cgo && linux

package guarantees_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/ros"
)

func TestSoakRealtimeKeepsToItsBudget(t *testing.T) {
	needRealtime(t)
	slowGuard := "conditions:\n  Load: {topic: load, type: sensor_msgs/msg/Image, when: width == 1" +
		strings.Repeat(" && width + height < 9", 50) + "}\n"
	for name, overload := range map[string]struct {
		bindings, tree string
		begin          func(*scene)
	}{
		"runaway tree": {"tick_rate: 1000\n" + guardBinding, "<Sequence><WaitUntil><Guard/></WaitUntil>" + runawayTree + "</Sequence>",
			func(s *scene) { s.Topic("guard", ros.DefaultQoS()).Hold(true) }},
		"flood": {slowGuard, "<ReactiveSequence><Load/><Drive/></ReactiveSequence>",
			func(s *scene) { flood(s.World, 1, 500, time.Millisecond) }},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			p := s.Run(s.Mission(overload.bindings+driveBinding, overload.tree), "--realtime")
			p.Stderr.Await("running at real-time priority")
			time.Sleep(time.Second)
			began, before := time.Now(), cpuTime(p.Pid)
			overload.begin(s)
			eventually(t, "normal priority", func() bool { return slices.Equal(priorities(p.Pid), []int{0}) })
			took, used := time.Since(began), cpuTime(p.Pid)-before
			t.Logf("normal priority after %v, and %v of CPU time", took, used)
			// The check comes every 100 ms, and may wait as long again for its turn on a core.
			unnoticed := time.Duration(runtime.NumCPU()) * 200 * time.Millisecond
			assert.Less(t, used, took/2+200*time.Millisecond+unnoticed)
		})
	}
}
