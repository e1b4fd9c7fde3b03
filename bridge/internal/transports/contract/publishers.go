package contract

import (
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// graph is node b's view of the publishers.
func (p *pair) graph() transport.Graph {
	require.Implements(p, (*transport.Graph)(nil), p.b)
	return p.b.(transport.Graph)
}

func (p *pair) watch(changed func([]transport.Peer)) {
	_, err := p.b.WatchPublishers(p.name, changed)
	require.NoError(p, err)
}

func samplesNameAPublisherOnTheGraph(p *pair) {
	var peers []transport.Peer
	p.watch(func(now []transport.Peer) { peers = now })
	l := p.listen(p.name, latched(10))
	seen := map[[16]byte]bool{}
	for i := range 2 {
		p.say(p.advertise(p.name, stringType, latched(1)), strconv.Itoa(i))
		p.hear(l, strconv.Itoa(i))
		p.until("the publisher", func() bool { return len(peers) == i+1 })
		for _, peer := range peers {
			origin, _ := p.graph().Describe(peer.ID)
			assert.Equal(p, !seen[peer.ID], origin == l.origins[i].Publisher)
			seen[peer.ID] = true
		}
	}
	p.until("the node's name", func() bool {
		_, node := p.graph().Describe(peers[0].ID)
		return strings.HasPrefix(node, "/") && strings.HasSuffix(node, "/a")
	})
}

func lastSamplesComeBeforeTheLeaving(p *pair) {
	publisher, l := p.connect(p.name, reliable(50), reliable(50))
	listed, heard := 0, 0
	p.watch(func(now []transport.Peer) { listed, heard = len(now), len(l.texts) })
	p.until("the publisher", func() bool { return listed == 1 })
	p.say(publisher, numbers(50)...)
	p.leave(&p.a)
	p.until("no publisher", func() bool { return listed == 0 })
	assert.Equal(p, 50, heard)
}

func lossComesBeforeWhatSurvives(p *pair) {
	next, lost, matched := 0, 0, 0
	var receipt transport.Receipt
	began := time.Now()
	_, err := p.b.Subscription(p.name, p.messageType(stringType), reliable(3), transport.SubscriptionHandler{
		Matched: func(publishers int) { matched = publishers },
		Lost:    func(samples int) { lost += samples },
		Receipt: func(r transport.Receipt) { receipt = r },
		Sample: func(payload []byte, _ transport.Origin) {
			number, err := strconv.Atoi(p.decode(stringType, payload).Text("data"))
			require.NoError(p, err)
			assert.Equal(p, next+lost, number, "what is missing has been counted")
			next, lost = number+1, 0
			if receipt.Sequence != 0 {
				assert.EqualValues(p, next, receipt.Sequence)
			}
			if !receipt.Arrived.IsZero() {
				assert.WithinRange(p, receipt.Arrived, began, time.Now())
			}
		},
	})
	require.NoError(p, err)
	publisher := p.advertise(p.name, stringType, reliable(300))
	p.until("the match", func() bool { return publisher.Subscribers() == 1 && matched == 1 })
	p.say(publisher, numbers(300)...)
	p.until("the last sample", func() bool { return next == 300 })
}

func deepHistoryKeepsABurst(p *pair) {
	publisher, l := p.connect(p.name, reliable(1000), reliable(1024))
	p.say(publisher, numbers(1000)...)
	p.hear(l, "999")
	assert.Equal(p, numbers(1000), l.texts)
}

func discoveryFindsWhoWasThere(p *pair) {
	p.leave(&p.b)
	p.advertise(p.name, stringType, latched(1))
	p.openB()
	var peers []transport.Peer
	reported := false
	p.watch(func(now []transport.Peer) { peers, reported = now, true })
	p.until("the end of discovery", func() bool { return reported && p.graph().Discovered() })
	assert.Len(p, peers, 1)
}
