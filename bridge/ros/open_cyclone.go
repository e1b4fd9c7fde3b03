//go:build !rcl

package ros

import (
	"os"

	"github.com/espalier-bt/espalier/bridge/internal/transports/cyclone"
	"github.com/espalier-bt/espalier/bridge/transport"
)

func openTransport(c transport.Config) (transport.Transport, error) { return cyclone.Open(c) }

func transportWarnings(c transport.Config) []string { return cyclone.Warnings(c, os.Getenv) }
