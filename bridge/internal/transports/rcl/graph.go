//go:build rcl

package rcl

// #include "shim.h"
import "C"

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// peers lists endpoints on the graph, in the order of their IDs.
func (n *node) peers(topic string, publishers, rawName bool) ([]transport.Peer, error) {
	name := C.CString(topic)
	defer C.free(unsafe.Pointer(name))
	var found C.rcl_topic_endpoint_info_array_t
	if err := failure(C.shim_peers(n.c, name, C.bool(publishers), C.bool(rawName), &found)); err != nil {
		return nil, err
	}
	defer C.shim_peers_free(&found)
	var peers []transport.Peer
	for _, info := range unsafe.Slice(found.info_array, found.size) {
		// Humble pads the GUID to 24 bytes.
		id := *(*[16]byte)(unsafe.Pointer(&info.endpoint_gid))
		peers = append(peers, transport.Peer{
			ID:   id,
			Type: C.GoString(info.topic_type),
			QoS: transport.QoS{
				Reliable:       info.qos_profile.reliability == C.RMW_QOS_POLICY_RELIABILITY_RELIABLE,
				TransientLocal: info.qos_profile.durability == C.RMW_QOS_POLICY_DURABILITY_TRANSIENT_LOCAL,
			},
			ServicesUnreachable: servicesUnreachable(n.rmw, id),
		})
	}
	slices.SortFunc(peers, func(a, b transport.Peer) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	return peers, nil
}

// servicesUnreachable knows the one pair of vendors that share topics but not
// services. Both begin a GUID with their vendor number.
func servicesUnreachable(rmw string, id [16]byte) bool {
	const fastDDS, cycloneDDS = "\x01\x0f", "\x01\x10"
	vendor := string(id[:2])
	return isCyclone(rmw) && vendor == fastDDS || isFastDDS(rmw) && vendor == cycloneDDS
}

func isCyclone(rmw string) bool { return rmw == "rmw_cyclonedds_cpp" }

func isFastDDS(rmw string) bool { return strings.HasPrefix(rmw, "rmw_fastrtps_") }

type watch struct {
	node    *node
	topic   string
	changed func([]transport.Peer)

	last             []transport.Peer
	reported, closed bool
}

func (n *node) WatchPublishers(topic string, changed func([]transport.Peer)) (transport.Endpoint, error) {
	err := transport.ErrClosed
	if !n.closed {
		_, err = n.peers(topic, true, false)
	}
	if err != nil {
		return nil, fmt.Errorf("watch publishers of %s: %w", topic, err)
	}
	w := &watch{node: n, topic: topic, changed: changed}
	n.add(w)
	return w, nil
}

func (w *watch) refresh() {
	if w.closed {
		return
	}
	// A reading that fails is made again at the next recheck.
	peers, err := w.node.peers(w.topic, true, false)
	if err != nil || w.reported && slices.Equal(peers, w.last) {
		return
	}
	w.last, w.reported, w.node.handled = peers, true, true
	w.changed(slices.Clone(peers))
}

func (w *watch) Close() error {
	w.closed = true
	w.node.remove(w)
	return nil
}
