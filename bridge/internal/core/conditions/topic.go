package conditions

import (
	"fmt"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/msgs"
)

const (
	// MaxPublishers is how many publishers a topic can have at once. With more, its conditions are unknown.
	MaxPublishers = 1024
	// maxDeparted is how many publishers are remembered after they have left.
	maxDeparted = 16
	// LatchedWait is how long after its discovery a latched publisher's last sample is expected.
	LatchedWait = 800 * time.Millisecond
)

// Topic is what is known of one subscription. Its times are world times.
type Topic struct {
	OpenedAt time.Duration `json:"opened_at"`
	// Publishers are in the order in which they joined.
	Publishers []Publisher `json:"publishers"`
	// Events numbers the joins, samples and departures, which often share a time.
	Events uint64 `json:"events"`
	// Samples counts those that could be read.
	Samples uint64 `json:"samples"`
	// Discovering is set while publishers that were there before us may still be unknown.
	Discovering bool `json:"discovering"`
	// Matched is the driver's count of usable publishers, and Gone is set once that has fallen to zero.
	Matched int  `json:"matched"`
	Gone    bool `json:"gone"`
	// Crowded is set from when a publisher found no room until all have left.
	Crowded bool `json:"crowded"`
	// Problem says why nothing usable comes.
	Problem string `json:"problem"`
}

// Publisher is one source of samples. ID 0 stands for all that the driver cannot tell apart.
type Publisher struct {
	ID   uint64 `json:"id"`
	Name string `json:"name"`
	// Announced is set once Join has named it. Until then it is known only by its samples.
	Announced bool          `json:"announced"`
	Latched   bool          `json:"latched"`
	JoinedAt  time.Duration `json:"joined_at"`
	// Initial is set if it joined during the last discovery.
	Initial bool `json:"initial"`
	// Heard is set by any sample, even one that select passes over.
	Heard bool `json:"heard"`
	// Joined, Spoke and Left are numbers from Topic.Events, or zero.
	Joined uint64 `json:"joined"`
	Spoke  uint64 `json:"spoke"`
	Left   uint64 `json:"left"`
	// Last is its last sample, if Spoke is set, and Value the expression's for that, if Evaluated is.
	Last      Sample  `json:"last"`
	Value     Reading `json:"value"`
	Evaluated bool    `json:"evaluated"`
	// Superseded is set once another publisher has surely sent a later sample.
	Superseded bool `json:"superseded"`
}

// Sample is a message with its times.
type Sample struct {
	// Message is nil if it could not be read, and Problem then says why.
	Message *msgs.Message `json:"message"`
	Problem string        `json:"problem"`
	// ReceivedAt is when it reached this machine, and StampedAt is its header.stamp as a world time.
	ReceivedAt time.Duration `json:"received_at"`
	StampedAt  time.Duration `json:"stamped_at"`
	// Timeless is set for what never ages, such as a static transform.
	Timeless bool `json:"timeless"`
	// Sent is by its publisher's clock, or zero. Ahead is set if that clock is ahead of this machine's.
	Sent  time.Duration `json:"sent"`
	Ahead bool          `json:"ahead"`
}

// Select takes what select gives for the sample, and tells whether it counts. In doubt it does, as unknown.
func (s *Sample) Select(wanted bool, err error) bool {
	if err != nil {
		s.Message, s.Problem = nil, err.Error()
	}
	return wanted || err != nil
}

// String names the publisher for a log.
func (p *Publisher) String() string {
	switch {
	case p.Name != "":
		return p.Name
	case p.ID == 0:
		return "an unnamed publisher"
	}
	return fmt.Sprint("publisher ", p.ID)
}

func (p *Publisher) live() bool { return p.Left == 0 }

// awaited tells whether a sample that it latched may still be on its way.
func (p *Publisher) awaited() bool { return p.live() && p.Latched && !p.Heard }

// Clone returns a copy that shares only immutable messages.
func (t Topic) Clone() Topic {
	t.Publishers = slices.Clone(t.Publishers)
	return t
}

// Last gives the sample that came last, or nil. Its publisher may have left.
func (t *Topic) Last() *Sample {
	var last *Publisher
	for i := range t.Publishers {
		last = later(last, &t.Publishers[i])
	}
	if last == nil {
		return nil
	}
	return &last.Last
}

// later gives whichever spoke later, or nil if neither has spoken. Only a may be nil.
func later(a, b *Publisher) *Publisher {
	if b.Spoke == 0 || a != nil && a.Spoke > b.Spoke {
		return a
	}
	return b
}

func (t *Topic) nextEvent() uint64 {
	t.Events++
	return t.Events
}

// publisher finds or adds a live publisher. It gives nil if there is no room.
func (t *Topic) publisher(id uint64, now time.Duration) *Publisher {
	live := 0
	for i := range t.Publishers {
		if p := &t.Publishers[i]; p.live() && p.ID == id {
			return p
		} else if p.live() {
			live++
		}
	}
	if live == MaxPublishers {
		t.Crowded = true
		return nil
	}
	t.Publishers = append(t.Publishers, Publisher{ID: id, JoinedAt: now, Initial: t.Discovering, Joined: t.nextEvent()})
	return &t.Publishers[len(t.Publishers)-1]
}

// Discover begins or ends discovery. It begins when the topic is opened, and again after a long stall.
func (t *Topic) Discover(over bool) {
	if !over && !t.Discovering {
		for i := range t.Publishers {
			t.Publishers[i].Initial = false
		}
	}
	t.Discovering = !over
}

// Join adds a publisher. If it is latched, a sample from before now may follow.
func (t *Topic) Join(id uint64, name string, latched bool, now time.Duration) {
	if p := t.publisher(id, now); p != nil {
		p.Name, p.Latched, p.Announced = name, latched, true
	}
	t.reopen(now)
}

// Leave notes that a publisher has gone.
func (t *Topic) Leave(id uint64) {
	t.leave(func(p *Publisher) bool { return p.ID == id })
}

// Match takes the number of usable publishers, and what is wrong with any others.
func (t *Topic) Match(count int, problem string, now time.Duration) {
	switch {
	case count > 0:
		t.reopen(now)
	case t.Matched > 0:
		t.leave(func(*Publisher) bool { return true })
		t.Gone, t.Crowded = true, false
	}
	t.Matched, t.Problem = count, problem
}

// reopen ends Gone. A sample that came after the last publisher had left must not speak for the next one.
func (t *Topic) reopen(now time.Duration) {
	if t.Gone {
		t.Gone = false
		t.leave(func(p *Publisher) bool { return !p.Announced && p.JoinedAt < now })
	}
}

func (t *Topic) leave(leaves func(*Publisher) bool) {
	event := t.nextEvent()
	for i := range t.Publishers {
		if p := &t.Publishers[i]; p.live() && leaves(p) {
			p.Left = event
		}
	}
	t.Publishers = slices.DeleteFunc(t.Publishers, func(p Publisher) bool { return !p.live() && p.Spoke == 0 })
	for t.forgetOneDeparted() {
	}
}

// forgetOneDeparted drops the first publisher to have left, if too many have. Its sample may have been
// a stop, so that of the next one becomes unknown, and stands for both.
func (t *Topic) forgetOneDeparted() bool {
	first, second, departed := -1, -1, 0
	for i := range t.Publishers {
		p := &t.Publishers[i]
		if p.live() {
			continue
		}
		departed++
		if first < 0 || p.Left < t.Publishers[first].Left {
			first, second = i, first
		} else if second < 0 || p.Left < t.Publishers[second].Left {
			second = i
		}
	}
	if departed <= maxDeparted {
		return false
	}
	heir := &t.Publishers[second]
	heir.Last, heir.Evaluated = Sample{Problem: whyForgotten}, false
	heir.Superseded = heir.Superseded && t.Publishers[first].Superseded
	t.Publishers = slices.Delete(t.Publishers, first, first+1)
	return true
}

// Receive takes a publisher's sample. It tells whether that may be the newest of all.
func (t *Topic) Receive(id uint64, sample Sample, now time.Duration) bool {
	p := t.publisher(id, now)
	if p == nil {
		return false
	}
	if sample.Message != nil {
		t.Samples++
	}
	t.Problem = ""
	p.Last, p.Spoke, p.Evaluated = sample, t.nextEvent(), false
	t.order(p)
	p.Heard = true
	return !p.Superseded
}

// PassOver notes a sample that select does not want.
func (t *Topic) PassOver(id uint64, now time.Duration) {
	if p := t.publisher(id, now); p != nil {
		p.Heard = true
	}
}

// Forget makes unknown each unwanted sample that a new one from this publisher could have replaced.
func (t *Topic) Forget(rules *Rules, id uint64, unwanted func(*msgs.Message) bool) {
	for i := range t.Publishers {
		p := &t.Publishers[i]
		replaceable := !rules.All || p.live() && p.ID == id
		if replaceable && p.Last.Message != nil && unwanted(p.Last.Message) {
			p.Last.Message, p.Last.Problem, p.Evaluated = nil, whyReselected, false
		}
	}
}

// Expire makes the samples of live publishers unknown. They are not dropped, so that under
// sources: all the first publisher to speak again does not speak for the others.
func (t *Topic) Expire() {
	for i := range t.Publishers {
		if p := &t.Publishers[i]; p.live() && p.Spoke > 0 && !p.Last.Timeless {
			p.Last, p.Evaluated = Sample{Problem: whyNoSample}, false
		}
	}
}
