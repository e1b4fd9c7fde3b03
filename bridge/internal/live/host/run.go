package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

// ExitWait bounds the wait for goals to stop, inside the 5 s that ros2 launch allows.
const ExitWait = 3 * time.Second

// ErrFailed is a mission whose tree ended in FAILURE.
var ErrFailed = errors.New("the mission failed")

// Run turns until a tree has started and ended, or the context ends, and then
// stops the tree's goals. A stop that is asked for and confirmed is no error.
func (h *Host) Run(ctx context.Context) error {
	defer context.AfterFunc(ctx, h.node.Wake)()
	var err error
	for err == nil && ctx.Err() == nil && (h.View().Phase() == core.Idle || h.View().Phase().Live()) {
		err = h.Turn(longestTurn)
	}
	unconfirmed := h.Finish("asked to stop")
	return errors.Join(err, h.Result(), unconfirmed)
}

// Result is nil unless the last tree failed or faulted.
func (h *Host) Result() error {
	switch h.View().Phase() {
	case core.Failed:
		return ErrFailed
	case core.Faulted:
		return fmt.Errorf("the mission stopped with a fault: %s", h.View().Reason())
	}
	return nil
}

// Settled tells whether every goal has ended, every message has been published, and the state is written.
func (h *Host) Settled() bool {
	holds := func(p *publisher) bool { return p != nil && len(p.held) > 0 }
	return h.View().Settled() && !h.earlier().Stopping && h.keeper.settled() &&
		!slices.ContainsFunc(h.connections.publishers, holds)
}

// Finish stops the tree if it still runs, and waits up to ExitWait for its goals
// to end. The error names those that have not.
func (h *Host) Finish(reason string) error {
	if !h.ready {
		return nil
	}
	h.finishing = true
	if h.guardian != nil {
		h.guardian.Exiting()
	}
	deadline := time.Now().Add(ExitWait)
	h.Suspend()
	h.receive(core.Stop{Reason: reason})
	h.step()
	var err error
	for err == nil && !h.Settled() && time.Now().Before(deadline) {
		err = h.Turn(time.Until(deadline))
	}
	if earlier := h.earlier(); earlier.Stopping && len(earlier.Unstopped) == 0 {
		h.log.Warn("the server of an earlier run's goal has not been found, so each start waits for it: " +
			"if it has gone for good, let one run last 6 s, or call ~/write_off")
	}
	return errors.Join(err, h.Unconfirmed(), h.Unsaved())
}

// Unconfirmed names the goals that may still be running, of this run or an earlier one.
func (h *Host) Unconfirmed() error {
	var names []string
	for g := range h.View().Goals {
		if g.Out() {
			action := h.View().Endpoints().DestinationOf(g.Request)
			names = append(names, fmt.Sprintf("%s (%s on %s)", g.Name, h.ids.of(g.ID), action))
		}
	}
	for _, old := range h.earlier().Unstopped {
		names = append(names, nameOfEarlier(old))
	}
	if names == nil {
		return nil
	}
	return fmt.Errorf("unconfirmed goals, so the robot may still be moving: %s", strings.Join(names, ", "))
}

// Close withdraws the endpoints, and leaves the node open. Goals that may still be
// running are left to the guardian and the journal. Tasks are cancelled, and not waited for.
func (h *Host) Close() (err error) {
	if h.closed {
		return nil
	}
	h.closed = true
	h.tasks.cancelAll()
	if h.guardian != nil {
		for g := range h.View().Goals {
			if !g.Out() {
				h.guardian.Forget(h.ids.of(g.ID))
			}
		}
		err = h.guardian.Close()
	}
	return errors.Join(err, h.connections.closeSince(connections{}), h.clock.close())
}
