package ros_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// onCyclone claims to be Cyclone DDS, and keeps the last payload that was sent.
type onCyclone struct {
	transport.Transport
	sent *[]byte
}

type keptPublisher struct {
	transport.Publisher
	sent *[]byte
}

func (onCyclone) IsCyclone() bool { return true }

func (c onCyclone) Publisher(string, transport.MessageType, ros.QoS) (transport.Publisher, error) {
	return keptPublisher{sent: c.sent}, nil
}

func (p keptPublisher) Publish(payload []byte) error {
	*p.sent = payload
	return nil
}

func wideType(t *testing.T, definition string) *msgs.Type {
	definitions := map[string]string{"p/msg/A": definition, "p/msg/B": "wstring text\nstd_msgs/Empty none"}
	typ, err := msgs.NewRegistry(msgs.Options{Distro: "lyrical", Definitions: definitions}).Message("p/A")
	require.NoError(t, err)
	return typ
}

func TestOnlyLyricalsCycloneIsSentNarrowWideStrings(t *testing.T) {
	typ := wideType(t, "wstring name é€x\nfloat64 x 2")
	two := binary.LittleEndian.AppendUint64(nil, 1<<62)
	narrow := slices.Concat([]byte{0, 1, 0, 0, 6, 0, 0, 0, 0xe9, 0, 0xac, 0x20, 'x', 0, 0, 0, 0, 0, 0, 0}, two)
	for _, c := range []struct {
		distro string
		graph  func(*testing.T) *world
		want   []byte
	}{
		{"lyrical", overDDS, narrow},
		{"kilted", overDDS, typ.Zero().Encode()},
		{"lyrical", inMemory, typ.Zero().Encode()},
	} {
		w := c.graph(t)
		open := w.open
		w.open = func(config ros.Config) (*ros.Node, error) {
			config.Distro = c.distro
			return open(config)
		}
		node := w.node("a")
		if middleware, tells := node.Transport().(interface{ IsCyclone() bool }); tells && !middleware.IsCyclone() {
			continue
		}
		var published, called, replied []byte
		port, latched, name := node.Transport(), ros.LatchedQoS(), transport.MessageType{Name: typ.Name}
		_, err := port.Subscription("/wide", name, latched, transport.SubscriptionHandler{
			Sample: func(payload []byte, _ transport.Origin) { published = payload },
		})
		require.NoError(t, err)
		publisher, err := node.Publisher("wide", typ, latched)
		require.NoError(t, err)
		require.NoError(t, publisher.Publish(typ.Zero()))

		service := &msgs.Service{Name: "p/srv/S", Request: typ, Response: typ}
		raw := transport.ServiceType{Name: service.Name}
		_, err = port.Server("/raw", raw, func(r transport.Request) { called = r.Payload })
		require.NoError(t, err)
		client, err := node.Client("raw", service, ros.ClientHandler{})
		require.NoError(t, err)
		_, err = node.Server("typed", service, func(r ros.Request) { require.NoError(t, r.Reply(r.Message)) })
		require.NoError(t, err)
		ready := false
		rawClient, err := port.Client("/typed", raw, transport.ClientHandler{
			Reply: func(_ int64, payload []byte) { replied = payload },
			Ready: func(now bool) { ready = now },
		})
		require.NoError(t, err)
		w.until("the servers", func() bool { return ready && client.Ready() })
		_, err = client.Call(typ.Zero())
		require.NoError(t, err)
		_, err = rawClient.Call(narrow)
		require.NoError(t, err)

		w.until("the payloads", func() bool { return published != nil && called != nil && replied != nil })
		assert.Equal(t, [][]byte{c.want, c.want, c.want}, [][]byte{published, called, replied}, c.distro)
	}
}

func TestWhatFollowsANarrowedStringKeepsItsValue(t *testing.T) {
	var sent []byte
	config := ros.Config{Config: transport.Config{Name: "a", Distro: "lyrical"}}
	node, err := ros.NewNode(onCyclone{sent: &sent}, config)
	require.NoError(t, err)
	for kind := msgs.KindBool; kind <= msgs.KindWString; kind++ {
		typ := wideType(t, fmt.Sprintf("B[] first\n%[1]s[] none\n%[1]s one 1\n%[1]s[2] two [1, 0]\n"+
			"wstring<=3 last x\n%[1]s[<=3] some [0, 1]", kind))
		publisher, err := node.Publisher("wide", typ, ros.DefaultQoS())
		require.NoError(t, err)
		for _, text := range []string{"", "a", "🚪", "abc", "abcd"} {
			m, err := typ.New(map[string]any{"first": []any{map[string]any{"text": text}}})
			require.NoError(t, err)
			require.NoError(t, publisher.Publish(m))
			assert.NotEqual(t, m.Encode(), sent)
			read, err := typ.Decode(sent)
			require.NoError(t, err, "%s after %q", kind, text)
			assert.Equal(t, m.Encode(), read.Encode(), "%s after %q", kind, text)
		}
	}
}
