package ros

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/espalier-bt/espalier/msgs"
)

// GoalID names a goal. The client chooses it.
type GoalID = uuid.UUID

// GoalStatus is the state of a goal, as in action_msgs/msg/GoalStatus.
type GoalStatus int8

// The states of a goal. Canceling can end in any of the last three.
const (
	GoalUnknown GoalStatus = iota
	GoalAccepted
	GoalExecuting
	GoalCanceling
	GoalSucceeded
	GoalCanceled
	GoalAborted
)

// Ended tells whether the status is final.
func (s GoalStatus) Ended() bool { return GoalSucceeded <= s && s <= GoalAborted }

func (s GoalStatus) String() string {
	if s < GoalUnknown || s > GoalAborted {
		return fmt.Sprintf("status %d", int8(s))
	}
	return [...]string{"UNKNOWN", "ACCEPTED", "EXECUTING", "CANCELING", "SUCCEEDED", "CANCELED", "ABORTED"}[s]
}

// CancelCode is a server's answer to a cancel, as in action_msgs/srv/CancelGoal.
type CancelCode int8

// The answers to a cancel. None proves that a goal has ended: rclpy refuses
// with CancelOK, and a goal that is still canceling answers CancelTerminated.
const (
	CancelOK CancelCode = iota
	CancelRejected
	CancelUnknownGoal
	CancelTerminated
)

// GoalState is one entry of a server's status list.
type GoalState struct {
	ID     GoalID
	Status GoalStatus
}

// The layout of action_msgs is the same in every distribution. It is read and
// written directly where it is on the path of a cancel, or lists thousands of goals.
const (
	encapsulationSize = 4
	goalInfoSize      = 16 + 8 // id, stamp
	// In a list, an id follows the last entry's status byte at once, so every stamp but the first needs padding.
	stampPadding   = 3
	goalStatusSize = goalInfoSize + stampPadding + 1
)

var errShort = errors.New("the payload is too short")

// leadingGoalID reads the id with which a feedback message starts.
func leadingGoalID(payload []byte) (GoalID, bool) {
	if len(payload) < encapsulationSize+len(GoalID{}) {
		return GoalID{}, false
	}
	return GoalID(payload[encapsulationSize:]), true
}

func decodeStatusList(payload []byte) ([]GoalState, error) {
	if len(payload) < encapsulationSize+4 {
		return nil, errShort
	}
	count, entries := binary.BigEndian.Uint32(payload[encapsulationSize:]), payload[encapsulationSize+4:]
	if payload[1]&1 == 1 {
		count = binary.LittleEndian.Uint32(payload[encapsulationSize:])
	}
	if uint64(count) > uint64(len(entries)+stampPadding)/goalStatusSize {
		return nil, errShort
	}
	list := make([]GoalState, count)
	for i := range list {
		start := i * goalStatusSize
		list[i] = GoalState{GoalID(entries[max(0, start-stampPadding):]), GoalStatus(entries[start+goalInfoSize])}
	}
	return list, nil
}

func encodeStatusList(goals []*ServerGoal) []byte {
	out := append(make([]byte, 0, encapsulationSize+4+len(goals)*goalStatusSize), 0, 1, 0, 0)
	out = binary.LittleEndian.AppendUint32(out, uint32(len(goals)))
	for _, g := range goals {
		out = pad(append(out, g.ID[:]...))
		out = binary.LittleEndian.AppendUint32(out, uint32(g.accepted.Unix()))
		out = binary.LittleEndian.AppendUint32(out, uint32(g.accepted.Nanosecond()))
		out = append(out, byte(g.status))
	}
	return pad(out)
}

func pad(payload []byte) []byte { return append(payload, make([]byte, -len(payload)&3)...) }

func goalIDField(id GoalID) map[string]any { return map[string]any{"uuid": id[:]} }

// goalIDOf reads the goal_id of a message that is known to have one.
func goalIDOf(m *msgs.Message) (id GoalID) {
	copy(id[:], m.Bytes("goal_id.uuid"))
	return id
}

func stampOf(m *msgs.Message) time.Time { return time.Unix(m.Int("stamp.sec"), m.Int("stamp.nanosec")) }

// actionTypes finds the two types that all actions share.
func (n *Node) actionTypes() (cancel *msgs.Service, status *msgs.Type, err error) {
	cancel, cancelErr := n.config.Types.Service("action_msgs/srv/CancelGoal")
	status, statusErr := n.config.Types.Message("action_msgs/msg/GoalStatusArray")
	return cancel, status, errors.Join(cancelErr, statusErr)
}
