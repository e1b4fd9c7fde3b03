package discovery

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// Subscribers is what a transport may know of subscriptions that its publishers have not matched.
type Subscribers interface {
	// SubscriberTypes gives the type of each subscription to a topic. It may read the whole graph.
	SubscriberTypes(topic string) []string
}

// SubscriberTypes lists the types in which a topic is read, each once and in order, if the transport knows.
func SubscriberTypes(t transport.Transport, topic string) []string {
	if knowing, ok := t.(Subscribers); ok {
		return slices.Compact(slices.Sorted(slices.Values(knowing.SubscriberTypes(topic))))
	}
	return nil
}
