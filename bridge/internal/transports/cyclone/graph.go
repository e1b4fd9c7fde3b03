//go:build cgo && linux

package cyclone

// #include "wire.h"
import "C"

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/internal/transports/discovery"
	"github.com/espalier-bt/espalier/bridge/transport"
)

// graph follows every DDS writer and participant in the domain.
type graph struct {
	writers      map[guid]remote
	participants map[prefix]*participant
	self         prefix
	progress     discovery.Progress
	// readsNames is set once ros_discovery_info has a reader.
	readsNames bool
	watches    []*watch
	stale      bool // some watch is
}

type watch struct {
	graph   *graph
	topic   string
	changed func([]transport.Peer)
	stale   bool
}

func (n *node) WatchPublishers(topic string, changed func([]transport.Peer)) (transport.Endpoint, error) {
	if n.closed {
		return nil, transport.ErrClosed
	}
	if err := n.readNames(); err != nil {
		return nil, fmt.Errorf("watch the publishers of %s: %w", topic, err)
	}
	w := &watch{graph: n.graph, topic: ddsTopic(topic), changed: changed, stale: true}
	n.graph.watches = append(n.graph.watches, w)
	n.graph.stale = true
	n.Wake()
	return w, nil
}

func (n *node) startGraph() error {
	g := &graph{
		writers: map[guid]remote{}, participants: map[prefix]*participant{}, self: prefixOf(guidOf(n.participant)),
		progress: discovery.Progress{Least: answerTime, Quiet: quietTime},
	}
	n.graph = g
	if err := n.readGraph(false, g.updateParticipants); err != nil {
		return err
	}
	return n.readGraph(true, g.updateWriters)
}

func (n *node) readGraph(writers bool, update func(reader C.dds_entity_t)) error {
	e, err := n.newEndpoint(0, false, 0)
	if err != nil {
		return err
	}
	e.internal, e.receive = true, func(*C.wire_event) { update(e.reader) }
	e.reader = C.wire_graph_reader(e.queue, n.participant, C.bool(writers))
	update(e.reader)
	return failure(e.reader)
}

func (g *graph) updateWriters(reader C.dds_entity_t) {
	for {
		var loan unsafe.Pointer
		var info C.dds_sample_info_t
		if C.dds_take(reader, &loan, &info, 1, 1) <= 0 {
			return
		}
		data := (*C.dds_builtintopic_endpoint_t)(loan)
		id := toGUID(data.key)
		if info.instance_state != C.DDS_IST_ALIVE {
			g.touch(g.writers[id].topic)
			delete(g.writers, id)
		} else if info.valid_data {
			writer := describe(data)
			writer.handle = uint64(info.instance_handle)
			g.writers[id] = writer
			g.touch(writer.topic)
			g.found(id)
		}
		C.dds_return_loan(reader, &loan, 1)
	}
}

// SubscriberTypes implements discovery.Subscribers. It is seldom asked, so readers are not followed as writers are:
// a new reader of the built-in topic is given them all.
func (n *node) SubscriberTypes(topic string) (types []string) {
	if n.closed {
		return nil
	}
	reader := C.dds_create_reader(n.participant, C.DDS_BUILTIN_TOPIC_DCPSSUBSCRIPTION, nil, nil)
	defer C.dds_delete(reader)
	name := ddsTopic(topic)
	for {
		var loan unsafe.Pointer
		var info C.dds_sample_info_t
		if C.dds_take(reader, &loan, &info, 1, 1) <= 0 {
			return types
		}
		data := (*C.dds_builtintopic_endpoint_t)(loan)
		if info.instance_state == C.DDS_IST_ALIVE && info.valid_data && C.GoString(data.topic_name) == name {
			types = append(types, rosType(C.GoString(data.type_name)))
		}
		C.dds_return_loan(reader, &loan, 1)
	}
}

func (g *graph) touch(topic string) {
	for _, w := range g.watches {
		if w.topic == topic {
			w.stale, g.stale = true, true
		}
	}
}

// report runs the handlers of the watches whose topic has changed.
func (g *graph) report() {
	if !g.stale {
		return
	}
	g.stale = false
	for _, w := range slices.Clone(g.watches) {
		if w.stale {
			w.stale = false
			w.changed(g.peers(w.topic))
		}
	}
}

func (g *graph) peers(topic string) []transport.Peer {
	var peers []transport.Peer
	for id, w := range g.writers {
		if w.topic == topic {
			peers = append(peers, transport.Peer{
				ID: id, Type: rosType(w.typeName), QoS: w.qos, ServicesUnreachable: !isCyclone(id),
			})
		}
	}
	slices.SortFunc(peers, func(a, b transport.Peer) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	return peers
}

func (w *watch) Close() error {
	w.stale = false
	w.graph.watches = slices.DeleteFunc(w.graph.watches, func(other *watch) bool { return other == w })
	return nil
}
