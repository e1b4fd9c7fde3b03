package ros

import (
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"

	"go.uber.org/zap"

	"github.com/espalier-bt/espalier/bridge/internal/transports/memory"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// Config describes a node. Only its Name is required.
type Config struct {
	transport.Config
	// Remaps are tried in order, and the first that matches wins.
	Remaps []Remap
	// Types is by default the built-in set for the distribution.
	Types *msgs.Registry
	Log   *zap.Logger
}

// Remap replaces one whole topic, service or action name by another. Both may be relative.
type Remap struct{ From, To string }

// ConfigFromEnv returns the configuration that ROS_DOMAIN_ID and ROS_DISTRO give a node.
func ConfigFromEnv(name string) (Config, error) {
	domain, err := envDomain()
	distro := strings.TrimSpace(os.Getenv("ROS_DISTRO"))
	return Config{Config: transport.Config{Name: name, Namespace: "/", Distro: distro, Domain: domain}}, err
}

func envDomain() (int, error) {
	text := strings.TrimSpace(os.Getenv("ROS_DOMAIN_ID"))
	if text == "" {
		return 0, nil
	}
	domain, err := strconv.Atoi(text)
	if err != nil || domain < 0 || domain > 232 {
		return 0, fmt.Errorf("ROS_DOMAIN_ID is %q: use a number from 0 to 232", text)
	}
	return domain, nil
}

// MemoryGraph is a ROS graph inside one process, with the QoS matching and
// latching of a real one but no delays. Its nodes may live on different
// goroutines, also in a testing/synctest bubble.
type MemoryGraph struct{ graph *memory.Graph }

// NewMemoryGraph returns an empty graph.
func NewMemoryGraph() *MemoryGraph { return &MemoryGraph{memory.NewGraph()} }

// Open adds a node to the graph.
func (g *MemoryGraph) Open(c Config) (*Node, error) {
	return NewNode(g.graph.Open(path.Join("/", c.Namespace, c.Name)), c)
}

// Transport adds a bare transport to the graph, for NewNode or for code that takes the port.
func (g *MemoryGraph) Transport() transport.Transport { return g.graph.Open("") }
