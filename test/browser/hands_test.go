//go:build cgo

package browser

import (
	"encoding/json"
	"path/filepath"

	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

// box is where an element lies in the window.
type box struct{ Left, Top, Width, Height float64 }

func (b box) middle() proto.Point { return proto.Point{X: b.Left + b.Width/2, Y: b.Top + b.Height/2} }

// view exports a scenario, and opens that.
func (p *page) view(w *harness.World, scenario string) {
	p.t.Helper()
	file := filepath.Join(p.t.TempDir(), "export.html")
	require.Equal(p.t, 0, w.Start("view", scenario, "--export", file).Exit())
	p.open("file://" + file)
}

// decode gives the result of a function to a Go value.
func (p *page) decode(to any, function string, args ...any) {
	p.t.Helper()
	text := p.eval("async (...args) => JSON.stringify(await ("+function+")(...args))", args...)
	require.NoError(p.t, json.Unmarshal([]byte(text), to))
}

// texts gives the text of each element that a selector matches.
func (p *page) texts(selector string) (texts []string) {
	p.t.Helper()
	p.decode(&texts, `(selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent)`, selector)
	return texts
}

func (p *page) boxOf(selector string) (b box) {
	p.t.Helper()
	p.decode(&b, `(selector) => document.querySelector(selector).getBoundingClientRect()`, selector)
	return b
}

func (p *page) tickShown() string {
	p.t.Helper()
	return p.eval(`() => document.body.dataset.tick`)
}

// sees says whether the middle of an element is in the window, with nothing over it.
func (p *page) sees(selector string) (seen bool) {
	p.t.Helper()
	p.decode(&seen, `(selector) => {
		const element = document.querySelector(selector), b = element?.getBoundingClientRect();
		return Boolean(b) && element.contains(document.elementFromPoint(b.x + b.width / 2, b.y + b.height / 2));
	}`, selector)
	return seen
}

func (p *page) focus(selector string) {
	p.t.Helper()
	p.eval(`(selector) => document.querySelector(selector).focus()`, selector)
}

// clickOn uses the mouse, so the element must be in sight.
func (p *page) clickOn(selector string) {
	p.t.Helper()
	require.True(p.t, p.sees(selector), "%s is out of sight", selector)
	at := p.boxOf(selector).middle()
	p.drag(at, at)
}

func (p *page) drag(from, to proto.Point) {
	p.t.Helper()
	require.NoError(p.t, p.Mouse.MoveTo(from))
	require.NoError(p.t, p.Mouse.Down(proto.InputMouseButtonLeft, 1))
	require.NoError(p.t, p.Mouse.MoveTo(to))
	require.NoError(p.t, p.Mouse.Up(proto.InputMouseButtonLeft, 1))
	p.drawn()
}

// swipeUp draws a finger up the screen, as one does to scroll down.
func (p *page) swipeUp(from proto.Point) {
	p.t.Helper()
	require.NoError(p.t, proto.EmulationSetTouchEmulationEnabled{Enabled: true}.Call(p))
	require.NoError(p.t, p.Touch.Start(&proto.InputTouchPoint{X: from.X, Y: from.Y}))
	for _, up := range []float64{20, 50, 80, 80} {
		require.NoError(p.t, p.Touch.Move(&proto.InputTouchPoint{X: from.X, Y: from.Y - up}))
	}
	require.NoError(p.t, p.Touch.End())
	p.drawn()
}

// until waits for a condition that no change of the document need announce.
func (p *page) until(condition string) {
	p.t.Helper()
	met := p.eval(`(patience) => new Promise((resolve) => {
		const end = performance.now() + patience;
		function check() {
			if (`+condition+`) resolve("yes");
			else if (performance.now() > end) resolve("");
			else requestAnimationFrame(check);
		}
		check();
	})`, harness.Patience.Milliseconds())
	require.NotEmpty(p.t, met, "never true: %s", condition)
}

func (p *page) reload() {
	p.t.Helper()
	loaded := p.WaitEvent(&proto.PageLoadEventFired{})
	require.NoError(p.t, proto.PageReload{}.Call(p))
	loaded()
	p.await("#nodes", ".")
}
