package bridge

import (
	"os"
	"path/filepath"

	"github.com/espalier-bt/espalier/bridge/internal/mission"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
)

// defaultNodeName is the executive's name on the ROS graph.
const defaultNodeName = "espalier"

// LoadOptions says how missions are read. The zero value suits most.
type LoadOptions struct {
	// Nodes holds the nodes that trees may use beside a mission's leaves.
	// The default is nodes.NewRegistry; add yours to one of those.
	Nodes *executive.Registry
	// Distro selects the built-in interface definitions and Nav2's nodes. The default is ROS_DISTRO.
	Distro string
	// ReadFile replaces the disk, as for embedded missions.
	ReadFile func(path string) ([]byte, error)
}

// forNode gives the core's options for a node with this name, namespace and remaps.
func (o LoadOptions) forNode(node ros.Config) plan.Options {
	if o.Distro == "" {
		o.Distro = os.Getenv("ROS_DISTRO")
	}
	if node.Name == "" {
		node.Name = defaultNodeName
	}
	return plan.Options{
		Options: mission.Options{Distro: o.Distro, AmentPrefixes: filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")), ReadFile: o.ReadFile},
		Nodes:   o.Nodes,
		Resolve: node.Resolve,
	}
}
