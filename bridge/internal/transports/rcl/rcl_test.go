//go:build rcl

package rcl_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/transports/rcl"
	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	patience = 30 * time.Second
	// peerVariable makes the test binary a peer in the domain that it holds.
	peerVariable = "ESPALIER_TEST_PEER_DOMAIN"

	no          = "\x00\x01\x00\x00\x00"
	setBoolDone = "\x00\x01\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x00"
)

var (
	boolType    = transport.MessageType{Name: "std_msgs/msg/Bool"}
	setBoolType = transport.ServiceType{Name: "std_srvs/srv/SetBool"}
	reliable    = transport.QoS{Reliable: true, Depth: 10}
)

func TestMain(m *testing.M) {
	if domain, err := strconv.Atoi(os.Getenv(peerVariable)); err == nil {
		fmt.Fprintln(os.Stderr, servePeer(domain))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// servePeer subscribes to /topic, serves /served, calls /called and, last, advertises /up.
func servePeer(domain int) error {
	n, err := rcl.Open(transport.Config{Name: "peer", Namespace: "/", Domain: domain, Loopback: true})
	if err != nil {
		return err
	}
	var caller transport.Client
	_, err = n.Subscription("/topic", boolType, reliable, transport.SubscriptionHandler{})
	if err == nil {
		_, err = n.Server("/served", setBoolType, func(transport.Request) {})
	}
	if err == nil {
		caller, err = n.Client("/called", setBoolType, transport.ClientHandler{Ready: func(bool) { _, _ = caller.Call([]byte(no)) }})
	}
	if err == nil {
		_, err = n.Publisher("/up", boolType, reliable)
	}
	fmt.Println("up")
	for parent := os.Getppid(); err == nil && os.Getppid() == parent; {
		err = n.Spin(time.Second)
	}
	return err
}

func startPeer(t *testing.T, domain int, env ...string) *os.Process {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(append(os.Environ(), env...), fmt.Sprint(peerVariable, "=", domain))
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // It is killed.
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	require.Equal(t, "up\n", line)
	return cmd.Process
}

func open(t *testing.T, domain int) transport.Transport {
	t.Helper()
	n, err := rcl.Open(transport.Config{Name: "tester", Namespace: "/", Distro: "humble", Domain: domain, Loopback: true})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, n.Close()) })
	return n
}

func spinUntil(t *testing.T, n transport.Transport, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); {
		require.True(t, time.Now().Before(deadline), "gave up waiting")
		require.NoError(t, n.Spin(10*time.Millisecond))
	}
}

func TestMissingTypeSupportNamesThePackage(t *testing.T) {
	n := open(t, reserveDomain(t))
	_, err := n.Publisher("/a", transport.MessageType{Name: "absent_msgs/msg/Thing"}, reliable)
	assert.ErrorContains(t, err, "package absent_msgs (apt install ros-humble-absent-msgs")
	_, err = n.Client("/a", transport.ServiceType{Name: "absent_msgs/action/Do_SendGoal"}, transport.ClientHandler{})
	assert.ErrorContains(t, err, "package absent_msgs")
	_, err = n.Subscription("/a", transport.MessageType{Name: "std_msgs/msg/Absent"}, reliable, transport.SubscriptionHandler{})
	assert.ErrorContains(t, err, "no type support for std_msgs/msg/Absent: install or update the package std_msgs")
	_, err = n.Server("/a", transport.ServiceType{Name: "../x/srv/Y"}, func(transport.Request) {})
	assert.ErrorContains(t, err, "is not a type name")
}

func TestBadInputIsRefused(t *testing.T) {
	domain := reserveDomain(t)
	_, err := rcl.Open(transport.Config{Name: "no spaces", Namespace: "/", Domain: domain, Loopback: true})
	assert.ErrorContains(t, err, "node name")

	n := open(t, domain)
	_, err = n.Publisher("/no spaces", boolType, reliable)
	assert.ErrorContains(t, err, "publisher on /no spaces")
	c, err := n.Client("/a", transport.ServiceType{Name: "rcl_interfaces/srv/GetParameters"}, transport.ClientHandler{})
	require.NoError(t, err)
	for _, request := range []string{"", "\x00\x01", "\x00\x01\x00\x00", "\x00\x01\x00\x00\x01\x00\x00\x00\xff\x00\x00\x00"} {
		_, err = c.Call([]byte(request))
		assert.ErrorContains(t, err, "call /a", "%q", request)
	}
}

// If the peer obeyed these settings, it would not be found.
func TestLoopbackOverridesTheEnvironment(t *testing.T) {
	profile := filepath.Join(t.TempDir(), "profile.xml")
	require.NoError(t, os.WriteFile(profile, []byte(`<profiles><participant profile_name="p" is_default_profile="true">
		<rtps><builtin><discovery_config><discoveryProtocol>NONE</discoveryProtocol></discovery_config></builtin></rtps>
		</participant></profiles>`), 0o600))
	domain := reserveDomain(t)
	startPeer(t, domain,
		"CYCLONEDDS_URI=<Discovery><Tag>apart</Tag></Discovery>",
		"FASTRTPS_DEFAULT_PROFILES_FILE="+profile, "FASTDDS_DEFAULT_PROFILES_FILE="+profile,
		"ZENOH_SESSION_CONFIG_URI=missing.json5", "ZENOH_CONFIG_OVERRIDE=listen/endpoints=[];connect/endpoints=[]",
		"ROS_AUTOMATIC_DISCOVERY_RANGE=OFF", "ROS_LOCALHOST_ONLY=1", "ROS_DOMAIN_ID=0")

	t.Setenv("ROS_STATIC_PEERS", "localhost")
	before := os.Environ()
	n := open(t, domain)
	assert.ElementsMatch(t, before, os.Environ())
	p, err := n.Publisher("/topic", boolType, reliable)
	require.NoError(t, err)
	spinUntil(t, n, func() bool { return p.Subscribers() == 1 })
}

// Each of these would add peers or transports to Fast DDS's profile. Easy mode came with Fast DDS 3.
func TestLoopbackHidesFastDDSsOwnSwitches(t *testing.T) {
	for _, name := range []string{"ROS2_EASY_MODE", "ROS_DISCOVERY_SERVER", "FASTDDS_ENVIRONMENT_FILE"} {
		t.Setenv(name, "127.0.0.1")
		seen := "not opened"
		require.NoError(t, rcl.WithNetwork("rmw_fastrtps_cpp", true, func() error { seen = os.Getenv(name); return nil }))
		assert.Empty(t, seen, name)
	}
}

func TestLoopbackIsRefusedWhereItCannotHold(t *testing.T) {
	open(t, reserveDomain(t))
	opened := func() error { t.Error("opened"); return nil }
	assert.ErrorContains(t, rcl.WithNetwork("rmw_connextdds", true, opened), "rmw_connextdds cannot be kept on loopback")
	assert.ErrorContains(t, rcl.WithNetwork("rmw_fastrtps_cpp", false, opened), "both on loopback and on the network")
}

// A write that waited for the peer would outlast its lease, and find it gone.
func TestFrozenPeerBlocksNothing(t *testing.T) {
	domain := reserveDomain(t)
	peer := startPeer(t, domain)
	n := open(t, domain)
	p, err := n.Publisher("/topic", boolType, reliable)
	require.NoError(t, err)
	var ready bool
	c, err := n.Client("/served", setBoolType, transport.ClientHandler{Ready: func(r bool) { ready = r }})
	require.NoError(t, err)
	var request transport.Request
	_, err = n.Server("/called", setBoolType, func(r transport.Request) { request = r })
	require.NoError(t, err)
	spinUntil(t, n, func() bool { return ready && p.Subscribers() == 1 && request.Reply != nil })

	require.NoError(t, peer.Signal(syscall.SIGSTOP))
	for range 2 * rcl.ServiceDepth {
		require.NoError(t, p.Publish([]byte(no)))
		_, err := c.Call([]byte(no))
		require.NoError(t, err)
		require.NoError(t, request.Reply([]byte(setBoolDone)))
	}
	assert.Equal(t, 1, p.Subscribers())
}

func TestReadyFollowsTheServerItself(t *testing.T) {
	skipOnZenoh(t, "the graph does not name a service's servers")
	domain := reserveDomain(t)
	n, other := open(t, domain), open(t, domain)
	serve := func() transport.Endpoint {
		s, err := other.Server("/replaced", setBoolType, func(transport.Request) {})
		require.NoError(t, err)
		return s
	}
	var changes []bool
	c, err := n.Client("/replaced", setBoolType, transport.ClientHandler{Ready: func(r bool) { changes = append(changes, r) }})
	require.NoError(t, err)
	knows := func(servers int) func() bool {
		return func() bool {
			seen, _, err := rcl.Servers(c)
			require.NoError(t, err)
			return len(seen) == servers
		}
	}
	first := serve()
	spinUntil(t, n, knows(1))

	second := serve()
	spinUntil(t, n, knows(2))
	require.NoError(t, second.Close())
	spinUntil(t, n, knows(1))
	assert.Equal(t, []bool{true}, changes, "a second server came and went")

	serve()
	require.NoError(t, first.Close())
	for deadline := time.Now().Add(patience); ; time.Sleep(time.Millisecond) {
		seen, now, err := rcl.Servers(c)
		require.NoError(t, err)
		if len(now) == 1 && now[0] != seen[0] {
			break
		}
		require.True(t, time.Now().Before(deadline), "gave up waiting")
	}
	spinUntil(t, n, func() bool { return len(changes) >= 3 })
	assert.Equal(t, []bool{true, false, true}, changes, "the server was replaced between two Spins")
}

func TestOtherVendorsServerIsNeverReady(t *testing.T) {
	skipOnZenoh(t, "no DDS node is found at all")
	rmws := []string{"rmw_cyclonedds_cpp", "rmw_fastrtps_cpp"}
	for _, rmw := range rmws {
		if !slices.ContainsFunc(filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")), func(prefix string) bool {
			_, err := os.Stat(filepath.Join(prefix, "share", rmw))
			return err == nil
		}) {
			t.Skip(rmw, "is not installed")
		}
	}
	domain := reserveDomain(t)
	n := open(t, domain)
	rmws = slices.DeleteFunc(rmws, func(rmw string) bool { return rmw == rcl.RMW(n) })
	startPeer(t, domain, "RMW_IMPLEMENTATION="+rmws[0])

	_, err := n.Client("/served", setBoolType, transport.ClientHandler{Ready: func(bool) { t.Error("ready") }})
	require.NoError(t, err)
	var peers []transport.Peer
	_, err = n.WatchPublishers("/up", func(now []transport.Peer) { peers = now })
	require.NoError(t, err)
	matched := 0
	_, err = n.Subscription("/up", boolType, reliable, transport.SubscriptionHandler{Matched: func(count int) { matched = count }})
	require.NoError(t, err)
	spinUntil(t, n, func() bool { return len(peers) == 1 && matched == 1 })
	assert.True(t, peers[0].ServicesUnreachable)
	require.NoError(t, n.Spin(500*time.Millisecond), "time for a wrong Ready to come")
}

func TestIdleSpinDoesNotAllocate(t *testing.T) {
	n := open(t, reserveDomain(t))
	_, err := n.Subscription("/topic", boolType, reliable, transport.SubscriptionHandler{Matched: func(int) {}, Lost: func(int) {}})
	require.NoError(t, err)
	_, err = n.Server("/served", setBoolType, func(transport.Request) {})
	require.NoError(t, err)
	assert.Zero(t, testing.AllocsPerRun(1000, func() { err = n.Spin(0) }))
	assert.NoError(t, err)
}
