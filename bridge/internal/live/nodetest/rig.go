// Package nodetest runs the whole node beside a peer that the test's goroutine spins.
package nodetest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/live/node"
	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
)

// patience bounds each wait for an event. Only a failing test uses it up.
const patience = 2 * time.Minute

// Rig is one graph, with everything in the namespace /r1.
type Rig struct {
	*testing.T
	Peer   *ros.Node
	Folder string
	// Name is the node's. The rest of these may be changed until Start.
	Name    string
	Loading mission.Options
	Lint    func(*plan.Plan, *plan.Tree, plan.Options) []string
	Taps    func(*plan.Plan) []host.Tap
	// Unopenable is the full name of a topic on which the node can make no publisher.
	Unopenable string

	base    transport.Config
	open    func(ros.Config) (*ros.Node, error)
	clients map[string]*serviceClient
	stop    func()
	exited  chan struct{}
	err     error

	mu  sync.Mutex
	log strings.Builder
}

// Virtual runs a test on a memory graph, on virtual time.
func Virtual(t *testing.T, distro string, test func(*Rig)) {
	synctest.Test(t, func(t *testing.T) { test(newRig(t, transport.Config{Distro: distro}, ros.NewMemoryGraph().Open)) })
}

// Real runs a test on a memory graph, on real time, as one with sockets must.
func Real(t *testing.T, test func(*Rig)) {
	test(newRig(t, transport.Config{Distro: "jazzy"}, ros.NewMemoryGraph().Open))
}

// Everywhere runs a test on a memory graph, and over DDS in a loopback domain of its own.
func Everywhere(t *testing.T, test func(*Rig)) {
	t.Parallel()
	t.Run("memory", func(t *testing.T) { Virtual(t, "jazzy", test) })
	t.Run("dds", func(t *testing.T) {
		if !overDDS {
			t.Skip("this build has no Cyclone transport")
		}
		domain, release, err := ros.ReserveDomain()
		require.NoError(t, err)
		t.Cleanup(release)
		test(newRig(t, transport.Config{Distro: "jazzy", Domain: domain, Loopback: true}, ros.Open))
	})
}

func newRig(t *testing.T, base transport.Config, open func(ros.Config) (*ros.Node, error)) *Rig {
	r := &Rig{T: t, Folder: t.TempDir(), Name: "espalier", base: base, open: open, clients: map[string]*serviceClient{}}
	r.Loading.Distro = base.Distro
	r.Peer = r.Open("peer")
	return r
}

// Open adds a node, which is closed when the test ends.
func (r *Rig) Open(name string) *ros.Node {
	config := ros.Config{Config: r.base}
	config.Name, config.Namespace = name, "/r1"
	opened, err := r.open(config)
	require.NoError(r, err)
	r.Cleanup(func() { assert.NoError(r, opened.Close()) })
	return opened
}

// Start runs the node, with what follows --ros-args. The role may be nil.
func (r *Rig) Start(role node.Role, missionPath string, rosArgs ...string) {
	options := node.Options{
		Config: ros.Config{Config: r.base}, ROSArgs: append([]string{"--ros-args", "-r", "__ns:=/r1"}, rosArgs...),
		Mission: missionPath, Role: role, Log: logWriter{r}, Open: r.openNode, Lint: r.Lint, Taps: r.Taps,
		Loading: func(config ros.Config) plan.Options { return plan.Options{Options: r.Loading, Resolve: config.Resolve} },
	}
	options.Config.Name = r.Name
	ctx, stop := context.WithCancel(context.Background())
	exited := make(chan struct{})
	r.stop, r.exited = stop, exited
	go func() {
		defer close(exited)
		r.err = node.Run(ctx, options)
	}()
	r.Cleanup(func() {
		stop()
		r.Until("the node to exit", r.Exited)
		if r.Failed() {
			r.Log(r.Logged())
		}
	})
}

func (r *Rig) openNode(config ros.Config) (*ros.Node, error) {
	opened, err := r.open(config)
	if err != nil || r.Unopenable == "" {
		return opened, err
	}
	return ros.NewNode(Refuse(opened.Transport(), r.Unopenable), opened.Config())
}

// Exited tells whether the node has returned.
func (r *Rig) Exited() bool {
	select {
	case <-r.exited:
		return true
	default:
		return false
	}
}

// Exit waits for the node to return.
func (r *Rig) Exit() error {
	r.Helper()
	r.Until("the node to exit", r.Exited)
	return r.err
}

// Signal does what SIGINT does.
func (r *Rig) Signal() { r.stop() }

// Interrupt is Signal, and waits for the node to return.
func (r *Rig) Interrupt() error {
	r.Helper()
	r.stop()
	return r.Exit()
}

// Until spins the peer until something holds.
func (r *Rig) Until(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !holds(); {
		require.True(r, time.Now().Before(deadline), "timed out waiting for %s", what)
		require.NoError(r, r.Peer.Spin(10*time.Millisecond))
	}
}

// Spin lets time pass.
func (r *Rig) Spin(d time.Duration) {
	end := time.Now().Add(d)
	r.Until("time to pass", func() bool { return !time.Now().Before(end) })
}

// File writes a file in the rig's folder, and gives its path.
func (r *Rig) File(name, text string) string {
	path := filepath.Join(r.Folder, name)
	require.NoError(r, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(r, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// Logged is the node's log so far.
func (r *Rig) Logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

// AwaitLog waits until the node has logged a text.
func (r *Rig) AwaitLog(text string) {
	r.Helper()
	r.Until("the log to say "+text, func() bool { return strings.Contains(r.Logged(), text) })
}

type logWriter struct{ *Rig }

func (w logWriter) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(text)
}
