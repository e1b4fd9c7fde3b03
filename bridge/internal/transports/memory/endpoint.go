package memory

import (
	"slices"
	"sync/atomic"
)

// maxNotices bounds the graph changes kept for a node that does not spin. The newest are kept.
const maxNotices = 64

// maxSpared bounds the publishers whose last sample a full history keeps.
const maxSpared = 64

// event is one handler call that waits for a Spin.
type event struct {
	order uint64
	to    *endpoint
	run   func()
	// from is a sample's publisher, and zero for anything else.
	from [16]byte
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

// deliver queues a request or reply, in place of the oldest if the history is full.
func (e *endpoint) deliver(run func()) { e.deliverFrom([16]byte{}, run) }

// deliverFrom queues a sample. One publisher's burst does not push out another's last sample.
func (e *endpoint) deliverFrom(from [16]byte, run func()) {
	ev := e.announce(run)
	ev.from = from
	e.data = append(e.data, ev)
	if len(e.data) > e.depth {
		dropped := e.oldestSuperseded()
		copy(e.data[1:], e.data[:dropped])
		e.data = e.data[1:]
		e.lost++
	}
}

// oldestSuperseded finds the first event whose sender has a later one, or else the first of all.
func (e *endpoint) oldestSuperseded() int {
	for i, old := range e.data[:min(len(e.data), maxSpared+1)] {
		if slices.ContainsFunc(e.data[i+1:], func(later event) bool { return later.from == old.from }) {
			return i
		}
	}
	return 0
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
