package nodetest

import (
	"fmt"

	"github.com/espalier-bt/espalier/bridge/internal/transports/discovery"
	"github.com/espalier-bt/espalier/bridge/transport"
)

// Refusing is a transport that cannot make one publisher, as librcl cannot for a type whose support is not installed.
type Refusing struct {
	transport.Transport
	transport.Graph
	discovery.Subscribers
	topic string
}

// Refuse wraps a transport that also knows the graph. The topic is a full name.
func Refuse(inner transport.Transport, topic string) Refusing {
	return Refusing{inner, inner.(transport.Graph), inner.(discovery.Subscribers), topic}
}

// Publisher implements transport.Transport.
func (r Refusing) Publisher(topic string, t transport.MessageType, qos transport.QoS) (transport.Publisher, error) {
	if topic == r.topic {
		return nil, fmt.Errorf("no type support for %s", topic)
	}
	return r.Transport.Publisher(topic, t, qos)
}
