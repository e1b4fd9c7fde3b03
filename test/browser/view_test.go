//go:build cgo

package browser

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

func TestTheDoorDemoShowsTheHaltAndItsCause(t *testing.T) {
	p, w := newPage(t), harness.NewWorld(t)
	demo := w.Start("demo", "--view=0")
	address := served(demo.Stderr)
	p.open(address)
	p.await("#why-text", `^WalkThrough was halted because IsDoorOpen became false: /door/open sent \{data: false\}\.$`)
	p.await("#chain", `goal \d+ stopped .* after cancel`)
	p.shoot("live")
	p.await("#phase", "SUCCESS")
	demo.Stdout.Await("stays up until you press Ctrl-C")

	p.press('p')
	assert.Contains(t, p.states(), "WalkThrough, ■ halted")
	assert.Contains(t, p.states(), "IsDoorOpen, ✕ failure")
	p.await("#connection", "^ended · looking back")
	p.await("#robot", "door closed")
	p.await("#log", `world: close_door[\d.: s]+IsDoorOpen is false`)

	require.NoError(t, demo.Signal(os.Interrupt))
	assert.Equal(t, 0, demo.Exit())
	p.await("#connection", "disconnected")
	p.await("#why-text", "WalkThrough was halted")

	// The page finds the next run on its address by itself.
	same, err := url.Parse(address)
	require.NoError(t, err)
	w.Run(w.Mission("", `<Sleep name="Nap" msec="600000"/>`), "--view="+same.Port())
	p.await("#notice", "Another run has begun")
	p.eval(`() => document.querySelector("#notice button").click()`)
	p.await("#now", "Nap is running")
}

func TestScrubbingARecordingShowsEachTick(t *testing.T) {
	p, w := newPage(t), harness.NewWorld(t)
	scenario, err := os.ReadFile(inRepository(t, "test/scenarios/door-closes.yaml"))
	require.NoError(t, err)
	// Only a scenario that fails is recorded.
	failing := strings.NewReplacer("result: SUCCESS", "result: FAILURE", "../..", inRepository(t, ".")).Replace(string(scenario))
	require.Equal(t, 1, w.Start("test", w.Write("door.yaml", failing), "--record", "runs").Exit())
	recordings, err := filepath.Glob(filepath.Join(w.Folder, "runs", "*"))
	require.NoError(t, err)
	require.Len(t, recordings, 1)
	p.open(served(w.Start("view", recordings[0], "--listen=0").Stdout))

	// It opens at the failure. The door closed 500 ms after WalkThrough's goal, at 3 s.
	p.await("#why-text", "The scenario failed")
	p.press('p')
	p.await("#why-when", `tick \d+ · 3\.0\d\d s$`)
	var halt int
	_, err = fmt.Sscan(p.eval(`() => document.body.dataset.tick`), &halt)
	require.NoError(t, err)
	assert.Subset(t, p.states(), []string{"WalkThrough, ■ halted", "Guarded, ✕ failure"})
	p.await("#goals", "cancelling")
	p.shoot("halt")

	p.press(',')
	assert.Equal(t, fmt.Sprint(halt-1), p.eval(`() => document.body.dataset.tick`))
	assert.Subset(t, p.states(), []string{"WalkThrough, ▸ running", "ApproachDoor, ✓ success, remembered", "IsDoorOpen, ✓ success"})
	p.await("#why-text", "Nothing has been halted")
	p.press('t')
	p.shoot("dark")
	p.press('t')

	p.enter("#tick", "54")
	p.await("#time", `^1\.0[0-6]0 s$`)
	assert.Subset(t, p.states(), []string{"ApproachDoor, ▸ running", "WalkThrough, idle"})
	p.await("#conditions", `true/door/open · [\d.]+ ms old`)
	p.await("#blackboard", "exit_x6")

	p.eval(`() => { const s = document.querySelector("#scrubber"); s.value = 4000; s.dispatchEvent(new Event("input")); }`)
	p.await("#goals", "stopped 400 ms after cancel")
	p.await("#now", "waiting for IsDoorOpen to be true")
	p.resize(420, 860)
	p.shoot("narrow")
}

func TestNamesStayTextInThePageAndTheExport(t *testing.T) {
	const image, script = `<img src=x onerror=alert(1)>`, `</script><script>alert(2)</script>{{data}}`
	escaped := strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace
	p, w := newPage(t), harness.NewWorld(t)
	w.Mission(fmt.Sprintf("blackboard: {note: %q}", script),
		fmt.Sprintf(`<Timeout name="%s" msec="100"><Sleep name="%s" msec="200"/></Timeout>`, escaped(script), escaped(image)))
	scenario := w.Write("<b>.yaml", "version: 1\nmission: mission.yaml\nexpect:\n  - result: FAILURE\n")
	require.Equal(t, 0, w.Start("view", scenario, "--export", "stop.html").Exit())

	for _, address := range []string{served(w.Start("view", scenario, "--listen=0").Stdout), "file://" + filepath.Join(w.Folder, "stop.html")} {
		p.open(address)
		assert.Equal(t, image+" was halted because "+script+` (msec="100") ran out, and the mission failed.`,
			p.eval(`() => document.querySelector("#why-text").textContent`))
		p.enter("#search", "onerror")
		assert.Contains(t, p.eval(`() => document.querySelector("#node").textContent`), image)
		assert.Contains(t, p.eval(`() => document.querySelector("#blackboard").textContent`), script)
		assert.Equal(t, "0 images, 2 scripts, 0 problems", p.eval("() => `${document.images.length} images, ${document.scripts.length} scripts, ${problems.length} problems`"))
	}
	p.await("#connection", "exported")
	p.shoot("export")
}

// largeTree has just over 10,000 nodes, all of which each tick visits.
func largeTree() string {
	var tree strings.Builder
	tree.WriteString("<ReactiveSequence>")
	for room := range 99 {
		fmt.Fprintf(&tree, `<Sequence name="Room%d">`, room)
		for check := range 100 {
			fmt.Fprintf(&tree, `<AlwaysSuccess name="Check%d_%d"/>`, room, check)
		}
		tree.WriteString("</Sequence>")
	}
	return tree.String() + `<Timeout msec="2000"><Sleep msec="3000"/></Timeout></ReactiveSequence>`
}

func TestALargeTreeFoldsSearchesAndWorksByKeyboard(t *testing.T) {
	p, w := newPage(t), harness.NewWorld(t)
	w.Mission("", largeTree())
	p.open(served(w.Start("view", w.Write("s.yaml", "version: 1\nmission: mission.yaml\nexpect:\n  - result: SUCCESS\n"), "--listen=0").Stdout))
	p.await("#why-text", "The scenario failed at 2.000 s")
	p.shoot("large")

	p.enter("#search", "check42_7")
	p.await("#found", "1 of 11")
	p.press(input.Enter)
	p.await("#node", "^Check42_70")
	assert.Contains(t, p.states(), "Check42_70, ✓ success")
	assert.Less(t, len(p.states()), 200, "only what is in the window is drawn")
	p.shoot("large-search")

	p.eval(`() => document.querySelector("#tree").focus()`)
	p.press(input.ArrowDown)
	p.await("#node", "^Check42_71")
	// Both keys come within one frame.
	p.eval(`() => ["ArrowLeft", "Enter"].forEach((key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key})))`)
	p.await("#node", "^Room42")
	assert.NotContains(t, strings.Join(p.states(), " "), "Check42_")
}
