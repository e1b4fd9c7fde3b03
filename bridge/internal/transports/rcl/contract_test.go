//go:build rcl

package rcl_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/transports/contract"
	"github.com/espalier-bt/espalier/bridge/internal/transports/rcl"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
)

func reserveDomain(t *testing.T) int {
	t.Helper()
	domain, release, err := ros.ReserveDomain()
	require.NoError(t, err)
	t.Cleanup(release)
	return domain
}

func skipOnZenoh(t *testing.T, why string) {
	t.Helper()
	if os.Getenv("RMW_IMPLEMENTATION") == "rmw_zenoh_cpp" {
		t.Skip("on Zenoh, " + why)
	}
}

// The RMW under test is the one that RMW_IMPLEMENTATION selects.
func TestContract(t *testing.T) {
	domain := reserveDomain(t)
	contract.Run(t, func(t *testing.T, name string) transport.Transport {
		if strings.HasSuffix(t.Name(), "QoSAndTypeMustMatch") {
			skipOnZenoh(t, "every QoS matches every other")
		}
		n, err := rcl.Open(transport.Config{Name: name, Namespace: "/", Domain: domain, Loopback: true})
		require.NoError(t, err)
		return n
	})
}
