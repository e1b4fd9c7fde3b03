package leaf

import (
	"cmp"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// PublisherOptions are the keys of a publisher's binding.
type PublisherOptions struct {
	Name string
	Type *msgs.Type
	// QoS is reliable, with a depth of 10, if it is zero.
	QoS transport.QoS
}

// Publisher is a leaf's handle on a topic that it publishes.
type Publisher struct {
	handle  *core.Publisher
	message *msgs.Type
}

// NewPublisher gives a leaf its handle.
func NewPublisher(b *executive.Builder, options PublisherOptions) *Publisher {
	if !typed(b, options.Type) {
		return &Publisher{}
	}
	return &Publisher{linker(b).Publisher(b, options.Name, options.Type, cmp.Or(options.QoS, core.DefaultQoS)), options.Type}
}

// Publish queues a message. It refuses in a tick that rests on a guard's outdated value, unless the message
// belongs to a halt. The leaf must then return RUNNING, and try again on its next tick, which follows at once.
func (p *Publisher) Publish(c *executive.Context, message *msgs.Message) (queued bool) {
	return p.handle.Publish(c, checked(c, message, p.message))
}

// SubscriptionOptions say what a node listens to.
type SubscriptionOptions struct {
	Name string
	Type *msgs.Type
	// QoS adapts to the publishers if it is zero.
	QoS transport.QoS
	// MaxAge, if set, is the age past which a sample does not count.
	MaxAge time.Duration
}

// Subscription is a node's handle on the last sample of a topic. It is for data, and not for
// a guard: a sample stays after its publisher has left, and one between two ticks goes unseen.
type Subscription struct{ handle *core.Subscription }

// NewSubscription gives a node its handle.
func NewSubscription(b *executive.Builder, options SubscriptionOptions) *Subscription {
	if !typed(b, options.Type) {
		return &Subscription{}
	}
	return &Subscription{linker(b).Subscription(b, options.Name, options.Type, options.QoS, options.MaxAge)}
}

// Latest gives the last sample, or nil.
func (s *Subscription) Latest(c *executive.Context) *msgs.Message { return s.handle.Latest(c) }
