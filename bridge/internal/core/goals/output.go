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
)

// Effect is one thing to do.
type Effect struct {
	Kind EffectKind
	Goal ID
	Request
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
	NoticeHalted
	NoticeRefused
	NoticeStopped
	NoticeUnconfirmed
	// NoticeWatched is a halted goal given up as ended, for Reason.
	NoticeWatched
	// NoticeResurfaced is a watched goal that turned out to be active.
	NoticeResurfaced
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
}

// Output collects what Flush gives out. Cancels come first among the effects.
type Output struct {
	Effects []Effect
	Notices []Notice
}

// Outcome is how a leaf's goal ended, kept until the leaf reads it.
type Outcome struct {
	Owner  Owner
	Action int
	// Reason is empty for SUCCEEDED, and only then.
	Reason   Reason
	Feedback *msgs.Message
	// Result is nil where the server gave none.
	Result *msgs.Message
}

func (g *Goal) effect(kind EffectKind) Effect {
	return Effect{Kind: kind, Goal: g.ID, Request: g.Request}
}

func (t *Tracker) notice(kind NoticeKind, g *Goal, reason Reason) {
	n := Notice{Kind: kind, Goal: g.ID, Request: g.Request, Reason: reason, Status: g.Status}
	if g.Claim == Halted {
		n.Took = t.Now - g.HaltedAt
	}
	t.notices = append(t.notices, n)
}
