package memory

import (
	"bytes"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// serviceDepth is how many requests or replies wait for one Spin.
const serviceDepth = 1024

// service holds the clients and servers that agree on a name and a type.
type service struct {
	clients []*client
	servers []*server
}

type client struct {
	*endpoint
	service  *service
	handler  transport.ClientHandler
	sequence int64
	ready    bool
}

type server struct {
	*endpoint
	handle func(transport.Request)
}

func (g *Graph) service(name string, t transport.ServiceType) *service {
	key := name + " " + t.Name
	if g.services[key] == nil {
		g.services[key] = &service{}
	}
	return g.services[key]
}

// Client implements transport.Transport.
func (n *Node) Client(name string, t transport.ServiceType, h transport.ClientHandler) (transport.Client, error) {
	c := &client{handler: h}
	err := n.add(serviceDepth, func(e *endpoint) {
		c.endpoint, c.service = e, n.graph.service(name, t)
		c.service.clients = append(c.service.clients, c)
		e.leave = func() { c.service.clients = without(c.service.clients, c) }
		c.service.rematch()
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Server implements transport.Transport.
func (n *Node) Server(
	name string, t transport.ServiceType, handle func(transport.Request),
) (transport.Endpoint, error) {
	s := &server{handle: handle}
	err := n.add(serviceDepth, func(e *endpoint) {
		service := n.graph.service(name, t)
		s.endpoint = e
		service.servers = append(service.servers, s)
		service.rematch()
		e.leave = func() {
			service.servers = without(service.servers, s)
			service.rematch()
		}
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *service) rematch() {
	ready := len(s.servers) > 0
	for _, c := range s.clients {
		if c.ready != ready && c.handler.Ready != nil {
			c.notify(func() { c.handler.Ready(ready) })
		}
		c.ready = ready
	}
}

func (c *client) Call(request []byte) (int64, error) {
	c.node.graph.mu.Lock()
	defer c.node.graph.mu.Unlock()
	if c.closed.Load() {
		return 0, transport.ErrClosed
	}
	c.sequence++
	sequence := c.sequence
	for _, s := range c.service.servers {
		r := transport.Request{
			Payload: bytes.Clone(request),
			Reply:   func(payload []byte) error { return s.reply(c, sequence, bytes.Clone(payload)) },
		}
		s.deliver(func() { s.handle(r) })
	}
	return sequence, nil
}

func (s *server) reply(to *client, sequence int64, payload []byte) error {
	s.node.graph.mu.Lock()
	defer s.node.graph.mu.Unlock()
	if s.closed.Load() {
		return transport.ErrClosed
	}
	if !to.closed.Load() && to.handler.Reply != nil {
		to.deliver(func() { to.handler.Reply(sequence, payload) })
	}
	return nil
}
