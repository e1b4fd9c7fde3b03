//go:build cgo

package browser

import (
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

// TestSteeringThePatrol shares one page, since opening it costs more than any of these.
func TestSteeringThePatrol(t *testing.T) {
	shared, w := newPage(t), harness.NewWorld(t)
	shared.resize(1366, 657)
	shared.view(w, inRepository(t, "test/scenarios/patrol-is-interrupted.yaml"))
	for _, check := range []func(*page){
		thePatrolIsLegibleOnEachScreen, shortcutsWorkWhereverTheFocusIs, theLogLeadsForward, detailsOpenInSight,
		theAddressAndTheSettingsOutliveAReload,
	} {
		shared.press(input.Escape, input.Home, 'n')
		check(shared)
	}
}

func shortcutsWorkWhereverTheFocusIs(p *page) {
	first := p.tickShown()
	for _, selector := range []string{"#span", "#tick", "#panels", "#scrubber", "#tree"} {
		p.focus(selector)
		p.press('n')
		assert.NotEqual(p.t, first, p.tickShown(), selector)
		p.focus(selector)
		p.press('p')
		assert.Equal(p.t, first, p.tickShown(), selector)
	}
	p.focus("#panels")
	p.press(input.End)
	assert.Equal(p.t, first, p.tickShown(), "End scrolls a panel that has the focus")

	p.clickOn("#theme")
	p.press(input.Space)
	p.await("#play", "Pause")
	p.press(input.Space)
	assert.Equal(p.t, "dark", p.eval(`() => document.documentElement.dataset.theme`), "Space is not the last button")

	p.enter("#search", "Is")
	require.NotEmpty(p.t, p.texts(".node.match"))
	p.press(input.Escape)
	assert.Empty(p.t, p.texts(".node.match, .node[aria-selected=true]"))
}

func theLogLeadsForward(p *page) {
	lines, before := p.texts("#log button"), p.eval(`() => document.querySelector("#time").textContent`)
	p.eval(`() => document.querySelector("#log .later").id = "clicked"`)
	place := p.boxOf("#clicked")
	p.clickOn("#clicked")
	assert.NotEqual(p.t, before, p.texts("#time")[0])
	assert.Contains(p.t, p.texts("#log .current")[0], p.texts("#time")[0])
	assert.Equal(p.t, place, p.boxOf("#log .current"), "the line stays under the pointer")
	assert.Equal(p.t, lines, p.texts("#log button"))
}

func detailsOpenInSight(p *page) {
	p.press(input.Home)
	p.press('n')
	p.eval(`() => document.querySelector("#panels").scrollTop = 60`)
	p.drawn()
	place := p.boxOf("#blackboard-panel").Top
	p.clickOn(".node.stopped")
	p.await("#node", "^GoTo")
	assert.True(p.t, p.sees("#node > :first-child"))
	p.assertLegible("with the details open")
	p.press(input.Home)
	assert.InDelta(p.t, place, p.boxOf("#blackboard-panel").Top, 1, "the panels keep their place")
}

func theAddressAndTheSettingsOutliveAReload(p *page) {
	tree := p.boxOf("#tree")
	for _, divider := range []string{"#timeline-divider", "#side-divider"} {
		from := p.boxOf(divider).middle()
		p.drag(from, proto.Point{X: from.X - 50, Y: from.Y + 40})
	}
	resized := p.boxOf("#tree")
	assert.InDelta(p.t, tree.Width-50, resized.Width, 1)
	assert.InDelta(p.t, tree.Height+40, resized.Height, 1)
	p.clickOn("#log-panel summary")
	p.clickOn("#fold-timeline")
	p.clickOn(".node.cause")
	folded, tick := p.boxOf("#tree"), p.tickShown()
	assert.Greater(p.t, folded.Height, resized.Height+50)
	p.until(`/^#t=1\.8\d*(&back=\d+)?&node=IsWayClear$/.test(location.hash)`)

	p.reload()
	p.await("#node", "^IsWayClear")
	assert.Equal(p.t, tick, p.tickShown())
	assert.Equal(p.t, folded, p.boxOf("#tree"))
	assert.Equal(p.t, "dark", p.eval(`() => document.documentElement.dataset.theme`))
	assert.False(p.t, p.sees("#log"))

	p.eval(`() => { location.hash = "t=1&node=Dock" }`)
	p.await("#node", "^Dock")
	p.await("#time", `^(1\.000|0\.9\d\d) s$`)
	p.eval(`() => { location.hash = "t=soon&back=-1&node=Nobody&plot=none" }`)
	p.until(`document.querySelector("#node-panel").hidden`)
}
