// Package goals owns every action goal, from before it is sent until it is
// known to have ended. It is a pure state machine: answers and the steady
// clock come in, effects and notices go out.
package goals

import (
	"time"

	"github.com/espalier-bt/espalier/msgs"
)

// ID numbers a goal, from 1. No number is used twice.
type ID uint64

// Owner is the leaf that a goal is for.
type Owner int

// NoResource is the resource of a goal that never waits for another.
const NoResource = -1

// Never is the time of something that is not due.
const Never = time.Duration(1<<63 - 1)

// Status is a goal's state at its server, numbered as in action_msgs.
type Status int8

// The states of action_msgs/msg/GoalStatus.
const (
	StatusUnknown Status = iota
	StatusAccepted
	StatusExecuting
	StatusCanceling
	StatusSucceeded
	StatusCanceled
	StatusAborted
)

// Final tells whether the status proves that the goal has ended.
func (s Status) Final() bool { return s >= StatusSucceeded && s <= StatusAborted }

func (s Status) String() string {
	if s < StatusUnknown || s > StatusAborted {
		s = StatusUnknown
	}
	return [...]string{"UNKNOWN", "ACCEPTED", "EXECUTING", "CANCELING", "SUCCEEDED", "CANCELED", "ABORTED"}[s]
}

// CancelCode is a server's answer to a cancel, numbered as in action_msgs.
type CancelCode int8

// The return codes of action_msgs/srv/CancelGoal.
const (
	CancelNoError CancelCode = iota
	CancelRejected
	CancelUnknownGoal
	CancelTerminated
)

// Reason says why a leaf failed. Scripts read these words, so they never change.
type Reason string

// The reasons that the tracker gives.
const (
	Rejected      Reason = "rejected"
	Aborted       Reason = "aborted"
	Canceled      Reason = "canceled"
	Unknown       Reason = "unknown"
	ServerLost    Reason = "server_lost"
	NoServer      Reason = "no_server"
	AcceptTimeout Reason = "accept_timeout"
	ResultLost    Reason = "result_lost"
	Busy          Reason = "busy"
	StopTimeout   Reason = "stop_timeout"
	Unguarded     Reason = "unguarded"
)

// Timeouts bound the waits of one goal, on the steady clock.
type Timeouts struct {
	// Server bounds the wait for the server to appear, and for the guardian.
	Server time.Duration
	// Accept bounds the wait for the goal response, and for a result that is due.
	Accept time.Duration
	// Cancel bounds the wait for a halted goal to end.
	Cancel time.Duration
}

// Request is a goal that a leaf wants.
type Request struct {
	Owner Owner
	// Name is the leaf's, for notices, which may come after its tree has gone.
	Name     string
	Action   int
	Resource int
	Timeouts Timeouts
	Message  *msgs.Message
}

// Phase is how far a goal has come.
type Phase uint8

const (
	// Queued waits for its server and its resource.
	Queued Phase = iota
	// Registering waits until the guardian and the journal know of it.
	Registering
	// Registered is sent at the end of the next tick.
	Registered
	// Sent is on the wire, and its server has not acknowledged it.
	Sent
	// Active is known to its server.
	Active
	// Watched has probably ended, but nothing proves it: its server went, or
	// never heard of it. It holds no resource, and is cancelled if it shows up.
	Watched
	// Ended has ended for certain, and waits for its result or for its leaf.
	Ended
)

// Claim is what a goal's leaf wants of it.
type Claim uint8

const (
	// Wanted is its leaf's current goal.
	Wanted Claim = iota
	// Replaced is left for the server to drop in favour of its leaf's next goal.
	Replaced
	// Halted must stop.
	Halted
)

// Goal is all that is known of one goal. It is plain data; times are steady.
type Goal struct {
	Request
	ID ID
	// Run is the first goal of the leaf's run. Goals of one run share their resource.
	Run   ID
	Phase Phase
	Claim Claim
	// Since is when the current wait began: for a turn, a response or a result.
	Since time.Duration

	Status   Status
	Feedback *msgs.Message
	Result   *msgs.Message
	// ServerChanged is set once a server came or went while the goal was out.
	ServerChanged bool
	Ask           Retry

	// HaltedAt is the time of the halt, and once Cancelled that of its first cancel.
	HaltedAt  time.Duration
	Cancelled bool
	Cancel    Retry
	// Refused and Unconfirmed keep each problem to one notice.
	Refused, Unconfirmed bool
	// The server has called the goal unknown from DeniedSince to DeniedAt, without a long silence.
	Denied                bool
	DeniedSince, DeniedAt time.Duration
}

// Out tells whether the goal may be moving the robot, and so holds its resource.
func (g *Goal) Out() bool { return g.Phase == Sent || g.Phase == Active }

func (g *Goal) unsent() bool { return g.Phase < Sent }

// Retry repeats a request with a growing gap. The zero value is off.
type Retry struct {
	At, Gap time.Duration
}

func retryFrom(at, gap time.Duration) Retry { return Retry{At: at, Gap: gap} }

func (r Retry) due() time.Duration {
	if r.Gap == 0 {
		return Never
	}
	return r.At
}

// fire reports whether a request is due, and if so sets the next.
func (r *Retry) fire(now, longestGap time.Duration) bool {
	if now < r.due() {
		return false
	}
	r.Gap = min(r.Gap, longestGap)
	r.At, r.Gap = now+r.Gap, 2*r.Gap
	return true
}
