package recording

import (
	"cmp"
	"fmt"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

// publisherNames tells each topic's live publishers apart in the bag. One that restarts gets its old name.
type publisherNames map[int]map[uint64]*publisherName

// publisherName has given set at the first sample, and keeps it whatever is learnt later.
type publisherName struct{ node, given string }

func (n publisherNames) find(topic int, publisher uint64) *publisherName {
	if n[topic] == nil {
		n[topic] = map[uint64]*publisherName{}
	}
	if n[topic][publisher] == nil {
		n[topic][publisher] = &publisherName{}
	}
	return n[topic][publisher]
}

func (n publisherNames) follow(event core.Event) {
	switch e := event.(type) {
	case core.PublisherJoined:
		n.find(e.Topic, e.Publisher).node = e.Node
	case core.PublisherLeft:
		delete(n[e.Topic], e.Publisher)
	case core.Publishers:
		if e.Count == 0 {
			delete(n, e.Topic)
		}
	}
}

func (n publisherNames) of(sample core.Sample) string {
	name := n.find(sample.Topic, sample.Publisher)
	if name.given != "" {
		return name.given
	}
	taken := map[string]bool{}
	for _, other := range n[sample.Topic] {
		taken[other.given] = true
	}
	base := cmp.Or(name.node, "publisher")
	name.given = base
	for i := 2; taken[name.given]; i++ {
		name.given = fmt.Sprint(base, " ", i)
	}
	return name.given
}
