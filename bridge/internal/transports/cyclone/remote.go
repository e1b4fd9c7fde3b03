//go:build cgo && linux

package cyclone

// #include "wire.h"
import "C"

import (
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// remote is what discovery tells of a reader or a writer.
type remote struct {
	id                        guid
	handle                    uint64
	topic, typeName, userData string
	qos                       transport.QoS
}

func describe(data *C.dds_builtintopic_endpoint_t) remote {
	r := remote{id: toGUID(data.key), topic: C.GoString(data.topic_name), typeName: C.GoString(data.type_name)}
	var reliability C.dds_reliability_kind_t
	r.qos.Reliable = !bool(C.dds_qget_reliability(data.qos, &reliability, nil)) ||
		reliability == C.DDS_RELIABILITY_RELIABLE
	var durability C.dds_durability_kind_t
	r.qos.TransientLocal = bool(C.dds_qget_durability(data.qos, &durability)) && durability != C.DDS_DURABILITY_VOLATILE
	r.userData = userDataOf(data.qos)
	return r
}

func userDataOf(qos *C.dds_qos_t) string {
	var data unsafe.Pointer
	var size C.size_t
	if !C.dds_qget_userdata(qos, &data, &size) {
		return ""
	}
	defer C.dds_free(data)
	return C.GoStringN((*C.char)(data), C.int(size))
}

func toGUID(id C.dds_guid_t) guid { return *(*guid)(unsafe.Pointer(&id)) }

func guidOf(entity C.dds_entity_t) guid {
	var id C.dds_guid_t
	C.dds_get_guid(entity, &id)
	return toGUID(id)
}

func (e *endpoint) matchedReaders() []remote {
	return matched(func(out *C.dds_instance_handle_t, size C.size_t) C.dds_return_t {
		return C.dds_get_matched_subscriptions(e.writer, out, size)
	}, func(h C.dds_instance_handle_t) *C.dds_builtintopic_endpoint_t {
		return C.dds_get_matched_subscription_data(e.writer, h)
	})
}

func (e *endpoint) matchedWriters() []remote {
	return matched(func(out *C.dds_instance_handle_t, size C.size_t) C.dds_return_t {
		return C.dds_get_matched_publications(e.reader, out, size)
	}, func(h C.dds_instance_handle_t) *C.dds_builtintopic_endpoint_t {
		return C.dds_get_matched_publication_data(e.reader, h)
	})
}

func matched(
	list func(*C.dds_instance_handle_t, C.size_t) C.dds_return_t,
	get func(C.dds_instance_handle_t) *C.dds_builtintopic_endpoint_t,
) []remote {
	var handles []C.dds_instance_handle_t
	count := 8
	for count > len(handles) {
		handles = make([]C.dds_instance_handle_t, count)
		count = int(list(&handles[0], C.size_t(len(handles))))
	}
	var remotes []remote
	for _, handle := range handles[:max(count, 0)] {
		// An endpoint that has just left has no data, and a notice is on its way.
		if data := get(handle); data != nil {
			r := describe(data)
			r.handle = uint64(handle)
			remotes = append(remotes, r)
			C.dds_builtintopic_free_endpoint(data)
		}
	}
	return remotes
}
