//go:build cgo

package browser

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

const (
	creepBindings = `tick_rate: 2
blackboard: {tries: 0}
conditions:
  IsFar: {topic: range, type: std_msgs/msg/Float64, when: data > 0.8}
  IsCool: {topic: heat, type: std_msgs/msg/Bool, when: data}
streams:
  Creep: {topic: cmd_vel, type: geometry_msgs/msg/Twist, rate: 5, message: {linear: {x: 0.5}}, resource: base}
locks:
  base: {topic: base/lock}
`
	creepTree = `<ReactiveSequence><ForceSuccess><IsCool/></ForceSuccess><AlwaysSuccess/><WaitUntil><IsFar/></WaitUntil>
		<Sequence><Script code="tries += 1"/><Creep/></Sequence></ReactiveSequence>`
	// creepScenario has 100 s, so IsCool's false 10 ms are a tenth of a pixel.
	creepScenario = `version: 1
mission: mission.yaml
duration: 100s
events:
  - {topic: range, message: {data: 2}}
  - {topic: heat, message: {data: true}}
  - {at: 20s, topic: heat, message: {data: false}}
  - {at: 20010ms, topic: heat, message: {data: true}}
  - {at: 30s, do: pause}
  - {at: 32s, do: resume}
  - {at: 50s, topic: range, message: {data: 0.62}}
  - {at: 70s, topic: range, message: {data: 1.5}}
expect:
  - {publish: Creep}
`
)

// lane gives the selector of the row of the timeline whose name begins with a text.
func (p *page) lane(name string) string {
	p.t.Helper()
	place := p.eval(`(name) =>
		String(1 + [...document.querySelectorAll(".lane")].findIndex((lane) => lane.textContent.startsWith(name)))`, name)
	require.NotEqual(p.t, "0", place, "there is no lane %s", name)
	return ".lane:nth-child(" + place + ")"
}

// ink tells where a lane has solid pixels of one of the theme's colours, in a column that is given as a part of its
// width. It gives the first from the top as a part of the height, or -1.
func (p *page) ink(lane, colour string, at float64) (height float64) {
	p.t.Helper()
	p.decode(&height, `(lane, colour, at) => {
		const canvas = document.querySelector(lane + " canvas"), probe = document.querySelector("#palette");
		probe.style.color = "var(--" + colour + ")";
		const wanted = getComputedStyle(probe).color.match(/\d+/g);
		const {data} = canvas.getContext("2d").getImageData(at * canvas.width - 4, 0, 8, canvas.height);
		for (let i = 0; i < data.length; i += 4) {
			const same = data[i + 3] > 110 && wanted.every((part, c) => Math.abs(data[i + c] - part) < 12);
			if (same) return i / data.length;
		}
		return -1;
	}`, p.lane(lane), colour, at)
	return height
}

// overlappingWords has the lanes drawn again, and gives the words that lie over others.
func (p *page) overlappingWords() (overlaps []string) {
	p.t.Helper()
	p.eval(`() => {
		const pens = CanvasRenderingContext2D.prototype, fillText = pens.fillText;
		window.words = [];
		pens.fillText = function (text, left, y) {
			words.push({pen: this, text, left, right: left + this.measureText(text).width});
			fillText.call(this, text, left, y);
		};
	}`)
	p.press('t')
	p.until("words.length")
	p.decode(&overlaps, `() => words.filter((a) =>
		words.some((b) => a !== b && a.pen === b.pen && a.left < b.right && b.left < a.right)).map((a) => a.text)`)
	return overlaps
}

func TestTheTimelinePlotsNumbersAndSnapsToStops(t *testing.T) {
	p, w := newPage(t), harness.NewWorld(t)
	p.resize(1400, 1000)
	w.Mission(creepBindings, creepTree)
	p.view(w, w.Write("s.yaml", creepScenario))
	p.eval(`() => { document.querySelector("#span").value = "Infinity" }`)
	p.press(input.End, 'p')
	p.await("#time", `^50\.000 s$`)
	assert.Equal(t, []string{"IsCool", "IsFar", "data0.62 needs > 0.8", "Creep", "lock base"}, p.texts(".lane-name"))
	// The run takes 98% of the axis.
	second := func(n float64) float64 { return n * 0.0098 }

	far, near := p.ink("data", "ink", second(40)), p.ink("data", "ink", second(60))
	limit := p.ink("data", "failure", second(40))
	assert.True(t, 0 <= far && far < limit && limit < near, "from the top: %v, the limit at %v, %v", far, limit, near)
	assert.NotEqual(t, -1.0, p.ink("IsCool", "failure", second(20)), "a short false period shows")
	assert.Equal(t, -1.0, p.ink("IsCool", "failure", second(25)))
	assert.NotEqual(t, -1.0, p.ink("Creep", "running", second(70)), "the stream starts again")
	assert.NotEqual(t, -1.0, p.ink("lock", "soft", second(50)), "the lock shuts")
	assert.Equal(t, []string{"resumed"}, p.texts(".mark.restart"))

	p.clickOn("#blackboard button")
	p.await(p.lane("✕ tries")+" b", "^1$")
	assert.Greater(t, p.ink("✕ tries", "ink", second(10)), p.ink("✕ tries", "ink", second(90)))
	p.until(`location.hash.includes("plot=")`)
	p.shoot("timeline")

	p.clickOn(p.lane("Creep") + " button")
	p.await("#node", "^Creep")
	assert.Equal(t, []string{"50.000 s"}, p.texts("#time"), "a click on a name leaves the time alone")

	axis := p.boxOf("#axis")
	for _, c := range []struct {
		second float64
		y      float64
	}{{20, p.boxOf(p.lane("IsCool")).middle().Y}, {50, axis.Top + 18}} {
		beside := proto.Point{X: axis.Left + axis.Width*second(c.second) - 5, Y: c.y}
		p.drag(beside, beside)
		assert.Equal(t, []string{fmt.Sprintf("%.3f s", c.second)}, p.texts("#time"))
	}
	p.await("#why-text", "IsFar")
}

func TestALiveRunShowsTheTimeOfDay(t *testing.T) {
	p, w := newPage(t), harness.NewWorld(t)
	require.NoError(t, proto.EmulationSetTimezoneOverride{TimezoneID: "Asia/Kolkata"}.Call(p))
	before := time.Now()
	p.open(served(w.Run(w.Mission("", `<Sleep msec="600000"/>`), "--view=0").Stderr))
	p.press(input.Space)
	p.until(`location.hash.includes("run=")`)

	var unix float64
	title := p.eval(`() => document.querySelector("#clock").title`)
	_, err := fmt.Sscan(regexp.MustCompile(`\d{10}\.\d{3}`).FindString(title), &unix)
	require.NoError(t, err)
	shown := time.UnixMilli(int64(unix*1e3 + 0.5))
	assert.WithinRange(t, shown, before.Truncate(time.Millisecond), time.Now())
	assert.Equal(t, []string{shown.In(time.FixedZone("", 330*60)).Format("15:04:05.000")}, p.texts("#clock"))

	p.press('c')
	p.await("#log", `^\d\d:\d\d:\d\d\.\d{3}`)
	p.await("#axis", `\d\d:\d\d:\d\d`)

	// A time in the address of another run means nothing here.
	p.press(input.End)
	p.eval(`() => { location.hash = "t=0&run=another&node=Sleep" }`)
	p.await("#node", "^Sleep")
	p.await("#play", "Pause")
}
