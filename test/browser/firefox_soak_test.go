//go:build soak && cgo && linux

package browser

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/test/internal/harness"
)

// firefox is one tab, driven through WebDriver BiDi.
type firefox struct {
	t      *testing.T
	socket cdp.WebSocket
	tab    string
}

type params = map[string]any

func startFirefox(t *testing.T) *firefox {
	binary, err := exec.LookPath("firefox-esr")
	if err != nil {
		t.Skip("there is no firefox-esr on PATH")
	}
	home := t.TempDir()
	cmd := exec.Command(binary, "--headless", "--no-remote", "--profile", home, "--remote-debugging-port", "0")
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), "HOME="+home), &syscall.SysProcAttr{Setpgid: true}
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	kill := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // It may have gone already.
	deadline := time.AfterFunc(3*time.Minute, kill)
	t.Cleanup(func() {
		deadline.Stop()
		kill()
		_ = cmd.Wait() // It was killed.
	})
	var address string
	for lines := bufio.NewScanner(stderr); address == "" && lines.Scan(); {
		address = regexp.MustCompile(`ws://\S+`).FindString(lines.Text())
	}
	require.NotEmpty(t, address, "Firefox gave no address")
	go func() { _, _ = io.Copy(io.Discard, stderr) }()

	f := &firefox{t: t}
	// Firefox wants a key of 16 bytes, which the library does not make.
	key := http.Header{"Sec-WebSocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="}}
	require.NoError(t, f.socket.Connect(t.Context(), address+"/session", key))
	t.Cleanup(func() { assert.NoError(t, f.socket.Close()) })
	f.call("session.new", params{"capabilities": params{}})
	f.tab = f.call("browsingContext.create", params{"type": "tab"}).Context
	return f
}

type firefoxResult struct {
	Context          string
	Data             []byte
	Result           struct{ Value string }
	ExceptionDetails struct{ Text string }
}

func (f *firefox) call(method string, with params) firefoxResult {
	f.t.Helper()
	request, err := json.Marshal(params{"id": 1, "method": method, "params": with})
	require.NoError(f.t, err)
	require.NoError(f.t, f.socket.Send(request))
	text, err := f.socket.Read()
	require.NoError(f.t, err)
	var answer struct {
		Type   string
		Result firefoxResult
	}
	require.NoError(f.t, json.Unmarshal(text, &answer))
	require.Equal(f.t, "success", answer.Type, "%s", text)
	require.Empty(f.t, answer.Result.ExceptionDetails.Text)
	return answer.Result
}

// eval gives the value of an expression as text, once the page has been drawn.
func (f *firefox) eval(expression string) string {
	f.t.Helper()
	script := `(async () => {
		const frame = () => new Promise(requestAnimationFrame);
		while (!document.querySelector(".node") && !problems.length) await frame();
		await frame();
		await frame();
		return String(` + expression + `);
	})()`
	with := params{"target": params{"context": f.tab}, "awaitPromise": true, "expression": script}
	return f.call("script.evaluate", with).Result.Value
}

func TestSoakAnExportOpensInFirefox(t *testing.T) {
	f, w := startFirefox(t), harness.NewWorld(t)
	scenario, file := inRepository(t, "test/scenarios/patrol-recharges.yaml"), filepath.Join(w.Folder, "stop.html")
	require.Equal(t, 0, w.Start("view", scenario, "--export", file).Exit())
	f.call("script.addPreloadScript", params{"functionDeclaration": "() => {" + collectProblems + "}"})
	f.call("browsingContext.setViewport", params{"context": f.tab, "viewport": params{"width": 1366, "height": 657}})
	f.call("browsingContext.navigate", params{"context": f.tab, "wait": "complete", "url": "file://" + file})
	f.eval(`["Home", "n"].forEach((key) =>
		document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})))`)

	assert.Contains(t, f.eval(`document.querySelector("#why-text").textContent`), "GoTo was halted because IsBatteryOk")
	assert.Empty(t, f.eval("("+illegibleScript+")()"))
	assert.Equal(t, "true", f.eval(`document.querySelector(".plotted canvas").getContext("2d")
		.getImageData(0, 0, 200, 40).data.some(Boolean)`))
	assert.Empty(t, f.eval("problems"))
	if folder := os.Getenv("ESPALIER_SCREENSHOTS"); folder != "" {
		picture := f.call("browsingContext.captureScreenshot", params{"context": f.tab}).Data
		require.NoError(t, os.WriteFile(filepath.Join(folder, "firefox.png"), picture, 0o644))
	}
}
