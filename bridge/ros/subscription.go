package ros

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/rosnode/sources"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
)

// SubscribeOptions say how to subscribe, and whom to tell. Any field may be left out.
type SubscribeOptions struct {
	// QoS forces a profile. By default the subscription adapts to its
	// publishers: reliable where offered, best-effort where needed, and with
	// latched data. No sample then comes twice or out of order. At the start, a
	// latched sample that is older than one already delivered is left out.
	QoS *QoS
	// Depth is how many samples wait for a Spin, unless QoS says. The default is 100.
	Depth int

	Message func(*msgs.Message)
	// Raw takes each sample as CDR, unchecked, in place of Message.
	Raw func(payload []byte)
	// Sources takes the place of Message, Raw and Invalid. It makes any depth at least 1,024.
	Sources *SourceHandler
	// Publishers gives the number of matched publishers after it changes.
	Publishers func(count int)
	// Lost counts samples that were overwritten before a Spin took them.
	Lost func(samples int)
	// Mismatch is told once of each publisher whose type or QoS does not fit. By default that is logged.
	Mismatch func(error)
	// Invalid is told of each sample that is not of the type. By default that is logged, at a bounded rate.
	Invalid func(error)
}

// Subscription receives one topic.
type Subscription struct {
	node       *Node
	topic      string
	typ        *msgs.Type
	options    SubscribeOptions
	endpoints  endpoints
	matched    map[QoS]int // by reader
	publishers int
	peers      []transport.Peer
	merger     merger
	sources    *sources.Tracker // nil without a SourceHandler
	closed     bool
}

// Subscribe starts to receive a topic.
func (n *Node) Subscribe(topic string, t *msgs.Type, options SubscribeOptions) (*Subscription, error) {
	topic, err := n.resolve(topic)
	if err != nil {
		return nil, err
	}
	s := &Subscription{node: n, topic: topic, typ: t, options: options, matched: map[QoS]int{}}
	// The commonest profile is there from the start, to miss nothing of a publisher that is brief.
	first := QoS{Reliable: true}
	if options.QoS != nil {
		first = *options.QoS
		s.options.QoS = &first
	}
	if options.Sources != nil {
		s.trackSources(*options.Sources)
	} else {
		s.merger.started = time.Now()
	}
	err = s.read(first)
	if err == nil {
		err = s.endpoints.keep(n.transport.WatchPublishers(topic, s.adapt))
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Publishers counts the matched publishers, as of the last Spin.
func (s *Subscription) Publishers() int { return s.publishers }

// Close ends the subscription. No handler runs after it.
func (s *Subscription) Close() error {
	s.closed = true
	s.node.trackers = slices.DeleteFunc(slices.Clone(s.node.trackers), func(t *sources.Tracker) bool {
		return t == s.sources
	})
	return s.endpoints.close()
}

// read opens a reader, unless there is one with this profile. Readers stay
// when their publishers leave, because samples may still be on their way.
func (s *Subscription) read(profile QoS) error {
	if _, open := s.matched[profile]; open {
		return nil
	}
	qos := profile
	qos.Depth = cmp.Or(qos.Depth, s.options.Depth, 100)
	var receipt transport.Receipt
	handler := transport.SubscriptionHandler{
		Sample: func(payload []byte, from transport.Origin) {
			admitted := s.options.QoS != nil || s.merger.admit(profile, from)
			switch {
			case admitted && s.sources != nil:
				s.tracker().Sample(sources.Sample{Payload: payload, Origin: from, Receipt: receipt, Reliable: profile.Reliable})
			case admitted:
				s.deliver(payload)
			}
		},
		Matched: func(count int) { s.count(profile, count) },
		Lost: func(samples int) {
			if s.options.Lost != nil && s.isWidest(profile) {
				s.options.Lost(samples)
			}
			if s.sources != nil {
				s.tracker().Lost()
			}
		},
	}
	if s.sources != nil {
		qos.Depth = max(qos.Depth, sourceDepth)
		handler.Receipt = func(r transport.Receipt) { receipt = r }
	}
	err := s.endpoints.keep(s.node.transport.Subscription(s.topic, messageType(s.typ), qos, handler))
	if err == nil {
		s.matched[profile] = 0
	}
	return err
}

// isWidest tells whether a reader matches every publisher that the others do.
func (s *Subscription) isWidest(profile QoS) bool {
	_, bestEffort := s.matched[QoS{}]
	return s.options.QoS != nil || profile == QoS{Reliable: !bestEffort}
}

func (s *Subscription) count(profile QoS, count int) {
	s.matched[profile] = count
	for _, other := range s.matched {
		count = max(count, other)
	}
	if count != s.publishers {
		s.publishers = count
		if s.sources != nil {
			s.sources.Matched(count)
		}
		if s.options.Publishers != nil {
			s.options.Publishers(count)
		}
	}
}

func (s *Subscription) deliver(payload []byte) {
	if s.options.Raw != nil {
		s.options.Raw(payload)
		return
	}
	m, err := s.typ.Decode(payload)
	switch {
	case err == nil && s.options.Message != nil:
		s.options.Message(m)
	case err != nil && s.options.Invalid != nil:
		s.options.Invalid(err)
	default:
		s.node.warn("dropped a sample that cannot be read", s.topic, err)
	}
}

// adapt opens the readers that new publishers need, or reports why it cannot.
func (s *Subscription) adapt(peers []transport.Peer) {
	known := s.peers
	s.peers = peers
	if s.sources != nil {
		s.listSources(peers)
	}
	for _, p := range peers {
		if s.closed || slices.Contains(known, p) {
			continue
		}
		err := s.mismatch(p)
		if err == nil && s.options.QoS == nil {
			err = errors.Join(s.read(QoS{Reliable: p.QoS.Reliable}),
				s.read(QoS{Reliable: p.QoS.Reliable, TransientLocal: p.QoS.TransientLocal}))
		}
		if err != nil && s.options.Mismatch != nil {
			s.options.Mismatch(err)
		} else {
			s.node.warn("cannot receive from a publisher", s.topic, err)
		}
	}
}

func (s *Subscription) mismatch(p transport.Peer) error {
	const hint = "leave the subscription's QoS unset, and it adapts"
	switch forced := s.options.QoS; {
	case p.Type != s.typ.Name:
		return fmt.Errorf("topic %s: a publisher's type is %s, but the subscription's is %s", s.topic, p.Type, s.typ.Name)
	case forced != nil && forced.Reliable && !p.QoS.Reliable:
		return fmt.Errorf("topic %s: a publisher's reliability is best_effort, but the subscription requires reliable (%s)",
			s.topic, hint)
	case forced != nil && forced.TransientLocal && !p.QoS.TransientLocal:
		return fmt.Errorf("topic %s: a publisher's durability is volatile, but the subscription requires "+
			"transient_local (%s)", s.topic, hint)
	}
	return nil
}
