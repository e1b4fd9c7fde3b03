package faulty

import (
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/transports/memory"
	"github.com/espalier-bt/espalier/bridge/transport"
)

// Lease is how long Cyclone DDS keeps a dead node matched.
const Lease = 10 * time.Second

// Node is a transport.Transport that can be frozen and killed.
type Node struct {
	network *Network
	name    string
	inner   *memory.Node
	random  *rand.Rand

	inbox          []delivery // soonest first
	outbox         []func()   // what was sent while frozen
	frozen, killed bool
}

// delivery is a handler call that is due at some time.
type delivery struct {
	due time.Time
	to  *endpoint
	run func()
}

// Freeze stops the node as its peers see it: it stays matched, but hears and
// says nothing until Thaw. Spin still returns, so one goroutine can drive
// several nodes; what the node sends meanwhile is kept back.
func (n *Node) Freeze() {
	n.network.mu.Lock()
	defer n.network.mu.Unlock()
	n.frozen = true
}

// Thaw ends a Freeze, and lets through all that has waited.
func (n *Node) Thaw() {
	n.network.mu.Lock()
	defer n.network.mu.Unlock()
	n.frozen = false
	for _, send := range n.outbox {
		send()
	}
	n.outbox = nil
	n.Wake()
}

// Kill ends the node without a goodbye: peers see it leave only when the lease
// has passed. It sends and receives nothing more, and Spin returns transport.ErrClosed.
func (n *Node) Kill(lease time.Duration) {
	n.network.mu.Lock()
	defer n.network.mu.Unlock()
	n.killed, n.inbox, n.outbox = true, nil, nil
	n.Wake()
	leave := func() { _ = n.inner.Close() } // which cannot fail
	if lease <= 0 {
		leave()
	} else {
		time.AfterFunc(lease, leave)
	}
}

// Restart kills the node, and returns a new one with its name and no endpoints.
func (n *Node) Restart(lease time.Duration) *Node {
	n.Kill(lease)
	return n.network.Open(n.name)
}

// Spin implements transport.Transport.
func (n *Node) Spin(timeout time.Duration) error {
	n.network.mu.Lock()
	killed := n.killed
	if len(n.inbox) > 0 && !n.frozen {
		timeout = min(timeout, time.Until(n.inbox[0].due))
	}
	n.network.mu.Unlock()
	if killed {
		return transport.ErrClosed
	}
	if err := n.inner.Spin(timeout); err != nil {
		return err
	}
	now := time.Now()
	for run := n.next(now); run != nil; run = n.next(now) {
		run()
	}
	return nil
}

// next removes the first delivery that is due, or returns nil.
func (n *Node) next(now time.Time) func() {
	n.network.mu.Lock()
	defer n.network.mu.Unlock()
	for !n.frozen && !n.killed && len(n.inbox) > 0 && !n.inbox[0].due.After(now) {
		d := n.inbox[0]
		n.inbox = n.inbox[1:]
		if !d.to.closed {
			return d.run
		}
	}
	return nil
}

// Discovered implements transport.Graph.
func (n *Node) Discovered() bool { return n.inner.Discovered() }

// Describe implements transport.Graph.
func (n *Node) Describe(id [16]byte) (origin [16]byte, node string) { return n.inner.Describe(id) }

// SubscriberTypes implements discovery.Subscribers.
func (n *Node) SubscriberTypes(topic string) []string { return n.inner.SubscriberTypes(topic) }

// Wake implements transport.Transport.
func (n *Node) Wake() { n.inner.Wake() }

// Close implements transport.Transport. A node that was killed still waits for its lease.
func (n *Node) Close() error {
	n.network.mu.Lock()
	defer n.network.mu.Unlock()
	if n.killed {
		return nil
	}
	return n.inner.Close()
}

// afterSamples is the first time from now at which no sample of a topic is on its way.
func (n *Node) afterSamples(topic string) time.Time {
	at := time.Now()
	for _, d := range n.inbox {
		if d.to.name == topic && d.due.After(at) {
			at = d.due
		}
	}
	return at
}

func (n *Node) schedule(d delivery) {
	i := sort.Search(len(n.inbox), func(i int) bool { return n.inbox[i].due.After(d.due) })
	n.inbox = slices.Insert(n.inbox, i, d)
}

// send runs write, keeps it for the thaw, or drops it.
func (n *Node) send(write func() error) error {
	n.network.mu.Lock()
	defer n.network.mu.Unlock()
	switch {
	case n.killed:
		return nil
	case n.frozen:
		n.outbox = append(n.outbox, func() { _ = write() }) // it fails only if closed meanwhile
		return nil
	}
	return write()
}
