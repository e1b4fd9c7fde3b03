package contract

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/transports/discovery"
	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	stringType = "std_msgs/msg/String"
	boolType   = "std_msgs/msg/Bool"
)

func reliable(depth int) transport.QoS { return transport.QoS{Reliable: true, Depth: depth} }

func latched(depth int) transport.QoS {
	return transport.QoS{Reliable: true, TransientLocal: true, Depth: depth}
}

// listener is a subscription on node b, and all that it has heard.
type listener struct {
	transport.Endpoint
	texts         []string
	origins       []transport.Origin
	matched, lost int
	onSample      func()
}

func (p *pair) listen(topic string, qos transport.QoS) *listener {
	l := &listener{onSample: func() {}}
	var err error
	l.Endpoint, err = p.b.Subscription(topic, p.messageType(stringType), qos, transport.SubscriptionHandler{
		Sample: func(payload []byte, from transport.Origin) {
			l.texts = append(l.texts, p.decode(stringType, payload).Text("data"))
			l.origins = append(l.origins, from)
			clear(payload) // it is ours, so no other subscription may notice
			l.onSample()
		},
		Matched: func(publishers int) { l.matched = publishers },
		Lost:    func(samples int) { l.lost += samples },
	})
	require.NoError(p, err)
	return l
}

func (p *pair) advertise(topic, typeName string, qos transport.QoS) transport.Publisher {
	publisher, err := p.a.Publisher(topic, p.messageType(typeName), qos)
	require.NoError(p, err)
	return publisher
}

// connect returns a publisher that has met a listener.
func (p *pair) connect(topic string, offered, requested transport.QoS) (transport.Publisher, *listener) {
	publisher, l := p.advertise(topic, stringType, offered), p.listen(topic, requested)
	p.until("the match", func() bool { return publisher.Subscribers() == 1 && l.matched == 1 })
	return publisher, l
}

func (p *pair) say(publisher transport.Publisher, texts ...string) {
	for _, text := range texts {
		payload := p.encode(stringType, "data", text)
		require.NoError(p, publisher.Publish(payload))
		clear(payload) // it is still ours
	}
}

func (p *pair) hear(l *listener, last string) {
	p.Helper()
	p.until("the last sample", func() bool { return slices.Contains(l.texts, last) })
}

func numbers(count int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = strconv.Itoa(i)
	}
	return texts
}

func samplesComeInOrder(p *pair) {
	publisher, l := p.connect(p.name, reliable(200), reliable(200))
	p.say(publisher, numbers(200)...)
	p.hear(l, "199")
	assert.Equal(p, numbers(200), l.texts)
	assert.Zero(p, l.lost)
	require.NoError(p, l.Close())
	p.until("no subscriber", func() bool { return publisher.Subscribers() == 0 })
}

func largeSample(p *pair) {
	publisher, l := p.connect(p.name, reliable(1), reliable(1))
	text := strings.Join(numbers(170_000), " ") // over 1 MB
	p.say(publisher, text)
	p.hear(l, text)
}

func qosAndTypeMustMatch(p *pair) {
	wantsLatched, wantsReliable := p.listen(p.name, latched(1)), p.listen(p.name, reliable(1))
	wantsLittle := p.listen(p.name, transport.QoS{Depth: 1})
	bestEffort := p.advertise(p.name, stringType, transport.QoS{Depth: 1})
	volatile := p.advertise(p.name, stringType, reliable(1))
	p.until("the matches", func() bool {
		return wantsLittle.matched == 2 && wantsReliable.matched == 1 && volatile.Subscribers() == 2 &&
			bestEffort.Subscribers() == 1
	})
	p.until("a best-effort sample", func() bool {
		p.say(bestEffort, "best effort")
		return len(wantsLittle.texts) > 0
	})
	p.say(volatile, "volatile")
	p.hear(wantsReliable, "volatile")
	assert.Equal(p, []string{"volatile"}, wantsReliable.texts)
	assert.Empty(p, wantsLatched.texts)
	assert.Zero(p, wantsLatched.matched)

	otherType, l := p.advertise(p.name+"/other", boolType, reliable(1)), p.listen(p.name+"/other", reliable(1))
	p.connect(p.name+"/later", reliable(1), reliable(1)) // discovery keeps its order
	assert.Zero(p, otherType.Subscribers())
	assert.Zero(p, l.matched)
}

func subscribersOfAnotherTypeAreKnown(p *pair) {
	publisher := p.advertise(p.name, boolType, reliable(1))
	p.listen(p.name+"/other", reliable(1))
	assert.Empty(p, discovery.SubscriberTypes(p.a, p.name))
	p.listen(p.name, reliable(1))
	p.until("the subscriber", func() bool { return len(discovery.SubscriberTypes(p.a, p.name)) > 0 })
	assert.Equal(p, []string{stringType}, discovery.SubscriberTypes(p.a, p.name))
	assert.Zero(p, publisher.Subscribers())
	p.leave(&p.b)
	p.until("no subscriber", func() bool { return len(discovery.SubscriberTypes(p.a, p.name)) == 0 })
}

func latchedSamples(p *pair) {
	publisher := p.advertise(p.name, stringType, latched(2))
	p.say(publisher, "first", "second", "third")
	// A sample that is still on its way could reach a new subscription, as on Zenoh.
	early := p.listen(p.name, latched(10))
	p.hear(early, "third")
	require.NoError(p, early.Close())
	p.until("no subscriber", func() bool { return publisher.Subscribers() == 0 })
	late := p.listen(p.name, latched(10))
	p.hear(late, "third")
	assert.Equal(p, []string{"second", "third"}, late.texts)

	volatile := p.listen(p.name, reliable(10))
	p.until("the match", func() bool { return publisher.Subscribers() == 2 && volatile.matched == 1 })
	p.say(publisher, "fourth")
	p.hear(volatile, "fourth")
	assert.Equal(p, []string{"fourth"}, volatile.texts)
}

func copiesShareAnOrigin(p *pair) {
	one, other := p.listen(p.name, latched(10)), p.listen(p.name, reliable(10))
	first, second := p.advertise(p.name, stringType, latched(10)), p.advertise(p.name, stringType, latched(10))
	p.until("the matches", func() bool {
		return first.Subscribers() == 2 && second.Subscribers() == 2 && one.matched == 2 && other.matched == 2
	})
	for i, publisher := range []transport.Publisher{first, first, second} {
		p.say(publisher, strconv.Itoa(i))
		p.hear(one, strconv.Itoa(i))
		p.hear(other, strconv.Itoa(i))
	}
	require.Len(p, one.origins, 3)
	assert.Equal(p, one.origins, other.origins)
	assert.Equal(p, one.origins[0].Publisher, one.origins[1].Publisher)
	assert.NotEqual(p, one.origins[0].Publisher, one.origins[2].Publisher)
	assert.Less(p, one.origins[0].Stamp, one.origins[1].Stamp)
}

func slowReaderKeepsTheLast(p *pair) {
	publisher, l := p.connect(p.name, reliable(500), reliable(3))
	p.say(publisher, numbers(500)...)
	p.hear(l, "499")
	assert.Equal(p, []string{"497", "498", "499"}, l.texts[len(l.texts)-3:])
	p.until("every sample to be delivered or counted", func() bool { return len(l.texts)+l.lost == 500 })
}

func burstSparesAnotherPublisher(p *pair) {
	quiet, l := p.connect(p.name, reliable(500), reliable(3))
	busy := p.advertise(p.name, stringType, reliable(500))
	p.until("the second match", func() bool { return busy.Subscribers() == 1 && l.matched == 2 })
	p.say(quiet, "go", "stop")
	p.say(busy, numbers(500)...)
	p.until("every sample to be delivered or counted", func() bool { return len(l.texts)+l.lost == 502 })
	assert.Subset(p, l.texts, []string{"stop", "499"})
	assert.NotZero(p, l.lost)
}

func watchPublishers(p *pair) {
	var peers []transport.Peer
	reports := 0
	_, err := p.b.WatchPublishers(p.name, func(now []transport.Peer) { peers, reports = now, reports+1 })
	require.NoError(p, err)
	p.until("the first report", func() bool { return reports > 0 })
	assert.Empty(p, peers)

	expect := func(typeName string, qos transport.QoS) (transport.Publisher, [16]byte) {
		publisher := p.advertise(p.name, typeName, qos)
		p.until("the publisher", func() bool { return len(peers) == 1 })
		qos.Depth, peers[0].QoS.Depth = 0, 0
		assert.Equal(p, transport.Peer{ID: peers[0].ID, Type: typeName, QoS: qos}, peers[0])
		return publisher, peers[0].ID
	}
	publisher, first := expect(boolType, latched(1))
	require.NoError(p, publisher.Close())
	p.until("no publisher", func() bool { return len(peers) == 0 })
	_, second := expect(stringType, transport.QoS{Depth: 1})
	assert.NotEqual(p, first, second)
}

func noHandlerAfterClose(p *pair) {
	publisher, l := p.connect(p.name, reliable(10), reliable(10))
	witness := p.listen(p.name, reliable(10))
	p.until("the match", func() bool { return publisher.Subscribers() == 2 && witness.matched == 1 })
	l.onSample = func() { require.NoError(p, l.Close()) }
	p.say(publisher, numbers(5)...)
	p.hear(witness, "4")
	p.hear(l, "0")
	assert.Equal(p, []string{"0"}, l.texts)
}
