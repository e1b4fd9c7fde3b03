package ros

import (
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// ClientHandler receives what happens on a Client. Any field may be nil.
type ClientHandler struct {
	// Reply gives the answer to the Call that returned this sequence number.
	// If several servers share the name, each answers.
	Reply func(sequence int64, response *msgs.Message)
	// Ready tells, after it changes, whether a server can be asked and can answer.
	Ready func(ready bool)
}

// Client calls one service. It keeps nothing for a call, so a deadline is the caller's job.
type Client struct {
	node  *Node
	port  transport.Client
	name  string
	typ   *msgs.Service
	ready bool
}

// Client makes a client of a service, whose server need not exist yet.
func (n *Node) Client(service string, t *msgs.Service, h ClientHandler) (*Client, error) {
	service, err := n.resolve(service)
	if err != nil {
		return nil, err
	}
	c := &Client{node: n, name: service, typ: t}
	c.port, err = n.transport.Client(service, serviceType(t), transport.ClientHandler{
		Reply: func(sequence int64, payload []byte) {
			if response := n.decode(service, t.Response, payload); response != nil && h.Reply != nil {
				h.Reply(sequence, response)
			}
		},
		Ready: func(ready bool) {
			c.ready = ready
			if h.Ready != nil {
				h.Ready(ready)
			}
		},
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Ready tells whether a server was there at the last Spin. A call made without one is lost.
func (c *Client) Ready() bool { return c.ready }

// Call sends a request without waiting. Its reply may never come.
func (c *Client) Call(request *msgs.Message) (sequence int64, err error) {
	if err := checkType(c.name, c.typ.Request, request); err != nil {
		return 0, err
	}
	return c.port.Call(c.node.encode(request))
}

// Close ends the client. No handler runs after it.
func (c *Client) Close() error { return c.port.Close() }

// Request is one call to a Server.
type Request struct {
	Message *msgs.Message
	// Reply answers the call, at once or in a later turn, without waiting.
	Reply func(response *msgs.Message) error
}

// Server answers one service.
type Server struct{ port transport.Endpoint }

// Server offers a service. A request that cannot be read is logged, and gets no reply.
func (n *Node) Server(service string, t *msgs.Service, handle func(Request)) (*Server, error) {
	service, err := n.resolve(service)
	if err != nil {
		return nil, err
	}
	port, err := n.serve(service, t, handle)
	if err != nil {
		return nil, err
	}
	return &Server{port}, nil
}

// Close withdraws the service.
func (s *Server) Close() error { return s.port.Close() }

func (n *Node) serve(service string, t *msgs.Service, handle func(Request)) (transport.Endpoint, error) {
	return n.transport.Server(service, serviceType(t), func(r transport.Request) {
		reply := func(response *msgs.Message) error {
			if err := checkType(service, t.Response, response); err != nil {
				return err
			}
			return r.Reply(n.encode(response))
		}
		if request := n.decode(service, t.Request, r.Payload); request != nil {
			handle(Request{request, reply})
		}
	})
}

// decode logs a payload that is not of its type, and returns nil for it.
func (n *Node) decode(name string, t *msgs.Type, payload []byte) *msgs.Message {
	m, err := t.Decode(payload)
	if err != nil {
		n.warn("dropped a message that cannot be read", name, err)
		return nil
	}
	return m
}
