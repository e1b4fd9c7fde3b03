package core

import (
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// NoticeKind is something that people care about.
type NoticeKind uint8

// The kinds of notice.
const (
	GoalSent NoticeKind = iota
	GoalAccepted
	GoalSucceeded
	LeafFailed
	GoalReplaced
	GoalHalted
	CancelRefused
	GoalStopped
	StopUnconfirmed
	GoalWatched
	GoalResurfaced
	GoalWrittenOff
	DrivenHalted

	ConditionRead
	LongUnknown
	CallSent
	CallAnswered
	CallHalted
	Published
	// The Text of these is the resource.
	LockOpened
	LockShut
	InvariantBroken
	TimeJumpedBack
	MissionStarted
	MissionRestarted
	MessageInDoubt
	GuardAwaited
	MissionPaused
	MissionResumed
	MissionEnded
	Waiting
	PublishersDisagree
	// The Text of Queued and Taken counts the samples that wait, and that of SampleDropped says why.
	Queued
	Taken
	SampleDropped
	// EntriesSet is a timeline's word for a SetEntries. Its Text gives the keys and values.
	EntriesSet
)

// stage orders the notices of one step, so that causes come before their effects.
func (k NoticeKind) stage() int {
	switch k {
	case MissionStarted, MissionRestarted, MissionPaused, MissionResumed, TimeJumpedBack:
		return 0
	case GoalAccepted, GoalSucceeded, GoalStopped, GoalWrittenOff, GoalReplaced, CallAnswered, Queued, SampleDropped:
		return 1
	case ConditionRead, PublishersDisagree, Taken:
		return 2
	case LeafFailed:
		return 3
	case GoalSent, CallSent, Published, LockOpened:
		return 5
	case InvariantBroken, MissionEnded:
		return 6
	}
	return 4
}

// dropLateRefusals leaves out a refused cancel whose goal has ended in the same step: rclcpp refuses for that reason.
func dropLateRefusals(notices []Notice) []Notice {
	for i := len(notices) - 1; i >= 0; i-- {
		if goal := notices[i].Goal; notices[i].Kind == CancelRefused &&
			slices.ContainsFunc(notices, func(n Notice) bool { return n.Kind == GoalStopped && n.Goal == goal }) {
			notices = slices.Delete(notices, i, i+1)
		}
	}
	return notices
}

// IsCause tells the notices that a tick acts on from those that come of it.
func (k NoticeKind) IsCause() bool { return k.stage() <= LeafFailed.stage() }

// Notice is one thing to tell people. Which fields count depends on its kind.
type Notice struct {
	Kind NoticeKind
	// Node and Leaf are the leaf's number and name, and Endpoint its topic, service or action.
	Node     executive.NodeID
	Leaf     string
	Endpoint string

	// OfStream is set if Goal numbers a stream.
	OfStream bool
	Goal     goals.ID
	Status   goals.Status
	Reason   goals.Reason
	Took     time.Duration
	Truth    Truth
	Text     string
	// Message is the goal, request, response or sample.
	Message *msgs.Message
	// Grounds say why a sample gave a condition its value.
	Grounds Grounds
	// Cause is the condition whose change halted a goal, or NoNode. Text and Truth are then its name and value.
	Cause     executive.NodeID
	Phase     Phase
	Invariant int
}

// notify names the leaf of a notice, and its main endpoint unless the notice names another.
func (c *Core) notify(n Notice) {
	n.Cause = executive.NoNode
	if n.Node != executive.NoNode {
		n.Leaf = c.tree.Nodes[n.Node].Name
		if n.Endpoint == "" {
			n.Endpoint = c.View().EndpointOf(n.Node)
		}
	}
	c.notices = append(c.notices, n)
}

// goalNotices gives the core's kind for each of the tracker's.
var goalNotices = [...]NoticeKind{
	goals.NoticeSent: GoalSent, goals.NoticeAccepted: GoalAccepted, goals.NoticeSucceeded: GoalSucceeded,
	goals.NoticeFailed: LeafFailed, goals.NoticeReplaced: GoalReplaced, goals.NoticeHalted: GoalHalted,
	goals.NoticeRefused: CancelRefused, goals.NoticeStopped: GoalStopped, goals.NoticeUnconfirmed: StopUnconfirmed,
	goals.NoticeWatched: GoalWatched, goals.NoticeResurfaced: GoalResurfaced,
	goals.NoticeWrittenOff: GoalWrittenOff, goals.NoticeDriven: DrivenHalted,
}

func goalNotice(c *Core, g goals.Notice) Notice {
	n := Notice{
		Kind: goalNotices[g.Kind], Node: executive.NodeID(g.Owner), Leaf: g.Name,
		Endpoint: c.endpoints.DestinationOf(g.Request),
		Goal:     g.Goal, Status: g.Status, Reason: g.Reason, Took: g.Took, Message: g.Message, Cause: executive.NoNode,
		OfStream: g.IsStream(),
	}
	if g.Foreign != "" {
		n.Endpoint, n.Text = c.endpoints.Driven[g.Server].Resolved, g.Foreign
	}
	for _, h := range c.halts {
		if n.Kind == GoalHalted && h.leaf == n.Node && h.cause != executive.NoNode {
			n.Cause, n.Text = h.cause, c.tree.Nodes[h.cause].Name
			n.Truth = c.inputs.Conditions[c.tree.Leaves[h.cause].Condition.index].Shown
		}
	}
	return n
}
