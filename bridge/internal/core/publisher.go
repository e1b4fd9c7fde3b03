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
type Publisher struct {
	endpoint int
	naming   *Naming
}

// Publisher gives a leaf its handle.
func (l *Linker) Publisher(b *executive.Builder, name string, t *msgs.Type, qos transport.QoS) *Publisher {
	p := &Publisher{}
	p.endpoint, p.naming = l.publisher(b, Endpoint[msgs.Type]{Name: name, TypeName: t.Name, Type: t, QoS: qos})
	l.attach(b, PublisherLeaf, func(leaf *Leaf) { leaf.Publisher = p })
	return p
}

// Publish queues a message, which leaves after the tick. In a tick that is out of date
// it may refuse: the leaf is then RUNNING, and tries again if the next tick comes to it.
func (p *Publisher) Publish(c *executive.Context, message *msgs.Message) (queued bool) {
	core := coreOf(c)
	if !core.reads.mayPublish(c) {
		return false
	}
	index := p.endpoint
	if p.naming != nil {
		index, _ = destination(c, &core.endpoints.Publishers, index, p.naming)
	}
	core.publish(index, c.Node(), message)
	return true
}

func (c *Core) publish(index int, node executive.NodeID, message *msgs.Message) {
	c.publishes = append(c.publishes, Effect{Kind: Publish, Endpoint: index, Node: node, Message: message})
	c.notify(Notice{Kind: Published, Node: node, Endpoint: c.endpoints.Publishers[index].Resolved, Message: message})
}

// publisher links a leaf's topic. A leaf that spoke on a lock's could open it.
func (l *Linker) publisher(b *executive.Builder, endpoint Endpoint[msgs.Type]) (int, *Naming) {
	index, naming := linkNamed(l, b, &l.tree.Publishers, endpoint)
	if naming != nil {
		naming.publishes = true
	}
	if name := l.tree.Publishers[index].Resolved; isLockTopic(l.tree.Publishers, name) {
		b.Errorf("give one of them another topic", "%s is the topic of a lock, so %s cannot publish there", name, b.ID())
	}
	return index, naming
}

func isLockTopic(publishers []Endpoint[msgs.Type], name string) bool {
	return slices.ContainsFunc(publishers, func(p Endpoint[msgs.Type]) bool { return p.IsLock() && p.Resolved == name })
}
