package goals

import (
	"cmp"
	"slices"
	"time"
)

const (
	// serverQueue is the default depth of a ROS service. More requests push the oldest out, unanswered.
	serverQueue = 10
	// queueTime is how long a request with no reply counts as queued, so that a silent server starves no goal.
	queueTime = firstCancelGap
)

// pacer holds back the cancels, and the requests for results, that would overflow
// a server's queue. Each reply makes room for the next. It has only scratch space.
type pacer struct {
	// depth replaces serverQueue if it is set.
	depth int
	due   []*Goal
	// queues is indexed by action.
	queues []queue
}

// queue is what one service of a server has yet to answer.
type queue struct {
	length int
	// shortensAt is when the first of them stops counting.
	shortensAt time.Duration
}

// request is a goal's next Cancel or AskResult.
type request struct {
	due         time.Duration
	queuedUntil *time.Duration
	// urgent is a cancel that is no mere repeat, or a request for a result that is known to be there.
	urgent bool
}

func (g *Goal) request(kind EffectKind) request {
	if kind == Cancel {
		urgent := !g.Cancelled || g.underWay() && g.Cancel.Gap == firstCancelGap
		return request{g.Cancel.due(), &g.CancelQueuedUntil, urgent}
	}
	if g.Claim == Halted && !g.underWay() {
		return request{Never, &g.AskQueuedUntil, false}
	}
	return request{g.Ask.due(), &g.AskQueuedUntil, g.Phase == Ended}
}

// queued tells whether the goal has a place in its server's queue. It has one at most.
func (g *Goal) queued(kind EffectKind, now time.Duration) bool {
	return now < *g.request(kind).queuedUntil && g.Phase != Ended
}

// leaving books the requests of one kind that are due and have room. It gives their goals in order, until its next use.
func (p *pacer) leaving(s *State, kind EffectKind) []*Goal {
	p.due = p.due[:0]
	for i := range s.Goals {
		if g := &s.Goals[i]; g.request(kind).due <= s.Now {
			p.due = append(p.due, g)
		}
	}
	if len(p.due) == 0 {
		return nil
	}
	p.measure(s, kind)
	slices.SortStableFunc(p.due, func(a, b *Goal) int { return compareTurns(a.request(kind), b.request(kind)) })
	leaving := p.due[:0]
	for _, g := range p.due {
		r, q := g.request(kind), entry(&p.queues, g.Action)
		if !p.hasRoom(q, r) {
			continue
		}
		if !g.queued(kind, s.Now) {
			q.length++
		}
		*r.queuedUntil = s.Now + queueTime
		leaving = append(leaving, g)
	}
	slices.SortFunc(leaving, func(a, b *Goal) int { return cmp.Compare(a.ID, b.ID) })
	return leaving
}

// compareTurns puts urgent requests first, and then those that have waited longest.
func compareTurns(a, b request) int {
	switch {
	case a.urgent == b.urgent:
		return cmp.Compare(a.due, b.due)
	case a.urgent:
		return -1
	}
	return 1
}

// deadline is when the next request of one kind may leave, if no reply comes.
func (p *pacer) deadline(s *State, kind EffectKind) time.Duration {
	p.measure(s, kind)
	next := Never
	for i := range s.Goals {
		r := s.Goals[i].request(kind)
		if r.due == Never {
			continue
		}
		if q := entry(&p.queues, s.Goals[i].Action); !p.hasRoom(q, r) {
			r.due = max(r.due, q.shortensAt)
		}
		next = min(next, r.due)
	}
	return next
}

func (p *pacer) measure(s *State, kind EffectKind) {
	clear(p.queues)
	for i := range s.Goals {
		g := &s.Goals[i]
		if !g.queued(kind, s.Now) {
			continue
		}
		q, until := entry(&p.queues, g.Action), *g.request(kind).queuedUntil
		if q.length == 0 || until < q.shortensAt {
			q.shortensAt = until
		}
		q.length++
	}
}

// hasRoom keeps the last place for an urgent request, so that a lone halt never waits for repeats.
func (p *pacer) hasRoom(q *queue, r request) bool {
	depth := cmp.Or(p.depth, serverQueue)
	if !r.urgent {
		depth = max(1, depth-1)
	}
	return q.length < depth
}
