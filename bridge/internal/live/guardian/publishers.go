package guardian

import (
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/espalier-bt/espalier/bridge/internal/live/guardian/state"
	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	// The port does not say when a subscriber matches, so a publisher
	// that has none is asked every matchPoll, for its first matchPollTime.
	matchPoll     = 20 * time.Millisecond
	matchPollTime = 3 * time.Second
)

// locked is a std_msgs/msg/Bool of true, as CDR.
var locked = []byte{0, 1, 0, 0, 1, 0, 0, 0}

// publishers are the guardian's own, for the stops of streams and for locks.
type publishers struct {
	port transport.Transport
	log  *zap.Logger
	// byTopic holds nil for a publisher that could not be made.
	byTopic    map[Topic]transport.Publisher
	lastOpened time.Time
	// joined lists the locks that have had a new publisher since the last report.
	joined []string
}

func (p *publishers) open(topic Topic) {
	if _, tried := p.byTopic[topic]; tried {
		return
	}
	publisher, err := p.port.Publisher(topic.Name, transport.MessageType{Name: topic.Type, Hash: topic.Hash}, topic.QoS())
	if err != nil {
		p.log.Error(fmt.Sprintf("cannot publish on %s: %v", topic.Name, err))
		publisher = nil
	}
	p.byTopic[topic], p.lastOpened = publisher, time.Now()
}

// openLock also looks out for the next executive, which shows as a new publisher of the lock.
func (p *publishers) openLock(topic Topic) {
	p.open(topic)
	var known []transport.Peer
	first := true
	_, err := p.port.WatchPublishers(topic.Name, func(peers []transport.Peer) {
		isNew := func(peer transport.Peer) bool {
			return !slices.ContainsFunc(known, func(old transport.Peer) bool { return old.ID == peer.ID })
		}
		if !first && slices.ContainsFunc(peers, isNew) {
			p.joined = append(p.joined, topic.Name)
		}
		known, first = slices.Clone(peers), false
	})
	if err != nil {
		p.log.Error(fmt.Sprintf("cannot watch %s: %v", topic.Name, err))
	}
}

// report tells the guardian what the graph has done. It gives the longest wait until the next report.
func (p *publishers) report(now time.Duration, to *state.Guardian) (wait time.Duration) {
	for _, topic := range p.joined {
		to.PublisherJoined(topic)
	}
	p.joined, wait = nil, state.Never
	for topic, publisher := range p.byTopic {
		if publisher == nil {
			continue
		}
		matched := publisher.Subscribers() > 0
		to.Subscribers(now, topic, matched)
		if !matched && time.Since(p.lastOpened) < matchPollTime {
			wait = matchPoll
		}
	}
	return wait
}

func (p *publishers) publish(topic Topic, payload []byte) {
	if publisher := p.byTopic[topic]; publisher != nil {
		// A failed write is a lost one, and all that the guardian publishes is repeated.
		_ = publisher.Publish(payload)
	}
}
