package node

import (
	"errors"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/ros"
)

// waiters wait together for the goals that are out to end.
type waiters struct {
	until time.Time
	timer *ros.Timer
	list  []func(unconfirmed error)
}

// whenStopped calls done after a step at which no goal is out, or once the oldest waiter has waited host.ExitWait.
func (j *Jobs) whenStopped(done func(unconfirmed error)) {
	n := j.node
	if n.Host == nil || !n.Host.Ready() {
		done(nil)
		return
	}
	if j.waiters.list == nil {
		j.waiters.until = time.Now().Add(host.ExitWait)
		j.waiters.timer = n.ROS.After(host.ExitWait, func() {}) // to bring on a step
	}
	j.waiters.list = append(j.waiters.list, done)
	n.ROS.Wake()
}

func (j *Jobs) releaseWaiters(now bool) {
	due, h := j.waiters, j.node.Host
	if due.list == nil {
		return
	}
	var unconfirmed error
	switch {
	case h.View().Phase() == core.Running:
		unconfirmed = errors.New("the mission was resumed before its goals had stopped")
	case now || h.Settled() || !time.Now().Before(due.until):
		unconfirmed = h.Unconfirmed()
	default:
		return
	}
	due.timer.Stop()
	j.waiters = waiters{}
	// A job's client has its result before a transition or a service reports the stop.
	if job := j.current; job != nil && job.outcome != nil {
		j.current, job.outcome.Unconfirmed = nil, unconfirmed
		job.end(*job.outcome)
	}
	for _, done := range due.list {
		done(unconfirmed)
	}
}
