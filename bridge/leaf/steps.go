package leaf

import (
	"fmt"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Progress is how a leaf's goal or call stands. With neither Running
// nor Done the leaf has none, as at its start and after a pause.
type Progress struct {
	// Done is given once.
	Running, Done bool
	// Reason is a word of failure_reason, such as aborted. It is
	// empty for a goal that succeeded, and for a call that was answered.
	Reason string
	// Feedback is the newest that has not been given before. Answer is the result or the response. Either may be nil.
	Feedback, Answer *msgs.Message
}

func progressOf(p core.Progress) Progress {
	return Progress{p.Running, p.Done, string(p.Reason), p.Feedback, p.Answer}
}

// Steps are all that differs between leaves that send one goal or call, and are RUNNING until it ends.
// Such a leaf succeeds only if its goal does or its call is answered, and else writes failure_reason.
type Steps struct {
	// Message makes the goal or the request, at the start and again after a pause. The other functions may be nil.
	Message func(*executive.Context) *msgs.Message
	// Timeout gives the wait for the server to accept the goal or to answer the call, in place of the options'.
	Timeout func(*executive.Context) time.Duration
	// Changed is asked on each later tick. True replaces the goal with a new Message, and sends no cancel.
	Changed  func(*executive.Context) bool
	Feedback func(*executive.Context, *msgs.Message)
	// Done is told of the end, and then SuccessWhen may turn a SUCCESS into a FAILURE.
	Done        func(*executive.Context, Progress)
	SuccessWhen func(c *executive.Context, answer *msgs.Message) bool
	// Halted is told of a halt. The goal is cancelled whatever it does.
	Halted func(*executive.Context)
}

func (s Steps) bind(b *executive.Builder, sends *msgs.Type) *core.Steps {
	if s.Message == nil {
		b.Errorf("set Steps.Message", "%s has nothing to send", b.ID())
	}
	steps := &core.Steps{
		Message: func(c *executive.Context) *msgs.Message { return checked(c, s.Message(c), sends) },
		Timeout: s.Timeout, Changed: s.Changed, Feedback: s.Feedback,
		SuccessWhen: s.SuccessWhen, Halted: s.Halted, Reason: reasonKey(b),
	}
	if s.Done != nil {
		steps.Done = func(c *executive.Context, p core.Progress) { s.Done(c, progressOf(p)) }
	}
	return steps
}

// reasonKey is the entry failure_reason, or the one that an attribute of that name gives.
func reasonKey(b *executive.Builder) executive.Key {
	if _, given := b.Attribute(core.ReasonKey); !given {
		return b.Entry(core.ReasonKey)
	}
	key := b.Key(core.ReasonKey)
	if text, isLiteral := key.Literal(); isLiteral {
		b.Errorf(fmt.Sprintf(`write %s="{%s}"`, core.ReasonKey, text),
			"%s is an output of %s, and cannot be a literal", core.ReasonKey, b.ID())
	}
	return key
}

type stateless = executive.Behavior[executive.NoState]

// unusable stands for a leaf whose load error has been reported.
func unusable() stateless {
	return stateless{Tick: func(*executive.Context, *executive.NoState) executive.Status { return executive.Failure }}
}
