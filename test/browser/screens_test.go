//go:build cgo

package browser

import (
	_ "embed"
	"fmt"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

//go:embed testdata/illegible.js
var illegibleScript string

var screens = [][2]int{{1366, 657}, {1920, 1080}, {820, 1180}, {390, 844}, {844, 390}}

// assertLegible checks that the tagged and the selected nodes are in sight, and that each label of the tree has
// 11 px and stays in its box.
func (p *page) assertLegible(where string) {
	p.t.Helper()
	var faults []string
	p.decode(&faults, illegibleScript)
	assert.Empty(p.t, faults, where)
}

// assertLegibleOnEachScreen also checks that the nodes with some tags are the expected ones.
func (p *page) assertLegibleOnEachScreen(name string, tagged map[string]string) {
	p.t.Helper()
	for _, size := range screens {
		p.resize(size[0], size[1])
		p.drawn()
		where := fmt.Sprintf("%s-%dx%d", name, size[0], size[1])
		p.assertLegible(where)
		for tag, node := range tagged {
			assert.Equal(p.t, []string{node}, p.texts(".node."+tag+" .name"), where)
		}
		assert.GreaterOrEqual(p.t, p.boxOf("#tree").Height, 280.0, where)
		assert.True(p.t, p.sees("#why-text") && p.sees("#play"), where)
		p.shoot(where)
	}
}

func thePatrolIsLegibleOnEachScreen(p *page) {
	p.assertLegibleOnEachScreen("patrol", map[string]string{"cause": "IsWayClear", "stopped": "GoTo"})
	p.resize(1366, 657)
}

// assertEachStopLegible goes through the stops from the first.
func (p *page) assertEachStopLegible() {
	p.t.Helper()
	p.press(input.Home)
	for more := true; more; p.decode(&more, `() => !document.querySelector("#next-stop").disabled`) {
		p.press('n')
		p.assertLegible("the stop at tick " + p.tickShown())
	}
}

func TestTheTreeFollowsEachStopOfTheDelivery(t *testing.T) {
	p, w := newPage(t), harness.NewWorld(t)
	p.resize(1366, 657)
	p.view(w, inRepository(t, "test/scenarios/delivery-gives-up.yaml"))
	p.assertEachStopLegible()

	// Once the user has moved the tree it stays, until they ask for a stop or a node.
	p.press(input.Home, '-', '-', '-')
	before := p.eval(`() => document.querySelector("#canvas").getAttribute("transform")`)
	p.press(input.End)
	assert.Equal(t, before, p.eval(`() => document.querySelector("#canvas").getAttribute("transform")`))
	p.press(input.Home, 'n')
	p.assertLegible("the first stop")
	assert.Len(t, p.texts(".node.failed"), 1)
	p.press(input.Home, '-', '-', '-')
	p.enter("#search", "Notify")
	p.assertLegible("a node that was found")
}

func TestAPhoneScrollsWithoutMovingTheTreeOrTheTime(t *testing.T) {
	p, w := newPage(t), harness.NewWorld(t)
	w.Mission("", `<Timeout name="AVeryLongNameThatNoBoxOfTheTreeCouldHoldWithoutBeingCutShort" msec="100">
		<Sleep name="WWWWWWWWWWWWWWWWWWWWWWWWWWWWWW" msec="200"/></Timeout>`)
	p.view(w, w.Write("s.yaml", "version: 1\nmission: mission.yaml\nexpect:\n  - result: FAILURE\n"))
	for range 3 {
		p.press('r')
		p.assertLegible("long names")
	}
	p.resize(390, 844)
	p.drawn()
	buttons := func() (boxes []box) {
		p.decode(&boxes, `() => [...document.querySelectorAll(":is(header, .lead, #tools, #controls) button")]
			.map((button) => button.getBoundingClientRect()).filter((box) => box.width)`)
		return boxes
	}
	before := buttons()
	require.NotEmpty(t, before)
	for _, button := range before {
		assert.GreaterOrEqual(t, min(button.Width, button.Height), 40.0)
	}
	p.press(input.Home)
	assert.Equal(t, before, buttons(), "buttons stay where they are")

	p.enter("#search", "www")
	p.assertLegible("a node that was found")
	assert.True(t, p.sees("#node-panel"))

	shown := func() string { return p.tickShown() + p.eval(`() => document.querySelector("#fit").ariaPressed`) }
	still := shown()
	p.swipeUp(p.boxOf("#tree").middle())
	p.until("scrollY > 0")
	p.eval(`() => document.querySelector("#timeline").scrollIntoView({block: "center"})`)
	p.swipeUp(p.boxOf("#axis").middle())
	assert.Equal(t, still, shown())
}
