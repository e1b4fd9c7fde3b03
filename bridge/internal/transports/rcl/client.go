//go:build rcl

package rcl

// #include "shim.h"
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// serviceDepth replaces ROS's history of 10, which a burst of cancels would overrun.
const serviceDepth = 1000

// openService makes a client's or a server's end of a service.
func (n *node) openService(kind C.shim_kind, service string, t transport.ServiceType) (*C.shim_input, error) {
	if n.closed {
		return nil, transport.ErrClosed
	}
	support, request, reply, err := n.serviceSupport(t.Name)
	if err != nil {
		return nil, err
	}
	name := C.CString(service)
	defer C.free(unsafe.Pointer(name))
	c := allocate[C.shim_input]()
	c.kind, c.request, c.reply = kind, request, reply
	if err := failure(C.shim_service_open(n.c, c, name, support, serviceDepth)); err != nil {
		C.free(unsafe.Pointer(c))
		return nil, err
	}
	return c, nil
}

type client struct {
	input
	service string
	handler transport.ClientHandler
	ready   bool
	// servers are those that made the client ready, where the middleware names them.
	servers []transport.Peer
}

func (n *node) Client(service string, t transport.ServiceType, h transport.ClientHandler) (transport.Client, error) {
	handle, err := n.openService(C.SHIM_CLIENT, service, t)
	if err != nil {
		return nil, fmt.Errorf("client of %s: %w", service, err)
	}
	c := &client{service: service, handler: h}
	c.input = input{node: n, c: handle, deliver: c.reply}
	n.attach(&c.input)
	n.add(c)
	return c, nil
}

func (c *client) Call(request []byte) (int64, error) {
	data, size, err := cPayload(request)
	if c.c == nil {
		err = transport.ErrClosed
	}
	var sent C.shim_sent
	if err == nil {
		sent = C.shim_call(c.c, data, size)
		err = failure(sent.error)
	}
	if err != nil {
		return 0, fmt.Errorf("call %s: %w", c.service, err)
	}
	return int64(sent.sequence), nil
}

func (c *client) reply(a arrival) {
	if c.handler.Reply != nil {
		c.handler.Reply(int64(a.about.id.sequence_number), a.payload)
	}
}

// refresh follows the servers themselves, since the loss of a server ends its
// goals. rcl's own answer misses a server replaced between two readings, and on
// Fast DDS turns false for a moment whenever a second server comes or goes.
func (c *client) refresh() {
	if c.c == nil || c.handler.Ready == nil {
		return
	}
	// A middleware that is not DDS has no such topic, so rcl's answer is used.
	servers, _ := c.node.peers("rq"+c.service+"Request", false, true)
	found := len(servers)
	// Another vendor's server matches, but would misread every request.
	servers = slices.DeleteFunc(servers, func(s transport.Peer) bool { return s.ServicesUnreachable })
	available := (found == 0 || len(servers) > 0) && bool(C.shim_server_available(c.node.c, c.c))
	stayed := available
	if len(c.servers) > 0 {
		stayed = slices.ContainsFunc(c.servers, func(s transport.Peer) bool { return slices.Contains(servers, s) })
	}
	if c.ready && !stayed {
		// A server's last replies come before the news that it has left.
		c.drain()
		c.servers = nil
		c.setReady(false)
	}
	if available {
		c.servers = servers
		c.setReady(true)
	}
}

func (c *client) setReady(ready bool) {
	if c.c != nil && ready != c.ready {
		c.ready, c.node.handled = ready, true
		c.handler.Ready(ready)
	}
}

func (c *client) Close() error {
	c.node.remove(c)
	return c.detach()()
}
