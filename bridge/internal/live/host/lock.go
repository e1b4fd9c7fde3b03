package host

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/transport"
)

// openLock shuts the lock instead while that would free another run's goal, of which the core knows nothing.
func (h *Host) openLock(effect core.Effect) error {
	if !h.earlier().Stopping {
		return h.publishMotion(effect)
	}
	lock := h.connections.publishers[effect.Endpoint]
	h.report.warn("held "+lock.Topic(),
		fmt.Sprintf("the lock %s stays shut, as another run's goal or stream may move the robot", lock.Topic()))
	shut, _ := effect.Message.Type().New(map[string]any{"data": true}) // It is a Bool.
	return lock.Publish(shut)
}

// watchLock warns of other nodes that publish a lock, since the base obeys whoever spoke last.
func (h *Host) watchLock(lock *publisher) (err error) {
	graph, knowsNodes := h.node.Transport().(transport.Graph)
	if !knowsNodes {
		return nil
	}
	var peers []transport.Peer
	pending := false
	check := func() {
		pending = false
		for _, peer := range peers {
			// An earlier run, or its guardian, stays on the graph for a while.
			if _, node := graph.Describe(peer.ID); node != "" && node != h.node.FullName() && !strings.HasSuffix(node, "_guardian") {
				h.report.warn("shared "+lock.Topic(), fmt.Sprintf(
					"%.200q also publishes the lock %s, and can open it or shut it at any time: give each a lock of its own", node, lock.Topic()))
			}
		}
	}
	lock.watch, err = h.node.Transport().WatchPublishers(lock.Topic(), func(now []transport.Peer) {
		peers = slices.Clone(now)
		// A publisher's node is learnt later than the publisher.
		if !pending {
			pending = true
			h.afterDiscovery(check)
		}
	})
	return err
}
