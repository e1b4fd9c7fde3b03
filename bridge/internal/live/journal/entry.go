package journal

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/espalier-bt/espalier/bridge/transport"
)

// MaxStopSize is the most bytes of CDR in a stream's stop. It takes about 22 of the journal's lines.
const MaxStopSize = 4096

const (
	// partWord stands where a goal's line has its ID, so a release that knows only goals reads a part as blank.
	partWord = "part"
	// silentWord starts the line of a goal's Silence, which such a release reads as blank too.
	silentWord = "silent"
	// partLength is what a line has left beside its checksum, word, ID and numbers.
	partLength = 260
	maxParts   = 32
)

// Entry is a goal or a stream that may be moving the robot.
type Entry struct {
	ID uuid.UUID `json:"id,omitzero"`
	// Action is the full name of the action that a goal was sent to.
	Action string `json:"action,omitempty"`
	// AlsoCancel has the full names of the actions to which a goal's server passes it on.
	AlsoCancel []string `json:"also_cancel,omitempty"`
	// Silence is nil unless a goal may be parked.
	Silence *Silence `json:"silence,omitempty"`
	// Stream is nil for a goal.
	Stream *Stream `json:"stream,omitempty"`
}

// Silence says that a goal has given no feedback, though it would if it ran.
type Silence struct {
	// Type and Hash are those of the action's feedback topic.
	Type string `json:"type"`
	Hash string `json:"hash,omitempty"`
	// CancelTimeout is how long the goal may take to stop.
	CancelTimeout time.Duration `json:"cancel_timeout"`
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

// lines gives the entry but for its Silence. A goal's own line is last, so that a goal on the disk is whole.
func (e Entry) lines() (lines [][]byte, err error) {
	if e.Stream != nil || len(e.AlsoCancel) > 0 {
		if lines, err = e.parts(); err != nil || e.Stream != nil {
			return lines, err
		}
	}
	line := checkedLine(e.ID.String() + " " + e.Action)
	if len(line) != lineLength {
		return nil, fmt.Errorf("the name %s is too long for the journal", e.Action)
	}
	return append(lines, line), nil
}

// parts gives a stream, or a goal's AlsoCancel, as JSON in as many numbered lines as it needs.
func (e Entry) parts() ([][]byte, error) {
	text, err := json.Marshal(Entry{AlsoCancel: e.AlsoCancel, Stream: e.Stream})
	if err != nil {
		return nil, err
	}
	parts := slices.Collect(slices.Chunk(text, partLength))
	switch {
	case len(parts) <= maxParts:
	case e.Stream != nil:
		return nil, fmt.Errorf("the stream on %s is too large for the journal", e.Stream.Name)
	default:
		return nil, fmt.Errorf("the also_cancel of %s is too large for the journal", e.Action)
	}
	lines := make([][]byte, len(parts))
	for i, part := range parts {
		lines[i] = checkedLine(fmt.Sprintf("%s %s %d/%d %s", partWord, e.ID, i+1, len(parts), part))
	}
	return lines, nil
}

// silentLine is apart from the rest, to be erased at the first feedback. Without it a goal counts as running.
func (e Entry) silentLine() (line []byte, fits bool) {
	text, err := json.Marshal(e.Silence)
	line = checkedLine(fmt.Sprintf("%s %s %s", silentWord, e.ID, text))
	return line, e.Silence != nil && err == nil && len(line) == lineLength
}

func checksum(body string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(body))) }

func checkedLine(body string) []byte { return pad(checksum(body) + " " + body) }

func pad(text string) []byte {
	return []byte(text + strings.Repeat(" ", max(0, lineLength-1-len(text))) + "\n")
}

// slot is what one line holds: a goal's action or silence, or a part of an entry. It is zero if blank or torn.
type slot struct {
	id          uuid.UUID
	action      string
	silence     *Silence
	part, parts int
	text        string
}

func parseSlot(line []byte) (s slot) {
	sum, body, _ := strings.Cut(strings.TrimRight(string(line), " \n"), " ")
	if sum != checksum(body) {
		return slot{}
	}
	body, isPart := strings.CutPrefix(body, partWord+" ")
	body, isSilence := strings.CutPrefix(body, silentWord+" ")
	id, rest, _ := strings.Cut(body, " ")
	var err error
	if s.id, err = uuid.Parse(id); err != nil || s.id == uuid.Nil || rest == "" {
		return slot{}
	}
	if isSilence {
		if json.Unmarshal([]byte(rest), &s.silence) != nil {
			return slot{}
		}
		return s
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
	var goal slot
	for _, s := range slots {
		if s.part > 0 {
			parts[s.part-1] = s.text
		}
		goal.action, goal.silence = cmp.Or(s.action, goal.action), cmp.Or(s.silence, goal.silence)
	}
	count := slices.MaxFunc(slots, func(a, b slot) int { return a.parts - b.parts }).parts
	if slices.Contains(parts[:count], "") || json.Unmarshal([]byte(strings.Join(parts[:], "")), &entry) != nil {
		entry = Entry{}
	}
	entry.ID, entry.Action, entry.Silence = slots[0].id, goal.action, goal.silence
	return entry, entry.Action != "" || entry.Stream != nil
}
