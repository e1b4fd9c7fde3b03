package core

import (
	"cmp"
	"slices"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/task"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// ServiceSpec says what a leaf calls.
type ServiceSpec struct {
	Name                        string
	Type                        *msgs.Service
	ServerTimeout, ReplyTimeout time.Duration
	// Task, if set, answers in place of a server on the graph. Only the live driver runs it, off the tick.
	Task task.Func
}

// Service is a leaf's handle on a service. The leaf has at most one call.
type Service struct {
	ServiceSpec
	// Steps is set if Run with them is all that the leaf does.
	Steps    *Steps
	endpoint int
	naming   *Naming
}

// Service gives a leaf its handle.
func (l *Linker) Service(b *executive.Builder, spec ServiceSpec) *Service {
	endpoint := Endpoint[msgs.Service]{Name: spec.Name, TypeName: spec.Type.Name, Type: spec.Type, IsTask: spec.Task != nil}
	s := &Service{ServiceSpec: spec}
	if endpoint.IsTask {
		s.endpoint = link(l, &l.tree.Services, endpoint)
	} else {
		s.endpoint, s.naming = linkNamed(l, b, &l.tree.Services, endpoint)
	}
	l.attach(b, ServiceLeaf, func(leaf *Leaf) { leaf.Service = s })
	return s
}

// Send queues a call, and forgets any earlier one. A timeout above zero replaces ReplyTimeout.
func (s *Service) Send(c *executive.Context, request *msgs.Message, timeout time.Duration) {
	s.Forget(c)
	core, index := coreOf(c), s.endpoint
	if s.naming != nil {
		index, _ = destination(c, &core.endpoints.Services, index, s.naming)
	}
	core.reads.noteRequest(c)
	core.calls.Open = append(core.calls.Open, Call{
		Node: c.Node(), Service: index, Request: request,
		ReplyTimeout: cmp.Or(timeout, s.ReplyTimeout), Deadline: core.clock.Steady + s.ServerTimeout,
	})
}

// Poll tells how the leaf's call is doing.
func (s *Service) Poll(c *executive.Context) Progress {
	calls, reads := &coreOf(c).calls, &coreOf(c).reads
	i := calls.find(c.Node())
	if i < 0 {
		return Progress{}
	}
	call := calls.Open[i]
	if call.Done {
		calls.Open, reads.unrepeatable = slices.Delete(calls.Open, i, i+1), true
	}
	return Progress{Running: !call.Done, Done: call.Done, Reason: call.Reason, Answer: call.Response}
}

// Forget drops the leaf's call. It cannot undo one that was sent.
func (s *Service) Forget(c *executive.Context) {
	core := coreOf(c)
	i := core.calls.find(c.Node())
	if i < 0 {
		return
	}
	if call := &core.calls.Open[i]; call.ID != 0 && !call.Done {
		call.notify(core, Notice{Kind: CallHalted})
	}
	core.calls.Open = slices.Delete(core.calls.Open, i, i+1)
}

// Run is the tick of a leaf that makes a call and is RUNNING until the reply.
func (s *Service) Run(c *executive.Context, steps *Steps) executive.Status { return steps.run(c, s) }
