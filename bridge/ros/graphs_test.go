package ros_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// world is a graph whose nodes all spin on the test's goroutine.
type world struct {
	t     *testing.T
	open  func(ros.Config) (*ros.Node, error)
	nodes []*ros.Node
}

func inMemory(t *testing.T) *world { return &world{t: t, open: ros.NewMemoryGraph().Open} }

func overDDS(t *testing.T) *world {
	if !hasDDS {
		t.Skip("built without cgo")
	}
	domain, release, err := ros.ReserveDomain()
	require.NoError(t, err)
	t.Cleanup(release)
	return &world{t: t, open: func(c ros.Config) (*ros.Node, error) {
		c.Domain, c.Loopback = domain, true
		return ros.Open(c)
	}}
}

func onBothGraphs(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	t.Run("memory", func(t *testing.T) { test(t, inMemory(t)) })
	t.Run("dds", func(t *testing.T) { test(t, overDDS(t)) })
}

func named(name string, remaps ...ros.Remap) ros.Config {
	return ros.Config{Config: transport.Config{Name: name}, Remaps: remaps}
}

func (w *world) node(name string, remaps ...ros.Remap) *ros.Node {
	n, err := w.open(named(name, remaps...))
	require.NoError(w.t, err)
	w.t.Cleanup(func() { require.NoError(w.t, n.Close()) })
	w.nodes = append(w.nodes, n)
	return n
}

func (w *world) until(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); {
		require.True(w.t, time.Now().Before(deadline), "waiting for %s", what)
		for _, n := range w.nodes {
			require.NoError(w.t, n.Spin(time.Millisecond))
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func message(t *msgs.Type, field string, value any) *msgs.Message {
	return must(t.New(map[string]any{field: value}))
}
