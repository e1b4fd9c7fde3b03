//go:build cgo && linux

package cyclone_test

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/transports/cyclone"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func until(t *testing.T, what string, done func() bool, nodes ...transport.Transport) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); {
		require.True(t, time.Now().Before(deadline), "waiting for %s", what)
		for _, n := range nodes {
			require.NoError(t, n.Spin(time.Millisecond))
		}
	}
}

// Each side sleeps until the other wakes it, so one lost wake-up stalls both.
func TestNoWakeUpIsLost(t *testing.T) {
	t.Parallel()
	const rounds, patience = 200, time.Minute
	domain := reserve(t)
	asker, answerer := open(t, domain, "asker", ""), open(t, domain, "answerer", "")
	typ, qos := transport.MessageType{Name: "std_msgs/msg/Empty"}, transport.QoS{Reliable: true, Depth: 1}
	var heard atomic.Int64
	matched := false
	publisher := must(asker.Publisher("ask", typ, qos))
	must(answerer.Subscription("ask", typ, qos, transport.SubscriptionHandler{
		Matched: func(int) { matched = true },
		Sample: func([]byte, transport.Origin) {
			heard.Add(1)
			asker.Wake()
		},
	}))
	until(t, "a match", func() bool { return matched && publisher.Subscribers() > 0 }, asker, answerer)
	spinUntil := func(node transport.Transport, count int64) bool {
		began := time.Now()
		for heard.Load() < count && time.Since(began) < patience {
			assert.NoError(t, node.Spin(patience))
		}
		return assert.Less(t, time.Since(began), patience)
	}
	var answering sync.WaitGroup
	defer answering.Wait()
	answering.Go(func() { spinUntil(answerer, rounds) })
	for round := range int64(rounds) {
		require.NoError(t, publisher.Publish([]byte{0, 1, 0, 0, 0, 0, 0, 0}))
		require.True(t, spinUntil(asker, round+1))
	}
}

func TestNodeAnnouncesItselfAsItsDistributionDoes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		distro, userData string
		gidSize          int
	}{{"humble", "", 24}, {"jazzy", "typehash=RIHS01_abc;", 16}} {
		const name = "rmw_dds_common/msg/ParticipantEntitiesInfo"
		typ := must(must(msgs.Builtin("").WithSchema(name, fmt.Sprintf(cyclone.EntitiesInfoSchema, c.gidSize))).Message(name))
		domain := reserve(t)
		node, tool := open(t, domain, "brain", c.distro), open(t, domain, "tool", "")
		info := typ.Zero()
		require.NoError(t, cyclone.ReadDiscoveryInfo(tool, func(payload []byte, _ transport.Origin) {
			info = must(typ.Decode(payload))
			assert.Equal(t, "brain", info.Text("nodes[0].name"), "a node of no known distribution stays silent")
		}))
		var peers []transport.Peer
		must(tool.WatchPublishers("/x", func(now []transport.Peer) { peers = now }))

		publisher := must(node.Publisher("/x", transport.MessageType{Name: "a/msg/B", Hash: "RIHS01_abc"}, transport.QoS{}))
		must(node.Client("/y", transport.ServiceType{Name: "a/srv/C"}, transport.ClientHandler{}))
		until(t, "the announcement", func() bool { return info.Len("nodes[0].writers") == 2 && len(peers) == 1 }, node, tool)
		assert.Equal(t, "/test", info.Text("nodes[0].namespace"))
		assert.Equal(t, 1, info.Len("nodes[0].readers"))
		assert.Equal(t, append(peers[0].ID[:16:16], make([]byte, c.gidSize-16)...), info.Bytes("nodes[0].writers[0].data"))
		assert.Equal(t, peers[0].ID[:12], info.Bytes("gid.data")[:12])
		assert.Equal(t, c.userData, cyclone.WriterUserData(tool, peers[0].ID))

		require.NoError(t, publisher.Close())
		until(t, "the withdrawal", func() bool { return info.Len("nodes[0].writers") == 1 }, node, tool)
	}
}

func TestReplyWaitsForItsReaderInEitherByteOrder(t *testing.T) {
	t.Parallel()
	domain, typ := reserve(t), transport.ServiceType{Name: "a/srv/B"}
	server, caller := open(t, domain, "server", ""), open(t, domain, "caller", "")
	bigEndian, littleEndian := []byte{0, 0, 0, 0, 1, 2, 3, 4}, []byte{0, 1, 0, 0, 4, 3, 2, 1}
	asked := false
	must(server.Server("/y", typ, func(r transport.Request) {
		asked = true
		assert.Equal(t, bigEndian, r.Payload)
		require.NoError(t, r.Reply(littleEndian))
		cyclone.HoldRepliesLong(server)
	}))
	var sent, answered int64
	client, listen, err := cyclone.LateClient(caller, "/y", typ, transport.ClientHandler{Reply: func(sequence int64, payload []byte) {
		assert.Equal(t, littleEndian, payload)
		answered = sequence
	}})
	require.NoError(t, err)
	until(t, "a request", func() bool {
		sent = must(client.Call(bigEndian))
		return asked
	}, server, caller)

	require.NoError(t, listen())
	until(t, "the held reply", func() bool { return answered > 0 }, caller, server)
	assert.LessOrEqual(t, answered, sent)
	_, err = client.Call([]byte{0, 1})
	assert.Error(t, err, "no encapsulation header")
}

func TestCloseSendsHeldReplies(t *testing.T) {
	t.Parallel()
	domain, typ := reserve(t), transport.ServiceType{Name: "a/srv/B"}
	server, caller := open(t, domain, "server", ""), open(t, domain, "caller", "")
	payload := []byte{0, 1, 0, 0, 4, 3, 2, 1}
	asked, answered := false, false
	must(server.Server("/y", typ, func(r transport.Request) {
		asked = true
		require.NoError(t, r.Reply(payload))
		cyclone.HoldRepliesLong(server)
	}))
	client, listen, err := cyclone.LateClient(caller, "/y", typ, transport.ClientHandler{Reply: func(int64, []byte) { answered = true }})
	require.NoError(t, err)
	until(t, "a request", func() bool {
		must(client.Call(payload))
		return asked
	}, server, caller)

	require.NoError(t, listen())
	require.NoError(t, server.Close())
	until(t, "the held reply", func() bool { return answered }, caller)
}

func TestLargeSamplesAreBoundedByBytes(t *testing.T) {
	t.Parallel()
	node, typ, qos := open(t, reserve(t), "node", ""), transport.MessageType{Name: "a/msg/B"}, transport.QoS{Reliable: true, Depth: 1000}
	delivered, lost := 0, 0
	// Within one node, a sample reaches its reader before Publish returns.
	must(node.Subscription("/x", typ, qos, transport.SubscriptionHandler{
		Sample: func([]byte, transport.Origin) { delivered++ },
		Lost:   func(samples int) { lost += samples },
	}))
	publisher := must(node.Publisher("/x", typ, qos))
	for range 100 {
		require.NoError(t, publisher.Publish(make([]byte, 1<<20)))
	}
	require.NoError(t, node.Spin(0))
	assert.Equal(t, []int{32, 68}, []int{delivered, lost})
}

func TestCloseLeavesNoDescriptor(t *testing.T) {
	domain := reserve(t)
	cycle := func() int {
		node := open(t, domain, "node", "jazzy")
		must(node.Server("/y", transport.ServiceType{Name: "a/srv/B"}, func(transport.Request) {}))
		must(node.WatchPublishers("/x", func([]transport.Peer) {}))
		require.NoError(t, node.Close())
		return len(must(os.ReadDir("/proc/self/fd")))
	}
	assert.Equal(t, cycle(), cycle())
}

func TestIdleSpinDoesNotAllocate(t *testing.T) {
	node := open(t, reserve(t), "node", "jazzy")
	assert.Zero(t, testing.AllocsPerRun(20, func() { _ = node.Spin(time.Microsecond) }))
}

// Each mode must be one that Cyclone accepts. CYCLONEDDS_URI keeps it on loopback.
func TestCycloneAcceptsEveryMode(t *testing.T) {
	loopback, noMulticast := cyclone.LoopbackSettings()
	for _, c := range []struct{ distro, key, value, uri string }{
		{"humble", "ROS_LOCALHOST_ONLY", "1", noMulticast},
		{"jazzy", "ROS_LOCALHOST_ONLY", "1", loopback},
		{"jazzy", "ROS_AUTOMATIC_DISCOVERY_RANGE", "OFF", loopback},
		{"jazzy", "ROS_STATIC_PEERS", "127.0.0.1", loopback + noMulticast},
	} {
		t.Run(c.distro+" "+c.key, func(t *testing.T) {
			for _, key := range []string{"ROS_LOCALHOST_ONLY", "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_STATIC_PEERS"} {
				t.Setenv(key, "")
			}
			t.Setenv(c.key, c.value)
			t.Setenv("CYCLONEDDS_URI", c.uri)
			n, err := cyclone.Open(transport.Config{Name: "node", Distro: c.distro, Domain: reserve(t)})
			require.NoError(t, err)
			require.NoError(t, n.Close())
		})
	}
	_, err := cyclone.Open(transport.Config{Domain: 233, Loopback: true})
	assert.ErrorContains(t, err, "use 0 to 232")
}

func TestALateSubscriberGetsNothingPastItsLifespan(t *testing.T) {
	t.Parallel()
	node, typ := open(t, reserve(t), "node", ""), transport.MessageType{Name: "a/msg/B"}
	latched := transport.QoS{Reliable: true, TransientLocal: true, Depth: 1}
	for topic, lifespan := range map[string]time.Duration{"/brief": time.Millisecond, "/lasting": time.Hour} {
		qos := latched
		qos.Lifespan = lifespan
		require.NoError(t, must(node.Publisher(topic, typ, qos)).Publish(make([]byte, 8)))
	}
	// Within one node, the history reaches a reader as it is made.
	isKept := func(topic string) (kept bool) {
		must(node.Subscription(topic, typ, latched, transport.SubscriptionHandler{
			Sample: func([]byte, transport.Origin) { kept = true },
		}))
		require.NoError(t, node.Spin(0))
		return kept
	}
	until(t, "the sample to expire", func() bool { return !isKept("/brief") }, node)
	assert.True(t, isKept("/lasting"))
}
