package core

import (
	"fmt"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
)

// Severity ranks a notice.
type Severity uint8

// The severities.
const (
	Detail Severity = iota
	Info
	Warning
	Error
)

// Severity says how much an operator should care.
func (n Notice) Severity() Severity {
	if n.OfStream && n.Kind == GoalStopped {
		return Detail
	}
	switch n.Kind {
	case GoalAccepted, GoalReplaced, CallAnswered, CallHalted, LockOpened, LockShut:
		return Detail
	case LeafFailed, CancelRefused, GoalWatched, GoalWrittenOff, LongUnknown, TimeJumpedBack, PublishersDisagree,
		MessageInDoubt:
		return Warning
	case SampleDropped:
		return Warning
	case StopUnconfirmed, GoalResurfaced, InvariantBroken:
		return Error
	case MissionEnded:
		if n.Phase == Failed || n.Phase == Faulted {
			return Error
		}
	}
	return Info
}

// String tells the notice in one line.
func (n Notice) String() string {
	if text, differs := n.describeStream(); differs {
		return text
	}
	goal := fmt.Sprintf("%s: goal %d", n.Leaf, n.Goal)
	switch n.Kind {
	case GoalSent:
		return fmt.Sprintf("%s sent to %s", goal, n.Endpoint)
	case GoalAccepted:
		return goal + " accepted"
	case GoalSucceeded:
		return goal + " succeeded"
	case LeafFailed:
		return fmt.Sprintf("%s failed (%s): %s", n.Leaf, n.Reason, n.explanation())
	case GoalReplaced:
		return goal + " gave way to the next"
	case GoalHalted:
		if n.Cause != executive.NoNode {
			return fmt.Sprintf("%s halted, as %s is %v: cancelling goal %d", n.Leaf, n.Text, n.Truth, n.Goal)
		}
		return fmt.Sprintf("%s halted: cancelling goal %d", n.Leaf, n.Goal)
	case CancelRefused:
		return fmt.Sprintf("%s: %s refused to cancel goal %d; asking again (an rclpy server refuses unless it has a cancel_callback)", n.Leaf, n.Endpoint, n.Goal)
	case GoalStopped:
		status := n.Status.String()
		if !n.Status.Final() {
			status = "rejected"
		}
		return fmt.Sprintf("%s stopped (%s), %v after its cancel", goal, status, rounded(n.Took))
	case StopUnconfirmed:
		what := "it"
		if n.Text != "" {
			what = "the goal that it drove"
		}
		return fmt.Sprintf("%s is unconfirmed: %s has not stopped %s after %v, and the robot may still be moving; "+
			"the cancel is being repeated", goal, n.Endpoint, what, rounded(n.Took))
	case GoalWrittenOff:
		return goal + " is written off, and holds its resource no longer"
	case DrivenHalted:
		return fmt.Sprintf("%s: also cancelling %s on %s", goal, n.Text, n.Endpoint)
	case GoalWatched:
		return fmt.Sprintf("%s counts as ended, since %s; it is cancelled if it shows up", goal, n.explanation())
	case GoalResurfaced:
		return fmt.Sprintf("%s is active at %s after all: cancelling it", goal, n.Endpoint)
	case ConditionRead:
		if n.Truth == Unknown {
			return fmt.Sprintf("%s is unknown: %s on %s", n.Leaf, n.Text, n.Endpoint)
		}
		if grounds := n.Grounds.String(); grounds != "" {
			return fmt.Sprintf("%s is %v: %s", n.Leaf, n.Truth, grounds)
		}
		return fmt.Sprintf("%s is %v", n.Leaf, n.Truth)
	case LongUnknown:
		return fmt.Sprintf("%s has been unknown for %v: %s; check the topic %s", n.Leaf, n.Took.Round(time.Second), n.Text, n.Endpoint)
	case PublishersDisagree:
		return fmt.Sprintf("the publishers of %s disagree: %s is %s", n.Endpoint, n.Leaf, n.Text)
	case Waiting:
		return n.describeWait()
	case Queued, Taken, SampleDropped:
		return n.describeQueue()
	case CallSent:
		return fmt.Sprintf("%s: called %s", n.Leaf, n.Endpoint)
	case CallAnswered:
		return fmt.Sprintf("%s: %s answered %v", n.Leaf, n.Endpoint, n.Message)
	case CallHalted:
		return fmt.Sprintf("%s halted: its call to %s is forgotten", n.Leaf, n.Endpoint)
	case Published:
		return fmt.Sprintf("%s: published %v on %s", n.Leaf, n.Message, n.Endpoint)
	case InvariantBroken:
		return "invariant broken: " + n.Text
	case LockOpened:
		return "the lock of " + n.Text + " opens"
	case LockShut:
		return "the lock of " + n.Text + " shuts"
	case TimeJumpedBack:
		return fmt.Sprintf("ROS time jumped back by %v: conditions are unknown until their next sample", rounded(n.Took))
	case MissionStarted:
		return "mission started: " + n.Text
	case MissionRestarted:
		return "mission restored after a restart: " + n.Text
	case MessageInDoubt:
		return fmt.Sprintf("%s: its message on %s may not have left before the restart, and is not repeated",
			n.Leaf, n.Endpoint)
	case GuardAwaited:
		return fmt.Sprintf("waiting up to %v to hear %s on %s, before the mission resumes",
			GuardWait, n.Leaf, n.Endpoint)
	case EntriesSet:
		return "set from outside: " + n.Text
	case MissionPaused:
		return "mission paused"
	case MissionResumed:
		return "mission resumed"
	}
	if n.Text == "" {
		return fmt.Sprintf("mission ended: %v", n.Phase)
	}
	return fmt.Sprintf("mission ended: %v: %s", n.Phase, n.Text)
}

const writeOffAdvice = "if that goal moves nothing, call the service ~/write_off"

// explanation gives a reason's cause, and what to do about it.
func (n Notice) explanation() string {
	server := n.Endpoint
	switch n.Reason {
	case goals.Rejected:
		return server + " rejected the goal; see that server's log"
	case goals.Aborted:
		return server + " aborted the goal; see that server's log"
	case goals.Canceled:
		return "another client cancelled the goal at " + server
	case goals.Unknown:
		return server + " does not know the goal"
	case goals.ServerLost:
		return "server lost: " + server + " went away or restarted"
	case goals.NoServer:
		return "no server for " + server + " appeared within server_timeout; check its name, type and ROS_DOMAIN_ID"
	case goals.AcceptTimeout:
		return server + " did not answer the goal within accept_timeout; it may be frozen or overloaded"
	case goals.ResultLost:
		return server + " reported success, but its result never came"
	case goals.Busy:
		return "another running leaf holds its resource; give the two different resources, or do not run them together"
	case goals.StopTimeout:
		return "a halted goal on its resource has not ended within cancel_timeout; " + writeOffAdvice
	case goals.Parked:
		return server + " has parked it: it took the cancel, but never gave feedback"
	case goals.Unguarded:
		return "the guardian could not take charge of the goal, or an earlier run's goal is still active; " +
			"see the log above, and " + writeOffAdvice
	case NoReply:
		return server + " did not answer within reply_timeout"
	case InDoubt:
		return "it was under way at the restart, so " + server + " may or may not have done it"
	case TaskFailed:
		return n.Text
	case NoPose:
		return n.Text + "; check /tf and pose_max_age"
	}
	return fmt.Sprintf("success_when is false for %v", n.Message)
}

func rounded(d time.Duration) time.Duration {
	if d < 10*time.Millisecond {
		return d.Round(100 * time.Microsecond)
	}
	return d.Round(time.Millisecond)
}
