//go:build cgo && linux

package cyclone

// #include "wire.h"
import "C"

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// IsCyclone lets package ros write wide strings as Cyclone's RMW reads them.
func (n *node) IsCyclone() bool { return true }

type publisher struct{ *endpoint }

func topicChannel(name string, t transport.MessageType, qos transport.QoS) *channel {
	return &channel{topic: ddsTopic(name), typeName: ddsType(t.Name), hash: t.Hash, qos: qos}
}

func (n *node) Publisher(topic string, t transport.MessageType, qos transport.QoS) (transport.Publisher, error) {
	e, err := n.newEndpoint(0, false, 0)
	if err == nil {
		err = e.open(nil, topicChannel(topic, t, qos))
	}
	if err != nil {
		return nil, fmt.Errorf("publish on %s: %w", topic, err)
	}
	return publisher{e}, nil
}

func (p publisher) Publish(payload []byte) error { return p.write(payload, 0, 0) }

func (p publisher) Subscribers() int {
	var status C.dds_publication_matched_status_t
	if p.closed || C.dds_get_publication_matched_status(p.writer, &status) < 0 {
		return 0
	}
	return int(status.current_count)
}

type subscription struct {
	*endpoint
	handler transport.SubscriptionHandler
	matched int
}

func (n *node) Subscription(
	topic string, t transport.MessageType, qos transport.QoS, h transport.SubscriptionHandler,
) (transport.Endpoint, error) {
	e, err := n.newEndpoint(qos.Depth, false, 0)
	if err == nil {
		e.receive = (&subscription{endpoint: e, handler: h}).handle
		err = e.open(topicChannel(topic, t, qos), nil)
	}
	if err != nil {
		return nil, fmt.Errorf("subscribe to %s: %w", topic, err)
	}
	return e, nil
}

func (s *subscription) handle(event *C.wire_event) {
	if event.data == nil {
		if matched := int(event.matched); matched != s.matched && s.handler.Matched != nil {
			s.matched = matched
			s.handler.Matched(matched)
		}
		return
	}
	if event.lost > 0 && s.handler.Lost != nil {
		s.handler.Lost(int(event.lost))
	}
	if s.handler.Receipt != nil && !s.closed {
		s.handler.Receipt(transport.Receipt{Sequence: uint64(event.number)})
	}
	if s.handler.Sample != nil && !s.closed {
		from := transport.Origin{Publisher: originOf(uint64(event.writer)), Stamp: int64(event.stamp)}
		s.handler.Sample(bytes.Clone(unsafe.Slice((*byte)(event.data), event.size)), from)
	}
}

// originOf names a writer by its instance handle, which is all that a sample tells of it.
func originOf(handle uint64) (origin [16]byte) {
	binary.LittleEndian.PutUint64(origin[:], handle)
	return origin
}
