// Package memory is a ROS graph inside one process, for tests.
//
// It matches by name, type and QoS as DDS does, latches, and overwrites what a
// slow reader has not taken. Discovery and delivery take no time. It starts no
// goroutine, so it works inside a testing/synctest bubble.
package memory

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"
	"time"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// Graph connects nodes, which may live on different goroutines.
type Graph struct {
	mu       sync.Mutex // guards everything in the graph, its nodes and their endpoints
	topics   map[string]*topic
	services map[string]*service
	serial   uint64 // orders events, and numbers publishers
	stamp    int64
	names    []string // of the nodes, by number
}

// NewGraph returns an empty graph.
func NewGraph() *Graph {
	return &Graph{topics: map[string]*topic{}, services: map[string]*service{}}
}

// Open adds a node to the graph, under its full name.
func (g *Graph) Open(name string) *Node {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.names = append(g.names, name)
	return &Node{graph: g, number: uint64(len(g.names) - 1), wake: make(chan struct{}, 1)}
}

func (g *Graph) next() uint64 {
	g.serial++
	return g.serial
}

// Node is a transport.Transport on a Graph. Unlike others, it may be closed from any goroutine.
type Node struct {
	graph     *Graph
	number    uint64 // begins the IDs of its publishers
	wake      chan struct{}
	endpoints []*endpoint
	waiting   []*endpoint // those with events
	closed    bool
}

// Spin implements transport.Transport.
func (n *Node) Spin(timeout time.Duration) error {
	if n.isClosed() {
		return transport.ErrClosed
	}
	n.wait(timeout)
	for _, e := range n.take() {
		if !e.to.closed.Load() {
			e.run()
		}
	}
	return nil
}

func (n *Node) isClosed() bool {
	n.graph.mu.Lock()
	defer n.graph.mu.Unlock()
	return n.closed
}

func (n *Node) wait(timeout time.Duration) {
	if timeout <= 0 || len(n.wake) > 0 {
		select {
		case <-n.wake:
		default:
		}
		return
	}
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	select {
	case <-n.wake:
	case <-timer.C:
	}
}

// take removes the waiting events, in the order in which they came.
func (n *Node) take() []event {
	n.graph.mu.Lock()
	defer n.graph.mu.Unlock()
	var events []event
	for _, e := range n.waiting {
		events = e.take(events)
	}
	n.waiting = n.waiting[:0]
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.order, b.order) })
	return events
}

// Discovered implements transport.Graph.
func (n *Node) Discovered() bool { return true }

// Describe implements transport.Graph.
func (n *Node) Describe(id [16]byte) (origin [16]byte, node string) {
	n.graph.mu.Lock()
	defer n.graph.mu.Unlock()
	return id, n.graph.names[binary.BigEndian.Uint64(id[:])]
}

// Wake implements transport.Transport.
func (n *Node) Wake() {
	select {
	case n.wake <- struct{}{}:
	default:
	}
}

// Close implements transport.Transport.
func (n *Node) Close() error {
	n.graph.mu.Lock()
	defer n.graph.mu.Unlock()
	n.closed = true
	for len(n.endpoints) > 0 {
		n.endpoints[0].close()
	}
	n.Wake()
	return nil
}

// add makes an endpoint, and has join enter it into the graph under the lock.
func (n *Node) add(depth int, join func(*endpoint)) error {
	n.graph.mu.Lock()
	defer n.graph.mu.Unlock()
	if n.closed {
		return transport.ErrClosed
	}
	e := &endpoint{node: n, depth: max(depth, 1)}
	n.endpoints = append(n.endpoints, e)
	join(e)
	return nil
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
