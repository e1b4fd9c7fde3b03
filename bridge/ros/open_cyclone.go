//go:build !rcl

package ros

import (
	"github.com/espalier-bt/espalier/bridge/internal/transports/cyclone"
	"github.com/espalier-bt/espalier/bridge/transport"
)

func openTransport(c transport.Config) (transport.Transport, error) { return cyclone.Open(c) }
