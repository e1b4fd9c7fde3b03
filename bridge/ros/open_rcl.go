//go:build rcl

package ros

import (
	"github.com/espalier-bt/espalier/bridge/internal/transports/rcl"
	"github.com/espalier-bt/espalier/bridge/transport"
)

func openTransport(c transport.Config) (transport.Transport, error) { return rcl.Open(c) }

// librcl follows all of ROS's settings itself.
func transportWarnings(transport.Config) []string { return nil }
