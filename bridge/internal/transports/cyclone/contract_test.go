//go:build cgo && linux

package cyclone_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/transports/contract"
	"github.com/espalier-bt/espalier/bridge/internal/transports/cyclone"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
)

func reserve(t testing.TB) int {
	domain, release, err := ros.ReserveDomain()
	require.NoError(t, err)
	t.Cleanup(release)
	return domain
}

func open(t testing.TB, domain int, name, distro string) transport.Transport {
	node, err := cyclone.Open(transport.Config{Name: name, Namespace: "/test", Distro: distro, Domain: domain, Loopback: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, node.Close()) })
	return node
}

func TestContract(t *testing.T) {
	t.Parallel()
	domain := reserve(t)
	node := func(t *testing.T, name string) transport.Transport { return open(t, domain, name, "jazzy") }
	contract.Run(t, node)
	contract.RunOwnHistory(t, node)
}
