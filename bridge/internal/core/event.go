package core

import (
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// EventKind says what happened, and so which fields of an Event count.
// Recordings store these numbers, so new kinds go at the end.
type EventKind uint8

const (
	// Sample is a Message on the topic Endpoint. Without one, Text says why it could not be read.
	Sample EventKind = iota + 1
	// Publishers is the Count of a topic's usable publishers, and in Text what is wrong with the others.
	Publishers
	// ActionReady says by Flag whether an action's server can be reached.
	ActionReady
	// ActionServerChanged says that a server of an action came or went.
	ActionServerChanged
	// GoalRegistered answers RegisterGoal.
	GoalRegistered
	// GoalResponse says by Flag whether Goal was accepted.
	GoalResponse
	// GoalFeedback is a Message of feedback for Goal.
	GoalFeedback
	// GoalStatus is Goal's Status, from the server's list.
	GoalStatus
	// GoalResult is Goal's Status and result Message.
	GoalResult
	// CancelReply is the Code for a cancel of Goal, and by Flag whether the goal was listed.
	CancelReply
	// ServiceReady says by Flag whether a service can be reached.
	ServiceReady
	// ServiceReply is the response Message for Call.
	ServiceReply
	// ForceCondition sets the conditions named Text to Truth if Flag, and else returns them to their topic.
	ForceCondition
	// Start runs the tree with the ID Text from fresh state, with Blackboard over the mission's.
	Start
	// Pause cancels the goals, and freezes the tree and its time.
	Pause
	// Resume ends a pause.
	Resume
	// Stop halts the tree for the reason Text, as a fault if Flag.
	Stop
	// SetEntries writes Blackboard to the running tree, and wakes it.
	SetEntries
)

// Event is one input.
type Event struct {
	Kind       EventKind
	Endpoint   int
	Goal       goals.ID
	Call       uint64
	Message    *msgs.Message
	Status     goals.Status
	Code       goals.CancelCode
	Flag       bool
	Count      int
	Truth      Truth
	Text       string
	Blackboard map[string]executive.Value
}

// EffectKind is something that a driver must do. Recordings store these numbers too.
type EffectKind uint8

// The effects. Those for goals are goals.EffectKind, in its order.
const (
	CancelGoal EffectKind = iota
	AskResult
	RegisterGoal
	SendGoal
	ForgetGoal
	CallService
	Publish
)

// Effect is one thing to do.
type Effect struct {
	Kind     EffectKind
	Endpoint int
	// Node is the leaf that it is for. After a new Start, that may be a leaf of an earlier tree.
	Node executive.NodeID
	Goal goals.ID
	// Exclusive is set for a goal that claims a resource.
	Exclusive bool
	Call      uint64
	// Message is the goal, the request or the message to publish.
	Message *msgs.Message
}

// Output is what a Step gives. It is valid until the core is next used.
type Output struct {
	// Effects are to be done in order. Cancels come first.
	Effects []Effect
	Notices []Notice
	// Ticked says that the tree was ticked, with the root's Status.
	Ticked bool
	Status executive.Status
}

// Apply takes one event. Only Start and SetEntries can fail.
func (c *Core) Apply(clock Clock, e Event) error {
	c.advance(clock)
	switch e.Kind {
	case Sample:
		c.receive(e.Endpoint, e.Message, e.Text)
	case Publishers:
		c.countPublishers(e.Endpoint, e.Count, e.Text)
	case ActionReady:
		c.Tracker.ServerReady(e.Endpoint, e.Flag)
	case ActionServerChanged:
		c.Tracker.ServerChanged(e.Endpoint)
	case GoalRegistered:
		c.Tracker.Registered(e.Endpoint, e.Goal)
	case GoalResponse:
		c.Tracker.Response(e.Endpoint, e.Goal, e.Flag)
	case GoalFeedback:
		c.Tracker.Feedback(e.Endpoint, e.Goal, e.Message)
	case GoalStatus:
		c.Tracker.Status(e.Endpoint, e.Goal, e.Status)
	case GoalResult:
		c.Tracker.Result(e.Endpoint, e.Goal, e.Status, e.Message)
	case CancelReply:
		c.Tracker.CancelReply(e.Endpoint, e.Goal, e.Code, e.Flag)
	case ServiceReady:
		c.serviceReady(e.Endpoint, e.Flag)
	case ServiceReply:
		c.reply(e.Endpoint, e.Call, e.Message)
	case ForceCondition:
		c.force(e.Text, e.Truth, e.Flag)
	case Start:
		return c.start(e.Text, e.Blackboard)
	case Pause:
		c.pause()
	case Resume:
		c.resume()
	case Stop:
		phase := Stopped
		if e.Flag {
			phase = Faulted
		}
		c.end(phase, e.Text)
	case SetEntries:
		if c.Phase.Live() {
			c.Woken = true
			return setEntries(c.Machine, e.Blackboard)
		}
	}
	return nil
}
