//go:build !cgo || !linux

package cyclone

import (
	"errors"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// Open fails, because this build has no Cyclone DDS.
func Open(transport.Config) (transport.Transport, error) {
	return nil, errors.New("this build has no DDS transport: on Linux, install cyclonedds-dev and a C compiler, and " +
		"build with CGO_ENABLED=1")
}
