package memory

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/espalier-bt/espalier/bridge/transport"
)

type topic struct {
	publishers    []*publisher
	subscriptions []*subscription
	watches       []*watch
}

type sample struct {
	payload  []byte
	from     transport.Origin
	sequence uint64
}

type publisher struct {
	*endpoint
	topic   *topic
	peer    transport.Peer
	latched []sample
	sent    uint64
}

type subscription struct {
	*endpoint
	typeName string
	qos      transport.QoS
	handler  transport.SubscriptionHandler
	matched  int
}

type watch struct {
	*endpoint
	changed func([]transport.Peer)
}

func (g *Graph) topic(name string) *topic {
	if g.topics[name] == nil {
		g.topics[name] = &topic{}
	}
	return g.topics[name]
}

// Publisher implements transport.Transport.
func (n *Node) Publisher(name string, t transport.MessageType, qos transport.QoS) (transport.Publisher, error) {
	p := &publisher{peer: transport.Peer{Type: t.Name, QoS: qos}}
	p.peer.QoS.Depth = 0
	err := n.add(qos.Depth, func(e *endpoint) {
		p.endpoint, p.topic = e, n.graph.topic(name)
		binary.BigEndian.PutUint64(p.peer.ID[:8], n.number)
		binary.BigEndian.PutUint64(p.peer.ID[8:], n.graph.next())
		p.topic.publishers = append(p.topic.publishers, p)
		p.topic.publishersChanged()
		e.leave = func() {
			p.topic.publishers = without(p.topic.publishers, p)
			p.topic.publishersChanged()
		}
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Subscription implements transport.Transport.
func (n *Node) Subscription(
	name string, t transport.MessageType, qos transport.QoS, h transport.SubscriptionHandler,
) (transport.Endpoint, error) {
	s := &subscription{typeName: t.Name, qos: qos, handler: h}
	err := n.add(qos.Depth, func(e *endpoint) {
		topic := n.graph.topic(name)
		s.endpoint, e.onLost = e, h.Lost
		topic.subscriptions = append(topic.subscriptions, s)
		e.leave = func() { topic.subscriptions = without(topic.subscriptions, s) }
		s.rematch(topic)
		s.catchUp(topic)
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// WatchPublishers implements transport.Transport.
func (n *Node) WatchPublishers(name string, changed func([]transport.Peer)) (transport.Endpoint, error) {
	w := &watch{changed: changed}
	err := n.add(0, func(e *endpoint) {
		topic := n.graph.topic(name)
		w.endpoint = e
		topic.watches = append(topic.watches, w)
		e.leave = func() { topic.watches = without(topic.watches, w) }
		w.report(topic)
	})
	if err != nil {
		return nil, err
	}
	return w, nil
}

func (t *topic) publishersChanged() {
	for _, s := range t.subscriptions {
		s.rematch(t)
	}
	for _, w := range t.watches {
		w.report(t)
	}
}

func (w *watch) report(t *topic) {
	var peers []transport.Peer
	for _, p := range t.publishers {
		peers = append(peers, p.peer)
	}
	w.notify(func() { w.changed(peers) })
}

func (s *subscription) matches(p *publisher) bool {
	offered := p.peer.QoS
	return s.typeName == p.peer.Type &&
		(offered.Reliable || !s.qos.Reliable) && (offered.TransientLocal || !s.qos.TransientLocal)
}

func (s *subscription) rematch(t *topic) {
	matched := 0
	for _, p := range t.publishers {
		if s.matches(p) {
			matched++
		}
	}
	if matched != s.matched && s.handler.Matched != nil {
		s.notify(func() { s.handler.Matched(matched) })
	}
	s.matched = matched
}

// catchUp delivers latched samples. As on Cyclone DDS, only a reliable reader gets them.
func (s *subscription) catchUp(t *topic) {
	if !s.qos.TransientLocal || !s.qos.Reliable {
		return
	}
	for _, p := range t.publishers {
		if s.matches(p) {
			for _, old := range p.latched {
				s.receive(old)
			}
		}
	}
}

func (s *subscription) receive(m sample) {
	if s.handler.Sample == nil {
		return
	}
	receipt := transport.Receipt{Sequence: m.sequence, Arrived: time.Now()}
	s.deliverFrom(m.from.Publisher, func() {
		if s.handler.Receipt != nil {
			s.handler.Receipt(receipt)
		}
		s.handler.Sample(bytes.Clone(m.payload), m.from)
	})
}

func (p *publisher) Publish(payload []byte) error {
	g := p.node.graph
	g.mu.Lock()
	defer g.mu.Unlock()
	if p.closed.Load() {
		return transport.ErrClosed
	}
	// Stamps must differ even where the clock stands still.
	g.stamp = max(g.stamp+1, time.Now().UnixNano())
	p.sent++
	m := sample{bytes.Clone(payload), transport.Origin{Publisher: p.peer.ID, Stamp: g.stamp}, p.sent}
	if p.peer.QoS.TransientLocal {
		p.latched = append(p.latched, m)
		p.latched = p.latched[max(0, len(p.latched)-p.depth):]
	}
	for _, s := range p.topic.subscriptions {
		if s.matches(p) {
			s.receive(m)
		}
	}
	return nil
}

func (p *publisher) Subscribers() int {
	p.node.graph.mu.Lock()
	defer p.node.graph.mu.Unlock()
	count := 0
	for _, s := range p.topic.subscriptions {
		if s.matches(p) && !p.closed.Load() {
			count++
		}
	}
	return count
}

// SubscriberTypes implements discovery.Subscribers.
func (n *Node) SubscriberTypes(name string) (types []string) {
	n.graph.mu.Lock()
	defer n.graph.mu.Unlock()
	for _, s := range n.graph.topic(name).subscriptions {
		types = append(types, s.typeName)
	}
	return types
}
