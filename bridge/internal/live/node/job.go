package node

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/executive"
)

const (
	askedToStop = "asked to stop"
	// Preempted is the reason of a job that gave way to a newer one.
	Preempted = "pre-empted by a newer goal"
)

// Blackboard holds entries by key.
type Blackboard = map[string]executive.Value

// Job is one run of one tree, from fresh state. Only Compile is required.
type Job struct {
	// Prepare does the slow work on another goroutine, while an earlier job runs on undisturbed.
	Prepare func() error
	// Compile gives the tree and its first entries, once the earlier job has ended.
	// The plan that it is given shares the endpoints that are open.
	Compile func(*plan.Plan) (*plan.Tree, Blackboard, error)
	// Changed follows each change of the status topic while the tree is live.
	Changed func(Status)
	// Ended is called once, when the tree's goals have ended too or the wait for them has.
	Ended func(Outcome)

	// restart is set for a stored mission, which goes on where it was.
	restart     *core.Restart
	prepared    bool
	root        executive.Status
	lastFailure string
	// outcome is set from the tree's end until its goals have ended.
	outcome *Outcome
}

func (j *Job) end(outcome Outcome) {
	if j.Ended != nil {
		j.Ended(outcome)
	}
}

// Outcome is how a job ended.
type Outcome struct {
	Phase core.Phase
	// Root is what the tree last returned, and Idle if it was never ticked.
	Root   executive.Status
	Reason string
	// Refused is why the tree could not start. Unconfirmed names goals that may still be running.
	Refused, Unconfirmed error
}

// Message tells the outcome in words.
func (o Outcome) Message() string {
	text := o.Phase.String()
	if o.Reason != "" {
		text += ": " + o.Reason
	}
	if o.Unconfirmed != nil {
		text += "; " + o.Unconfirmed.Error()
	}
	return text
}

// GoalStatus is how an action's goal ends with this outcome. A client that reads
// CANCELED or SUCCEEDED may take it that the robot has stopped.
func (o Outcome) GoalStatus(goal *ros.ServerGoal) ros.GoalStatus {
	switch {
	case o.Unconfirmed != nil:
		return ros.GoalAborted
	case o.Root == executive.Success && o.Phase == core.Succeeded:
		return ros.GoalSucceeded
	case goal.Status() == ros.GoalCanceling:
		return ros.GoalCanceled
	}
	return ros.GoalAborted
}
