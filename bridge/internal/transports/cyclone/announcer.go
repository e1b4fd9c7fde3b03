//go:build cgo && linux

package cyclone

import (
	"maps"
	"slices"

	"github.com/espalier-bt/espalier/bridge/transport"
)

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

// startAnnouncing makes the writer even if it will stay silent, because others
// take a ROS participant with no writer for one that is still being discovered.
func (n *node) startAnnouncing() error {
	e, err := n.newEndpoint(0, false, 0)
	if err == nil {
		err = e.open(nil, discoveryChannel())
	}
	if err != nil {
		return err
	}
	e.internal = true
	n.announcer = &announcer{endpoint: e, stale: true}
	return n.announce()
}

func (a *announcer) changed() {
	if a != nil {
		a.stale = true
	}
}

// announce publishes once for all the changes since the last Spin. It stays silent
// in an unknown distribution: a Gid of the wrong size breaks everybody's tools.
func (n *node) announce() error {
	a := n.announcer
	if a == nil || !a.stale || n.config.Distro == "" {
		return nil
	}
	a.stale = false
	var readers, writers []guid
	for _, id := range slices.Sorted(maps.Keys(n.endpoints)) {
		e := n.endpoints[id]
		if e.reader > 0 && !e.internal {
			readers = append(readers, guidOf(e.reader))
		}
		if e.writer > 0 && !e.internal {
			writers = append(writers, guidOf(e.writer))
		}
	}
	c := n.config
	return a.write(entitiesInfo(c.Distro, guidOf(n.participant), c.Namespace, c.Name, readers, writers), 0, 0)
}
