//go:build cgo && linux

package cyclone

/*
#cgo CFLAGS: -Wall -Wextra -Wno-unused-parameter
#cgo LDFLAGS: -lddsc
#cgo noescape wire_inbox_take
#cgo nocallback wire_inbox_take
#include <stdlib.h>
#include "wire.h"
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/internal/transports/waker"
	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	hasInterfaceList = C.DDS_VERSION_MAJOR > 0 || C.DDS_VERSION_MINOR >= 9
	// maxDomain is the last domain whose ports fit in 16 bits.
	maxDomain = 232
	// closeWait bounds the wait for acknowledgements. Cyclone asks for them every 100 ms.
	closeWait = 300 * time.Millisecond
)

type node struct {
	config      transport.Config
	domain      C.dds_entity_t
	participant C.dds_entity_t
	waker       *waker.Waker
	inbox       *C.wire_inbox
	endpoints   map[uint64]*endpoint
	lastID      uint64
	graph       *graph
	announcer   *announcer
	held        []heldReply // in order of their deadlines
	closed      bool
}

// Open joins a DDS domain as one ROS node.
func Open(c transport.Config) (transport.Transport, error) {
	if c.Domain < 0 || c.Domain > maxDomain {
		return nil, fmt.Errorf("ROS domain %d is out of range: use 0 to %d", c.Domain, maxDomain)
	}
	c.Namespace = cmp.Or(c.Namespace, "/")
	config, err := domainConfig(c, os.Getenv)
	if err != nil {
		return nil, err
	}
	n := &node{config: c, endpoints: map[uint64]*endpoint{}}
	if n.waker, err = waker.New(); err != nil {
		return nil, err
	}
	n.inbox = C.wire_inbox_new(C.int(n.waker.FD()))
	n.waker.Follow((*uint32)(C.wire_inbox_filled(n.inbox)))
	if err := n.join(config); err != nil {
		return nil, errors.Join(fmt.Errorf("join DDS domain %d: %w", c.Domain, err), n.Close())
	}
	return n, nil
}

func (n *node) join(config string) error {
	// Cyclone has one instance for each domain in a process. Further nodes get
	// their own under a spare number, so that each has its own configuration
	// and lifetime.
	id := n.config.Domain
	n.domain = createDomain(id, config)
	config += "," + domainXML(fmt.Sprintf("<Discovery><ExternalDomainId>%d</ExternalDomainId></Discovery>", id))
	for n.domain == C.DDS_RETCODE_PRECONDITION_NOT_MET {
		id += 1000
		n.domain = createDomain(id, config)
	}
	if n.domain < 0 {
		return fmt.Errorf("%w (Cyclone DDS has printed the cause; check CYCLONEDDS_URI and the network interfaces)",
			failure(n.domain))
	}
	qos := C.dds_create_qos()
	defer C.dds_delete_qos(qos)
	setUserData(qos, "enclave="+cmp.Or(n.config.Enclave, "/")+";")
	n.participant = C.dds_create_participant(C.dds_domainid_t(id), qos, nil)
	if n.participant < 0 {
		return failure(n.participant)
	}
	if err := n.startGraph(); err != nil {
		return err
	}
	return n.startAnnouncing()
}

func createDomain(id int, config string) C.dds_entity_t {
	text := C.CString(config)
	defer C.free(unsafe.Pointer(text))
	return C.dds_create_domain(C.dds_domainid_t(id), text)
}

func (n *node) Spin(timeout time.Duration) error {
	if n.closed {
		return transport.ErrClosed
	}
	if err := n.announce(); err != nil {
		return err
	}
	if len(n.held) > 0 {
		timeout = min(timeout, time.Until(n.held[0].deadline))
	}
	woken, err := n.waker.Wait(timeout)
	if woken {
		for event := C.wire_inbox_take(n.inbox); event != nil; event = event.next {
			if e := n.endpoints[uint64(event.queue)]; e != nil {
				e.receive(event)
			}
		}
		n.graph.report()
	}
	if !n.Discovered() {
		n.graph.progress.Advance(time.Now(), timeout, n.graph.missesWriters)
	}
	return errors.Join(err, n.sendHeldReplies())
}

func (n *node) Wake() { n.waker.Wake() }

func (n *node) Close() error {
	if n.closed {
		return nil
	}
	n.closed = true
	errs := []error{n.flushHeldReplies()}
	deadline := time.Now().Add(closeWait)
	for _, e := range n.endpoints {
		if e.writer > 0 && !e.internal {
			// A timeout only means that a reader is frozen or gone.
			C.dds_wait_for_acks(e.writer, C.dds_duration_t(max(0, time.Until(deadline))))
		}
	}
	for _, e := range n.endpoints {
		errs = append(errs, e.Close())
	}
	C.wire_inbox_free(n.inbox)
	return errors.Join(append(errs, remove(n.participant), remove(n.domain), n.waker.Close())...)
}

// remove deletes an entity, if it was ever made.
func remove(entity C.dds_entity_t) error {
	if entity <= 0 {
		return nil
	}
	return failure(C.dds_delete(entity))
}

// failure turns a negative return code into an error.
func failure(code C.dds_return_t) error {
	if code >= 0 {
		return nil
	}
	return errors.New("DDS: " + C.GoString(C.dds_strretcode(code)))
}
