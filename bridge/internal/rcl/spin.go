//go:build rcl

package rcl

// #include "shim.h"
import "C"

import (
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// takeLimit bounds what one endpoint delivers in one Spin.
const takeLimit = 256

// input is what subscriptions, clients and servers share.
type input struct {
	node *node
	// c is nil once the endpoint is closed.
	c       *C.shim_input
	deliver func(payload []byte, taken C.shim_taken)
	lost    func(samples int)
}

func (n *node) attach(in *input) {
	n.inputs = append(slices.Clip(n.inputs), in)
	n.handles = append(slices.Clip(n.handles), in.c)
}

// detach ends the input's handlers, and returns what frees it in the middleware.
func (in *input) detach() func() error {
	n, c := in.node, in.c
	if c == nil {
		return func() error { return nil }
	}
	in.c = nil
	n.inputs, n.handles = without(n.inputs, in), without(n.handles, c)
	return func() error {
		defer C.free(unsafe.Pointer(c))
		return failure(C.shim_input_close(n.c, c))
	}
}

func (in *input) drain() {
	for i := 0; i < takeLimit && in.c != nil; i++ {
		var taken C.shim_taken
		if in.c.kind == C.SHIM_SUBSCRIPTION {
			taken = C.shim_take_sample(in.node.c, in.c)
		} else {
			taken = C.shim_take_service(in.node.c, in.c)
		}
		if failure(taken.error) != nil {
			// A peer's malformed message is lost. It must not stop the node.
			in.reportLost(1)
			return
		}
		if taken.data == nil {
			return
		}
		in.node.handled = true
		in.deliver(C.GoBytes(unsafe.Pointer(taken.data), C.int(taken.size)), taken)
	}
}

func (in *input) reportLost(samples int) {
	if samples > 0 && in.lost != nil {
		in.node.handled = true
		in.lost(samples)
	}
}

// recheck times the readings of the graph. Its guard condition alone is not
// enough: it fires on discovery, which comes before matching, and Fast DDS can
// lose a trigger. So each change is followed by readings at growing intervals.
type recheck struct {
	at       time.Time
	interval time.Duration
}

const (
	firstRecheck = time.Millisecond
	lastRecheck  = 500 * time.Millisecond
)

func (r *recheck) restart() { *r = recheck{} }

func (r *recheck) due(now time.Time) bool {
	if now.Before(r.at) {
		return false
	}
	r.interval = min(max(2*r.interval, firstRecheck), lastRecheck)
	r.at = now.Add(r.interval)
	return true
}

func (n *node) Spin(timeout time.Duration) error {
	if n.closed {
		return transport.ErrClosed
	}
	n.handled = false
	start := time.Now()
	for now := start; ; {
		wait := min(timeout-now.Sub(start), n.recheck.at.Sub(now))
		if n.woken.Load() {
			wait = 0
		}
		if err := n.turn(max(wait, 0)); err != nil {
			return err
		}
		now = time.Now()
		if n.woken.Swap(false) || n.handled || now.Sub(start) >= timeout {
			return nil
		}
	}
}

// turn waits once, and runs the handlers for what has come.
func (n *node) turn(wait time.Duration) error {
	inputs := n.inputs
	n.ready = slices.Grow(n.ready[:0], len(inputs))[:len(inputs)]
	waited := C.shim_wait(n.c, unsafe.SliceData(n.handles), unsafe.SliceData(n.ready), C.size_t(len(inputs)), C.int64_t(wait))
	if err := failure(waited.error); err != nil {
		return fmt.Errorf("wait for ROS input: %w", err)
	}
	for i, in := range inputs {
		if n.ready[i]&C.SHIM_LOST != 0 && in.c != nil {
			in.reportLost(int(C.shim_lost(in.c)))
		}
		if n.ready[i]&C.SHIM_DATA != 0 {
			in.drain()
		}
	}
	if waited.graph_changed {
		n.recheck.restart()
	}
	if n.recheck.due(time.Now()) {
		for _, e := range n.endpoints {
			e.refresh()
		}
	}
	return nil
}
