//go:build cgo && linux

package cyclone

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/transport"
)

func TestEnforcedSecurityIsRefused(t *testing.T) {
	t.Setenv("ROS_SECURITY_ENABLE", "true")
	t.Setenv("ROS_SECURITY_STRATEGY", "Enforce")
	_, err := Open(transport.Config{Name: "n", Domain: 232, Loopback: true})
	assert.ErrorContains(t, err, "this build has no security")
}

func TestSettingsThatAreNotFollowedAreNamed(t *testing.T) {
	for _, test := range [][4]string{
		{"jazzy", "ROS_SECURITY_ENABLE", "true", "runs unsecured"},
		{"jazzy", "RMW_IMPLEMENTATION", "rmw_zenoh_cpp", "Zenoh"},
		{"jazzy", "RMW_IMPLEMENTATION", "rmw_cyclonedds_cpp", ""},
		{"jazzy", "ROS_DISCOVERY_SERVER", "127.0.0.1:11811", "ROS_DISCOVERY_SERVER"},
		{"jazzy", "ROS_LOCALHOST_ONLY", "1", ""},
		{"kilted", "ROS_LOCALHOST_ONLY", "1", "ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST"},
	} {
		getenv := func(name string) string { return map[string]string{test[1]: test[2]}[name] }
		config := transport.Config{Distro: test[0]}
		said := strings.Join(Warnings(config, getenv), "\n")
		assert.Contains(t, said, test[3])
		assert.Equal(t, test[3] == "", said == "", test)
		_, err := domainConfig(config, getenv)
		require.NoError(t, err)
	}
}
