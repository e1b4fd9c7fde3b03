//go:build cgo

package browser

import (
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// chromium is shared by all tests, since it takes longer to start than most take to run.
var chromium struct {
	start    sync.Once
	launcher *launcher.Launcher
	browser  *rod.Browser
	err      error
}

// newProfile gives a test its own storage and connections, as a private window has.
func newProfile(t *testing.T) *rod.Browser {
	t.Helper()
	binary, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("there is no chromium on PATH")
	}
	require.NoError(t, err)
	chromium.start.Do(func() { chromium.err = startChromium(binary) })
	require.NoError(t, chromium.err)
	profile, err := chromium.browser.Incognito()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, profile.Close()) })
	return profile
}

func startChromium(binary string) error {
	chromium.launcher = launcher.New().Bin(binary).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update")
	// Each window would otherwise load pages of its own for its toolbar, which nobody sees.
	chromium.launcher.Append("disable-features",
		"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI", "PreloadTopChromeWebUI")
	address, err := chromium.launcher.Launch()
	if err != nil {
		return err
	}
	chromium.browser = rod.New().ControlURL(address).NoDefaultDevice()
	return chromium.browser.Connect()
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
