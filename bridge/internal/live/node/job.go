package node

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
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

// Job is one run of one tree, from fresh state. Only Begin is required.
type Job struct {
	// Prepare does the slow work on another goroutine, while an earlier job runs on undisturbed.
	Prepare func() error
	// Begin names the tree and its first entries, once the earlier job has ended.
	Begin func() (tree string, entries Blackboard, err error)
	// Changed follows each change of the status topic while the tree is live.
	Changed func(Status)
	// Ended is called once, when the tree's goals have ended too or the wait for them has.
	Ended func(Outcome)

	prepared    bool
	root        executive.Status
	lastFailure string
	// outcome is set from the tree's end until its goals have ended.
	outcome *Outcome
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

// Busy tells whether a job is running or about to. One that is only waiting for its goals to stop does not count.
func (n *Node) Busy() bool { return n.Wanted(n.next) || n.Wanted(n.current) }

// Wanted tells whether a job has been submitted, and its tree has not ended.
func (n *Node) Wanted(job *Job) bool { return job != nil && (job == n.next || n.Live(job)) }

// Live tells whether a job's tree is the one that is running or paused.
func (n *Node) Live(job *Job) bool {
	return job != nil && job == n.current && n.Host != nil && n.Host.Core.Phase.Live()
}

// Submit runs a job. Once it is prepared, it stops any earlier job and waits for that one's goals to end.
func (n *Node) Submit(job *Job) {
	n.Cancel(n.next, Preempted)
	n.next = job
	prepared := func(err error) {
		switch {
		case job != n.next:
		case err != nil:
			n.refuse(job, err)
		default:
			job.prepared = true
			n.Cancel(n.current, Preempted)
			n.startNext()
		}
	}
	if job.Prepare == nil {
		prepared(nil)
		return
	}
	n.aside(job.Prepare, prepared)
}

// aside does work on another goroutine, so that no disk or large file holds up a cancel.
func (n *Node) aside(work func() error, done func(error)) {
	go func() {
		err := work()
		n.ROS.Post(func() { done(err) })
	}()
}

// Cancel stops a job, unless it has ended or is nil.
func (n *Node) Cancel(job *Job, reason string) {
	if n.Live(job) {
		// A Stop cannot fail once a tree has started.
		_ = n.Host.Apply(core.Event{Kind: core.Stop, Text: reason})
	} else if n.Wanted(job) {
		n.next = nil
		job.end(Outcome{Phase: core.Stopped, Reason: reason})
	}
}

// StopJobs cancels every job.
func (n *Node) StopJobs(reason string) {
	n.Cancel(n.next, reason)
	n.Cancel(n.current, reason)
}

func (j *Job) end(outcome Outcome) {
	if j.Ended != nil {
		j.Ended(outcome)
	}
}

func (n *Node) refuse(job *Job, err error) {
	n.next = nil
	n.Log.Error("the tree was not started: " + err.Error())
	if n.current == nil {
		n.setStatus(Status{Phase: core.Faulted, Reason: err.Error()})
	}
	job.end(Outcome{Phase: core.Faulted, Reason: err.Error(), Refused: err})
}

func (n *Node) startNext() {
	job := n.next
	if job == nil || !job.prepared || n.current != nil || n.Host == nil || !n.Host.Ready() {
		return
	}
	tree, entries, err := job.Begin()
	if err == nil {
		err = n.Host.Apply(core.Event{Kind: core.Start, Text: tree, Blackboard: entries})
	}
	if err != nil {
		n.refuse(job, err)
		return
	}
	n.current, n.next, n.status.stale = job, nil, true
}

// followJob publishes what a step did to the current job, and sees to its end.
func (n *Node) followJob(out *core.Output) {
	job, c := n.current, n.Host.Core
	if job == nil || job.outcome != nil {
		return
	}
	if out.Ticked {
		job.root = out.Status
	}
	for i := range out.Notices {
		if notice := &out.Notices[i]; notice.Kind == core.LeafFailed {
			job.lastFailure = notice.String()
		}
	}
	if c.Phase.Live() {
		n.refreshStatus()
		return
	}
	outcome := Outcome{Phase: c.Phase, Root: job.root, Reason: c.Reason}
	if c.Phase == core.Failed && job.lastFailure != "" {
		outcome.Reason = "the last goal or call to fail: " + job.lastFailure
	}
	n.setStatus(Status{Tree: c.Tree.Program.Tree(), Phase: c.Phase, Reason: outcome.Reason})
	job.outcome = &outcome
	n.whenStopped(func(error) {})
}
