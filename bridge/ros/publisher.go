package ros

import (
	"fmt"

	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// QoS is the part of a QoS profile that Espalier sets.
type QoS = transport.QoS

// DefaultQoS is ROS 2's default: reliable, volatile, the last 10.
func DefaultQoS() QoS { return QoS{Reliable: true, Depth: 10} }

// SensorQoS is best-effort, volatile, the last 5.
func SensorQoS() QoS { return QoS{Depth: 5} }

// LatchedQoS is reliable, and keeps the last message for those who subscribe later.
func LatchedQoS() QoS { return QoS{Reliable: true, TransientLocal: true, Depth: 1} }

// Publisher sends messages of one type on one topic.
type Publisher struct {
	node  *Node
	port  transport.Publisher
	topic string
	typ   *msgs.Type
}

// Publisher advertises a topic.
func (n *Node) Publisher(topic string, t *msgs.Type, qos QoS) (*Publisher, error) {
	topic, err := n.resolve(topic)
	if err != nil {
		return nil, err
	}
	port, err := n.transport.Publisher(topic, messageType(t), qos)
	if err != nil {
		return nil, err
	}
	return &Publisher{n, port, topic, t}, nil
}

// Topic returns the topic's full name.
func (p *Publisher) Topic() string { return p.topic }

// Publish never waits for a subscriber.
func (p *Publisher) Publish(m *msgs.Message) error {
	if err := checkType(p.topic, p.typ, m); err != nil {
		return err
	}
	return p.port.Publish(p.node.encode(m))
}

// PublishRaw is Publish for a message that is already CDR. It is not checked.
func (p *Publisher) PublishRaw(payload []byte) error { return p.port.Publish(payload) }

// Subscribers counts the matched subscriptions. One adaptive Subscription can be several.
func (p *Publisher) Subscribers() int { return p.port.Subscribers() }

// Close withdraws the publisher.
func (p *Publisher) Close() error { return p.port.Close() }

func checkType(name string, want *msgs.Type, m *msgs.Message) error {
	if m == nil {
		return fmt.Errorf("%s takes %s, but the message is nil", name, want.Name)
	}
	if m.Type().Name != want.Name {
		return fmt.Errorf("%s takes %s, not %s", name, want.Name, m.Type().Name)
	}
	return nil
}

func messageType(t *msgs.Type) transport.MessageType {
	return transport.MessageType{Name: t.Name, Hash: t.Hash()}
}

func serviceType(s *msgs.Service) transport.ServiceType {
	return transport.ServiceType{Name: s.Name, RequestHash: s.Request.Hash(), ResponseHash: s.Response.Hash()}
}
