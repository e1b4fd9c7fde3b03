package ros_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
)

// heard is all that a SourceHandler has been told.
type heard struct {
	*ros.Subscription
	samples []ros.Sample
	texts   []string          // with "lost" for a loss
	nodes   map[uint64]string // of the publishers that are present
	over    bool
	// unlatched counts the joins that did not say latched.
	unlatched int
}

func hear(t *testing.T, node *ros.Node, name string, qos *ros.QoS) *heard {
	h := &heard{nodes: map[uint64]string{}}
	h.Subscription = must(node.Subscribe(name, stringType(), ros.SubscribeOptions{QoS: qos, Sources: &ros.SourceHandler{
		Sample: func(s ros.Sample) {
			require.Contains(t, h.nodes, s.Publisher)
			h.samples, h.texts = append(h.samples, s), append(h.texts, s.Message.Text("data"))
		},
		Joined: func(publisher uint64, node string, latched bool) {
			h.nodes[publisher] = node
			if !latched {
				h.unlatched++
			}
		},
		Left:      func(publisher uint64) { delete(h.nodes, publisher) },
		Lost:      func() { h.texts = append(h.texts, "lost") },
		Discovery: func(over bool) { h.over = over },
	}}))
	return h
}

func TestEveryLatchedSampleComesBeforeDiscoveryIsOver(t *testing.T) {
	onBothGraphs(t, func(t *testing.T, w *world) {
		p := newTopic(w)
		base, remote := p.advertise("stop", ros.LatchedQoS()), must(w.node("remote").Publisher("stop", stringType(), ros.LatchedQoS()))
		p.say(base, "go")
		p.say(remote, "stop")
		for _, qos := range []*ros.QoS{nil, new(ros.LatchedQoS())} {
			h := hear(t, w.node("late"), "stop", qos)
			w.until("the end of discovery", func() bool { return h.over })
			require.ElementsMatch(t, []string{"go", "stop"}, h.texts)
			goes, stops := h.samples[slices.Index(h.texts, "go")], h.samples[slices.Index(h.texts, "stop")]
			assert.NotEqual(t, goes.Publisher, stops.Publisher)
			assert.True(t, goes.Sent.Before(stops.Sent))
			assert.Zero(t, h.unlatched)
		}
	})
}

func TestThePublisherThatLeavesIsTheOneThatSpoke(t *testing.T) {
	onBothGraphs(t, func(t *testing.T, w *world) {
		p := newTopic(w)
		h := hear(t, p.listener, "stop", nil)
		p.advertise("stop", ros.DefaultQoS())
		leaving := p.advertise("stop", ros.LatchedQoS())
		p.say(leaving, "go")
		w.until("both publishers", func() bool { return len(h.samples) == 1 && len(h.nodes) == 2 })
		require.NoError(t, leaving.Close())
		w.until("one publisher", func() bool { return len(h.nodes) == 1 })
		assert.NotContains(t, h.nodes, h.samples[0].Publisher)
	})
}

func TestBurstArrivesWholeWhateverTheDepth(t *testing.T) {
	onBothGraphs(t, func(t *testing.T, w *world) {
		p := newTopic(w)
		publisher := p.advertise("stop", ros.QoS{Reliable: true, TransientLocal: true, Depth: 1000})
		h := hear(t, p.listener, "stop", new(ros.LatchedQoS()))
		w.until("the match", func() bool { return publisher.Subscribers() == 1 })
		for i := range 601 {
			p.say(publisher, strconv.Itoa(i))
		}
		w.until("the last sample", func() bool { return slices.Contains(h.texts, "600") })
		assert.Len(t, h.samples, 601)
	})
}

func TestOverflowOfAnyReaderComesBeforeWhatSurvives(t *testing.T) {
	p := newTopic(inMemory(t))
	publisher := p.advertise("stop", ros.LatchedQoS())
	p.advertise("stop", ros.SensorQoS())
	h := hear(t, p.listener, "stop", nil)
	p.until("all readers", func() bool { return publisher.Subscribers() == 3 })
	for i := range 1030 {
		p.say(publisher, strconv.Itoa(i))
	}
	p.until("the last sample", func() bool { return slices.Contains(h.texts, "1029") })
	assert.Equal(t, "lost", h.texts[0])
	assert.Len(t, h.samples, 1024)
	assert.Equal(t, "/talker", h.nodes[h.samples[0].Publisher])
}

func TestSampleAgesWhileTheNodeDoesNotSpin(t *testing.T) {
	onBothGraphs(t, func(t *testing.T, w *world) {
		p := newTopic(w)
		publisher, h := p.advertise("stop", ros.DefaultQoS()), hear(t, p.listener, "stop", nil)
		w.until("the match", func() bool { return publisher.Subscribers() == 1 && h.Publishers() == 1 })
		p.say(publisher, "go")
		sent := time.Now()
		time.Sleep(200 * time.Millisecond) // the stall under test
		w.until("the sample", func() bool { return len(h.samples) == 1 })
		assert.False(t, h.samples[0].Arrived.After(sent))
	})
}
