package node

import (
	"context"
	"errors"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/bond"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/lifecycle"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/bridge/ros"
)

// Role is what a managed node does for its clients.
type Role interface {
	// Parameters is called first, before the node has joined the graph.
	Parameters(n *Node) []params.Declaration
	// Ignores tells whether a parameter is one that users' files may well hold, to no effect.
	Ignores(parameter string) bool
	// Autostarts tells whether a parameter of the role's own asks for what autostart does.
	Autostarts() bool
	// Serve offers the role's actions, until the node closes.
	Serve() error
	// Loader reads the parameters, and gives a function that loads the plan on another goroutine.
	Loader(plan.Options) func() (*plan.Plan, error)
	// Loaded may refuse the plan, and gives the Taps and Later endpoints that the role needs of its host.
	Loaded(*plan.Plan) (host.Options, error)
	// Activated is called each time that the node has become active.
	Activated()
}

type managed struct {
	*Node
	role    Role
	machine *lifecycle.Machine
	bond    *bond.Bond
	recent  recentGoals
}

// Admit accepts a goal, or rejects it and logs why. A refusal, if not empty, is a reason to reject it.
func (n *Node) Admit(goal *ros.ServerGoal, refusal string) bool {
	if state := n.managed.machine.State(); n.exiting {
		refusal = "the node is exiting"
	} else if state != lifecycle.Active || n.Host == nil {
		refusal = "the node is " + state.String() + ", not active"
	}
	if refusal != "" {
		n.Log.Warn("rejected a goal: " + refusal)
		n.WarnUnsent(goal.Reject())
		return false
	}
	n.WarnUnsent(goal.Accept())
	n.managed.recent.add(goal)
	return true
}

// Accepting tells whether Admit would let a goal in.
func (n *Node) Accepting() bool {
	return !n.exiting && n.managed.machine.State() == lifecycle.Active && n.Host != nil
}

// WarnUnsent logs a reply or a message that could not be sent.
func (n *Node) WarnUnsent(err error) {
	if err != nil {
		n.Log.Warn("a client was not answered: " + err.Error())
	}
}

func (n *Node) runManaged(ctx context.Context) (err error) {
	m := &managed{Node: n, role: n.options.Role}
	m.machine, err = lifecycle.New(n.ROS, lifecycle.Callbacks{
		Configure: m.configure, Activate: m.activate, Deactivate: m.deactivate, Cleanup: m.cleanUp, Shutdown: m.shutDown,
		Changed: m.changed,
	})
	if err != nil {
		return err
	}
	n.managed = m
	if err := m.role.Serve(); err != nil {
		return err
	}
	if params.Get[bool](n.Params, keepBond) {
		m.bond, err = bond.New(n.ROS)
		n.WarnMissing("a bond", err)
	}
	if params.Get[bool](n.Params, autostart) || m.role.Autostarts() {
		m.machine.Autostart(nil)
	} else {
		n.Log.Info("the node is unconfigured: ros2 lifecycle set " + n.ROS.FullName() + " configure")
	}

	defer context.AfterFunc(ctx, n.ROS.Wake)()
	for err = nil; err == nil && ctx.Err() == nil; {
		if n.Host == nil {
			err = n.ROS.Spin(time.Hour)
		} else if err := n.Host.Turn(time.Hour); err != nil {
			m.abandon(err)
		}
	}
	n.exiting = true
	err = errors.Join(err, m.finish(askedToStop))
	if m.machine.State() < lifecycle.Finalized {
		m.machine.Trigger(lifecycle.Shutdown, nil)
	}
	return errors.Join(err, m.recent.answer(n.ROS))
}

// finish stops all that runs, waits for its goals, and lets go of the mission.
func (m *managed) finish(reason string) (err error) {
	m.endBond()
	if m.Host != nil {
		m.Host.Suspend()
	}
	m.Jobs.cancelAll(reason)
	if m.Host != nil {
		err = m.Host.Finish(reason)
		m.Jobs.releaseWaiters(true)
	}
	return errors.Join(err, m.disconnect())
}

// abandon gives up a mission whose endpoints could not be made. The node lives on, unconfigured.
func (m *managed) abandon(cause error) {
	m.Log.Error("the mission cannot go on: " + cause.Error())
	if m.machine.State() == lifecycle.Active {
		m.machine.Trigger(lifecycle.Deactivate, nil)
	}
	if err := m.finish(cause.Error()); err != nil {
		m.Log.Debug(err.Error())
	}
	m.machine.Trigger(lifecycle.Cleanup, nil)
	m.status.set(Status{Phase: core.Faulted, Reason: cause.Error()})
}

func (m *managed) configure(done func(error)) {
	var loaded *plan.Plan
	load, stored := m.role.Loader(m.loading), m.newStored()
	m.inBackground(func() (err error) {
		if loaded, err = load(); err != nil {
			return err
		}
		return stored.open(m.Node, loaded, "")
	}, func(err error) {
		m.stored = stored
		var options host.Options
		if err == nil {
			options, err = m.role.Loaded(loaded)
		}
		if err == nil {
			err = m.connect(loaded, options)
		}
		if err != nil {
			err = errors.Join(err, stored.close())
			m.status.set(Status{Phase: core.Faulted, Reason: err.Error()})
			// The problems go on lines of their own, which a log field would escape.
			m.Log.Error("the mission did not load:\n" + err.Error())
			err = errors.New("the mission did not load")
		} else {
			m.status.set(Status{})
		}
		done(err)
	})
}

func (m *managed) activate(done func(error)) {
	if m.exiting || m.Host == nil {
		done(errors.New("no mission is loaded"))
		return
	}
	if m.bond != nil {
		m.bond.Start()
	}
	done(nil)
}

func (m *managed) changed(state lifecycle.State) {
	if state != lifecycle.Active {
		return
	}
	if job := m.stored.job(); job != nil {
		m.Jobs.Submit(job)
	} else {
		m.role.Activated()
	}
}

// deactivate succeeds even if a stop is unconfirmed: an inactive node goes on cancelling, and takes no new goal.
func (m *managed) deactivate(done func(error)) {
	m.stopAll("the node was deactivated", func() { done(nil) })
}

func (m *managed) cleanUp(done func(error)) {
	m.stopAll("the node was cleaned up", func() {
		if err := m.disconnect(); err != nil {
			m.Log.Error(err.Error())
		}
		m.status.set(Status{})
		done(nil)
	})
}

func (m *managed) shutDown(done func(error)) {
	m.stopAll("the node was shut down", func() { done(m.disconnect()) })
}

func (m *managed) stopAll(reason string, then func()) {
	m.endBond()
	m.Jobs.cancelAll(reason)
	m.Jobs.whenStopped(func(unconfirmed error) {
		if unconfirmed != nil {
			m.Log.Error(unconfirmed.Error())
		}
		then()
	})
}

func (m *managed) endBond() {
	if m.bond != nil {
		m.bond.Stop()
	}
}
