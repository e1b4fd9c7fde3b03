//go:build rcl

package rcl

// #include "shim.h"
import "C"

import (
	"fmt"
	"slices"
	"sync/atomic"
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
	// pollPeriod takes its place with a middleware that has no callbacks.
	pollPeriod = time.Millisecond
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
	n.polls = n.polls || in.c.listener == nil
	n.inputs = append(slices.Clip(n.inputs), in)
	n.handles = append(slices.Clip(n.handles), in.c)
}

// isDue tells whether the middleware may have something for an input that is still open.
func (in *input) isDue() bool { return in.c != nil && atomic.LoadInt32((*int32)(&in.c.due)) > 0 }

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

func (in *input) reportGaps() {
	if in.c != nil && in.c.counts_lost {
		in.reportLost(int(C.shim_lost(in.c)))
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
	for {
		if err := n.askAll(); err != nil {
			return fmt.Errorf("look for ROS input: %w", err)
		}
		wait := min(timeout-time.Since(start), time.Until(n.recheck.at))
		if n.woken.Load() || slices.ContainsFunc(n.inputs, (*input).isDue) {
			wait = 0
		} else if n.polls {
			wait = min(wait, pollPeriod)
		}
		if err := n.turn(max(wait, 0)); err != nil {
			return fmt.Errorf("wait for ROS input: %w", err)
		}
		if n.woken.Swap(false) || n.handled || time.Since(start) >= timeout {
			return nil
		}
	}
}

// askAll comes before a wait, so that it delays no reaction.
func (n *node) askAll() error {
	now := time.Now()
	if len(n.handles) == 0 || !n.polls && now.Before(n.nextAskAll) {
		return nil
	}
	n.nextAskAll = now.Add(askAllPeriod)
	return failure(C.shim_ask(n.c, unsafe.SliceData(n.handles), C.size_t(len(n.handles))))
}

// turn waits once, and runs the handlers for what has come.
func (n *node) turn(wait time.Duration) error {
	if _, err := n.waker.Wait(wait); err != nil {
		return err
	}
	atomic.StoreUint32((*uint32)(&n.c.filled), 0)
	for _, in := range n.inputs {
		if in.isDue() {
			// A middleware finds a gap by the sample that follows it, which may come during the drain.
			in.reportGaps()
			in.drain()
			in.reportGaps()
		}
	}
	if atomic.SwapUint32((*uint32)(&n.c.graph_changed), 0) != 0 {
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
