package faulty_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/transports/contract"
	"github.com/espalier-bt/espalier/bridge/internal/transports/faulty"
	"github.com/espalier-bt/espalier/bridge/transport"
)

func TestContractHoldsWithDelays(t *testing.T) {
	network := faulty.New(1)
	network.SetChances(faulty.Chances{MaxDelay: 2 * time.Millisecond})
	contract.Run(t, func(_ *testing.T, name string) transport.Transport { return network.Open(name) })
}

// echo is a client, and a server on its own goroutine that sends each request back.
type echo struct {
	t            *testing.T
	network      *faulty.Network
	server, node *faulty.Node
	client       transport.Client
	replies      []byte
	ready        bool
}

func inBubble(t *testing.T, seed uint64, test func(*echo)) {
	synctest.Test(t, func(t *testing.T) {
		e := &echo{t: t, network: faulty.New(seed)}
		e.serve(e.network.Open("server"))
		e.node = e.network.Open("client")
		var err error
		e.client, err = e.node.Client("/echo", transport.ServiceType{}, transport.ClientHandler{
			Reply: func(sequence int64, payload []byte) {
				assert.EqualValues(t, payload[0], sequence)
				e.replies = append(e.replies, payload[0])
			},
			Ready: func(ready bool) { e.ready = ready },
		})
		require.NoError(t, err)
		test(e)
		require.NoError(t, e.server.Close())
	})
}

func (e *echo) serve(node *faulty.Node) {
	e.server = node
	_, err := node.Server("/echo", transport.ServiceType{}, func(r transport.Request) { _ = r.Reply(r.Payload) })
	require.NoError(e.t, err)
	go func() {
		for node.Spin(time.Hour) == nil {
		}
	}()
}

// call sends requests, and returns the replies of the next second.
func (e *echo) call(requests ...byte) []byte {
	for _, request := range requests {
		_, err := e.client.Call([]byte{request})
		require.NoError(e.t, err)
	}
	e.replies = nil
	for end := time.Now().Add(time.Second); time.Now().Before(end); {
		require.NoError(e.t, e.node.Spin(time.Until(end)))
	}
	return e.replies
}

func TestRulesStrikeWhatTheyName(t *testing.T) {
	inBubble(t, 1, func(e *echo) {
		e.network.DropNext(faulty.Reply, "other")
		e.network.Add(faulty.Rule{To: "nobody", Drop: true})
		e.network.DropNext(faulty.Reply, "echo")
		assert.Equal(e.t, []byte{2}, e.call(1, 2))

		e.network.Add(faulty.Rule{Kind: faulty.Request, Count: 1, Delay: 1500 * time.Millisecond})
		assert.Equal(e.t, []byte{4}, e.call(3, 4))
		assert.Equal(e.t, []byte{3}, e.call())

		remove := e.network.Add(faulty.Rule{To: "server", Duplicate: true})
		assert.Equal(e.t, []byte{5, 5, 6, 6}, e.call(5, 6))
		remove()
		assert.Equal(e.t, []byte{7}, e.call(7))
	})
}

func TestSeedRepeatsEveryKindOfFault(t *testing.T) {
	var requests []byte
	for i := range byte(200) {
		requests = append(requests, i+1)
	}
	run := func(seed uint64) (replies []byte) {
		inBubble(t, seed, func(e *echo) {
			e.network.SetChances(faulty.Chances{Drop: 0.1, Duplicate: 0.1, Reorder: 0.1, MaxDelay: 100 * time.Millisecond})
			replies = e.call(requests...)
		})
		return replies
	}
	replies := run(7)
	assert.Equal(t, replies, run(7))
	assert.NotEqual(t, replies, run(8))
	assert.False(t, slices.IsSorted(replies), "reordered")
	distinct := slices.Compact(slices.Sorted(slices.Values(replies)))
	assert.Less(t, len(distinct), len(replies), "duplicated")
	assert.Less(t, len(distinct), len(requests), "dropped")
}

func TestFrozenNodeCatchesUp(t *testing.T) {
	inBubble(t, 1, func(e *echo) {
		e.server.Freeze()
		assert.Empty(e.t, e.call(1, 2))
		assert.True(e.t, e.ready)
		e.server.Thaw()
		assert.Equal(e.t, []byte{1, 2}, e.call())

		e.node.Freeze()
		assert.Empty(e.t, e.call(3))
		e.node.Thaw()
		assert.Equal(e.t, []byte{3, 4}, e.call(4))
	})
}

func TestKilledNodeStaysMatchedForItsLease(t *testing.T) {
	inBubble(t, 1, func(e *echo) {
		e.server.Kill(1500 * time.Millisecond)
		require.NoError(e.t, e.server.Close())
		assert.Empty(e.t, e.call(1))
		assert.True(e.t, e.ready)
		e.call()
		assert.False(e.t, e.ready)

		e.serve(e.network.Open("server"))
		e.serve(e.server.Restart(faulty.Lease))
		assert.Equal(e.t, []byte{2}, e.call(2), "only the new server answers")
	})
}
