package replay

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

// publishers are those of one topic that have spoken and not left. The one with no name has the number zero.
type publishers struct {
	numbers map[string]uint64
	last    uint64
	// latches is set for a topic whose last samples reach a process that starts later, and latched has those.
	latches bool
	latched []core.Sample
}

func (d *Driver) publishersOf(topic int) *publishers {
	if d.publishers[topic] == nil {
		d.publishers[topic] = &publishers{
			numbers: map[string]uint64{}, latches: d.Endpoints().Topics[topic].QoS.TransientLocal,
		}
	}
	return d.publishers[topic]
}

func (p *publishers) unlatch(number uint64) {
	p.latched = slices.DeleteFunc(p.latched, func(s core.Sample) bool { return s.Publisher == number })
}

// Publish applies a sample from a publisher, which joins if it is new. Its name may be empty.
func (d *Driver) Publish(publisher string, sample core.Sample) {
	p := d.publishersOf(sample.Topic)
	number, known := p.numbers[publisher]
	if !known && publisher != "" {
		p.last++
		number = p.last
		d.Apply(core.PublisherJoined{Topic: sample.Topic, Publisher: number, Node: publisher})
	}
	p.numbers[publisher], sample.Publisher = number, number
	if p.latches {
		p.unlatch(number)
		p.latched = append(p.latched, sample)
	}
	d.Apply(sample)
}

// RemovePublisher takes one publisher of a topic away. It tells whether that was there.
func (d *Driver) RemovePublisher(topic int, publisher string) bool {
	p := d.publishersOf(topic)
	number, known := p.numbers[publisher]
	if known && len(p.numbers) == 1 {
		d.RemovePublishers(topic)
	} else if known {
		delete(p.numbers, publisher)
		p.unlatch(number)
		d.Apply(core.PublisherLeft{Topic: topic, Publisher: number})
	}
	return known
}

// RemovePublishers takes all of a topic's publishers away.
func (d *Driver) RemovePublishers(topic int) {
	p := d.publishersOf(topic)
	clear(p.numbers)
	p.latched = nil
	if !d.Topic(topic).Gone {
		// The core counts a topic as gone only once it has had a publisher.
		d.Apply(core.Publishers{Topic: topic, Count: 1})
		d.Apply(core.Publishers{Topic: topic})
	}
}
