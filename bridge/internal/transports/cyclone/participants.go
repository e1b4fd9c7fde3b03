//go:build cgo && linux

package cyclone

// #include "wire.h"
import "C"

import (
	"time"
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	// answerTime covers our second announcement, at 100 ms, and a late answer to it.
	answerTime = 300 * time.Millisecond
	// quietTime outlasts the 100 ms after which Cyclone repairs a list of endpoints.
	quietTime = 150 * time.Millisecond
	// namesDepth has room for one announcement from each participant of a large robot.
	namesDepth = 1024
)

// prefix is the part of a GUID that a participant shares with its endpoints.
type prefix = [12]byte

func prefixOf(id guid) prefix { return prefix(id[:]) }

// participant is another DDS participant on the graph. A ROS process usually has one.
type participant struct {
	isROS bool
	// nodes has the full name of each writer's node, from ros_discovery_info.
	nodes map[guid]string
}

// Discovered implements transport.Graph.
func (n *node) Discovered() bool { return n.graph.progress.Over() }

// Describe implements transport.Graph.
func (n *node) Describe(id [16]byte) (origin [16]byte, name string) {
	if p := n.graph.participants[prefixOf(id)]; p != nil {
		name = p.nodes[id]
	}
	return originOf(n.graph.writers[id].handle), name
}

func (g *graph) found(id guid) {
	if prefixOf(id) != g.self {
		g.progress.News()
	}
}

func (g *graph) updateParticipants(reader C.dds_entity_t) {
	for {
		var loan unsafe.Pointer
		var info C.dds_sample_info_t
		if C.dds_take(reader, &loan, &info, 1, 1) <= 0 {
			return
		}
		data := (*C.dds_builtintopic_participant_t)(loan)
		id := toGUID(data.key)
		if info.instance_state != C.DDS_IST_ALIVE {
			delete(g.participants, prefixOf(id))
		} else if info.valid_data && g.participants[prefixOf(id)] == nil {
			g.participants[prefixOf(id)] = &participant{isROS: userValue(userDataOf(data.qos), "enclave") != ""}
			g.found(id)
		}
		C.dds_return_loan(reader, &loan, 1)
	}
}

// missesWriters tells whether a participant has writers that we have not found.
// A ROS participant always has a writer of ros_discovery_info, and lists its other writers on that topic.
func (g *graph) missesWriters() bool {
	hasWriter := map[prefix]bool{}
	for id := range g.writers {
		hasWriter[prefixOf(id)] = true
	}
	for id, p := range g.participants {
		if p.isROS && !hasWriter[id] {
			return true
		}
		for writer := range p.nodes {
			if _, found := g.writers[writer]; !found {
				return true
			}
		}
	}
	return false
}

// readNames subscribes to ros_discovery_info, unless that is done.
func (n *node) readNames() error {
	if n.graph.readsNames {
		return nil
	}
	e, err := n.newEndpoint(namesDepth, false, 0)
	if err != nil {
		return err
	}
	learn := func(payload []byte, _ transport.Origin) {
		id, nodes, ok := readEntitiesInfo(payload)
		if p := n.graph.participants[prefixOf(id)]; ok && p != nil {
			p.nodes = nodes
		}
	}
	e.internal = true
	e.receive = (&subscription{endpoint: e, handler: transport.SubscriptionHandler{Sample: learn}}).handle
	channel := discoveryChannel()
	channel.qos.Depth = namesDepth
	err = e.open(channel, nil)
	n.graph.readsNames = err == nil
	return err
}
