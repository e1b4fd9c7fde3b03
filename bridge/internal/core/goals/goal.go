// Package goals owns every action goal and stream, from before it starts until
// it is known to have ended, and so knows who holds each resource and what its
// lock says. It is a pure state machine: answers and the steady clock come in,
// effects and notices go out.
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

// The reasons that only notices give.
const (
	// Superseded is a goal that is cancelled because its leaf has a newer one.
	Superseded Reason = "superseded"
	// Parked is a goal that its server accepted, and by all signs never started.
	Parked Reason = "parked"
	// WrittenOff is a halted goal that has ended by the operator's word.
	WrittenOff Reason = "written_off"
)

// Timeouts bound the waits of one goal, on the steady clock.
type Timeouts struct {
	// Server bounds the wait for the server to appear, and for the guardian.
	Server time.Duration `json:"server"`
	// Accept bounds the wait for the goal response, and for a result that is due.
	Accept time.Duration `json:"accept"`
	// Cancel bounds the wait for a halted goal to end.
	Cancel time.Duration `json:"cancel"`
}

// Request is a goal that a leaf wants.
type Request struct {
	Owner Owner `json:"owner"`
	// Name is the leaf's, for notices, which may come after its tree has gone.
	Name     string        `json:"name"`
	Action   int           `json:"action"`
	Resource int           `json:"resource"`
	Timeouts Timeouts      `json:"timeouts"`
	Message  *msgs.Message `json:"message"`

	// AlsoCancel names the servers to which this goal's server passes it on.
	AlsoCancel DrivenSet `json:"also_cancel"`
	// Stream is zero for an action's goal. For a stream, Action numbers its topic.
	Stream Stream `json:"stream"`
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
	Request `json:"request"`
	ID      ID `json:"id"`
	// Run is the first goal of the leaf's run. Goals of one run share their resource.
	Run   ID    `json:"run"`
	Phase Phase `json:"phase"`
	Claim Claim `json:"claim"`
	// Since is when the current wait began: for a turn, a response or a result.
	Since time.Duration `json:"since"`

	Status   Status        `json:"status"`
	Feedback *msgs.Message `json:"feedback"`
	Result   *msgs.Message `json:"result"`
	// ServerChanged is set once a server came or went while the goal was out.
	ServerChanged bool  `json:"server_changed"`
	Ask           Retry `json:"ask"`

	// HaltedAt is the time of the halt, and once Cancelled that of its first cancel.
	HaltedAt  time.Duration `json:"halted_at"`
	Cancelled bool          `json:"cancelled"`
	Cancel    Retry         `json:"cancel"`
	// Refused and Unconfirmed keep each problem to one notice.
	Refused     bool `json:"refused"`
	Unconfirmed bool `json:"unconfirmed"`
	// The server has called the goal unknown from DeniedSince to DeniedAt, without a long silence.
	Denied      bool          `json:"denied"`
	DeniedSince time.Duration `json:"denied_since"`
	DeniedAt    time.Duration `json:"denied_at"`

	// Awaited is set on a replaced goal until its server answers it or a later goal of its run.
	Awaited bool `json:"awaited"`
	// Until these times its last cancel, and its last request for the result, count as in the server's queue.
	CancelQueuedUntil time.Duration `json:"cancel_queued_until"`
	AskQueuedUntil    time.Duration `json:"ask_queued_until"`
	// Doubt says why the goal is Watched.
	Doubt Reason `json:"doubt"`
	// OpenUntil is the end of the grace that its resource's lock gives it after a halt.
	OpenUntil time.Duration `json:"open_until"`

	Parking   Parking    `json:"parking"`
	Driven    DrivenWait `json:"driven"`
	Streaming Streaming  `json:"streaming"`
}

// Out tells whether the goal may be moving the robot, and so holds its resource.
func (g *Goal) Out() bool { return g.underWay() || g.Driven.holds() }

// InDoubt tells whether the goal has left, and its leaf has yet to learn how it ends.
func (g *Goal) InDoubt() bool { return g.Claim != Halted && !g.unsent() }

// Overdue tells whether a halted goal has outlasted its cancel_timeout, and still holds its resource.
func (g *Goal) Overdue() bool { return g.Unconfirmed && g.Out() }

// underWay is Out for the goal itself, leaving aside the goals that its server may have sent on.
func (g *Goal) underWay() bool { return g.Phase == Sent || g.Phase == Active }

func (g *Goal) atServer() bool { return g.underWay() && !g.IsStream() }

func (g *Goal) unsent() bool { return g.Phase < Sent }

// Retry repeats a request with a growing gap. The zero value is off.
type Retry struct {
	At  time.Duration `json:"at"`
	Gap time.Duration `json:"gap"`
}

func retryFrom(at, gap time.Duration) Retry { return Retry{At: at, Gap: gap} }

func (r Retry) due() time.Duration {
	if r.Gap == 0 {
		return Never
	}
	return r.At
}

// postpone sets the next request, after one that leaves now.
func (r *Retry) postpone(now, longestGap time.Duration) {
	r.Gap = min(r.Gap, longestGap)
	r.At, r.Gap = now+r.Gap, 2*r.Gap
}

// nextBeat is the first time after now on a grid. Beats that were missed are not made up for.
func nextBeat(due, now, period time.Duration) time.Duration {
	return due + ((now-due)/period+1)*period
}
