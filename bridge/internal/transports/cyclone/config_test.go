//go:build cgo && linux

package cyclone

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/transport"
)

type environment map[string]string

func (e environment) get(key string) string { return e[key] }

func TestEnvironmentShapesDiscovery(t *testing.T) {
	const reach, static, only = "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_STATIC_PEERS", "ROS_LOCALHOST_ONLY"
	for _, c := range []struct {
		distro string
		env    environment
		want   string
	}{
		{"jazzy", nil, ""},
		{"jazzy", environment{reach: "SYSTEM_DEFAULT", static: "a"}, ""},
		{"humble", environment{reach: "LOCALHOST", static: "a"}, ""},
		{"humble", environment{only: "1"}, loopbackInterface()},
		{"", environment{only: "1"}, loopbackInterface()},
		{"jazzy", environment{only: "1", reach: "SUBNET", static: "a"}, noMulticast + indexedPorts + peers("localhost")},
		{"jazzy", environment{reach: "LOCALHOST", static: "a; b;"}, noMulticast + indexedPorts + peers("a", "b", "localhost")},
		{"jazzy", environment{static: `a"/>`}, indexedPorts + `<Discovery><Peers><Peer address="a&#34;/&gt;"/></Peers></Discovery>`},
	} {
		got, err := discoveryConfig(c.distro, c.env.get)
		require.NoError(t, err)
		assert.Equal(t, c.want, got, "%s %v", c.distro, c.env)
	}
	off, err := discoveryConfig("jazzy", environment{reach: "OFF"}.get)
	require.NoError(t, err)
	assert.Contains(t, off, "<Tag>")
	_, err = discoveryConfig("jazzy", environment{reach: "localhost"}.get)
	assert.ErrorContains(t, err, "use SUBNET, LOCALHOST")
}

func TestLoopbackIgnoresTheEnvironment(t *testing.T) {
	env := environment{"CYCLONEDDS_URI": "file:///mine.xml", "ROS_STATIC_PEERS": "robot"}
	config, err := domainConfig(transport.Config{}, env.get)
	require.NoError(t, err)
	assert.Regexp(t, "robot.*,file:///mine.xml$", config)
	config, err = domainConfig(transport.Config{Loopback: true}, env.get)
	require.NoError(t, err)
	assert.NotRegexp(t, "robot|mine", config)
}

func TestNamesOnTheWire(t *testing.T) {
	for ros, dds := range map[string]string{
		"std_msgs/msg/Bool":                      "std_msgs::msg::dds_::Bool_",
		"nav2_msgs/action/Spin_SendGoal_Request": "nav2_msgs::action::dds_::Spin_SendGoal_Request_",
	} {
		assert.Equal(t, dds, ddsType(ros))
		assert.Equal(t, ros, rosType(dds))
	}
	assert.Equal(t, "Plain::Type", rosType("Plain::Type"))
}

func TestServerIsReadyOnlyIfOneHasBothEnds(t *testing.T) {
	cyclone, fastDDS := guid{0x01, 0x10}, guid{0x01, 0x0f}
	end := func(id guid, userData string) []remote { return []remote{{id: id, userData: userData}} }
	assert.True(t, hasServer(end(cyclone, "serviceid=1;typehash=a;"), end(cyclone, "typehash=b;serviceid=1;")))
	assert.True(t, hasServer(end(cyclone, ""), end(cyclone, "")))
	assert.False(t, hasServer(end(cyclone, "serviceid=1;"), end(cyclone, "serviceid=2;")))
	assert.False(t, hasServer(end(cyclone, "serviceid=1;"), nil))
	assert.False(t, hasServer(end(fastDDS, ""), end(fastDDS, "")))
}
