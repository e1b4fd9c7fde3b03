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

const (
	// takeLimit bounds what one endpoint delivers in one Spin.
	takeLimit = 256
	// lossHeadroom is the history added to a subscription that counts what it loses.
	lossHeadroom = 1024
	// askAllPeriod is how often a turn looks for input for which a middleware has failed to call back.
	askAllPeriod = 100 * time.Millisecond
)

// input is what subscriptions, clients and servers share.
type input struct {
	node *node
	// c is nil once the endpoint is closed.
	c       *C.shim_input
	deliver func(arrival)
	// depth and lost are set where a subscription counts what it loses.
	depth int
	lost  func(samples int)
}

func (n *node) attach(in *input) {
	C.shim_listen(n.c, in.c)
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

// arrival is a sample, a request or a reply.
type arrival struct {
	payload []byte
	about   C.shim_taken
}

func (in *input) take() (arrival, bool) {
	var taken C.shim_taken
	if in.c.kind == C.SHIM_SUBSCRIPTION {
		taken = C.shim_take_sample(in.node.c, in.c)
	} else {
		taken = C.shim_take_service(in.node.c, in.c)
	}
	// A peer's malformed message is dropped. It must not stop the node.
	if failure(taken.error) != nil || taken.data == nil {
		return arrival{}, false
	}
	in.node.handled = true
	return arrival{C.GoBytes(unsafe.Pointer(taken.data), C.int(taken.size)), taken}, true
}

func (in *input) drain() {
	if in.c != nil && in.lost != nil {
		in.drainNewest()
		return
	}
	for i := 0; i < takeLimit && in.c != nil; i++ {
		a, ok := in.take()
		if !ok {
			return
		}
		in.deliver(a)
	}
}

// drainNewest applies the history's depth here, since a middleware overwrites
// samples without reporting it. Past lossHeadroom it still does, and the count is too low.
func (in *input) drainNewest() {
	batch := make([]arrival, 0, 4)
	lost := 0
	for range in.depth + lossHeadroom {
		a, ok := in.take()
		if !ok {
			break
		}
		batch = append(batch, a)
		if len(batch) > in.depth {
			batch, lost = batch[1:], lost+1
		}
	}
	in.reportLost(lost)
	for _, a := range batch {
		if in.c != nil {
			in.deliver(a)
		}
	}
}

func (in *input) reportLost(samples int) {
	if samples > 0 {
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
		askAll := !now.Before(n.nextAskAll)
		if askAll {
			n.nextAskAll = now.Add(askAllPeriod)
		}
		if n.woken.Load() {
			wait = 0
		}
		if err := n.turn(max(wait, 0), askAll); err != nil {
			return err
		}
		now = time.Now()
		if n.woken.Swap(false) || n.handled || now.Sub(start) >= timeout {
			return nil
		}
	}
}

// turn waits once, and runs the handlers for what has come.
func (n *node) turn(wait time.Duration, askAll bool) error {
	inputs := n.inputs
	n.ready = slices.Grow(n.ready[:0], len(inputs))[:len(inputs)]
	waited := C.shim_wait(n.c, unsafe.SliceData(n.handles), unsafe.SliceData(n.ready),
		C.size_t(len(inputs)), C.int64_t(wait), C.bool(askAll))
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
		n.discovery.News()
	}
	now, wasOver := time.Now(), n.discovery.Over()
	n.discovery.Advance(now, wait, func() bool { return false })
	// The graph is read once more as discovery ends, in case a trigger was lost.
	if n.recheck.due(now) || n.discovery.Over() != wasOver {
		for _, e := range n.endpoints {
			e.refresh()
		}
	}
	return nil
}
