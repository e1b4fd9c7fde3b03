//go:build cgo

// Package browser tests the view in real Chromium, against the espalier command.
// With ESPALIER_SCREENSHOTS set to a folder, the tests leave pictures there.
package browser

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m, closeChromium) }

var screenshots = os.Getenv("ESPALIER_SCREENSHOTS")

// page is one test's use of a tab. A test fails if its page has an error or breaks its policy.
type page struct {
	*rod.Page
	t *testing.T
}

// newPage lends the shared tab to a test, and takes it back as it was.
func newPage(t *testing.T) *page {
	t.Helper()
	p := &page{sharedTab(t), t}
	p.resize(1360, 860)
	t.Cleanup(func() {
		p.assertNoProblems()
		p.eval(`() => { if (location.protocol !== "about:") localStorage.clear() }`)
		assert.NoError(t, p.Navigate("about:blank"))
		assert.NoError(t, p.Mouse.MoveTo(proto.Point{}))
		assert.NoError(t, proto.EmulationSetTouchEmulationEnabled{}.Call(p))
		assert.NoError(t, proto.EmulationSetTimezoneOverride{}.Call(p))
	})
	return p
}

func (p *page) assertNoProblems() {
	p.t.Helper()
	assert.Empty(p.t, p.eval(`() => window.problems?.join("\n") ?? ""`))
}

// served gives the address that a command has printed.
func served(output *harness.Output) string {
	output.Await("View: http")
	return regexp.MustCompile(`http://\S+`).FindString(output.String())
}

// open returns once the tree is drawn.
func (p *page) open(url string) {
	p.t.Helper()
	p.assertNoProblems()
	require.NoError(p.t, p.Navigate(url))
	p.await("#nodes", ".")
}

func (p *page) eval(function string, args ...any) string {
	p.t.Helper()
	result, err := p.Timeout(2*harness.Patience).Eval(function, args...)
	require.NoError(p.t, err)
	return result.Value.Str()
}

// await waits until the text of an element matches a regular expression.
func (p *page) await(selector, pattern string) {
	p.t.Helper()
	last := p.eval(`(selector, pattern, patience) => new Promise((resolve) => {
		const text = () => document.querySelector(selector)?.textContent ?? "";
		const observer = new MutationObserver(check);
		function check() {
			if (new RegExp(pattern).test(text())) { observer.disconnect(); resolve(""); }
		}
		observer.observe(document, {subtree: true, childList: true, characterData: true, attributes: true});
		setTimeout(() => resolve("it is: " + text() + "; " + problems), patience);
		check();
	})`, selector, pattern, harness.Patience.Milliseconds())
	require.Empty(p.t, last, "%s never matched %s", selector, pattern)
}

// states gives what each node in the window is labelled for a screen reader.
func (p *page) states() (labels []string) {
	p.t.Helper()
	require.NoError(p.t, json.Unmarshal([]byte(p.eval(`() => JSON.stringify([...document.querySelectorAll(".node")].map((n) => n.ariaLabel))`)), &labels))
	return labels
}

// press types keys, and returns once the page has been drawn again.
func (p *page) press(keys ...input.Key) {
	p.t.Helper()
	require.NoError(p.t, p.Keyboard.Type(keys...))
	p.drawn()
}

// enter puts text in a field, and leaves the focus there.
func (p *page) enter(selector, text string) {
	p.t.Helper()
	p.eval(`(selector) => { const field = document.querySelector(selector); field.focus(); field.select(); }`, selector)
	require.NoError(p.t, p.InsertText(text))
	p.drawn()
}

func (p *page) drawn() {
	p.eval(`() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))`)
}

func (p *page) resize(width, height int) {
	require.NoError(p.t, p.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: height, DeviceScaleFactor: 1}))
}

func (p *page) shoot(name string) {
	if screenshots != "" {
		p.drawn()
		picture, err := p.Screenshot(false, nil)
		require.NoError(p.t, err)
		require.NoError(p.t, os.WriteFile(filepath.Join(screenshots, name+".png"), picture, 0o644))
	}
}

func inRepository(t *testing.T, path string) string {
	full, err := filepath.Abs(filepath.Join("..", "..", path))
	require.NoError(t, err)
	return full
}
