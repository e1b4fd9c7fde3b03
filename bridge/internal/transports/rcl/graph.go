//go:build rcl

package rcl

// #include "shim.h"
import "C"

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// unknownNode is what an RMW calls the node of an endpoint until that has announced it.
const unknownNode = "_NODE_NAME_UNKNOWN_"

// peers lists endpoints on the graph, in the order of their IDs.
func (n *node) peers(topic string, publishers, rawName bool) ([]transport.Peer, error) {
	return n.peersAndNodes(topic, publishers, rawName, nil)
}

// peersAndNodes also fills nodes, unless that is nil, with the names that are known.
func (n *node) peersAndNodes(
	topic string, publishers, rawName bool, nodes map[[16]byte]string,
) ([]transport.Peer, error) {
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
		if node := C.GoString(info.node_name); nodes != nil && node != unknownNode {
			nodes[id] = path.Join(C.GoString(info.node_namespace), node)
		}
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

// SubscriberTypes implements discovery.Subscribers.
func (n *node) SubscriberTypes(topic string) (types []string) {
	if n.closed {
		return nil
	}
	peers, _ := n.peers(topic, false, false)
	for _, peer := range peers {
		types = append(types, peer.Type)
	}
	return types
}

// servicesUnreachable knows the one pair of vendors that share topics but not
// services. Both begin a GUID with their vendor number.
func servicesUnreachable(rmw string, id [16]byte) bool {
	const fastDDS, cycloneDDS = "\x01\x0f", "\x01\x10"
	vendor := string(id[:2])
	return isCyclone(rmw) && vendor == fastDDS || isFastDDS(rmw) && vendor == cycloneDDS
}

func isCyclone(rmw string) bool { return rmw == "rmw_cyclonedds_cpp" }

// IsCyclone lets package ros write wide strings as Cyclone's RMW reads them.
func (n *node) IsCyclone() bool { return isCyclone(n.rmw) }

func isFastDDS(rmw string) bool { return strings.HasPrefix(rmw, "rmw_fastrtps_") }

type watch struct {
	node    *node
	topic   string
	changed func([]transport.Peer)

	last             []transport.Peer
	nodes            map[[16]byte]string
	origins          map[[16]byte][16]byte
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
	nodes := map[[16]byte]string{}
	peers, err := w.node.peersAndNodes(w.topic, true, false, nodes)
	if err != nil {
		return
	}
	w.nodes = nodes
	if w.reported && slices.Equal(peers, w.last) {
		return
	}
	// A publisher's last samples come before the news that it has left.
	for _, e := range w.node.endpoints {
		if s, ok := e.(*subscription); ok && s.topic == w.topic {
			s.drain()
		}
	}
	w.origins = map[[16]byte][16]byte{}
	w.last, w.reported, w.node.handled = peers, true, true
	if !w.closed {
		w.changed(slices.Clone(peers))
	}
}

// Discovered implements transport.Graph.
func (n *node) Discovered() bool { return n.discovery.Over() }

// DiscoveryLag is for discovery.Lag.
func (n *node) DiscoveryLag() time.Duration {
	if n.discovery.Over() {
		return 0
	}
	return n.discovery.Lag
}

// Describe implements transport.Graph.
func (n *node) Describe(id [16]byte) (origin [16]byte, name string) {
	for _, e := range n.endpoints {
		w, ok := e.(*watch)
		if !ok || !slices.ContainsFunc(w.last, func(p transport.Peer) bool { return p.ID == id }) {
			continue
		}
		if _, known := w.origins[id]; !known {
			w.origins[id] = n.originOf(id)
		}
		return w.origins[id], w.nodes[id]
	}
	return origin, ""
}

// originOf gives the gid that a publisher's samples carry.
func (n *node) originOf(id [16]byte) (origin [16]byte) {
	if !isCyclone(n.rmw) {
		return id
	}
	binary.NativeEndian.PutUint64(origin[:], uint64(C.shim_cyclone_handle(C.uint32_t(n.domain), (*C.uint8_t)(&id[0]))))
	return origin
}

func (w *watch) Close() error {
	w.closed = true
	w.node.remove(w)
	return nil
}
