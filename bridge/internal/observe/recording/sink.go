package recording

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/rosbag/bag"
	"github.com/espalier-bt/espalier/msgs"
)

// sink writes entries to a bag, on one goroutine. After a failed write it does nothing.
type sink struct {
	options Options
	format  format
	setup   *setup
	writer  *disk
	err     error

	topics map[string]*bag.Topic
	// sampleTopics is by subscription. Of several to one topic, only the first has the bag's.
	sampleTopics []*bag.Topic
	publishers   publisherNames
	// time follows the forward steps of ROS time, so that the bag's never goes back.
	time, lastROS time.Duration

	// partStart is the size of the part after its snapshot, or zero before the first.
	partStart  int64
	isFull     bool
	partIsFull *atomic.Bool
}

// openSink starts a bag, which begins with the next snapshot. The sink has an error if it could not.
func (r *Recorder) openSink() *sink {
	s := &sink{
		options: r.options, format: r.format, setup: r.setup, partIsFull: &r.partIsFull,
		topics: map[string]*bag.Topic{}, publishers: publisherNames{},
	}
	if s.writer, s.err = openDisk(r.folder, r.options); s.err != nil {
		s.err = fmt.Errorf("cannot record: %w", s.err)
		return s
	}
	for _, name := range []string{setupTopic, snapshotTopic, timelineTopic} {
		s.topics[name] = s.addTopic(bag.NewTopic(name, s.format.text))
	}
	s.topics[inputTopic] = s.addTopic(bag.NewTopic(inputTopic, s.format.input))
	s.topics[stepTopic] = s.addTopic(bag.NewTopic(stepTopic, s.format.step))
	return s
}

func (s *sink) check(err error) bool {
	if err != nil && s.err == nil {
		s.err = fmt.Errorf("the recording has stopped: %w", err)
	}
	return s.err == nil
}

func (s *sink) addTopic(t bag.Topic) *bag.Topic {
	added, err := s.writer.AddTopic(t)
	s.check(err)
	return added
}

func (s *sink) put(topic *bag.Topic, data []byte, err error) {
	if s.check(err) {
		s.check(s.writer.Write(topic, int64(s.time), data))
	}
}

func (s *sink) putText(topic string, text []byte, err error) {
	if s.check(err) {
		data, err := encode(s.format.text, map[string]any{"data": printable(string(text))})
		s.put(s.topics[topic], data, err)
	}
}

func (s *sink) write(e *entry) {
	if s.err != nil || s.partStart == 0 && e.snapshot == nil {
		return
	}
	s.time, s.lastROS = s.time+max(0, e.clock.ROS-s.lastROS), e.clock.ROS
	startsPart := e.snapshot != nil && (s.isFull || s.partStart == 0)
	if startsPart && s.isFull {
		s.isFull = false
		s.partIsFull.Store(false)
		s.check(s.writer.Split())
	}
	if e.endpoints != nil {
		s.setup.Tree = *cmp.Or(e.tree, &core.TreeFiles{})
		s.writeSetup(e.endpoints)
	}
	switch {
	case e.snapshot != nil:
		if e.afterGap {
			s.options.Warn("the recording has a gap: the disk was too slow")
		}
		text, err := storeSnapshot(e.snapshot, e.afterGap)
		s.putText(snapshotTopic, text, err)
	case e.event != nil:
		s.writeInput(e.clock, e.event)
	default:
		data, err := s.format.encodeStep(e.clock, e.step)
		s.put(s.topics[stepTopic], data, err)
		for _, notice := range e.notices {
			s.putText(timelineTopic, []byte(notice.String()), nil)
		}
	}
	if startsPart {
		s.flush()
		if s.partStart == 0 && s.err == nil {
			s.options.Began(s.writer.folder)
		}
		s.partStart = s.writer.PartSize()
	}
	if s.err == nil {
		s.check(s.writer.makeRoom())
	}
	// A part holds at least as much of the run as of its setup, however small the limit.
	if !s.isFull && s.writer.PartSize() >= max(s.options.Limit/limitParts, 2*s.partStart) {
		s.isFull = true
		s.partIsFull.Store(true)
	}
}

func (s *sink) writeSetup(endpoints *core.Endpoints) {
	for i := len(s.sampleTopics); i < len(endpoints.Topics); i++ {
		e := endpoints.Topics[i]
		var topic *bag.Topic
		sameName := func(earlier core.Endpoint[msgs.Type]) bool { return earlier.Resolved == e.Resolved }
		if !e.IsPattern && s.topics[e.Resolved] == nil && !slices.ContainsFunc(endpoints.Topics[:i], sameName) {
			described := bag.NewTopic(e.Resolved, e.Type)
			described.TransientLocal = e.QoS.TransientLocal
			topic = s.addTopic(described)
		}
		s.sampleTopics = append(s.sampleTopics, topic)
	}
	s.setup.setEndpoints(endpoints)
	text, err := marshal(s.setup)
	s.putText(setupTopic, text, err)
}

func (s *sink) writeInput(clock core.Clock, event core.Event) {
	sample, _ := event.(core.Sample)
	onItsTopic := sample.Message != nil && s.sampleTopics[sample.Topic] != nil
	s.publishers.follow(event)
	if onItsTopic && s.err == nil {
		origin := bag.Origin{Publisher: s.publishers.of(sample), Sent: int64(sample.Sent)}
		s.check(s.writer.WriteFrom(origin, s.sampleTopics[sample.Topic], int64(s.time), sample.Message.Encode()))
	}
	data, err := s.format.encodeInput(clock, event, !onItsTopic)
	s.put(s.topics[inputTopic], data, err)
}

func (s *sink) flush() {
	if s.err == nil {
		s.check(s.writer.Flush())
	}
}

// close may be called again, and gives the first error that the sink has had.
func (s *sink) close() error {
	if s.writer != nil {
		s.err, s.writer = cmp.Or(s.err, s.writer.Close()), nil
	}
	return s.err
}
