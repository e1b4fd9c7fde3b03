//go:build soak && cgo && linux

package browser

import (
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/test/internal/cpeer"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

// guardedDrive drives whenever the guard is true.
const guardedDrive = "<KeepRunningUntilFailure><ForceSuccess><ReactiveSequence><Guard/><Drive/></ReactiveSequence></ForceSuccess></KeepRunningUntilFailure>"

func bindings(prefix string) string {
	return "tick_rate: 50\nconditions:\n  Guard: {topic: " + prefix + "guard, type: std_msgs/msg/Bool, when: data}\n" +
		"actions:\n  Drive: {action: " + prefix + "drive, type: nav2_msgs/action/NavigateToPose}\n"
}

// TestSoakOpensInTime times a recording from the start of the command to the drawn page, and then jumps about in it.
func TestSoakOpensInTime(t *testing.T) {
	// The hour has a guard at 10 Hz that halts a goal every minute.
	hour := "duration: 1h\nactions:\n  Drive: {succeed_after: 20s, stop_after: 400ms}\nevents:\n"
	for minute := range 60 {
		for second, value := range map[int]string{60 * minute: "true", 60*minute + 50: "false"} {
			hour += "  - {at: " + strconv.Itoa(second) + "s, topic: guard, message: {data: " + value + "}, every: 100ms}\n"
		}
	}
	for _, c := range []struct{ name, bindings, tree, scenario string }{
		{"large", "", largeTree(), ""},
		{"hour", bindings(""), guardedDrive, hour},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, w := newPage(t), harness.NewWorld(t)
			w.Mission(c.bindings, c.tree)
			scenario := w.Write("s.yaml", "version: 1\nmission: mission.yaml\n"+c.scenario+"expect:\n  - result: SUCCESS\n")
			require.Equal(t, 1, w.Start("test", scenario, "--record", "runs").Exit())
			recordings, err := filepath.Glob(filepath.Join(w.Folder, "runs", "*"))
			require.NoError(t, err)
			require.Len(t, recordings, 1)
			var opens []time.Duration
			for range 3 {
				began := time.Now()
				p.open(served(w.Start("view", recordings[0], "--listen=0").Stdout))
				opens = append(opens, time.Since(began))
			}
			p.press('u')
			p.eval(`() => document.querySelector("#span").value = "Infinity"`)
			jump, err := strconv.ParseFloat(p.eval(`async () => {
				const scrubber = document.querySelector("#scrubber"), times = [];
				for (let i = 0; i < 41; i++) {
					const began = performance.now();
					scrubber.value = scrubber.max * ((i * 17) % 41) / 41;
					scrubber.dispatchEvent(new Event("input"));
					await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
					times.push(performance.now() - began);
				}
				return String(times.sort((a, b) => a - b)[20]);
			}`), 64)
			require.NoError(t, err)
			p.shoot("soak-" + c.name)
			t.Logf("opens in %v; the median jump takes %.0f ms", opens, jump)
			assert.Less(t, slices.Min(opens), 2*time.Second)
			assert.Less(t, jump, 100.0)
		})
	}
}

// TestSoakAViewerLeavesTheCancelAlone times two executives in turns: one without a view, and one whose stream is read.
func TestSoakAViewerLeavesTheCancelAlone(t *testing.T) {
	const samples = 1000
	w := harness.NewWorld(t)
	var servers [2]*cpeer.Process
	var guards [2]*harness.Topic
	for side, name := range []string{"plain", "viewed"} {
		w.Write("tree.xml", `<root BTCPP_format="4"><BehaviorTree ID="Main">`+guardedDrive+`</BehaviorTree></root>`)
		mission, args := w.Write(name+".yaml", "version: 1\ntree: tree.xml\n"+bindings(name+"_")), []string{"--ros-args", "-r", "__node:=" + name}
		if side == 1 {
			stream, err := http.Get(served(w.Run(mission, append([]string{"--view=0"}, args...)...).Stderr) + "stream")
			require.NoError(t, err)
			t.Cleanup(func() { assert.NoError(t, stream.Body.Close()) })
			go func() { _, _ = io.Copy(io.Discard, stream.Body) }()
		} else {
			w.Run(mission, args...).Stderr.Await("mission started")
		}
		servers[side] = cpeer.Start(t, cpeer.ServerProbe, w.Domain, "/"+name+"_guard", "/"+name+"_drive")
		guards[side] = w.Topic(name+"_guard", ros.DefaultQoS())
	}
	time.Sleep(3 * time.Second) // for discovery
	var times [2][]time.Duration
	for range samples {
		for _, side := range rand.Perm(2) {
			guards[side].Once(true)
			for !strings.HasPrefix(servers[side].Next(), "goal") {
				continue
			}
			time.Sleep(3*time.Millisecond + rand.N(4*time.Millisecond)) // so that every thread sleeps again
			latency, ok := servers[side].Trigger()
			require.True(t, ok, "no cancel came")
			times[side] = append(times[side], latency.Came)
			time.Sleep(time.Millisecond)
		}
	}
	slices.Sort(times[0])
	slices.Sort(times[1])
	for _, percent := range []int{50, 90, 99} {
		t.Logf("p%d: %v without a view, %v with a viewer", percent, times[0][samples*percent/100], times[1][samples*percent/100])
	}
	assert.Less(t, float64(times[1][samples/2])/float64(times[0][samples/2]), 1.1)
}
