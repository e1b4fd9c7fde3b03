//go:build cgo

package browser

import (
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/require"
)

// chromium and its one tab are shared by all tests, since either takes longer to start than most take to run.
var chromium struct {
	start    sync.Once
	launcher *launcher.Launcher
	browser  *rod.Browser
	profile  *rod.Browser
	tab      *rod.Page
	err      error
}

func sharedTab(t *testing.T) *rod.Page {
	t.Helper()
	binary, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("there is no chromium on PATH")
	}
	require.NoError(t, err)
	chromium.start.Do(func() { chromium.err = startChromium(binary) })
	require.NoError(t, chromium.err)
	return chromium.tab
}

func startChromium(binary string) error {
	chromium.launcher = launcher.New().Bin(binary).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update").
		Set("renderer-process-limit", "1")
	// These would start a new process for each page.
	chromium.launcher.Append("disable-features",
		"BackForwardCache", "ProactivelySwapBrowsingInstance", "SpareRendererForSitePerProcess")
	// Each window would otherwise load pages of its own for its toolbar, which nobody sees.
	chromium.launcher.Append("disable-features",
		"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI", "PreloadTopChromeWebUI")
	address, err := chromium.launcher.Launch()
	if err != nil {
		return err
	}
	chromium.browser = rod.New().ControlURL(address).NoDefaultDevice()
	if err = chromium.browser.Connect(); err != nil {
		return err
	}
	// A private window writes nothing to the disk.
	if chromium.profile, err = chromium.browser.Incognito(); err != nil {
		return err
	}
	chromium.tab, err = openTab()
	return err
}

// collectProblems runs before the page does.
const collectProblems = `window.problems = [];
	window.alert = () => problems.push("alert");
	addEventListener("error", (e) => problems.push(e.error?.stack ?? e.message));
	addEventListener("unhandledrejection", (e) => problems.push(String(e.reason)));
	addEventListener("securitypolicyviolation", (e) => problems.push(e.violatedDirective));`

// spareThePixels leaves a page laid out and open to clicks, but not painted, which is costly without a GPU.
const spareThePixels = `document.adoptedStyleSheets = [new CSSStyleSheet()];
	document.adoptedStyleSheets[0].replaceSync("body { opacity: 0 }");`

func openTab() (*rod.Page, error) {
	tab, err := chromium.profile.Page(proto.TargetCreateTarget{})
	if err != nil {
		return nil, err
	}
	script := collectProblems
	if screenshots == "" {
		script += spareThePixels
	}
	_, err = tab.EvalOnNewDocument(script)
	return tab, err
}

func closeChromium() {
	if chromium.browser == nil {
		return
	}
	if chromium.err != nil || chromium.browser.Close() != nil {
		chromium.launcher.Kill()
	}
	chromium.launcher.Cleanup()
}
