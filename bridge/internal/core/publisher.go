package core

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// DefaultQoS is that of a publisher that sets none.
var DefaultQoS = transport.QoS{Reliable: true, Depth: 10}

// Publisher is a leaf's handle on a topic that it publishes.
type Publisher struct{ endpoint int }

// Publisher gives a leaf its handle.
func (l *Linker) Publisher(b *executive.Builder, name string, t *msgs.Type, qos transport.QoS) *Publisher {
	l.checkName(b, name)
	p := &Publisher{l.publisher(b, Endpoint[msgs.Type]{Name: name, TypeName: t.Name, Type: t, QoS: qos})}
	l.attach(b, PublisherLeaf, func(leaf *Leaf) { leaf.Publisher = p })
	return p
}

// Publish queues a message, which leaves after the tick. In a tick that is out of date
// it may refuse: the leaf is then RUNNING, and tries again if the next tick comes to it.
func (p *Publisher) Publish(c *executive.Context, message *msgs.Message) (queued bool) {
	core := coreOf(c)
	if !core.mayPublish(c) {
		return false
	}
	p.queue(core, c.Node(), message)
	return true
}

func (p *Publisher) queue(c *Core, node executive.NodeID, message *msgs.Message) {
	c.publishes = append(c.publishes, Effect{Kind: Publish, Endpoint: p.endpoint, Node: node, Message: message})
	c.notify(Notice{Kind: Published, Node: node, Endpoint: c.endpoints.Publishers[p.endpoint].Resolved, Message: message})
}

// publisher links a leaf's topic. A leaf that spoke on a lock's could open it.
func (l *Linker) publisher(b *executive.Builder, endpoint Endpoint[msgs.Type]) int {
	index := link(l, &l.tree.Publishers, endpoint)
	name := l.tree.Publishers[index].Resolved
	isItsLock := func(p Endpoint[msgs.Type]) bool { return p.IsLock() && p.Resolved == name }
	if slices.ContainsFunc(l.tree.Publishers, isItsLock) {
		b.Errorf("give one of them another topic", "%s is the topic of a lock, so %s cannot publish there", name, b.ID())
	}
	return index
}
