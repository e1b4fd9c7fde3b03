package faulty

import (
	"bytes"
	"time"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// endpoint stands between an endpoint of the sound graph and its handlers.
type endpoint struct {
	node    *Node
	name    string
	inner   transport.Endpoint
	lastDue time.Time // of the messages that keep their order
	closed  bool
}

// receive subjects a message to its fate. Its handler is told by how much it was delayed.
func (e *endpoint) receive(kind Kind, payload []byte, handle func(payload []byte, delay time.Duration)) {
	e.node.network.mu.Lock()
	defer e.node.network.mu.Unlock()
	f := e.node.network.fate(e.node, kind, e.name)
	due := time.Now().Add(f.delay)
	if !f.overtaken && f.copies > 0 {
		if due.Before(e.lastDue) {
			due = e.lastDue
		}
		e.lastDue = due
	}
	delay := max(time.Until(due), 0)
	for range f.copies {
		e.node.schedule(delivery{due, e, func() { handle(bytes.Clone(payload), delay) }})
	}
}

// notice wraps a handler of graph changes, which only a freeze holds up.
func notice[T any](e *endpoint, handle func(T)) func(T) {
	if handle == nil {
		return nil
	}
	return func(value T) {
		e.node.network.mu.Lock()
		defer e.node.network.mu.Unlock()
		e.node.schedule(delivery{time.Now(), e, func() { handle(value) }})
	}
}

func (e *endpoint) Close() error {
	e.node.network.mu.Lock()
	e.closed = true
	e.node.network.mu.Unlock()
	return e.node.send(e.inner.Close)
}

type publisher struct {
	*endpoint
	port transport.Publisher
}

// Publisher implements transport.Transport.
func (n *Node) Publisher(topic string, t transport.MessageType, qos transport.QoS) (transport.Publisher, error) {
	port, err := n.inner.Publisher(topic, t, qos)
	if err != nil {
		return nil, err
	}
	return publisher{&endpoint{node: n, name: topic, inner: port}, port}, nil
}

func (p publisher) Publish(payload []byte) error {
	payload = bytes.Clone(payload)
	return p.node.send(func() error { return p.port.Publish(payload) })
}

func (p publisher) Subscribers() int { return p.port.Subscribers() }

// Subscription implements transport.Transport.
func (n *Node) Subscription(
	topic string, t transport.MessageType, qos transport.QoS, h transport.SubscriptionHandler,
) (_ transport.Endpoint, err error) {
	e := &endpoint{node: n, name: topic}
	wrapped := transport.SubscriptionHandler{Matched: notice(e, h.Matched), Lost: notice(e, h.Lost)}
	if h.Sample != nil {
		var arrived time.Time
		wrapped.Receipt = func(r transport.Receipt) { arrived = r.Arrived }
		wrapped.Sample = func(payload []byte, from transport.Origin) {
			arrived := arrived
			e.receive(Sample, payload, func(payload []byte, delay time.Duration) {
				// It gives no sequence number, because these faults are the network's and not the node's.
				if h.Receipt != nil {
					h.Receipt(transport.Receipt{Arrived: arrived.Add(delay)})
				}
				h.Sample(payload, from)
			})
		}
	}
	e.inner, err = n.inner.Subscription(topic, t, qos, wrapped)
	return e, err
}

// WatchPublishers implements transport.Transport.
func (n *Node) WatchPublishers(topic string, changed func([]transport.Peer)) (_ transport.Endpoint, err error) {
	e := &endpoint{node: n, name: topic}
	var known []transport.Peer
	e.inner, err = n.inner.WatchPublishers(topic, func(peers []transport.Peer) {
		n.network.mu.Lock()
		defer n.network.mu.Unlock()
		// A publisher's last samples come before its leaving, and later reports wait their turn.
		if len(peers) < len(known) {
			e.lastDue = n.afterSamples(topic)
		}
		if now := time.Now(); e.lastDue.Before(now) {
			e.lastDue = now
		}
		known = peers
		n.schedule(delivery{e.lastDue, e, func() { changed(peers) }})
	})
	return e, err
}

// Server implements transport.Transport.
func (n *Node) Server(
	service string, t transport.ServiceType, handle func(transport.Request),
) (_ transport.Endpoint, err error) {
	e := &endpoint{node: n, name: service}
	e.inner, err = n.inner.Server(service, t, func(r transport.Request) {
		reply := func(payload []byte) error {
			payload = bytes.Clone(payload)
			return n.send(func() error { return r.Reply(payload) })
		}
		e.receive(Request, r.Payload, func(payload []byte, _ time.Duration) {
			handle(transport.Request{Payload: payload, Reply: reply})
		})
	})
	return e, err
}

type client struct {
	*endpoint
	port     transport.Client
	sequence int64
}

// Client implements transport.Transport.
func (n *Node) Client(
	service string, t transport.ServiceType, h transport.ClientHandler,
) (_ transport.Client, err error) {
	c := &client{endpoint: &endpoint{node: n, name: service}}
	wrapped := transport.ClientHandler{Ready: notice(c.endpoint, h.Ready)}
	if h.Reply != nil {
		wrapped.Reply = func(sequence int64, payload []byte) {
			c.receive(Reply, payload, func(payload []byte, _ time.Duration) { h.Reply(sequence, payload) })
		}
	}
	c.port, err = n.inner.Client(service, t, wrapped)
	c.inner = c.port
	return c, err
}

// Call counts as the sound graph does, from 1, because a frozen node's call reaches that only later.
func (c *client) Call(request []byte) (int64, error) {
	request = bytes.Clone(request)
	c.sequence++
	return c.sequence, c.node.send(func() error {
		_, err := c.port.Call(request)
		return err
	})
}
