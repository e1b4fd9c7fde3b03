//go:build cgo && linux

package cyclone

/*
#cgo noescape wire_write
#cgo nocallback wire_write
#include <stdlib.h>
#include "wire.h"
*/
import "C"

import (
	"errors"
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// endpoint is a DDS reader, a writer or one of each, and their queue in the inbox.
type endpoint struct {
	node           *node
	id             uint64
	queue          *C.wire_queue
	topics         []C.dds_entity_t
	reader, writer C.dds_entity_t
	writerType     *C.struct_ddsi_sertype
	receive        func(*C.wire_event)
	// internal is set for what serves the graph, and is not announced as the node's.
	internal bool
	closed   bool
}

// channel describes a reader or a writer, in the names of DDS.
type channel struct {
	topic, typeName string
	hash, userData  string
	qos             transport.QoS
}

// newEndpoint makes an endpoint with no reader or writer yet. See wire_queue_new for the arguments.
func (n *node) newEndpoint(depth int, service bool, client uint64) (*endpoint, error) {
	if n.closed {
		return nil, transport.ErrClosed
	}
	n.lastID++
	e := &endpoint{node: n, id: n.lastID}
	e.queue = C.wire_queue_new(n.inbox, C.uint64_t(e.id), C.uint32_t(max(depth, 1)), C.bool(service), C.uint64_t(client))
	n.endpoints[e.id] = e
	return e, nil
}

// open makes the reader and the writer, either of which may be nil. A failure closes the endpoint.
func (e *endpoint) open(read, write *channel) error {
	var err error
	if read != nil {
		err = e.openChannel(read, func(topic C.dds_entity_t, _ *C.struct_ddsi_sertype, qos *C.dds_qos_t) error {
			e.reader = C.wire_reader(e.queue, e.node.participant, topic, qos)
			return failure(e.reader)
		})
	}
	if write != nil && err == nil {
		err = e.openChannel(write, func(topic C.dds_entity_t, t *C.struct_ddsi_sertype, qos *C.dds_qos_t) error {
			e.writer, e.writerType = C.wire_writer(e.queue, e.node.participant, topic, qos), t
			return failure(e.writer)
		})
	}
	if err != nil {
		return errors.Join(err, e.Close())
	}
	e.node.announcer.changed()
	return nil
}

func (e *endpoint) openChannel(
	c *channel, create func(C.dds_entity_t, *C.struct_ddsi_sertype, *C.dds_qos_t) error,
) error {
	name, typeName := C.CString(c.topic), C.CString(c.typeName)
	defer C.free(unsafe.Pointer(name))
	defer C.free(unsafe.Pointer(typeName))
	var sertype *C.struct_ddsi_sertype
	topic := C.wire_topic(e.node.participant, name, typeName, &sertype)
	if topic < 0 {
		return failure(topic)
	}
	e.topics = append(e.topics, topic)

	qos := newQoS(c.qos)
	defer C.dds_delete_qos(qos)
	userData := c.userData
	if c.hash != "" && !beforeIron(e.node.config.Distro) {
		userData += "typehash=" + c.hash + ";"
	}
	setUserData(qos, userData)
	return create(topic, sertype, qos)
}

// newQoS always keeps the last samples. Cyclone never makes such a writer wait for a reader.
func newQoS(q transport.QoS) *C.dds_qos_t {
	qos := C.dds_create_qos()
	depth := C.int32_t(max(q.Depth, 1))
	C.dds_qset_history(qos, C.DDS_HISTORY_KEEP_LAST, depth)
	C.dds_qset_writer_data_lifecycle(qos, false)
	if q.Lifespan > 0 {
		C.dds_qset_lifespan(qos, C.dds_duration_t(q.Lifespan))
	}
	C.dds_qset_reliability(qos, C.DDS_RELIABILITY_BEST_EFFORT, 0)
	if q.Reliable {
		C.dds_qset_reliability(qos, C.DDS_RELIABILITY_RELIABLE, 0)
	}
	if q.TransientLocal {
		C.dds_qset_durability(qos, C.DDS_DURABILITY_TRANSIENT_LOCAL)
		// Cyclone replays latched samples from the durability service's history, not from the writer's own.
		C.dds_qset_durability_service(qos, 0, C.DDS_HISTORY_KEEP_LAST, depth,
			C.DDS_LENGTH_UNLIMITED, C.DDS_LENGTH_UNLIMITED, C.DDS_LENGTH_UNLIMITED)
	}
	return qos
}

func setUserData(qos *C.dds_qos_t, data string) {
	if data != "" {
		C.dds_qset_userdata(qos, unsafe.Pointer(unsafe.StringData(data)), C.size_t(len(data)))
	}
}

// write sends a payload, with a request header unless client is zero.
func (e *endpoint) write(payload []byte, client uint64, sequence int64) error {
	if e.closed {
		return transport.ErrClosed
	}
	return failure(C.wire_write(e.writer, e.writerType, (*C.uchar)(unsafe.SliceData(payload)),
		C.size_t(len(payload)), C.uint64_t(client), C.int64_t(sequence)))
}

func (e *endpoint) Close() error {
	if e.closed {
		return nil
	}
	e.closed = true
	delete(e.node.endpoints, e.id)
	e.node.announcer.changed()
	errs := []error{remove(e.writer), remove(e.reader)}
	for _, topic := range e.topics {
		errs = append(errs, remove(topic))
	}
	C.wire_queue_free(e.queue)
	return errors.Join(errs...)
}
