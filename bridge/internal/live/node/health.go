package node

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/diagnostics"
)

// health is what /diagnostics needs to remember.
type health struct {
	updater *diagnostics.Updater
	// seen is the host's counts at the last report.
	seen host.Stats
	// overdue lists the goals that outlasted their cancel_timeout.
	overdue []goals.ID
}

func (n *Node) noteTrouble(notices []core.Notice) {
	for i := range notices {
		if notices[i].Kind == core.StopUnconfirmed {
			n.health.overdue = append(n.overdue(), notices[i].Goal)
		}
	}
}

// overdue leaves out the goals that have ended since.
func (n *Node) overdue() []goals.ID {
	n.health.overdue = slices.DeleteFunc(n.health.overdue, func(id goals.ID) bool {
		return !slices.ContainsFunc(n.Host.Core.Tracker.Goals, func(g goals.Goal) bool { return g.ID == id && g.Out() })
	})
	return n.health.overdue
}

func (n *Node) diagnose() []diagnostics.Status {
	if n.Host == nil {
		n.health.overdue = nil
		return []diagnostics.Status{n.diagnoseMission()}
	}
	return []diagnostics.Status{n.diagnoseMission(), n.diagnoseGoals(), n.diagnoseTicks()}
}

func (n *Node) diagnoseMission() diagnostics.Status {
	s := n.status.Status
	d := diagnostics.Status{Name: "mission", Message: Outcome{Phase: s.Phase, Reason: s.Reason}.Message(), Values: []diagnostics.Value{
		{Key: "file", Value: Text(n.Mission())}, {Key: "tree", Value: s.Tree}, {Key: "running leaves", Value: strings.Join(s.Leaves, ", ")},
	}}
	if n.managed != nil {
		d.Values = append(d.Values, diagnostics.Value{Key: "lifecycle", Value: n.managed.machine.State().String()})
	}
	switch {
	case s.Phase == core.Faulted:
		d.Level = diagnostics.Error
	case s.Phase == core.Failed:
		d.Level = diagnostics.Warn
	case n.Host != nil && !n.Host.Ready():
		d.Level, d.Message = diagnostics.Warn, "waiting for /clock"
	}
	return d
}

func (n *Node) diagnoseGoals() diagnostics.Status {
	out := 0
	for i := range n.Host.Core.Tracker.Goals {
		if n.Host.Core.Tracker.Goals[i].Out() {
			out++
		}
	}
	overdue := len(n.overdue())
	d := diagnostics.Status{Name: "goals", Message: "no stop is overdue", Values: []diagnostics.Value{count("out", out), count("unconfirmed", overdue)}}
	if overdue > 0 {
		d.Level, d.Message = diagnostics.Error, "a cancelled goal has not ended, so the robot may still be moving"
	}
	return d
}

// diagnoseTicks warns for one report after a count has grown.
func (n *Node) diagnoseTicks() diagnostics.Status {
	now, before := n.Host.Stats(), n.health.seen
	n.health.seen = now
	d := diagnostics.Status{Name: "ticks", Message: "no new trouble"}
	var grown []string
	for _, c := range []struct {
		name        string
		now, before int
	}{
		{"overruns", now.Overruns, before.Overruns},
		{"dropped samples", now.DroppedSamples, before.DroppedSamples},
		{"flapping halts", now.Flaps, before.Flaps},
		{"broken invariants", now.BrokenInvariants, before.BrokenInvariants},
	} {
		d.Values = append(d.Values, count(c.name, c.now))
		if c.now > c.before {
			grown = append(grown, c.name)
		}
	}
	if grown != nil {
		d.Level, d.Message = diagnostics.Warn, "new "+strings.Join(grown, " and ")
	}
	return d
}

func count(key string, n int) diagnostics.Value {
	return diagnostics.Value{Key: key, Value: fmt.Sprint(n)}
}
