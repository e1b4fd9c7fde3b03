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

// health reports on /diagnostics.
type health struct {
	node    *Node
	updater *diagnostics.Updater
	// seen is the host's counts at the last report.
	seen host.Stats
	// overdue lists the goals that outlasted their cancel_timeout.
	overdue []goals.ID
}

func (h *health) noteTrouble(notices []core.Notice) {
	for i := range notices {
		if notices[i].Kind == core.StopUnconfirmed {
			h.overdue = append(h.stillOverdue(), notices[i].Goal)
		}
	}
}

// stillOverdue leaves out the goals that have ended since.
func (h *health) stillOverdue() []goals.ID {
	h.overdue = slices.DeleteFunc(h.overdue, func(id goals.ID) bool {
		goal, tracked := h.node.Host.View().Goal(id)
		return !tracked || !goal.Out()
	})
	return h.overdue
}

func (h *health) diagnose() []diagnostics.Status {
	if h.node.Host == nil {
		h.overdue = nil
		return []diagnostics.Status{h.diagnoseMission()}
	}
	return []diagnostics.Status{h.diagnoseMission(), h.diagnoseGoals(), h.diagnoseTicks()}
}

func (h *health) diagnoseMission() diagnostics.Status {
	s := h.node.status.Status
	d := diagnostics.Status{Name: "mission", Message: Outcome{Phase: s.Phase, Reason: s.Reason}.Message()}
	d.Values = []diagnostics.Value{
		{Key: "file", Value: Text(h.node.Mission())},
		{Key: "tree", Value: s.Tree},
		{Key: "running leaves", Value: strings.Join(s.Leaves, ", ")},
	}
	if h.node.managed != nil {
		d.Values = append(d.Values, diagnostics.Value{Key: "lifecycle", Value: h.node.managed.machine.State().String()})
	}
	switch {
	case s.Phase == core.Faulted:
		d.Level = diagnostics.Error
	case s.Phase == core.Failed:
		d.Level = diagnostics.Warn
	case h.node.Host != nil && !h.node.Host.Ready():
		d.Level, d.Message = diagnostics.Warn, "waiting for /clock"
	}
	return d
}

func (h *health) diagnoseGoals() diagnostics.Status {
	out := 0
	for goal := range h.node.Host.View().Goals {
		if goal.Out() {
			out++
		}
	}
	overdue := len(h.stillOverdue()) + h.node.Host.EarlierUnstopped()
	d := diagnostics.Status{Name: "goals", Message: "no stop is overdue"}
	d.Values = []diagnostics.Value{count("out", out), count("unconfirmed", overdue)}
	if overdue > 0 {
		d.Level, d.Message = diagnostics.Error, "a cancelled goal has not ended, so the robot may still be moving"
	}
	return d
}

// diagnoseTicks warns for one report after a count has grown.
func (h *health) diagnoseTicks() diagnostics.Status {
	now, before := h.node.Host.Stats(), h.seen
	h.seen = now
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
