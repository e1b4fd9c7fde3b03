//go:build rcl

package rcl

// #include "shim.h"
import "C"

import (
	"fmt"
	"sync"
	"time"
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// replyPatience is how long a reply waits for its client to be matched.
const replyPatience = 5 * time.Second

// server sends its replies from goroutines, one for each client with replies
// waiting: an RMW blocks for 100 ms over a client that it has not matched yet.
type server struct {
	input
	service string
	handle  func(transport.Request)

	senders sync.WaitGroup
	mu      sync.Mutex
	queues  map[clientID][]reply
	closing bool
}

type clientID [16]byte

type reply struct {
	id      C.rmw_request_id_t
	message unsafe.Pointer
	expires time.Time
}

func (n *node) Server(
	service string, t transport.ServiceType, handle func(transport.Request),
) (transport.Endpoint, error) {
	c, err := n.openService(C.SHIM_SERVER, service, t)
	if err != nil {
		return nil, fmt.Errorf("server of %s: %w", service, err)
	}
	s := &server{service: service, handle: handle, queues: map[clientID][]reply{}}
	s.input = input{node: n, c: c, deliver: s.request}
	n.attach(&s.input)
	n.add(s)
	return s, nil
}

func (s *server) request(a arrival) {
	id := a.about.id
	s.handle(transport.Request{Payload: a.payload, Reply: func(payload []byte) error {
		if err := s.enqueue(id, payload); err != nil {
			return fmt.Errorf("reply on %s: %w", s.service, err)
		}
		return nil
	}})
}

func (s *server) enqueue(id C.rmw_request_id_t, payload []byte) error {
	c := s.c
	if c == nil {
		return transport.ErrClosed
	}
	data, size, err := cPayload(payload)
	if err != nil {
		return err
	}
	var message unsafe.Pointer
	if err := failure(C.shim_decode(&c.reply, data, size, &message)); err != nil {
		return err
	}
	to := *(*clientID)(unsafe.Pointer(&id.writer_guid))
	s.mu.Lock()
	defer s.mu.Unlock()
	queue, sending := s.queues[to]
	s.queues[to] = append(queue, reply{id: id, message: message, expires: time.Now().Add(replyPatience)})
	if !sending {
		s.senders.Go(func() { s.sendAll(c, to) })
	}
	return nil
}

func (s *server) sendAll(c *C.shim_input, to clientID) {
	abandoned := false
	for r, ok := s.next(to); ok; r, ok = s.next(to) {
		for !abandoned && time.Now().Before(r.expires) {
			sent := C.shim_reply(c, r.id, r.message)
			// Any other failure is a reply that never comes, which clients allow for.
			if failure(sent.error) == nil || !sent.timed_out {
				break
			}
			s.mu.Lock()
			abandoned = s.closing
			s.mu.Unlock()
		}
		C.shim_discard(&c.reply, r.message)
	}
}

func (s *server) next(to clientID) (reply, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	queue := s.queues[to]
	if len(queue) == 0 {
		delete(s.queues, to)
		return reply{}, false
	}
	s.queues[to] = queue[1:]
	return queue[0], true
}

func (s *server) refresh() {}

// detach lets the waiting replies have one more try.
func (s *server) detach() func() error {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	release := s.input.detach()
	return func() error {
		s.senders.Wait()
		return release()
	}
}

func (s *server) Close() error {
	s.node.remove(s)
	return s.detach()()
}
