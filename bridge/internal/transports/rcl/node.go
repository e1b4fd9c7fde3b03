//go:build rcl

package rcl

/*
#cgo CFLAGS: -Wall -Wextra -Wno-unused-parameter
#cgo vetonly CFLAGS: -DESPALIER_VET_ONLY
#cgo !vetonly LDFLAGS: -lrcl -lrmw -lrmw_implementation -lrcutils -ldl
#include "shim.h"
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/internal/transports/discovery"
	"github.com/espalier-bt/espalier/bridge/internal/transports/waker"
	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	// flushWait bounds the wait for acknowledgements in Close.
	flushWait = 300 * time.Millisecond
	// closeWait bounds all of Close. Cyclone DDS lingers over each
	// writer that a frozen peer has not acknowledged.
	closeWait = time.Second
	// rcl does not tell of a participant whose endpoints are still to come, so
	// discovery gets longer than on Cyclone DDS itself.
	answerTime, quietTime = 400 * time.Millisecond, 250 * time.Millisecond
	// Fast DDS announces a node before it listens, and so can drop the others' answers, which they do not repeat.
	// It then finds them by their next announcement, which by default comes within this time.
	fastDDSLag = 3 * time.Second
	// maxDomain is the last domain whose ports fit in 16 bits.
	maxDomain = 232
)

type node struct {
	c      *C.shim_node
	rmw    string
	distro string
	domain int
	// port is held for Zenoh on loopback, and is otherwise nil.
	port io.Closer

	// These lists are replaced, never edited, as a handler may change them
	// while Spin walks them.
	endpoints []endpoint
	inputs    []*input
	handles   []*C.shim_input

	waker      *waker.Waker
	nextAskAll time.Time
	// polls is set once the middleware has refused to call back for an input.
	polls     bool
	recheck   recheck
	discovery discovery.Progress
	// handled tells that a handler has run in this Spin.
	handled bool

	woken  atomic.Bool
	closed bool
}

type endpoint interface {
	transport.Endpoint
	// refresh reads the graph, and tells the handler what has changed.
	refresh()
}

// Open joins the graph through the RMW that the environment selects.
func Open(config transport.Config) (transport.Transport, error) {
	if config.Domain < 0 || config.Domain > maxDomain {
		return nil, fmt.Errorf("domain %d is not between 0 and %d", config.Domain, maxDomain)
	}
	name, namespace := C.CString(config.Name), C.CString(config.Namespace)
	enclave := C.CString(cmp.Or(config.Enclave, "/"))
	defer C.free(unsafe.Pointer(enclave))
	defer C.free(unsafe.Pointer(name))
	defer C.free(unsafe.Pointer(namespace))
	w, err := waker.New()
	if err != nil {
		return nil, err
	}
	n := &node{
		c: allocate[C.shim_node](), waker: w, rmw: C.GoString(C.rmw_get_implementation_identifier()),
		distro: config.Distro, domain: config.Domain, discovery: discovery.Progress{Least: answerTime, Quiet: quietTime},
	}
	if isFastDDS(n.rmw) {
		n.discovery.Lag = fastDDSLag
	}
	n.c.eventfd = C.int(w.FD())
	w.Follow((*uint32)(&n.c.filled))
	err = n.withNetwork(config.Loopback, func() error {
		return failure(C.shim_node_open(n.c, name, namespace, enclave, C.size_t(config.Domain)))
	})
	if err != nil {
		C.free(unsafe.Pointer(n.c))
		return nil, fmt.Errorf("start node %s on %s: %w", config.Name, n.rmw, errors.Join(err, n.release()))
	}
	return n, nil
}

// release follows the end of the middleware's threads.
func (n *node) release() error {
	if n.port == nil {
		return n.waker.Close()
	}
	return errors.Join(n.waker.Close(), n.port.Close())
}

func (n *node) add(e endpoint) {
	n.endpoints = append(slices.Clip(n.endpoints), e)
	n.recheck.restart()
}

func (n *node) remove(e endpoint) {
	n.endpoints = without(n.endpoints, e)
}

func (n *node) Wake() {
	n.woken.Store(true)
	n.waker.Wake()
}

func (n *node) Close() error {
	if n.closed {
		return nil
	}
	n.closed = true

	deadline := time.Now().Add(flushWait)
	var release []func() error
	for _, e := range n.endpoints {
		if p, ok := e.(*publisher); ok {
			p.flush(time.Until(deadline))
		}
		if r, ok := e.(interface{ detach() func() error }); ok {
			release = append(release, r.detach())
		}
	}
	done := make(chan error, 1)
	go func() {
		var err error
		for _, free := range release {
			err = errors.Join(err, free())
		}
		err = errors.Join(err, failure(C.shim_node_close(n.c)), n.release())
		C.free(unsafe.Pointer(n.c))
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(closeWait):
		return nil
	}
}

// failure takes over a message from the shim.
func failure(message *C.char) error {
	if message == nil {
		return nil
	}
	defer C.free(unsafe.Pointer(message))
	return errors.New(C.GoString(message))
}

// allocate returns zeroed C memory, for structs that rcl keeps pointers to.
func allocate[T any]() *T {
	var zero T
	p := (*T)(C.malloc(C.size_t(unsafe.Sizeof(zero))))
	clear(unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(zero)))
	return p
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(other T) bool { return other == item })
}
