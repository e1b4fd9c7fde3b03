//go:build cgo && linux

package cyclone

// #include "wire.h"
import "C"

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// graph follows every DDS writer in the domain, from the first WatchPublishers on.
type graph struct {
	*endpoint
	writers map[guid]remote
	watches []*watch
	stale   bool // some watch is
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
	if n.graph == nil {
		if err := n.startGraph(); err != nil {
			return nil, fmt.Errorf("watch the publishers of %s: %w", topic, err)
		}
	}
	w := &watch{graph: n.graph, topic: ddsTopic(topic), changed: changed, stale: true}
	n.graph.watches = append(n.graph.watches, w)
	n.graph.stale = true
	n.Wake()
	return w, nil
}

func (n *node) startGraph() error {
	e, err := n.newEndpoint(0, false, 0)
	if err != nil {
		return err
	}
	g := &graph{endpoint: e, writers: map[guid]remote{}}
	e.receive = func(*C.wire_event) { g.update() }
	if e.reader = C.wire_publications(e.port, n.participant); e.reader < 0 {
		return errors.Join(failure(e.reader), e.Close())
	}
	n.graph = g
	g.update()
	return nil
}

func (g *graph) update() {
	for {
		var loan unsafe.Pointer
		var info C.dds_sample_info_t
		if C.dds_take(g.reader, &loan, &info, 1, 1) <= 0 {
			return
		}
		data := (*C.dds_builtintopic_endpoint_t)(loan)
		id := toGUID(data.key)
		if info.instance_state != C.DDS_IST_ALIVE {
			g.touch(g.writers[id].topic)
			delete(g.writers, id)
		} else if info.valid_data {
			g.writers[id] = describe(data)
			g.touch(g.writers[id].topic)
		}
		C.dds_return_loan(g.reader, &loan, 1)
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
	if g == nil || !g.stale {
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
			peers = append(peers, transport.Peer{ID: id, Type: rosType(w.typeName), QoS: w.qos, ServicesUnreachable: !isCyclone(id)})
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

// announcer tells ROS tools, on ros_discovery_info, which node owns our readers and writers.
type announcer struct {
	*endpoint
	stale bool
}

func discoveryChannel() *channel {
	return &channel{
		topic:    "ros_discovery_info",
		typeName: ddsType("rmw_dds_common/msg/ParticipantEntitiesInfo"),
		qos:      transport.QoS{Reliable: true, TransientLocal: true, Depth: 1},
	}
}

// startAnnouncing stays silent in an unknown distribution: a Gid of the wrong size breaks everybody's tools.
func (n *node) startAnnouncing() error {
	if n.config.Distro == "" {
		return nil
	}
	e, err := n.newEndpoint(0, false, 0)
	if err == nil {
		err = e.open(nil, discoveryChannel())
	}
	if err != nil {
		return err
	}
	n.announcer = &announcer{endpoint: e, stale: true}
	return n.announce()
}

func (a *announcer) changed() {
	if a != nil {
		a.stale = true
	}
}

// announce publishes once for all the changes since the last Spin.
func (n *node) announce() error {
	a := n.announcer
	if a == nil || !a.stale {
		return nil
	}
	a.stale = false
	var readers, writers []guid
	for _, id := range slices.Sorted(maps.Keys(n.endpoints)) {
		e := n.endpoints[id]
		if e.reader > 0 && (n.graph == nil || e != n.graph.endpoint) {
			readers = append(readers, guidOf(e.reader))
		}
		if e.writer > 0 && e != a.endpoint {
			writers = append(writers, guidOf(e.writer))
		}
	}
	c := n.config
	return a.write(entitiesInfo(c.Distro, guidOf(n.participant), c.Namespace, c.Name, readers, writers), 0, 0)
}
