// Package host drives a core on a live ROS node: it turns what arrives into
// events, and effects into what is sent. One goroutine does all of it, from
// the wait for a sample to the write of a cancel.
package host

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/guardian"
	"github.com/espalier-bt/espalier/bridge/ros"
)

const (
	// ExitWait bounds the wait for goals to stop, inside the 5 s that ros2 launch allows.
	ExitWait    = 3 * time.Second
	longestTurn = time.Second
)

// Tap sees all that goes in and out of a core. It runs on the tick's goroutine, and must not wait.
type Tap = core.Tap

// Options configures a Host.
type Options struct {
	// Guardian is nil to run without a guardian and a journal.
	Guardian   *guardian.Options
	UseSimTime bool
	// Taps are closed by whoever made them.
	Taps []Tap
}

// Host is one plan on one node. Use it only on the node's goroutine.
type Host struct {
	// Core may be read. Change it only through Apply.
	Core *core.Core

	node     *ros.Node
	log      *zap.Logger
	options  Options
	clock    clock
	ids      goalIDs
	guardian *guardian.Supervisor
	report   *reporter

	connected bool
	// broken is why the endpoints could not be made.
	broken     error
	topics     int
	actions    []*ros.ActionClient
	services   []*service
	publishers []*publisher
	closers    []io.Closer
	finishing  bool
	closed     bool
}

// New connects a plan to a node. Nothing ticks until a Start event.
func New(node *ros.Node, plan *core.Plan, options Options) (*Host, error) {
	log := node.Config().Log
	h := &Host{node: node, log: log, options: options, clock: newClock(options.UseSimTime), ids: newGoalIDs(), report: newReporter(log)}
	h.Core = core.New(plan, h.clock.now(), options.Guardian != nil)
	if options.Guardian != nil {
		var err error
		h.guardian, err = guardian.Start(node.Config().Config, node.FullName(), *options.Guardian, log, func(id ros.GoalID) {
			node.Post(func() { h.registered(id) })
		})
		if err != nil {
			return nil, err
		}
	}
	if options.UseSimTime {
		h.broken = h.followClock()
	} else {
		h.begin()
	}
	if h.broken != nil {
		return nil, errors.Join(h.broken, h.Close())
	}
	return h, nil
}

// begin connects the endpoints, once there is a time to stamp their samples with.
func (h *Host) begin() {
	h.connected, h.Core.Clock = true, h.clock.now()
	for _, tap := range h.options.Taps {
		tap.Started(h.Core)
	}
	h.broken = h.connect()
}

// Ready tells whether the host takes events. With simulated time that waits for /clock.
func (h *Host) Ready() bool { return h.connected }

// Apply gives the core an event, such as Start or Stop. The next Turn acts on it at once.
func (h *Host) Apply(event core.Event) error {
	if !h.connected {
		return errors.New("use_sim_time is set, and nothing has published /clock yet")
	}
	if event.Kind == core.Start {
		// A tree that is compiled only now may need more endpoints.
		if _, err := h.Core.Plan.Tree(event.Text); err != nil {
			return err
		}
		h.Core.Grow()
		if err := h.connect(); err != nil {
			return err
		}
	}
	defer h.node.Wake()
	return h.apply(event)
}

func (h *Host) apply(event core.Event) error {
	now := h.clock.now()
	if err := h.Core.Apply(now, event); err != nil {
		return err
	}
	for _, tap := range h.options.Taps {
		tap.Applied(now, event)
	}
	return nil
}

// receive applies an event from the graph. None of those can fail.
func (h *Host) receive(event core.Event) { _ = h.apply(event) }

// Turn waits for input or a deadline, for no longer than limit, and then steps the core.
func (h *Host) Turn(limit time.Duration) error {
	wait := min(limit, longestTurn, h.clock.until(h.Core.Next()))
	if h.guardian != nil {
		wait = min(wait, h.guardian.BeatEvery())
	}
	spinErr := h.node.Spin(wait)
	if h.closed {
		return spinErr
	}
	if h.guardian != nil && h.guardian.Beat() {
		h.receive(core.Event{Kind: core.Stop, Flag: true, Text: "the executive froze, and its guardian has cancelled its goals"})
	}
	if spinErr != nil {
		h.receive(core.Event{Kind: core.Stop, Flag: true, Text: spinErr.Error()})
	}
	if h.connected {
		h.step()
	}
	return errors.Join(spinErr, h.broken)
}

func (h *Host) step() {
	now, due := h.clock.now(), h.Core.NextTick
	out := h.Core.Step(now)
	for _, effect := range out.Effects {
		h.perform(effect)
	}
	h.report.notices(out.Notices, h.ids)
	h.report.effects(out.Effects, h.Core)
	for _, tap := range h.options.Taps {
		tap.Stepped(now, out)
	}
	if out.Ticked {
		h.report.tick(h.clock.steady()-min(due, now.Steady), h.Core.Plan.Mission.TickPeriod)
	}
}

// Settled tells whether every goal has ended and every message has been published.
func (h *Host) Settled() bool { return h.Core.Tracker.Settled() && !h.holdsMessages() }

// Finish stops the tree if it still runs, and waits up to ExitWait for its goals
// to end. The error names those that have not.
func (h *Host) Finish(reason string) error {
	if !h.connected {
		return nil
	}
	h.finishing = true
	deadline := time.Now().Add(ExitWait)
	h.receive(core.Event{Kind: core.Stop, Text: reason})
	h.step()
	var err error
	for err == nil && !h.Settled() && time.Now().Before(deadline) {
		err = h.Turn(time.Until(deadline))
	}
	return errors.Join(err, h.Unconfirmed())
}

// Unconfirmed names the goals that may still be running.
func (h *Host) Unconfirmed() error {
	var names []string
	for _, g := range h.Core.Tracker.Goals {
		if g.Out() {
			names = append(names, fmt.Sprintf("%s (%s on %s)", g.Name, h.ids.of(g.ID), h.Core.Plan.Actions[g.Action].Resolved))
		}
	}
	if names == nil {
		return nil
	}
	return fmt.Errorf("unconfirmed goals, so the robot may still be moving: %s", strings.Join(names, ", "))
}

// Stats counts what has gone wrong so far.
func (h *Host) Stats() Stats { return h.report.stats }

// Close withdraws the endpoints, and leaves the node open. Goals that may still
// be running are left to the guardian and the journal.
func (h *Host) Close() (err error) {
	if h.closed {
		return nil
	}
	h.closed = true
	if h.guardian != nil {
		for _, g := range h.Core.Tracker.Goals {
			if !g.Out() {
				h.guardian.Forget(h.ids.of(g.ID))
			}
		}
		err = h.guardian.Close()
	}
	for _, endpoint := range h.closers {
		err = errors.Join(err, endpoint.Close())
	}
	return err
}

// after is Node.After for work that ends with the host.
func (h *Host) after(d time.Duration, f func()) {
	h.node.After(d, func() {
		if !h.closed {
			f()
		}
	})
}
