//go:build rcl

package rcl

import (
	"fmt"
	"io"
	"net"
	"strings"
)

// zenohPorts is how many nodes a domain has room for on loopback. In domain 0 that stays below the router's port.
const zenohPorts = 32

func isZenoh(rmw string) bool { return rmw == "rmw_zenoh_cpp" }

// zenohOnLoopback keeps a node away from the router, which may lead to other machines. As under DDS, the node listens
// on a port of its domain, and calls the nodes that hold the others. It holds its port until claim is closed.
func zenohOnLoopback(domain int) (settings map[string]string, claim io.Closer, err error) {
	first := 7410 + 250*domain
	own := first
	for ; own < first+zenohPorts; own++ {
		claim, err = claimPort(own)
		if err == nil {
			break
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("no port from %d to %d is free on loopback: %w", first, own-1, err)
	}
	// Of two nodes that start together, at least one sees the other's claim, as each claims before it looks.
	var others []string
	for port := first; port < first+zenohPorts; port++ {
		if port != own && isClaimed(port) {
			others = append(others, zenohEndpoint(port))
		}
	}
	return map[string]string{
		"ZENOH_SESSION_CONFIG_URI":    "",
		"ZENOH_ROUTER_CHECK_ATTEMPTS": "-1",
		"ZENOH_CONFIG_OVERRIDE": "listen/endpoints=[" + zenohEndpoint(own) + "];connect/endpoints=[" +
			strings.Join(others, ",") + "];" +
			"connect/retry={period_init_ms:100,period_max_ms:4000,period_increase_factor:2};" +
			"scouting/multicast/enabled=false;scouting/gossip/enabled=false",
	}, claim, nil
}

func zenohEndpoint(port int) string { return fmt.Sprintf(`"tcp/127.0.0.1:%d"`, port) }

// claimPort takes the UDP port of the same number, since Zenoh must open the TCP port itself.
func claimPort(port int) (io.Closer, error) {
	claim, err := listenUDP(port)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err == nil {
		err = listener.Close()
	}
	if err != nil {
		_ = claim.Close() // The first error is the one that tells.
		return nil, err
	}
	return claim, nil
}

func isClaimed(port int) bool {
	conn, err := listenUDP(port)
	return err != nil || conn.Close() != nil
}

func listenUDP(port int) (*net.UDPConn, error) {
	return net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
}
