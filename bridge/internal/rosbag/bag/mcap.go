package bag

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/rosbag/mcap"
)

// Keys of a channel's metadata, as rosbag2 writes them.
const (
	profilesKey = "offered_qos_profiles"
	hashKey     = "topic_type_hash"
)

// publisherKey names a channel's publisher, as in bags converted from ROS 1.
const publisherKey = "callerid"

type mcapPart struct {
	*mcap.Reader
	name   string
	topics []*Topic // by channel ID
	// publishers names the channels that have one.
	publishers map[uint16]string
	decoder    *mcap.Decoder
}

func (r *Reader) addMCAP(p part) error {
	file, err := mcap.Open(p.file, p.size, &r.decoder)
	const longestHeader = 256 // of any recorder, with its name and version
	if errors.Is(err, mcap.ErrNoHeader) && p.size < longestHeader {
		return errNoData
	} else if err != nil {
		return err
	}
	if file.Damage != "" {
		r.warn(p.name, "%s", file.Damage)
	} else if file.Library == library && !file.Indexed {
		r.warn(p.name, "it was not closed: the recorder is still running, or was killed after its last flush")
	}
	m := mcapPart{Reader: file, name: p.name, publishers: map[uint16]string{}, decoder: &r.decoder}
	for _, id := range slices.Sorted(maps.Keys(file.Channels)) {
		c := file.Channels[id]
		if name := c.Metadata[publisherKey]; name != "" {
			m.publishers[id] = name
		}
		m.topics = append(m.topics, make([]*Topic, int(id)-len(m.topics))...)
		m.topics = append(m.topics, r.addTopic(Topic{
			Name: c.Topic, Type: c.Schema.Name, Format: c.Encoding,
			Definition: c.Schema.Data, DefinitionEncoding: c.Schema.Encoding,
			Hash: c.Metadata[hashKey], TransientLocal: isTransientLocal(c.Metadata[profilesKey]),
		}))
	}
	for _, chunk := range file.Chunks {
		// A chunk of schemas alone has no time range.
		if chunk.End == 0 && m.isEmpty(chunk) {
			continue
		}
		r.segments = append(r.segments, segment{
			file: p.name, start: chunk.Start, end: chunk.End,
			open: func(p *pass) (stream, error) { return m.load(chunk, p) },
		})
	}
	return nil
}

func (m *mcapPart) isEmpty(chunk mcap.Chunk) bool {
	empty := true
	err := m.decoder.Messages(m.Reader, chunk, func(mcap.Message) error {
		empty = false
		return nil
	})
	return empty && err == nil
}

func (m *mcapPart) topic(channel uint16) *Topic {
	if int(channel) >= len(m.topics) {
		return nil
	}
	return m.topics[channel]
}

// load copies the wanted messages out of a chunk.
func (m *mcapPart) load(chunk mcap.Chunk, p *pass) (stream, error) {
	const messageOverhead = 192 // a Message, in a list that grows by copying
	s := cmp.Or(p.spare, &chunkStream{pass: p})
	p.spare = nil
	if !chunk.MayHold(func(channel uint16) bool { t := m.topic(channel); return t == nil || p.wanted[t] }) {
		return s, nil
	}
	err := m.decoder.Messages(m.Reader, chunk, func(stored mcap.Message) error {
		t := m.topic(stored.Channel)
		if t == nil {
			return fmt.Errorf("corrupt: a message is on channel %d, which the file does not define", stored.Channel)
		}
		if stored.LogTime < p.first || stored.LogTime > p.last || p.Topics != nil && !p.wanted[t] {
			return nil
		}
		message, err := p.message(t, stored.LogTime, stored.Data)
		message.Publisher = m.publishers[stored.Channel]
		// A recorder that does not know the time of sending repeats that of receipt.
		if stored.PublishTime != stored.LogTime {
			message.Sent = stored.PublishTime
		}
		s.messages = append(s.messages, message)
		s.size += len(message.Data) + messageOverhead
		if p.held+s.size > maxHeld {
			return fmt.Errorf("putting its chunks in order of time takes over the limit of %d MiB", maxHeld>>20)
		}
		return err
	})
	p.held += s.size
	byTime := func(a, b Message) int { return cmp.Compare(a.Time, b.Time) }
	if err == nil && !p.AsWritten && !slices.IsSortedFunc(s.messages, byTime) {
		slices.SortStableFunc(s.messages, byTime)
	}
	return s, err
}

type chunkStream struct {
	pass     *pass
	messages []Message
	taken    int
	size     int
}

func (s *chunkStream) next(m *Message) (bool, error) {
	if s.taken == len(s.messages) {
		return false, nil
	}
	*m = s.messages[s.taken]
	s.taken++
	return true, nil
}

func (s *chunkStream) close() {
	clear(s.messages)
	s.pass.held -= s.size
	s.pass.spare = &chunkStream{pass: s.pass, messages: s.messages[:0]}
}
