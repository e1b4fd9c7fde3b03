//go:build rcl

package rcl

// #include "shim.h"
import "C"

import (
	"fmt"
	"time"
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// headerSize is that of CDR's encapsulation header, which middlewares read unchecked.
const headerSize = 4

func cPayload(payload []byte) (*C.uint8_t, C.size_t, error) {
	if len(payload) < headerSize {
		return nil, 0, fmt.Errorf("a payload of %d bytes has no CDR header", len(payload))
	}
	return (*C.uint8_t)(&payload[0]), C.size_t(len(payload)), nil
}

func cQoS(qos transport.QoS) C.shim_qos {
	return C.shim_qos{
		reliable:        C.bool(qos.Reliable),
		transient_local: C.bool(qos.TransientLocal),
		lifespan:        C.uint64_t(max(qos.Lifespan, 0)),
		depth:           C.size_t(max(qos.Depth, 1)),
	}
}

// openTopic runs open with a topic's name and type as C takes them.
func (n *node) openTopic(topic string, t transport.MessageType, open func(*C.char, unsafe.Pointer) *C.char) error {
	if n.closed {
		return transport.ErrClosed
	}
	support, err := n.messageSupport(t.Name)
	if err != nil {
		return err
	}
	name := C.CString(topic)
	defer C.free(unsafe.Pointer(name))
	return failure(open(name, support))
}

type publisher struct {
	node  *node
	topic string
	// c is nil once the publisher is closed.
	c *C.rcl_publisher_t
}

func (n *node) Publisher(topic string, t transport.MessageType, qos transport.QoS) (transport.Publisher, error) {
	c := allocate[C.rcl_publisher_t]()
	err := n.openTopic(topic, t, func(name *C.char, support unsafe.Pointer) *C.char {
		return C.shim_publisher_open(n.c, c, name, support, cQoS(qos))
	})
	if err != nil {
		C.free(unsafe.Pointer(c))
		return nil, fmt.Errorf("publisher on %s: %w", topic, err)
	}
	p := &publisher{node: n, topic: topic, c: c}
	n.add(p)
	return p, nil
}

func (p *publisher) Publish(payload []byte) error {
	data, size, err := cPayload(payload)
	if p.c == nil {
		err = transport.ErrClosed
	}
	if err == nil {
		err = failure(C.shim_publish(p.c, data, size))
	}
	if err != nil {
		return fmt.Errorf("publish on %s: %w", p.topic, err)
	}
	return nil
}

func (p *publisher) Subscribers() int {
	if p.c == nil {
		return 0
	}
	return int(C.shim_subscribers(p.c))
}

func (p *publisher) refresh() {}

func (p *publisher) flush(timeout time.Duration) {
	if timeout > 0 {
		C.shim_publisher_flush(p.c, C.int64_t(timeout))
	}
}

func (p *publisher) detach() func() error {
	c := p.c
	p.c = nil
	return func() error {
		if c == nil {
			return nil
		}
		defer C.free(unsafe.Pointer(c))
		return failure(C.shim_publisher_close(p.node.c, c))
	}
}

func (p *publisher) Close() error {
	p.node.remove(p)
	return p.detach()()
}

type subscription struct {
	input
	topic      string
	handler    transport.SubscriptionHandler
	publishers int
}

func (n *node) Subscription(
	topic string, t transport.MessageType, qos transport.QoS, h transport.SubscriptionHandler,
) (transport.Endpoint, error) {
	c := allocate[C.shim_input]()
	c.kind = C.SHIM_SUBSCRIPTION
	depth := max(qos.Depth, 1)
	if h.Lost != nil {
		qos.Depth = depth + lossHeadroom
	}
	// The middleware's event counts gaps in the sequence numbers.
	countGaps := h.Lost != nil && h.Receipt == nil
	err := n.openTopic(topic, t, func(name *C.char, support unsafe.Pointer) *C.char {
		return C.shim_subscription_open(n.c, c, name, support, cQoS(qos), C.bool(countGaps))
	})
	if err != nil {
		C.free(unsafe.Pointer(c))
		return nil, fmt.Errorf("subscription to %s: %w", topic, err)
	}
	s := &subscription{topic: topic, handler: h}
	s.input = input{node: n, c: c, deliver: s.sample, depth: depth, lost: h.Lost}
	n.attach(&s.input)
	n.add(s)
	return s, nil
}

func (s *subscription) sample(a arrival) {
	if s.publishers == 0 && s.handler.Matched != nil {
		// A publisher is announced before its first sample, even if it has left since.
		s.matched(max(int(C.shim_publishers(s.c)), 1))
		s.node.recheck.restart()
	}
	if s.c != nil && s.handler.Receipt != nil {
		s.handler.Receipt(transport.Receipt{Sequence: uint64(a.about.sequence)})
	}
	if s.c != nil && s.handler.Sample != nil {
		publisher := *(*[16]byte)(unsafe.Pointer(&a.about.publisher))
		s.handler.Sample(a.payload, transport.Origin{Publisher: publisher, Stamp: int64(a.about.stamp)})
	}
}

func (s *subscription) refresh() {
	if s.c == nil || s.handler.Matched == nil {
		return
	}
	publishers := int(C.shim_publishers(s.c))
	if publishers < s.publishers {
		// A publisher's last samples come before the news that it has left.
		s.drain()
	}
	s.matched(publishers)
}

func (s *subscription) matched(publishers int) {
	if s.c != nil && publishers != s.publishers {
		s.publishers, s.node.handled = publishers, true
		s.handler.Matched(publishers)
	}
}

func (s *subscription) Close() error {
	s.node.remove(s)
	return s.detach()()
}
