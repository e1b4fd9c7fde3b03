//go:build cgo && linux

package cyclone

// #include "wire.h"
import "C"

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	// serviceDepth is far above the usual ten, so that a burst of cancels loses none.
	serviceDepth = 1024
	// replyWait is how long a reply waits for its client's reader to be
	// discovered. rmw_cyclonedds blocks, and so gives up after 100 ms.
	replyWait = time.Second
)

var errOtherVendor = errors.New("the server is on another DDS vendor, whose services Cyclone DDS cannot call")

// serviceChannels gives both ends the same tag, by which peers pair them.
func serviceChannels(name string, t transport.ServiceType, key string, id uint64) (requests, replies *channel) {
	qos := transport.QoS{Reliable: true, Depth: serviceDepth}
	tag := fmt.Sprintf("%s=%016x;", key, id)
	return &channel{requestTopic(name), ddsType(t.Name + "_Request"), t.RequestHash, tag, qos},
		&channel{replyTopic(name), ddsType(t.Name + "_Response"), t.ResponseHash, tag, qos}
}

// withoutHeader copies a request or a reply, less its request header.
func withoutHeader(event *C.wire_event) []byte {
	data := unsafe.Slice((*byte)(event.data), event.size)
	return slices.Concat(data[:C.WIRE_ENCAPSULATION], data[C.WIRE_ENCAPSULATION+C.WIRE_REQUEST_HEADER:])
}

type client struct {
	*endpoint
	handler  transport.ClientHandler
	clientID uint64
	sequence int64
	ready    bool
	// onlyForeign is set where every server would misread our request header as data.
	onlyForeign bool
}

func (n *node) Client(service string, t transport.ServiceType, h transport.ClientHandler) (transport.Client, error) {
	c := &client{handler: h, clientID: rand.Uint64() | 1}
	var err error
	if c.endpoint, err = n.newEndpoint(serviceDepth, true, c.clientID); err == nil {
		c.receive = c.handle
		requests, replies := serviceChannels(service, t, "clientid", c.clientID)
		err = c.open(replies, requests)
	}
	if err != nil {
		return nil, fmt.Errorf("make a client of %s: %w", service, err)
	}
	return c, nil
}

func (c *client) Call(request []byte) (int64, error) {
	if c.onlyForeign {
		return 0, errOtherVendor
	}
	c.sequence++
	return c.sequence, c.write(request, c.clientID, c.sequence)
}

func (c *client) handle(event *C.wire_event) {
	if event.data != nil {
		if c.handler.Reply != nil {
			c.handler.Reply(int64(event.sequence), withoutHeader(event))
		}
		return
	}
	readers := c.matchedReaders()
	c.onlyForeign = len(readers) > 0 && !slices.ContainsFunc(readers, func(r remote) bool { return isCyclone(r.id) })
	if ready := hasServer(readers, c.matchedWriters()); ready != c.ready {
		c.ready = ready
		if c.handler.Ready != nil {
			c.handler.Ready(ready)
		}
	}
}

// hasServer tells whether one server both reads our requests and writes our
// replies. Servers without a serviceid all count as one.
func hasServer(readers, writers []remote) bool {
	for _, r := range readers {
		for _, w := range writers {
			if isCyclone(r.id) && isCyclone(w.id) && userValue(r.userData, "serviceid") == userValue(w.userData, "serviceid") {
				return true
			}
		}
	}
	return false
}

type server struct {
	*endpoint
	handler func(transport.Request)
	// callers and listeners hold the matched request writers by handle, and the clientids of the reply readers.
	callers   map[uint64]remote
	listeners map[string]bool
}

// heldReply is a reply that waits until its client's reader has been discovered.
type heldReply struct {
	server   *server
	clientID string
	deadline time.Time
	send     func() error
}

func (n *node) Server(
	service string, t transport.ServiceType, handle func(transport.Request),
) (transport.Endpoint, error) {
	s := &server{handler: handle}
	var err error
	if s.endpoint, err = n.newEndpoint(serviceDepth, true, 0); err == nil {
		s.receive = s.handle
		err = s.open(serviceChannels(service, t, "serviceid", rand.Uint64()))
	}
	if err != nil {
		return nil, fmt.Errorf("serve %s: %w", service, err)
	}
	return s, nil
}

func (s *server) handle(event *C.wire_event) {
	if event.data == nil {
		s.rematch()
		return
	}
	caller, known := s.callers[uint64(event.writer)]
	if !known {
		s.rematch()
		caller, known = s.callers[uint64(event.writer)]
	}
	if known && !isCyclone(caller.id) {
		return // It has no request header, so what follows would be misread.
	}
	client, sequence := uint64(event.client), int64(event.sequence)
	s.handler(transport.Request{Payload: withoutHeader(event), Reply: func(payload []byte) error {
		return s.reply(userValue(caller.userData, "clientid"), client, sequence, payload)
	}})
}

func (s *server) rematch() {
	s.callers, s.listeners = map[uint64]remote{}, map[string]bool{}
	for _, w := range s.matchedWriters() {
		s.callers[w.handle] = w
	}
	for _, r := range s.matchedReaders() {
		s.listeners[userValue(r.userData, "clientid")] = true
	}
}

func (s *server) reply(clientID string, client uint64, sequence int64, payload []byte) error {
	if s.closed || clientID == "" || s.listeners[clientID] || len(s.node.held) >= serviceDepth {
		return s.write(payload, client, sequence)
	}
	kept := bytes.Clone(payload)
	send := func() error { return s.write(kept, client, sequence) }
	s.node.held = append(s.node.held, heldReply{s, clientID, time.Now().Add(replyWait), send})
	return nil
}

// sendHeldReplies sends the replies whose client has been discovered, and gives up on those that are overdue.
func (n *node) sendHeldReplies() (err error) {
	n.held = slices.DeleteFunc(n.held, func(r heldReply) bool {
		heard := r.server.listeners[r.clientID]
		if heard && !r.server.closed {
			err = errors.Join(err, r.send())
		}
		return heard || !time.Now().Before(r.deadline)
	})
	return err
}

// flushHeldReplies waits until each held reply is sent or overdue. It runs no handler.
func (n *node) flushHeldReplies() error {
	for len(n.held) > 0 {
		_, err := n.waker.Wait(time.Until(n.held[0].deadline))
		for event := C.wire_inbox_take(n.inbox); event != nil; event = event.next {
			if event.data == nil {
				n.rematchHolder(uint64(event.queue))
			}
		}
		if err = errors.Join(err, n.sendHeldReplies()); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) rematchHolder(queue uint64) {
	if i := slices.IndexFunc(n.held, func(r heldReply) bool { return r.server.id == queue && !r.server.closed }); i >= 0 {
		n.held[i].server.rematch()
	}
}
