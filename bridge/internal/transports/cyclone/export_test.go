//go:build cgo && linux

package cyclone

import (
	"github.com/espalier-bt/espalier/bridge/transport"
)

// ReadDiscoveryInfo subscribes to ros_discovery_info, which has no ROS name.
func ReadDiscoveryInfo(t transport.Transport, sample func([]byte, transport.Origin)) error {
	e, err := t.(*node).newEndpoint(10, false, 0)
	if err != nil {
		return err
	}
	e.receive = (&subscription{endpoint: e, handler: transport.SubscriptionHandler{Sample: sample}}).handle
	return e.open(discoveryChannel(), nil)
}

// WriterUserData returns the USER_DATA of a writer that WatchPublishers has reported.
func WriterUserData(t transport.Transport, id [16]byte) string {
	return t.(*node).graph.writers[id].userData
}

// LateClient is a client whose request writer exists before its reply reader.
func LateClient(t transport.Transport, service string, typ transport.ServiceType, h transport.ClientHandler) (_ transport.Client, listen func() error, err error) {
	c := &client{handler: h, clientID: 1}
	if c.endpoint, err = t.(*node).newEndpoint(10, true, c.clientID); err != nil {
		return nil, nil, err
	}
	c.receive = c.handle
	requests, replies := serviceChannels(service, typ, "clientid", c.clientID)
	return c, func() error { return c.open(replies, nil) }, c.open(nil, requests)
}

// HoldRepliesLong takes the deadline out of a test of held replies.
func HoldRepliesLong(t transport.Transport) {
	for i := range t.(*node).held {
		t.(*node).held[i].deadline = t.(*node).held[i].deadline.AddDate(0, 0, 1)
	}
}

// LoopbackSettings returns the two settings that keep traffic on 127.0.0.1.
func LoopbackSettings() (onlyLoopback, unicast string) { return loopbackInterface(), noMulticast }

// EntitiesInfoSchema takes the size of a Gid.
const EntitiesInfoSchema = entitiesInfoSchema
