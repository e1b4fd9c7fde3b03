//go:build rcl

package ros

import (
	"github.com/espalier-bt/espalier/bridge/internal/transports/rcl"
	"github.com/espalier-bt/espalier/bridge/transport"
)

func openTransport(c transport.Config) (transport.Transport, error) { return rcl.Open(c) }
