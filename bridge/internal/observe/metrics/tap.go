package metrics

import (
	"sync/atomic"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// Tap counts one core's run. Close it after the last step.
type Tap struct {
	metrics *Metrics
	core    core.View
	// overruns gives the driver's count, of which counted have been added.
	overruns func() int
	counted  int
	// unstopped gives the driver's count of earlier runs' goals, which the core does not know.
	unstopped func() int
}

// Tap makes a tap. The functions count the driver's tick overruns so far, and earlier runs' goals that have not stopped.
func (m *Metrics) Tap(overruns, unstopped func() int) *Tap {
	return &Tap{metrics: m, overruns: overruns, unstopped: unstopped}
}

// Started implements core.Tap.
func (t *Tap) Started(c core.View) { t.core = c }

// Applied implements core.Tap.
func (*Tap) Applied(core.Clock, core.Event) {}

// Stepped implements core.Tap.
func (t *Tap) Stepped(_ core.Clock, out *core.Output) {
	m := t.metrics
	if out.Ticked {
		m.ticks.Inc()
		overruns := t.overruns()
		m.overruns.Add(float64(overruns - t.counted))
		t.counted = overruns
	}
	for i := range out.Notices {
		t.count(&out.Notices[i])
	}
	unconfirmed := int64(t.unstopped())
	for goal := range t.core.Goals {
		if goal.Overdue() {
			unconfirmed++
		}
	}
	m.now.unconfirmed.Store(unconfirmed)
	m.now.phase.Store(uint32(t.core.Phase()))
	t.readConditions()
}

func (t *Tap) count(n *core.Notice) {
	m := t.metrics
	ended := func(outcome string) { m.goals.WithLabelValues(label(n.Endpoint), outcome).Inc() }
	switch {
	case n.Kind == core.GoalSucceeded:
		ended("succeeded")
	case n.Kind == core.LeafFailed && n.Goal != 0:
		ended(string(n.Reason))
	case n.Kind == core.GoalReplaced:
		ended("replaced")
	// A halt with a reason follows a failure, which has been counted.
	case n.Kind == core.GoalHalted && n.Reason == "":
		ended("halted")
		if n.Cause != executive.NoNode {
			m.halts.WithLabelValues(label(t.core.Tree().Nodes[n.Cause].ID)).Inc()
		}
	case n.Kind == core.GoalStopped && !n.OfStream:
		m.haltToStop.WithLabelValues(label(n.Endpoint)).Observe(n.Took.Seconds())
	case n.Kind == core.StopUnconfirmed:
		m.unconfirmed.Inc()
	case n.Kind == core.InvariantBroken:
		m.broken.Inc()
	case n.Kind == core.MissionEnded:
		m.missions.WithLabelValues(n.Phase.String()).Inc()
	}
}

// readConditions counts by a leaf's ID, since the names that a navigator's goals may bring have no bound.
func (t *Tap) readConditions() {
	shown, tree := &t.metrics.now.conditions, t.core.Tree()
	if !t.core.Phase().Live() {
		shown.Store(nil)
		return
	}
	c := shown.Load()
	isNew := c == nil || c.tree != tree
	if isNew {
		c = &conditions{tree: tree, nodes: tree.LeavesOf(core.ConditionLeaf)}
		c.truths = make([]atomic.Uint32, len(c.nodes))
	}
	for i, reading := range t.core.Readings {
		if truth := uint32(reading.Truth); c.truths[i].Load() != truth {
			c.truths[i].Store(truth)
			if !isNew {
				t.metrics.changes.WithLabelValues(label(tree.Nodes[c.nodes[i]].ID), reading.Truth.String()).Inc()
			}
		}
	}
	shown.Store(c)
}

// Close says that no mission is loaded.
func (t *Tap) Close() error {
	t.metrics.now.phase.Store(uint32(core.Idle))
	t.metrics.now.conditions.Store(nil)
	return nil
}
