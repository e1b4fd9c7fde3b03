package mission

import (
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	defaultDepth = 10
	maxDepth     = 10_000
)

func readQoS(n yamlfile.Node) *transport.QoS {
	if n.IsMapping() {
		keys := n.Mapping("reliability", "durability", "depth")
		return &transport.QoS{
			Reliable:       keys.Get("reliability").Choice("reliable", "reliable", "best_effort") == "reliable",
			TransientLocal: keys.Get("durability").Choice("volatile", "volatile", "transient_local") == "transient_local",
			Depth:          keys.Get("depth").Int(defaultDepth, 1, maxDepth),
		}
	}
	switch n.Choice("auto", "auto", "reliable", "best_effort", "sensor_data", "latched") {
	case "reliable":
		return &transport.QoS{Reliable: true, Depth: defaultDepth}
	case "best_effort", "sensor_data":
		return &transport.QoS{Depth: 5}
	case "latched":
		return &transport.QoS{Reliable: true, TransientLocal: true, Depth: 1}
	}
	return nil
}
