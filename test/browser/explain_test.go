//go:build cgo

package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

// show opens a scenario or a recording, and gives its view.
func (p *page) show(options bridge.ViewOptions) *bridge.View {
	p.t.Helper()
	options.Address = "0"
	view, err := bridge.OpenView(p.t.Context(), options)
	require.NoError(p.t, err)
	p.t.Cleanup(func() { assert.NoError(p.t, view.Close()) })
	p.open(view.URL())
	return view
}

// scrubTo goes to the last moment up to a time, in milliseconds.
func (p *page) scrubTo(time int) {
	p.eval(`(time) => { const s = document.querySelector("#scrubber"); s.value = time; s.dispatchEvent(new Event("input")); }`, time)
	p.drawn()
}

func (p *page) bannerTone() string { return p.eval(`() => document.querySelector("#why").className`) }

// patrolStops has an obstacle from 1 s to 2 s, and a battery at 25 Hz that falls from 0.30 at 4 s to 0.25 at 4.2 s.
func patrolStops(t *testing.T) string {
	scan := func(at string, nearest float64) string {
		ranges := strings.Repeat("3, ", 90) + fmt.Sprint(nearest) + strings.Repeat(", 3", 89)
		return fmt.Sprintf("  - {at: %s, topic: scan, message: {ranges: [%s]}, every: 100ms}\n", at, ranges)
	}
	text := "version: 1\nmission: " + inRepository(t, "config/missions/patrol.yaml") + `
duration: 6s
actions:
  GoTo: {succeed_after: never, stop_after: 400ms}
  Dock: {succeed_after: never}
expect:
  - {cancel: GoTo, count: 2}
events:
  - {topic: emergency_stop, message: {data: false}}
  - {topic: battery_state, message: {percentage: 0.5}, every: 40ms}
` + scan("0s", 2.5) + scan("1s", 0.62) + scan("1500ms", 0.7) + scan("2s", 2.5)
	for i := range 6 {
		text += fmt.Sprintf("  - {at: %dms, topic: battery_state, message: {percentage: 0.%d}}\n", 4000+40*i, 30-i)
	}
	return text + "  - {at: 5s, topic: battery_state, message: {percentage: 0.4}, every: 40ms}\n"
}

func TestThePatrolsStopsAndWaitsGiveTheirValues(t *testing.T) {
	p, w := newPage(t), harness.NewWorld(t)
	p.show(bridge.ViewOptions{File: w.Write("stops.yaml", patrolStops(t))})
	p.await("#verdict", "The scenario passed")

	p.await("#why-text", `^GoTo was halted because IsBatteryOk became false: percentage was 0\.25, and must be > 0\.25\.$`)
	p.await("#now", `^Now: GoTo is stopping; Recharge goes on in the next tick\.$`)
	p.await("#chain", "goal 2 cancelling; then stopped 400 ms after cancel$")
	p.shoot("patrol-battery")
	p.press('.')
	p.await("#now", `^Now: GoTo is stopping; Dock waits for goal 2 of GoTo to end\.$`)

	// At 4.18 s the newest sample is 0.26, and the last that was kept is 0.28, from 4.08 s.
	p.scrubTo(4180)
	p.await("#conditions", `/battery_state · 100 ms old, the newest 20 ms old \(max 2.0 s\)percentage was 0\.28,`)

	p.scrubTo(5500)
	assert.Contains(t, p.states(), "IsBatteryOk, ✕ failure")
	p.await("#conditions", `IsBatteryOk✕ failureIts _failureIf="recharging" decides\. The topic's value, true, is not read`)
	p.await("#blackboard", "rechargingtrue")
	p.shoot("patrol-precondition")

	p.scrubTo(1700)
	p.await("#why-text", `IsWayClear became false: min\(ranges\[75:106\]\) was 0\.62, and must be > 0\.8\.$`)
	p.await("#now", `^Now: waiting for IsWayClear to be true: min\(ranges\[75:106\]\) was 0\.7, and must be > 0\.8\.$`)
	assert.NotContains(t, p.eval(`() => document.querySelector("#conditions").textContent`), "header")
	p.shoot("patrol-laser")
	p.scrubTo(2200)
	p.await("#now", `was 2\.5, which is > 0\.8, but that has yet to last for hold_for\.$`)
}

// refusedCancel fails at 3.1 s, and again at its end.
const refusedCancel = `version: 1
mission: mission.yaml
events:
  - {topic: open, message: {data: true}}
  - {name: closes, at: 3s, topic: open, message: {data: false}}
actions:
  Drive: {succeed_after: 4s, cancel: refuse}
expect:
  - {stopped: Drive, within: 100ms, of: closes}
  - result: SUCCESS
`

const driveWhileOpen = `conditions:
  IsOpen: {topic: open, type: std_msgs/msg/Bool, when: data}
actions:
  Drive: {action: drive, type: nav2_msgs/action/NavigateToPose}
`

func TestAScenarioAndItsRecordingOpenAtTheFailureAndTellARefusedCancel(t *testing.T) {
	p, w := newPage(t), harness.NewWorld(t)
	w.Mission(driveWhileOpen, "<ReactiveSequence><IsOpen/><Drive/></ReactiveSequence>")
	scenario := w.Write("s.yaml", refusedCancel)
	report, err := bridge.RunScenarios(t.Context(), []string{scenario}, bridge.ScenarioOptions{Record: filepath.Join(w.Folder, "runs")})
	require.NoError(t, err)
	for _, file := range []string{scenario, report.Results[0].Recording} {
		p.show(bridge.ViewOptions{File: file})
		p.await("#why-text", `^The scenario failed at 3\.100 s: .*\(s\.yaml:9\)\.$`)
		p.await("#time", `^3\.100 s$`)
		p.await("#verdict", `has 2 failures3\.100 s4\.010 s$`)
		p.await("#now", "Drive is still running, as /drive refuses to cancel goal 1")
	}
	p.shoot("failed-scenario")
	p.press('p')
	p.await("#why-text", `^Drive was halted .* But /drive refused the cancel, and the goal ran to its end, 1\.0 s after cancel\.$`)
	p.shoot("refused")
	assert.Empty(t, p.overlappingWords())
	p.eval(`() => document.querySelector("#verdict button:last-child").click()`)
	p.await("#why-text", `^The scenario failed at 4\.010 s`)
	p.await("#goals", "cancel refused; ran to its end")

	// A failure of the mission is no alarm where the scenario expects it.
	passing, _, _ := strings.Cut(strings.Replace(refusedCancel, ", cancel: refuse", "", 1), "expect:")
	p.show(bridge.ViewOptions{File: w.Write("passes.yaml", passing+"expect: [{result: FAILURE}]\n")})
	p.await("#verdict", "The scenario passed")
	assert.Equal(t, "success", p.bannerTone())
}

// These have guards whose topic's last message does not give their value.
const (
	pickingBindings = `tick_rate: 10
conditions:
  HasJob: {topic: jobs, type: std_msgs/msg/String, when: "true", queue: 3}
  IsReleased: {topic: stop, type: std_msgs/msg/Bool, when: "!data", sources: all, hold_for: 500ms}
  IsArmOk: {topic: levels, type: std_msgs/msg/Int32, select: data < 10, when: data < 2, max_age: 1s}
actions:
  Drive: {action: drive, type: nav2_msgs/action/NavigateToPose}
`
	pickingTree = `<Sequence><WaitUntil><HasJob/></WaitUntil>
		<ReactiveSequence><WaitUntil><IsReleased/></WaitUntil><IsArmOk/><Drive/></ReactiveSequence></Sequence>`
	pickingScenario = `version: 1
mission: mission.yaml
duration: 9s
actions: {Drive: {succeed_after: never}}
events:
  - {topic: stop, publisher: button, message: {data: false}, every: 500ms}
  - {topic: stop, publisher: remote, message: {data: false}, every: 100ms}
  - {topic: levels, publisher: arm, message: {data: 0}, every: 200ms}
  - {topic: levels, publisher: camera, message: {data: 10}, every: 100ms}
  - {at: 1s, topic: jobs, message: {data: lab}}
  - {at: 2s, do: restart}
  - {at: 4s, topic: stop, publisher: button, message: {data: true}}
  - {at: 5s, topic: stop, publisher: button, message: {data: false}}
  - {at: 6s, topic: levels, publisher: arm, is: silent}
  - {at: 8s, condition: IsReleased, is: false}
`
)

func TestQueuesRestartsAndSeveralPublishersAreToldAsTheyAre(t *testing.T) {
	p, w := newPage(t), harness.NewWorld(t)
	w.Mission(pickingBindings, pickingTree)
	p.show(bridge.ViewOptions{File: w.Write("s.yaml", pickingScenario)})
	for _, c := range []struct {
		time           int
		selector, want string
	}{
		{500, "#now", `^Now: waiting for HasJob to be true: its queue is empty\.$`},
		{2100, "#why-text", `^The node was restarted, and has restored Main, at Drive; Drive is in doubt`},
		{2100, ".mark.restart", `^Main is restored after a restart$`},
		{4900, "#conditions", `IsReleased✕ false/stop · 900 ms old\{data: true\}`},
		{5200, "#now", `IsReleased to be true: true for less than hold_for\.$`},
		{7500, "#conditions", `older than max_age/levels · no sample that counts`},
		{8500, "#now", `IsReleased to be true: set by the scenario\.$`},
	} {
		p.scrubTo(c.time)
		p.await(c.selector, c.want)
	}
}

func TestACounterexampleOpensWhereItBreaksWithTheWordsOfVerify(t *testing.T) {
	p, w := newPage(t), harness.NewWorld(t)
	hazard := inRepository(t, "config/missions/door-hazard.yaml")
	verify := w.Start("verify", hazard, "--save", "found.yaml")
	require.Equal(t, 1, verify.Exit())
	p.show(bridge.ViewOptions{File: filepath.Join(w.Folder, "found.yaml")})
	breach := p.eval(`() => document.querySelector("#why-text").textContent.split(": ").at(-1)`)
	advice := p.eval(`() => document.querySelector("#also").textContent`)
	tick := p.eval(`() => document.body.dataset.tick`)
	assert.Contains(t, verify.Stdout.String(), fmt.Sprintf("In tick %s, %s\n%s\n", tick, breach, advice))
	p.await("#why-when", "^Invariant broken")
	p.await("#chain", "IsDoorOpen false, and not read→Sequence passes it over→ApproachDoor acts$")
	p.await(".node.alarm", "ApproachDoor")
	p.shoot("counterexample")

	// Neither the failure that follows nor the collision hides the unread guard.
	view := p.show(bridge.ViewOptions{Mission: hazard, File: w.Write("hits.yaml", `version: 1
mission: none.yaml
events:
  - {topic: door/open, message: {data: true}, every: 100ms}
  - {at: 1s, topic: door/open, message: {data: false}, every: 100ms}
actions:
  ApproachDoor: {abort_after: 2s}
`)})
	require.NoError(t, view.ShowSimulator([]byte(`{"type": "collision", "name": "door"}`)))
	p.open(view.URL() + "?again")
	p.scrubTo(9000)
	p.await("#why-text", "aborted the goal")
	p.await("#also", "The tree does not read IsDoorOpen then.*The robot hit the door")
	p.shoot("hazard")
}

func TestAnExportNeverReplacesAnInput(t *testing.T) {
	w := harness.NewWorld(t)
	mission := w.Mission("", "<AlwaysSuccess/>")
	scenario := w.Write("s.yaml", "version: 1\nmission: mission.yaml\n")
	require.NoError(t, os.Symlink(scenario, filepath.Join(w.Folder, "link.html")))
	for _, input := range []string{mission, filepath.Join(w.Folder, "link.html"), w.Write("part.mcap", "\x89MCAP0\r\n")} {
		before, err := os.ReadFile(input)
		require.NoError(t, err)
		view := w.Start("view", scenario, "--export", input)
		assert.Equal(t, 2, view.Exit())
		assert.Contains(t, view.Stderr.String(), "would replace")
		after, err := os.ReadFile(input)
		require.NoError(t, err)
		assert.Equal(t, before, after)
	}
	assert.Equal(t, 0, w.Start("view", scenario, "--export", w.Write("old.html", "<!doctype html>\n<p>An earlier export")).Exit())
}
