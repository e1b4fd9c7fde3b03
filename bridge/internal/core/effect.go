package core

import (
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// EffectKind is something that a driver must do. Recordings store these numbers, so new kinds go at the end.
type EffectKind uint8

// The effects.
const (
	CancelGoal EffectKind = iota
	AskResult
	RegisterGoal
	SendGoal
	ForgetGoal
	CallService
	Publish
	// CancelDriven cancels the goal Foreign at a driven action.
	CancelDriven
	// A stream is registered with its stop. StartStream is its first message, and PublishStream each later one.
	RegisterStream
	StartStream
	PublishStream
	StopStream
	ForgetStream
	OpenLock
	ShutLock
)

// Acts tells the effects that begin something in the world.
func (k EffectKind) Acts() bool {
	return k == SendGoal || k == StartStream || k == CallService || k == Publish
}

// Effect is one thing to do.
type Effect struct {
	Kind     EffectKind
	Endpoint int
	// Node is the leaf that it is for. After a new Start, that may be a leaf of an earlier tree.
	Node executive.NodeID
	Goal goals.ID
	// Exclusive is set for a goal or stream that claims a resource.
	Exclusive bool
	Call      uint64
	// Message is the goal, the request or the message to publish.
	Message *msgs.Message
	// Foreign is the ID of another client's goal, as DrivenGoals gave it.
	Foreign string
}

// Output is what a Step gives. It is valid until the core is next used.
type Output struct {
	// Effects are to be done in order. Cancels and stops come first.
	Effects []Effect
	Notices []Notice
	// Ticked says that the tree was ticked, with the root's Status.
	Ticked bool
	Status executive.Status
}

// EveryTickTap is a Tap for whose sake a driver sleeps through no tick.
type EveryTickTap interface {
	Tap
	NeedsEveryTick()
}

// Tap sees all that goes in and out of a core. Its driver calls it on the tick's goroutine, so it must not wait.
type Tap interface {
	// Started comes before the first event.
	Started(View)
	// Applied follows each event that the core has taken.
	Applied(Clock, Event)
	// Stepped follows each Step.
	Stepped(Clock, *Output)
}
