//go:build rcl

package rcl

import "github.com/espalier-bt/espalier/bridge/transport"

// The tests live outside the package, since they reserve domains through bridge/ros, which imports it.

const ServiceDepth = serviceDepth

func WithNetwork(rmw string, loopback bool, open func() error) error {
	return (&node{rmw: rmw}).withNetwork(loopback, open)
}

// Servers returns those that a client last saw, and those on the graph now.
func Servers(of transport.Client) (seen, now []transport.Peer, err error) {
	c := of.(*client)
	now, err = c.node.peers("rq"+c.service+"Request", false, true)
	return c.servers, now, err
}

func RMW(t transport.Transport) string { return t.(*node).rmw }
