package goals

import (
	"time"

	"github.com/espalier-bt/espalier/msgs"
)

// EffectKind is something that the driver must do for a goal.
type EffectKind uint8

const (
	// Cancel asks the server to stop the goal.
	Cancel EffectKind = iota
	// AskResult asks the server for the goal's result.
	AskResult
	// Register tells the guardian and the journal; the driver then calls Tracker.Registered.
	Register
	// Send sends the goal. It comes at most once for each goal.
	Send
	// Forget says that the goal needs no more care.
	Forget
	// CancelDriven asks the driven server Action to stop the goal Foreign.
	CancelDriven
	// PublishStream publishes Message, and StopStream publishes Stream.Stop, on the topic Action.
	PublishStream
	StopStream
	// PublishLock publishes the lock Action: false if it is Open, and else true.
	PublishLock
)

// Urgent tells the effects that stop the robot, which come first.
func (k EffectKind) Urgent() bool { return k == Cancel || k == CancelDriven || k == StopStream }

// Effect is one thing to do.
type Effect struct {
	Kind EffectKind
	Goal ID
	Request
	Foreign string
	// Changed tells a lock's new value from a repeat.
	Open, Changed bool
}

// NoticeKind is a step in a goal's life that people care about.
type NoticeKind uint8

// The steps of a goal's life.
const (
	NoticeSent NoticeKind = iota
	NoticeAccepted
	NoticeSucceeded
	NoticeFailed
	NoticeReplaced
	// NoticeHalted has a Reason unless the tree or the mission asked for the halt.
	NoticeHalted
	NoticeRefused
	NoticeStopped
	NoticeUnconfirmed
	// NoticeWatched is a halted goal given up as ended, for Reason.
	NoticeWatched
	// NoticeResurfaced is a watched goal that turned out to be active.
	NoticeResurfaced
	// NoticeWrittenOff is a halted goal that the operator has declared ended.
	NoticeWrittenOff
	// NoticeDriven is the first cancel of a goal that was sent on from this halted one.
	NoticeDriven
)

// Notice reports one step.
type Notice struct {
	Kind NoticeKind
	Goal ID
	Request
	Reason Reason
	Status Status
	// Took is the time since the halt.
	Took time.Duration
	// Foreign is set if the notice is about that goal at the driven server Server.
	Server  int
	Foreign string
}

// Output collects what Flush gives out. Urgent effects come first.
type Output struct {
	Effects []Effect
	Notices []Notice
}

// Outcome is how a leaf's goal ended, kept until the leaf reads it.
type Outcome struct {
	Owner  Owner `json:"owner"`
	Action int   `json:"action"`
	// Reason is empty for SUCCEEDED, and only then.
	Reason   Reason        `json:"reason"`
	Feedback *msgs.Message `json:"feedback"`
	// Result is nil where the server gave none.
	Result *msgs.Message `json:"result"`
}

func (g *Goal) effect(kind EffectKind) Effect {
	return Effect{Kind: kind, Goal: g.ID, Request: g.Request}
}

// notice gives the new notice, which may be added to until the next.
func (t *Tracker) notice(kind NoticeKind, g *Goal, reason Reason) *Notice {
	n := Notice{Kind: kind, Goal: g.ID, Request: g.Request, Reason: reason, Status: g.Status}
	if g.Claim == Halted {
		n.Took = t.Now - g.HaltedAt
	}
	if kind == NoticeStopped && g.Driven.Stage == Stopped {
		// The wait for latecomers is no time that the robot took to stop.
		n.Took = g.Driven.QuietSince - g.HaltedAt
	}
	t.notices = append(t.notices, n)
	return &t.notices[len(t.notices)-1]
}
