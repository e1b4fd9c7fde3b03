package groot

import (
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/executive"
)

// A request starts with the protocol's number, a letter and four bytes of the client's.
const (
	protocol   = 2
	headerSize = 6
)

// The letters of the requests.
const (
	fullTree         = 'T'
	statuses         = 'S'
	blackboards      = 'B'
	toggleRecording  = 'r'
	getTransitions   = 't'
	insertHook       = 'I'
	removeHook       = 'R'
	unlockBreakpoint = 'U'
	listHooks        = 'D'
	removeAllHooks   = 'A'
	disableAllHooks  = 'X'
)

// The first three are the protocol's own words.
var (
	errHeader  = errors.New("wrong request header")
	errParts   = errors.New("must be 2 parts message")
	errUnknown = errors.New("Request not recognized") //nolint:staticcheck // Clients may match the text.
	errNoTree  = errors.New("no tree has started yet")
	errHook    = errors.New("breakpoints are refused: a tree that stands still, or whose results are replaced, " +
		"cannot stop the robot (call the service ~/pause instead)")
)

// answer gives the frames of the reply to a request's.
func (p *Publisher) answer(request [][]byte) [][]byte {
	reply, err := p.reply(request)
	if err != nil {
		return [][]byte{[]byte("error"), []byte(err.Error())}
	}
	return reply
}

func (p *Publisher) reply(request [][]byte) ([][]byte, error) {
	if len(request) == 0 || len(request[0]) != headerSize {
		return nil, errHeader
	}
	s := p.shown.Load()
	if s == nil {
		return nil, errNoTree
	}
	l, err := s.layout()
	if err != nil {
		return nil, err
	}
	letter, header := request[0][1], slices.Concat([]byte{protocol}, request[0][1:], l.id[:])
	if (letter == blackboards || letter == toggleRecording) && len(request) != 2 {
		return nil, errParts
	}
	switch letter {
	case fullTree:
		return [][]byte{header, l.xml}, nil
	case statuses:
		var body []byte
		for _, node := range l.order {
			body = append(binary.LittleEndian.AppendUint16(body, uid(node)), byte(s.statuses[node].Load()))
		}
		return [][]byte{header, body}, nil
	case blackboards:
		body, err := pack(s.dump(l, string(request[1])))
		return [][]byte{header, body}, err
	case toggleRecording:
		return append([][]byte{header}, p.toggleRecording(string(request[1]))...), nil
	case getTransitions:
		return [][]byte{header, p.takeTransitions()}, nil
	case listHooks:
		return [][]byte{header, []byte("[]")}, nil
	case removeAllHooks, disableAllHooks:
		return [][]byte{header}, nil
	case insertHook, removeHook, unlockBreakpoint:
		return nil, errHook
	}
	return nil, errUnknown
}

// dump gives the blackboards of a list of names. With a subtree's comes the main tree's, as ROOT.
func (s *shown) dump(l *layout, names string) executive.Value {
	entries := map[executive.NodeID]map[string]executive.Value{}
	if copied := s.blackboard.Load(); copied != nil {
		for _, entry := range *copied {
			if entries[entry.SubTree] == nil {
				entries[entry.SubTree] = map[string]executive.Value{}
			}
			entries[entry.SubTree][entry.Key] = entry.Value
		}
	}
	wanted := map[string]executive.NodeID{}
	for name := range strings.SplitSeq(names, ";") {
		if owner, exists := l.blackboards[name]; exists {
			wanted[name] = owner
			if owner != executive.NoNode {
				wanted["ROOT"] = executive.NoNode
			}
		}
	}
	all := map[string]executive.Value{}
	for name, owner := range wanted {
		all[name] = recordOrNone(entries[owner])
	}
	return recordOrNone(all)
}

func recordOrNone(fields map[string]executive.Value) executive.Value {
	if len(fields) == 0 {
		return executive.Value{}
	}
	return executive.NewRecord(fields)
}

// toggleRecording answers a start with its wall time.
func (p *Publisher) toggleRecording(command string) [][]byte {
	switch command {
	case "start":
		now := time.Now()
		p.takeTransitions()
		p.recordingSince.Store(&now)
		return [][]byte{strconv.AppendInt(nil, now.UnixMicro(), 10)}
	case "stop":
		p.recordingSince.Store(nil)
	}
	return nil
}

// takeTransitions gives each as six bytes of microseconds, two of its node and one of its status.
func (p *Publisher) takeTransitions() (body []byte) {
	for range keptTransitions {
		t, exists := p.takeTransition()
		if !exists {
			break
		}
		body = binary.LittleEndian.AppendUint64(body, uint64(t.at.Microseconds())&(1<<48-1)|uint64(uid(t.node))<<48)
		body = append(body, byte(t.to))
	}
	return body
}
