//go:build cgo

package browser

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/test/internal/harness"
)

// proxy stops forwarding while it is locked, and closes nothing.
type proxy struct {
	sync.RWMutex
	url string
}

type heldBody struct {
	io.ReadCloser
	proxy *proxy
}

func (b heldBody) Read(data []byte) (int, error) {
	n, err := b.ReadCloser.Read(data)
	b.proxy.RLock()
	defer b.proxy.RUnlock()
	return n, err
}

func newProxy(t *testing.T, address string) *proxy {
	target, err := url.Parse(address)
	require.NoError(t, err)
	p, forward := &proxy{}, httputil.NewSingleHostReverseProxy(target)
	forward.ModifyResponse = func(r *http.Response) error {
		r.Body = heldBody{r.Body, p}
		return nil
	}
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	server := httptest.NewServer(forward)
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

// stallUntil forwards nothing while a function runs.
func (p *proxy) stallUntil(shown func()) {
	p.Lock()
	defer p.Unlock()
	shown()
}

// startDriving returns once a mission with a view has an active goal.
func startDriving(w *harness.World, args ...string) (run *harness.Process, address string) {
	server := w.Server("drive")
	w.Topic("open", ros.DefaultQoS()).Hold(true)
	mission := w.Mission(driveWhileOpen, "<ReactiveSequence><IsOpen/><Drive/></ReactiveSequence>")
	run = w.Run(mission, append(args, "--view=0", "--no-guardian")...)
	w.Accept(server)
	return run, served(run.Stderr)
}

func TestAStalledFrozenOrKilledRunIsNeverShownAsRunning(t *testing.T) {
	p, w := newPage(t), harness.NewWorld(t)
	run, address := startDriving(w, "--record", "run")
	link := newProxy(t, address)
	p.open(link.url)
	p.await("#goals", "active")

	link.stallUntil(func() {
		p.await("#connection", "^stalled, last heard")
		p.await("#phase", "^UNKNOWN")
		p.await("#why-text", "does not answer.* Still active then: goal 1 of Drive")
		p.await("#now", "^Last known: Drive waits for the result")
		p.await("#conditions", "when last heard")
		p.await("#goals", "unknown, was active")
		p.shoot("stalled")
	})
	p.await("#connection", "^live$")
	p.await("#phase", "^RUNNING$")
	require.NoError(t, run.Signal(syscall.SIGSTOP))
	p.await("#connection", "^stalled")
	require.NoError(t, run.Kill())
	run.Exit()
	p.await("#why-text", "^Contact with the node was lost.* goal 1 of Drive")

	// Another node takes the port. The page keeps the killed run, and exports that one.
	port := address[strings.LastIndex(address, ":")+1 : len(address)-1]
	w.Run(w.Mission("", `<Sleep name="Nap" msec="600000"/>`), "--view="+port, "--no-guardian", "--record", "run").
		Stderr.Await("recording in")
	p.await("#notice", "Another run has begun")
	p.await("#now", "^Last known: Drive")
	p.shoot("replaced")
	saved := chromium.profile.WaitDownload(w.Folder)
	p.eval(`() => document.querySelector("#export").click()`)
	download := saved()
	assert.Regexp(t, `^Main-\d{4}-\d\d-\d\dT\d{6}\.html$`, download.SuggestedFilename)
	export := filepath.Join(w.Folder, download.SuggestedFilename)
	require.NoError(t, os.Rename(filepath.Join(w.Folder, download.GUID), export))
	p.eval(`() => document.querySelector("#notice button").click()`)
	p.await("#now", "^Now: Nap is running")

	p.open("file://" + export)
	p.await("#why-text", "^Contact with the node was lost.* goal 1 of Drive")
	p.show(bridge.ViewOptions{File: filepath.Join(w.Folder, "run")})
	p.await("#notice", "last of 2 runs in its folder. The one before it is run-0001")
	p.show(bridge.ViewOptions{File: filepath.Join(w.Folder, "run", "run-0001")})
	p.await("#why-text", "^The recording breaks off here: its run was killed.* goal 1 of Drive")
	p.await("#phase", "^UNKNOWN")
	p.shoot("killed")
}

func TestAMissionThatHangsIsShownAsFrozenAndItsRecordingOutlivesItsStart(t *testing.T) {
	p, w := newPage(t), harness.NewWorld(t)
	server, folder := w.Server("drive"), filepath.Join(w.Folder, "run")
	mission := w.Mission(driveWhileOpen+"tick_rate: 500\n", `<Parallel><Drive/>
		<KeepRunningUntilFailure><Sleep msec="20"/></KeepRunningUntilFailure></Parallel>`)
	view, err := bridge.OpenView(t.Context(), bridge.ViewOptions{Address: "0"})
	require.NoError(t, err)
	var hang sync.Mutex
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		ended <- bridge.Run(ctx, mission, bridge.RunOptions{
			Domain: w.Domain, Loopback: true, NoGuardian: true, Log: io.Discard, View: view,
			Record: folder, RecordLimit: 64 << 10,
			Progress: func(bridge.Progress) { hang.Lock(); defer hang.Unlock() },
		})
	}()
	w.Accept(server)
	p.open(view.URL())
	p.await("#goals", "active")
	newest := func() string {
		parts, _ := filepath.Glob(filepath.Join(folder, "*.mcap")) // The pattern is sound.
		return strings.Join(parts[max(0, len(parts)-1):], "")
	}
	first := newest()
	require.Eventually(t, func() bool { return newest() != first }, harness.Patience, 10*time.Millisecond)
	hang.Lock()
	p.await("#connection", "^frozen")
	// A later file may begin after the cancel.
	whileDriving := newest()
	stop()
	hang.Unlock()
	require.NoError(t, harness.Next(t, ended, "the end of the run"))
	p.await("#connection", "^ended$")
	require.NoError(t, view.Close())

	p.show(bridge.ViewOptions{File: whileDriving})
	p.scrubTo(0)
	p.await("#notice", "no longer kept")
	assert.NotEqual(t, "0.000 s", p.eval(`() => document.querySelector("#time").textContent`))
	p.await("#goals", "Drive #1.*accepted before")
	p.shoot("lost-start")
}
