// Package rostest gives a test a node and a peer on a memory graph, on virtual time.
package rostest

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// Pair is the node under test, /r1/espalier, and a peer in the same namespace. The test's goroutine spins both.
type Pair struct {
	*testing.T
	Node, Peer *ros.Node
}

// Run runs a test once with each distribution's definitions.
func Run(t *testing.T, test func(Pair)) {
	for _, distro := range []string{"humble", "jazzy"} {
		t.Run(distro, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				graph := ros.NewMemoryGraph()
				open := func(name string) *ros.Node {
					node, err := graph.Open(ros.Config{Config: transport.Config{Name: name, Namespace: "/r1", Distro: distro}})
					require.NoError(t, err)
					t.Cleanup(func() { require.NoError(t, node.Close()) })
					return node
				}
				test(Pair{t, open("espalier"), open("peer")})
			})
		})
	}
}

// Spin lets virtual time pass.
func (p Pair) Spin(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); {
		require.NoError(p, p.Node.Spin(0))
		require.NoError(p, p.Peer.Spin(time.Millisecond))
	}
}

// Collect subscribes the peer to a topic, and returns the list that it fills.
func (p Pair) Collect(topic, typeName string) *[]*msgs.Message {
	t, err := p.Peer.Config().Types.Message(typeName)
	require.NoError(p, err)
	received := new([]*msgs.Message)
	_, err = p.Peer.Subscribe(topic, t, ros.SubscribeOptions{
		Depth: 2000, Message: func(m *msgs.Message) { *received = append(*received, m) },
	})
	require.NoError(p, err)
	p.Spin(5 * time.Millisecond)
	return received
}

// Ask has the peer call one of the node's own services. The result gives the reply so far, or nil.
func (p Pair) Ask(service, typeName string, fields map[string]any) func() *msgs.Message {
	t, err := p.Peer.Config().Types.Service(typeName)
	require.NoError(p, err)
	var reply *msgs.Message
	client, err := p.Peer.Client("espalier/"+service, t,
		ros.ClientHandler{Reply: func(_ int64, m *msgs.Message) { reply = m }})
	require.NoError(p, err)
	request, err := t.Request.New(fields)
	require.NoError(p, err)
	p.Spin(5 * time.Millisecond)
	_, err = client.Call(request)
	require.NoError(p, err)
	return func() *msgs.Message {
		p.Spin(5 * time.Millisecond)
		return reply
	}
}

// Call is Ask for a service that must answer at once.
func (p Pair) Call(service, typeName string, fields map[string]any) *msgs.Message {
	p.Helper()
	reply := p.Ask(service, typeName, fields)()
	require.NotNil(p, reply, "no reply from %s", service)
	return reply
}
