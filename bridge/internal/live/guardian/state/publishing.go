package state

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

// publisher is how far the discovery of a stream's subscribers has come.
type publisher struct {
	topic   journal.Topic
	matched bool
	// since is when it was made, or once matched when that happened.
	since time.Duration
}

type lock struct {
	Lock
	// next is Never while the executive has the lock.
	next time.Duration
	// passedOn is set once the next executive has the lock.
	passedOn bool
	// joined is set from a new publisher until the executive next turns. joinedNow is set until the next Step.
	joined, joinedNow bool
}

func (l lock) held() bool { return l.next != Never }

// Subscribers says that the publisher for a stream exists, and whether it has a subscriber.
func (g *Guardian) Subscribers(now time.Duration, topic journal.Topic, matched bool) {
	switch p := g.publisher(topic); {
	case p == nil:
		g.publishers = append(g.publishers, publisher{topic: topic, matched: matched, since: now})
	case p.matched != matched:
		p.matched, p.since = matched, now
	}
}

// PublisherJoined says that a lock's topic has a new publisher. After a takeover that is the next
// executive, which keeps the lock shut itself until it may move, and must not be contradicted then.
// So is one that comes during a freeze which is not yet known.
func (g *Guardian) PublisherJoined(topic string) {
	for i := range g.locks {
		switch l := &g.locks[i]; {
		case l.Topic.Name != topic:
		case g.executive == turning:
			l.joinedNow = true
		default:
			l.next, l.passedOn = Never, true
		}
	}
}

func (g *Guardian) followJoins(heartbeat Reading) {
	for i := range g.locks {
		l := &g.locks[i]
		l.joined, l.joinedNow = l.joinedNow || l.joined && heartbeat.Turns == g.last.Turns, false
	}
}

func (g *Guardian) publisher(topic journal.Topic) *publisher {
	if i := slices.IndexFunc(g.publishers, func(p publisher) bool { return p.topic == topic }); i >= 0 {
		return &g.publishers[i]
	}
	return nil
}

// readyAt is when a stop would reach a subscriber, or there is known to be none.
func (g *Guardian) readyAt(topic journal.Topic) time.Duration {
	switch p := g.publisher(topic); {
	case p == nil:
		return Never
	case p.matched:
		return p.since + g.timing.MatchTime
	default:
		return p.since + g.timing.NoSubscriberTime
	}
}

// discoveredAt is when a stop would reach every subscriber. With no publisher, waiting gains nothing.
func (g *Guardian) discoveredAt(topic journal.Topic) time.Duration {
	switch p := g.publisher(topic); {
	case p == nil:
		return 0
	case p.matched:
		return max(p.since, g.timing.DiscoveryLag) + g.timing.DiscoveryTime
	default:
		return max(p.since+g.timing.NoSubscriberTime, g.timing.DiscoveryLag+g.timing.DiscoveryTime)
	}
}

// repeatStop has a stream's stop sent at once, unless it is being repeated already, and then for a while.
func (g *Guardian) repeatStop(e *guarded) {
	if e.phase != stopping || g.executive == gone {
		e.nextStop = g.now
	}
	e.phase, e.stopUntil = stopping, g.now+g.timing.StopTime
}

func (g *Guardian) sendStops(out *Output) {
	for i := range g.entries {
		e := &g.entries[i]
		if e.Stream == nil || e.phase != stopping || g.now < e.nextStop {
			continue
		}
		out.Stops = append(out.Stops, e.Stream)
		e.nextStop = g.now + g.timing.StopGap
		if g.now >= max(e.stopUntil, g.discoveredAt(e.Stream.Topic)) {
			out.Reports = e.finish(out.Reports)
			if p := g.publisher(e.Stream.Topic); e.Verb == Stop && (p == nil || !p.matched) {
				out.Unheard = append(out.Unheard, e.Stream)
			}
		}
	}
}

func (g *Guardian) sendLocks(out *Output) {
	for i := range g.locks {
		if l := &g.locks[i]; g.now >= l.next {
			out.Locks = append(out.Locks, l.Topic)
			l.next = g.now + l.Period
		}
	}
}
