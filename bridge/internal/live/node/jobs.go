package node

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
)

// Jobs runs one job at a time.
type Jobs struct {
	node          *Node
	current, next *Job
	waiters       waiters
}

// Busy tells whether a job is running or about to. One that is only waiting for its goals to stop does not count.
func (j *Jobs) Busy() bool { return j.Wanted(j.next) || j.Wanted(j.current) }

// Wanted tells whether a job has been submitted, and its tree has not ended.
func (j *Jobs) Wanted(job *Job) bool { return job != nil && (job == j.next || j.Live(job)) }

// Live tells whether a job's tree is the one that is running or paused.
func (j *Jobs) Live(job *Job) bool {
	return job != nil && job == j.current && j.node.Host != nil && j.node.Host.View().Phase().Live()
}

// Submit runs a job. Once it is prepared, it stops any earlier job and waits for that one's goals to end.
func (j *Jobs) Submit(job *Job) {
	j.Cancel(j.next, Preempted)
	j.next = job
	prepared := func(err error) {
		switch {
		case job != j.next:
		case err != nil:
			j.refuse(job, err)
		default:
			job.prepared = true
			j.Cancel(j.current, Preempted)
			j.startNext()
		}
	}
	if job.Prepare == nil {
		prepared(nil)
		return
	}
	j.node.inBackground(job.Prepare, prepared)
}

// Cancel stops a job, unless it has ended or is nil.
func (j *Jobs) Cancel(job *Job, reason string) {
	if j.Live(job) {
		// A Stop cannot fail once a tree has started.
		_ = j.node.Host.Apply(core.Stop{Reason: reason})
	} else if j.Wanted(job) {
		j.next = nil
		job.end(Outcome{Phase: core.Stopped, Reason: reason})
	}
}

func (j *Jobs) cancelAll(reason string) {
	j.Cancel(j.next, reason)
	j.Cancel(j.current, reason)
}

func (j *Jobs) refuse(job *Job, err error) {
	j.next = nil
	j.node.Log.Error("the tree was not started: " + err.Error())
	if j.current == nil {
		j.node.status.set(Status{Phase: core.Faulted, Reason: err.Error()})
	}
	job.end(Outcome{Phase: core.Faulted, Reason: err.Error(), Refused: err})
}

func (j *Jobs) startNext() {
	job, n := j.next, j.node
	if job == nil || !job.prepared || j.current != nil || n.Host == nil || !n.Host.Ready() {
		return
	}
	// The wait for the earlier job's goals is over, so compiling holds up no first cancel.
	tree, entries, err := job.Compile(n.Plan.With(n.Host.View().Endpoints()))
	if err == nil && job.restart != nil {
		err = n.takeUp(*job.restart, tree.Tree)
	} else if err == nil {
		err = n.Host.Apply(core.Start{Tree: tree.Tree, Blackboard: entries})
	}
	if err != nil {
		j.refuse(job, err)
		return
	}
	j.current, j.next, n.status.stale = job, nil, true
}

// follow publishes what a step did to the current job, and sees to its end.
func (j *Jobs) follow(out *core.Output) {
	job, view := j.current, j.node.Host.View()
	if job == nil || job.outcome != nil {
		return
	}
	if out.Ticked {
		job.root = out.Status
	}
	var changed *core.Notice
	for i := range out.Notices {
		switch notice := &out.Notices[i]; notice.Kind {
		case core.LeafFailed:
			job.lastFailure, changed = notice.String(), nil
		case core.ConditionRead:
			changed, j.node.status.stale = notice, true
		}
	}
	if view.Phase().Live() {
		j.node.status.refresh(view, job)
		return
	}
	outcome := Outcome{Phase: view.Phase(), Root: job.root, Reason: view.Reason()}
	if outcome.Phase == core.Failed && changed != nil && changed.Truth != core.True {
		outcome.Reason = "in its last tick, " + changed.String()
	} else if outcome.Phase == core.Failed && job.lastFailure != "" {
		outcome.Reason = "the last goal or call to fail: " + job.lastFailure
	}
	j.node.status.set(Status{Tree: view.Tree().Program.Tree(), Phase: outcome.Phase, Reason: outcome.Reason})
	job.outcome = &outcome
	j.whenStopped(func(error) {})
}
