// Package ros is a thin ROS 2 client library over the transport port: names,
// timers, typed topics and services, and both ends of an action.
//
// One goroutine owns a Node and all that is made on it. It calls Spin or Run,
// and every handler runs there. Other goroutines use Post and Wake. Nothing
// but Spin and Close ever waits.
package ros

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/sources"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// Node is one ROS 2 node.
type Node struct {
	transport transport.Transport
	narrow    bool // see wantsNarrow
	config    Config
	remaps    []Remap  // expanded
	timers    []*Timer // soonest first
	warnings  rate.Sometimes
	opened    time.Time
	clock     *sources.Clock
	trackers  []*sources.Tracker // replaced, never edited, as a handler may close a subscription

	mu     sync.Mutex
	posted []func()
}

// Open joins the live ROS graph, through the middleware that this binary was built with.
func Open(c Config) (*Node, error) {
	n, err := NewNode(nil, c)
	if err != nil {
		return nil, err
	}
	if n.transport, err = openTransport(n.config.Config); err != nil {
		return nil, err
	}
	n.narrow = wantsNarrow(n.transport, c.Distro)
	for _, warning := range transportWarnings(n.config.Config) {
		n.config.Log.Warn(warning)
	}
	return n, nil
}

// NewNode makes a node on a transport, which the node's Close closes.
func NewNode(t transport.Transport, c Config) (*Node, error) {
	c.Namespace = cmp.Or(c.Namespace, "/")
	if c.Types == nil {
		c.Types = msgs.Builtin(c.Distro)
	}
	if c.Log == nil {
		c.Log = zap.NewNop()
	}
	remaps, err := c.expandRemaps()
	if err != nil {
		return nil, err
	}
	now := time.Now()
	return &Node{
		transport: t, narrow: wantsNarrow(t, c.Distro), config: c, remaps: remaps, opened: now,
		clock: sources.NewClock(now), warnings: rate.Sometimes{First: 5, Interval: 5 * time.Second},
	}, nil
}

// Config returns the node's configuration, with the defaults filled in.
func (n *Node) Config() Config { return n.config }

// Transport returns the port under the node, for what needs no type's definition. It applies no remaps.
func (n *Node) Transport() transport.Transport { return n.transport }

// FullName returns the node's name with its namespace, as in /robot/espalier.
func (n *Node) FullName() string { return join(n.config.Namespace, n.config.Name) }

// Spin waits for input, a timer, Post, Wake or the timeout, whichever is
// first. It then runs the handlers for the input, the posted functions and the
// timers that are due, in that order. While a subscription has a SourceHandler,
// it waits no longer than 50 ms.
func (n *Node) Spin(timeout time.Duration) error {
	now := time.Now()
	if len(n.timers) > 0 {
		timeout = min(timeout, n.timers[0].due.Sub(now))
	}
	for _, tracker := range n.trackers {
		timeout = min(timeout, tracker.Wait())
	}
	n.clock.Wait(now, timeout)
	if err := n.transport.Spin(timeout); err != nil {
		return err
	}
	n.clock.Look(time.Now())
	for _, tracker := range n.trackers {
		tracker.Settle()
	}
	n.mu.Lock()
	posted := n.posted
	n.posted = nil
	n.mu.Unlock()
	for _, f := range posted {
		f()
	}
	n.fireTimers()
	return nil
}

// Run spins until the context ends, which is not an error.
func (n *Node) Run(ctx context.Context) error {
	defer context.AfterFunc(ctx, n.Wake)()
	for ctx.Err() == nil {
		if err := n.Spin(time.Hour); err != nil {
			return err
		}
	}
	return nil
}

// Wake ends the current or the next Spin. It is safe from any goroutine.
func (n *Node) Wake() { n.transport.Wake() }

// Post has f run in Spin. It is safe from any goroutine. After Close, f never runs.
func (n *Node) Post(f func()) {
	n.mu.Lock()
	n.posted = append(n.posted, f)
	n.mu.Unlock()
	n.Wake()
}

// Close leaves the graph, after a short, bounded wait for reliable data to be
// acknowledged. It closes all that was made on the node. No handler may call it.
func (n *Node) Close() error { return n.transport.Close() }

// warn logs an error that has no caller to return to, at a bounded rate.
func (n *Node) warn(message, name string, err error) {
	if err != nil {
		n.warnings.Do(func() { n.config.Log.Warn(message, zap.String("name", name), zap.Error(err)) })
	}
}

// endpoints are closed together.
type endpoints []transport.Endpoint

// keep adds an endpoint if making it did not fail.
func (list *endpoints) keep(e transport.Endpoint, err error) error {
	if err == nil {
		*list = append(*list, e)
	}
	return err
}

func (list endpoints) close() error {
	var errs []error
	for _, e := range list {
		errs = append(errs, e.Close())
	}
	return errors.Join(errs...)
}
