package core

import (
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/msgs"
)

// Event is one input. Topics, actions and services are numbered as in Endpoints.
// The tags of its fields are their names in docs/formats.md.
type Event interface{ apply(*Core) error }

// Sample is a message on a topic.
type Sample struct {
	Topic int `json:"topic"`
	// Message is nil if the sample could not be read, and Problem then says why.
	Message *msgs.Message `json:"message"`
	Problem string        `json:"problem"`
	// Publisher numbers the sender among the topic's publishers. Zero is one that is not known.
	Publisher uint64 `json:"publisher"`
	// Sent is the sender's wall clock, and Arrived this machine's, since the epoch. Each is zero if not known.
	Sent    time.Duration `json:"sent"`
	Arrived time.Duration `json:"arrived"`
	// Age is how long ago it reached this machine.
	Age time.Duration `json:"age"`
}

// Publishers counts a topic's usable publishers. Problem says what is wrong with the others.
type Publishers struct {
	Topic   int    `json:"topic"`
	Count   int    `json:"count"`
	Problem string `json:"problem"`
}

// ForceCondition sets the conditions of a name or an ID to a truth, whatever their topic says.
type ForceCondition struct {
	Name  string `json:"name"`
	Truth Truth  `json:"truth"`
}

// ReleaseCondition returns forced conditions to their topic.
type ReleaseCondition struct {
	Name string `json:"name"`
}

// ActionReady says whether an action's server can be reached.
type ActionReady struct {
	Action int  `json:"action"`
	Ready  bool `json:"ready"`
}

// ActionServerChanged says that a server of an action came or went.
type ActionServerChanged struct {
	Action int `json:"action"`
}

// GoalRef names the goal that an event is about.
type GoalRef struct {
	Action int      `json:"action"`
	Goal   goals.ID `json:"goal"`
}

// Ref gives the goal of any event that is about one.
func (r GoalRef) Ref() GoalRef { return r }

// GoalRegistered answers RegisterGoal.
type GoalRegistered struct {
	GoalRef
}

// GoalResponse says whether the server accepted a goal.
type GoalResponse struct {
	GoalRef
	Accepted bool `json:"accepted"`
}

// GoalFeedback is a message of progress.
type GoalFeedback struct {
	GoalRef
	Feedback *msgs.Message `json:"feedback"`
}

// GoalStatus is a goal's status, from its server's list.
type GoalStatus struct {
	GoalRef
	Status goals.Status `json:"status"`
}

// GoalResult answers AskResult.
type GoalResult struct {
	GoalRef
	Status goals.Status  `json:"status"`
	Result *msgs.Message `json:"result"`
}

// CancelReply answers CancelGoal. Listed is set if the reply names the goal as being cancelled.
type CancelReply struct {
	GoalRef
	Code   goals.CancelCode `json:"code"`
	Listed bool             `json:"listed"`
}

// ServiceReady says whether a service can be reached.
type ServiceReady struct {
	Service int  `json:"service"`
	Ready   bool `json:"ready"`
}

// ServiceReply answers CallService.
type ServiceReply struct {
	Service int    `json:"service"`
	Call    uint64 `json:"call"`
	// Response is nil if a task failed, and Problem then says why.
	Response *msgs.Message `json:"response"`
	Problem  string        `json:"problem"`
}

// Start runs a tree from fresh state, with Blackboard over the mission's entries.
type Start struct {
	Tree       *Tree                      `json:"tree"`
	Blackboard map[string]executive.Value `json:"blackboard"`
}

// Pause cancels the goals, and freezes the tree and its time.
type Pause struct{}

// Resume ends a pause.
type Resume struct{}

// Stop halts the tree. With Fault, the mission ends as faulted.
type Stop struct {
	Reason string `json:"reason"`
	Fault  bool   `json:"fault"`
}

// SetEntries writes to the running tree's blackboard, and wakes the tree.
type SetEntries struct {
	Blackboard map[string]executive.Value `json:"blackboard"`
}

func (e Sample) apply(c *Core) error {
	c.inputs.receive(e)
	return nil
}

func (e Publishers) apply(c *Core) error {
	c.inputs.countPublishers(e.Topic, e.Count, e.Problem)
	return nil
}

func (e ForceCondition) apply(c *Core) error {
	c.inputs.force(e.Name, e.Truth, true)
	return nil
}

func (e ReleaseCondition) apply(c *Core) error {
	c.inputs.force(e.Name, Unknown, false)
	return nil
}

func (e ActionReady) apply(c *Core) error {
	c.tracker.ServerReady(e.Action, e.Ready)
	return nil
}

func (e ActionServerChanged) apply(c *Core) error {
	c.tracker.ServerChanged(e.Action)
	return nil
}

func (e GoalRegistered) apply(c *Core) error {
	c.tracker.Registered(e.Action, e.Goal)
	return nil
}

func (e GoalResponse) apply(c *Core) error {
	c.tracker.Response(e.Action, e.Goal, e.Accepted)
	return nil
}

func (e GoalFeedback) apply(c *Core) error {
	c.tracker.Feedback(e.Action, e.Goal, e.Feedback)
	return nil
}

func (e GoalStatus) apply(c *Core) error {
	c.tracker.Status(e.Action, e.Goal, e.Status)
	return nil
}

func (e GoalResult) apply(c *Core) error {
	c.tracker.Result(e.Action, e.Goal, e.Status, e.Result)
	return nil
}

func (e CancelReply) apply(c *Core) error {
	c.tracker.CancelReply(e.Action, e.Goal, e.Code, e.Listed)
	return nil
}
