package memory

import "sync/atomic"

// maxNotices bounds the graph changes kept for a node that does not spin. The newest are kept.
const maxNotices = 64

// event is one handler call that waits for a Spin.
type event struct {
	order uint64
	to    *endpoint
	run   func()
}

// endpoint is the keep-last inbox that every kind of endpoint has.
type endpoint struct {
	node    *Node
	depth   int
	data    []event
	notices []event
	lost    int
	onLost  func(int)
	leave   func()
	closed  atomic.Bool
}

// deliver queues a sample, request or reply, in place of the oldest if the history is full.
func (e *endpoint) deliver(run func()) {
	ev := e.announce(run)
	if len(e.data) == e.depth {
		e.data = e.data[1:]
		e.lost++
	}
	e.data = append(e.data, ev)
}

// notify queues a change of the graph.
func (e *endpoint) notify(run func()) {
	ev := e.announce(run)
	if len(e.notices) == maxNotices {
		e.notices = e.notices[1:]
	}
	e.notices = append(e.notices, ev)
}

func (e *endpoint) announce(run func()) event {
	if len(e.data)+len(e.notices) == 0 {
		if len(e.node.waiting) == 0 {
			e.node.Wake()
		}
		e.node.waiting = append(e.node.waiting, e)
	}
	return event{order: e.node.graph.next(), to: e, run: run}
}

func (e *endpoint) take(events []event) []event {
	if lost := e.lost; lost > 0 && e.onLost != nil {
		events = append(events, event{order: e.data[0].order, to: e, run: func() { e.onLost(lost) }})
	}
	events = append(append(events, e.notices...), e.data...)
	e.data, e.notices, e.lost = nil, nil, 0
	return events
}

// Close implements transport.Endpoint.
func (e *endpoint) Close() error {
	e.node.graph.mu.Lock()
	defer e.node.graph.mu.Unlock()
	e.close()
	return nil
}

func (e *endpoint) close() {
	if !e.closed.Swap(true) {
		e.node.endpoints = without(e.node.endpoints, e)
		e.leave()
	}
}
