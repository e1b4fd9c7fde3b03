package journal

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// MaxStopSize is the most bytes of CDR in a stream's stop. It takes about 22 of the journal's lines.
const MaxStopSize = 4096

const (
	// partWord stands where a goal's line has its ID, so a release that knows only goals reads a part as blank.
	partWord = "part"
	// partLength is what a line has left beside its checksum, word, ID and numbers.
	partLength = 260
	maxParts   = 32
)

// Entry is a goal or a stream that may be moving the robot.
type Entry struct {
	ID uuid.UUID `json:"id,omitzero"`
	// Action is the full name of the action that a goal was sent to.
	Action string `json:"action,omitempty"`
	// Stream is nil for a goal.
	Stream *Stream `json:"stream,omitempty"`
}

// Stream is all that another process needs to stop a stream.
type Stream struct {
	Topic
	// Stop is the stop message, as CDR.
	Stop []byte `json:"stop"`
}

// Topic says how to make a publisher, with no need for the type's definition.
type Topic struct {
	// Name is the full name, after remapping.
	Name           string `json:"topic"`
	Type           string `json:"type"`
	Hash           string `json:"hash,omitempty"`
	Reliable       bool   `json:"reliable,omitempty"`
	TransientLocal bool   `json:"transient_local,omitempty"`
	Depth          int    `json:"depth"`
}

// QoS is what the topic's publisher offers.
func (t Topic) QoS() transport.QoS {
	return transport.QoS{Reliable: t.Reliable, TransientLocal: t.TransientLocal, Depth: t.Depth}
}

// lines gives one line for a goal. A stream is JSON, in as many numbered parts as it needs.
func (e Entry) lines() ([][]byte, error) {
	if e.Stream == nil {
		line := checkedLine(e.ID.String() + " " + e.Action)
		if len(line) != lineLength {
			return nil, fmt.Errorf("the name %s is too long for the journal", e.Action)
		}
		return [][]byte{line}, nil
	}
	text, err := json.Marshal(Entry{Stream: e.Stream})
	if err != nil {
		return nil, err
	}
	parts := slices.Collect(slices.Chunk(text, partLength))
	if len(parts) > maxParts {
		return nil, fmt.Errorf("the stream on %s is too large for the journal", e.Stream.Name)
	}
	lines := make([][]byte, len(parts))
	for i, part := range parts {
		lines[i] = checkedLine(fmt.Sprintf("%s %s %d/%d %s", partWord, e.ID, i+1, len(parts), part))
	}
	return lines, nil
}

func checksum(body string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(body))) }

func checkedLine(body string) []byte { return pad(checksum(body) + " " + body) }

func pad(text string) []byte {
	return []byte(text + strings.Repeat(" ", max(0, lineLength-1-len(text))) + "\n")
}

// slot is what one line holds: a goal's action, or a part of an entry. It is zero for a blank or torn line.
type slot struct {
	id          uuid.UUID
	action      string
	part, parts int
	text        string
}

func parseSlot(line []byte) (s slot) {
	sum, body, _ := strings.Cut(strings.TrimRight(string(line), " \n"), " ")
	if sum != checksum(body) {
		return slot{}
	}
	body, isPart := strings.CutPrefix(body, partWord+" ")
	id, rest, _ := strings.Cut(body, " ")
	var err error
	if s.id, err = uuid.Parse(id); err != nil || s.id == uuid.Nil || rest == "" {
		return slot{}
	}
	if !isPart {
		s.action = rest
		return s
	}
	numbers, text, _ := strings.Cut(rest, " ")
	if _, err := fmt.Sscanf(numbers, "%d/%d", &s.part, &s.parts); err != nil {
		return slot{}
	}
	if s.part < 1 || s.part > s.parts || s.parts > maxParts {
		return slot{}
	}
	s.text = text
	return s
}

// assemble makes an entry of the slots that have its ID. A stream that lacks a
// part is ignored: it had not started yet, or had already stopped.
func assemble(slots []slot) (entry Entry, whole bool) {
	var parts [maxParts]string
	action := ""
	for _, s := range slots {
		if s.part > 0 {
			parts[s.part-1] = s.text
		} else {
			action = s.action
		}
	}
	count := slices.MaxFunc(slots, func(a, b slot) int { return a.parts - b.parts }).parts
	if slices.Contains(parts[:count], "") || json.Unmarshal([]byte(strings.Join(parts[:], "")), &entry) != nil {
		entry = Entry{}
	}
	entry.ID, entry.Action = slots[0].id, action
	return entry, action != "" || entry.Stream != nil
}
