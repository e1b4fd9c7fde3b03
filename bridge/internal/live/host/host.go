// Package host drives a core on a live ROS node: it turns what arrives into
// events, and effects into what is sent. One goroutine does all of it, from
// the wait for a sample to the write of a cancel.
package host

import (
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/guardian"
	"github.com/espalier-bt/espalier/bridge/ros"
)

const longestTurn = time.Second

// Tap sees all that goes in and out of a core. It runs on the tick's goroutine, and must not wait.
type Tap = core.Tap

// Options configures a Host.
type Options struct {
	// Guardian is nil to run without a guardian and a journal.
	Guardian   *guardian.Options
	UseSimTime bool
	// Store, if set, keeps the mission on disk. It is closed by whoever made it.
	Store Store
	// Taps are closed by whoever made them.
	Taps []Tap
	// Later holds the endpoints of trees that may start later. Each set is opened
	// at the start if it can be, so that discovery is over when its tree needs it.
	Later []core.Endpoints
}

// Host is one core on one node. Use it only on the node's goroutine.
type Host struct {
	node     *ros.Node
	log      *zap.Logger
	options  Options
	clock    clock
	ids      goalIDs
	guardian *guardian.Supervisor
	report   *reporter
	keeper   keeper
	rest     core.Rest
	// restEnds is the steady time until which the last turn meant to sleep through ticks, or 0.
	restEnds time.Duration

	// core is an empty one until the host is ready.
	core        *core.Core
	ready       bool
	connections connections
	// opening is set while endpoints are being opened. What they say waits in early until the core has them.
	opening bool
	early   []core.Event
	tasks   tasks
	// connectErr is why the endpoints of the setup could not be opened.
	connectErr error
	finishing  bool
	closed     bool
}

// New connects the endpoints of a setup to a node. Nothing ticks until a Start event.
func New(node *ros.Node, setup core.Setup, options Options) (*Host, error) {
	log := node.Config().Log
	h := &Host{
		node: node, log: log, options: options, clock: newClock(options.UseSimTime), ids: newGoalIDs(),
		report: newReporter(log), core: core.New(core.Setup{}, core.Clock{}),
	}
	h.tasks.reply, h.keeper = h.postReply, newKeeper(h)
	if !slices.ContainsFunc(options.Taps, needsEveryTick) {
		// It comes first, as a later tap may apply an event in its Stepped.
		h.options.Taps = append([]Tap{&h.rest}, options.Taps...)
	}
	setup.Guarded = options.Guardian != nil
	var err error
	if setup.Guarded {
		h.guardian, err = guardian.Start(node.Config().Config, node.FullName(), *options.Guardian, log, func(id ros.GoalID) {
			h.post(func() { h.registered(id) })
		})
		if err != nil {
			return nil, err
		}
	}
	if options.UseSimTime {
		err = h.followClock(func() { h.connectErr = h.begin(setup) })
	} else {
		err = h.begin(setup)
	}
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func needsEveryTick(tap Tap) bool {
	_, needs := tap.(core.EveryTickTap)
	return needs
}

// begin connects the endpoints and makes the core, once there is a time to stamp samples with.
func (h *Host) begin(setup core.Setup) error {
	if err := h.open(setup.Endpoints); err != nil {
		return err
	}
	for _, later := range h.options.Later {
		all := setup.Endpoints.Union(later)
		if err := h.open(all); err != nil {
			h.log.Warn("a tree that needs this will not start: " + err.Error())
		} else {
			setup.Endpoints = all
		}
	}
	h.core, h.ready = core.New(setup, h.clock.now()), true
	for _, tap := range h.options.Taps {
		tap.Started(h.View())
	}
	h.announce(connections{})
	return nil
}

// Ready tells whether the host takes events. With simulated time that waits for /clock.
func (h *Host) Ready() bool { return h.ready }

// View reads the core. One that is taken before the host is Ready stays empty.
func (h *Host) View() core.View { return h.core.View() }

// Apply gives the core an event, such as Start or Stop. The next Turn acts on it at once.
func (h *Host) Apply(event core.Event) error {
	if !h.ready {
		return errors.New("use_sim_time is set, and nothing has published /clock yet")
	}
	defer h.node.Wake()
	switch start := event.(type) {
	case core.Start:
		return h.start(event, start.Tree)
	case core.Restart:
		return h.start(event, start.Tree)
	}
	return h.apply(event)
}

// start opens the endpoints that a tree brings, and starts it. If either fails, nothing changes.
func (h *Host) start(event core.Event, tree *core.Tree) error {
	before := h.connections
	all, err := h.View().Endpoints().Join(tree.Endpoints)
	if err == nil {
		err = h.open(all)
	}
	if err != nil {
		return err
	}
	if err := h.apply(event); err != nil {
		h.early = nil
		return errors.Join(err, h.connections.closeSince(before))
	}
	h.announce(before)
	return nil
}

func (h *Host) apply(event core.Event) error {
	now := h.clock.now()
	if err := h.core.Apply(now, event); err != nil {
		return err
	}
	h.keeper.applied(event)
	for _, tap := range h.options.Taps {
		tap.Applied(now, event)
	}
	return nil
}

// receive applies an event from the graph. None of those can fail.
func (h *Host) receive(event core.Event) {
	if h.opening {
		h.early = append(h.early, event)
		return
	}
	_ = h.apply(event)
}

// Turn waits for input or a deadline, for no longer than limit, and then steps the core.
func (h *Host) Turn(limit time.Duration) error {
	wait := min(limit, longestTurn, h.clock.until(h.rest.Next(h.core)), h.keeper.until())
	if h.guardian != nil {
		wait = min(wait, h.guardian.BeatEvery())
	}
	h.restEnds = 0
	if h.rest.Resting() {
		h.restEnds = h.clock.steady() + wait
	}
	spinErr := h.node.Spin(wait)
	if h.closed {
		return spinErr
	}
	if h.guardian != nil && h.guardian.Beat() {
		h.breakOff("the executive froze, and its guardian has cancelled its goals")
	}
	if spinErr != nil {
		h.breakOff(spinErr.Error())
	}
	if reason := h.keeper.stuck(); reason != "" {
		h.breakOff(reason)
	}
	if h.ready {
		h.step()
	}
	return errors.Join(spinErr, h.connectErr)
}

func (h *Host) step() {
	h.keeper.beforeStep()
	view := h.View()
	now, due := h.clock.now(), max(view.NextTick(), h.restEnds)
	out := h.core.Step(now)
	if h.connections.lacks(view.Endpoints()) {
		h.performLate(out.Effects)
		// The taps must hear of the step first.
		defer h.receiveEarly()
	} else {
		for _, effect := range out.Effects {
			h.offer(effect)
		}
	}
	h.keeper.afterStep(now.Steady, out.Notices)
	h.tasks.cancelUnawaited(view)
	h.clock.remember(now)
	h.report.notices(out.Notices, h.ids)
	h.report.effects(out.Effects, view)
	for _, tap := range h.options.Taps {
		tap.Stepped(now, out)
	}
	if out.Ticked {
		h.report.tick(h.clock.steady()-min(due, now.Steady), view.Setup().TickPeriod)
	}
}

// offer does an effect, unless it must wait for the disk.
func (h *Host) offer(effect core.Effect) {
	if h.connections.reaches(effect) && h.keeper.lets(effect) {
		h.perform(effect)
	}
}

func (h *Host) perform(effect core.Effect) {
	id, open := h.ids.of(effect.Goal), &h.connections
	var err error
	switch effect.Kind {
	case core.CancelGoal:
		err = open.actions[effect.Endpoint].Cancel(id)
	case core.CancelDriven:
		err = h.cancelDriven(effect)
	case core.AskResult:
		err = open.actions[effect.Endpoint].AskResult(id)
	case core.RegisterGoal:
		h.register(effect)
	case core.SendGoal:
		err = open.actions[effect.Endpoint].SendGoal(id, effect.Message)
	case core.ForgetGoal:
		open.actions[effect.Endpoint].Forget(id)
		fallthrough
	case core.ForgetStream:
		if h.guardian != nil {
			h.guardian.Forget(id)
		}
	case core.CallService:
		err = open.services[effect.Endpoint].call(effect, h.View())
	case core.Publish, core.StopStream, core.ShutLock:
		err = open.publishers[effect.Endpoint].publish(effect.Message)
	case core.RegisterStream:
		h.registerStream(effect)
	case core.StartStream, core.PublishStream:
		err = h.publishMotion(effect)
	case core.OpenLock:
		err = h.openLock(effect)
	}
	if effect.Kind == core.Publish || effect.Kind == core.PublishStream {
		h.afterSending(open.publishers[effect.Endpoint])
	}
	// To the core a failed write is a lost one, which it retries or times out.
	h.report.failedWrite(err)
}

// Stats counts what has gone wrong so far.
func (h *Host) Stats() Stats { return h.report.stats }

// after is Node.After for work that ends with the host.
func (h *Host) after(d time.Duration, f func()) { h.node.After(d, h.unlessClosed(f)) }

// post is Node.Post for work that ends with the host.
func (h *Host) post(f func()) { h.node.Post(h.unlessClosed(f)) }

func (h *Host) unlessClosed(f func()) func() {
	return func() {
		if !h.closed {
			f()
		}
	}
}
