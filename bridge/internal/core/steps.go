package core

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// ReasonKey is where a failing leaf says why.
const ReasonKey = "failure_reason"

// Reasons for failure beyond the tracker's.
const (
	// Unsuccessful is a result or response that success_when does not accept.
	Unsuccessful goals.Reason = "unsuccessful"
	// NoReply is a service call that was not answered in time.
	NoReply goals.Reason = "no_reply"
	// TaskFailed is a task that returned an error.
	TaskFailed goals.Reason = "task_failed"
	// NoPose is a Nav2 node that needed a pose from TF.
	NoPose goals.Reason = "no_pose"
)

// Progress is how a leaf's goal or call stands. With neither Running nor Done, the leaf has none.
type Progress struct {
	// Done is given once.
	Running, Done bool
	// Reason is empty for a goal that succeeded, and for a call that was answered.
	Reason goals.Reason
	// Feedback is what has not been given before. Answer is the result or the response, if one came.
	Feedback, Answer *msgs.Message
}

// Steps are all that differs between leaves that send one goal or call, and
// wait for its end. The verifier runs the same tick with steps of its own.
type Steps struct {
	// Message makes the goal or the request. The other functions may be nil.
	Message func(*executive.Context) *msgs.Message
	// Timeout gives the wait for the server's answer, in place of the handle's.
	Timeout func(*executive.Context) time.Duration
	// Changed tells whether to replace a running goal.
	Changed  func(*executive.Context) bool
	Feedback func(*executive.Context, *msgs.Message)
	// Done comes before SuccessWhen, which judges an answer that would be SUCCESS.
	Done        func(*executive.Context, Progress)
	SuccessWhen func(*executive.Context, *msgs.Message) bool
	// Halted follows a halt of the leaf.
	Halted func(*executive.Context)
	// Reason is the entry where the leaf says why it failed.
	Reason executive.Key
}

// Halt is the halt of a leaf that runs these steps. Leaf.End does the cancelling.
func (s *Steps) Halt(c *executive.Context, _ *executive.NoState) {
	if s.Halted != nil {
		s.Halted(c)
	}
}

// client is an Action or a Service.
type client interface {
	Send(c *executive.Context, message *msgs.Message, timeout time.Duration)
	Poll(c *executive.Context) Progress
}

func (s *Steps) run(c *executive.Context, server client) executive.Status {
	progress := server.Poll(c)
	if progress.Feedback != nil && s.Feedback != nil {
		s.Feedback(c, progress.Feedback)
	}
	if progress.Done {
		return s.finish(c, progress)
	}
	// A running leaf also has nothing under way after a pause.
	if !progress.Running || s.Changed != nil && s.Changed(c) {
		message, timeout := s.Message(c), time.Duration(0)
		if s.Timeout != nil {
			timeout = s.Timeout(c)
		}
		server.Send(c, message, timeout)
	}
	return executive.Running
}

func (s *Steps) finish(c *executive.Context, progress Progress) executive.Status {
	if s.Done != nil {
		s.Done(c, progress)
	}
	reason := progress.Reason
	if reason == "" && s.SuccessWhen != nil && !s.SuccessWhen(c, progress.Answer) {
		reason = Unsuccessful
		coreOf(c).notify(Notice{Kind: LeafFailed, Node: c.Node(), Reason: reason, Message: progress.Answer})
	}
	if reason == "" {
		return executive.Success
	}
	s.Reason.Set(c, executive.String(string(reason)))
	return executive.Failure
}
