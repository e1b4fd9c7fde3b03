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
func (n *Node) whenStopped(done func(unconfirmed error)) {
	if n.Host == nil || !n.Host.Ready() {
		done(nil)
		return
	}
	if n.waiters.list == nil {
		n.waiters.until = time.Now().Add(host.ExitWait)
		n.waiters.timer = n.ROS.After(host.ExitWait, func() {}) // to bring on a step
	}
	n.waiters.list = append(n.waiters.list, done)
	n.ROS.Wake()
}

func (n *Node) releaseWaiters(now bool) {
	due, h := n.waiters, n.Host
	if due.list == nil {
		return
	}
	var verdict error
	switch {
	case h.Core.Phase == core.Running:
		verdict = errors.New("the mission was resumed before its goals had stopped")
	case now || h.Settled() || !time.Now().Before(due.until):
		verdict = h.Unconfirmed()
	default:
		return
	}
	due.timer.Stop()
	n.waiters = waiters{}
	// A job's client has its result before a transition or a service reports the stop.
	if job := n.current; job != nil && job.outcome != nil {
		n.current, job.outcome.Unconfirmed = nil, verdict
		job.end(*job.outcome)
	}
	for _, done := range due.list {
		done(verdict)
	}
}
