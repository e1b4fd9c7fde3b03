package verify

import (
	"errors"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
)

// replayer plays counterexamples as `espalier test` would: with a running
// clock, real messages and every node's own code.
type replayer struct {
	*world
	budget *budget
	// attempts counts the runs with guessed messages.
	attempts int
}

// confirms tells whether a counterexample can really happen. If not, it notes why.
func (r *replayer) confirms(found *Counterexample) bool {
	if !r.schedule(found.Run) {
		found.Obstacle = "Its deadlines cannot pass in this order, given their lengths."
		return false
	}
	if found.Loop > 0 && r.mayEnd(found.Run[len(found.Run)-found.Loop:]) {
		found.Obstacle = "Its loop rests on a count or on a value from a message, " +
			"so a replay cannot show that it goes on for ever."
		return false
	}
	found.script, found.Late = r.write(found), true
	if err := r.play(found); err != nil && !r.guessMessages(found) {
		found.Obstacle = r.obstacle(found.Run, err)
		return false
	}
	found.Late = false
	found.Late = r.play(found) != nil
	return true
}

// mayEnd tells whether a loop of ticks may be one only because the search does not follow some data.
func (r *replayer) mayEnd(loop []Step) bool {
	return slices.ContainsFunc(loop, func(step Step) bool { return step.has(Happening.isGuess) }) ||
		slices.ContainsFunc(r.models, func(m model) bool { return m.kind == longLoop || m.kind == arbitraryInput })
}

var errHeld = errors.New("the invariant held")

// play runs a counterexample's scenario. With its ticks fixed, each must also send what the search saw.
func (r *replayer) play(found *Counterexample) error {
	s, err := found.draft().Bind(r.Plan, r.Tree)
	if err != nil {
		return err
	}
	monitor := &replayMonitor{found: found, models: r.models}
	result, err := s.Run(r.budget.ctx, scenario.RunOptions{Taps: []replay.Tap{monitor}})
	if err != nil {
		return err
	}
	if found.Loop > 0 {
		waits := found.Invariant.Kind.Waits(monitor.view.Memory(found.index))
		monitor.broken = waits && result.Phase.Live() && len(result.Failures) > 0
	}
	if !monitor.broken || found.Late && monitor.diverged {
		return errHeld
	}
	found.Fault = monitor.fault
	return nil
}

// replayMonitor compares a scenario's run with the counterexample.
type replayMonitor struct {
	found            *Counterexample
	models           []model
	view             core.View
	ticks            int
	broken, diverged bool
	fault            string
}

func (m *replayMonitor) Started(view core.View)         { m.view = view }
func (m *replayMonitor) Applied(core.Clock, core.Event) {}

func (m *replayMonitor) Stepped(_ core.Clock, out *core.Output) {
	if m.broken {
		return
	}
	m.broken = slices.ContainsFunc(out.Notices, func(n core.Notice) bool {
		if m.found.Invariant == nil {
			return n.Kind == core.MissionEnded && n.Phase == core.Faulted && culprit(n.Text) == culprit(m.found.Fault)
		}
		return n.Kind == core.InvariantBroken && n.Invariant == m.found.index
	})
	if m.broken && m.found.Invariant == nil {
		// The search may have words for a value that it does not know.
		m.fault = m.view.Reason()
		// Nor does it know which messages a stream's fault has kept from leaving.
		return
	}
	if !out.Ticked {
		return
	}
	m.ticks++
	if m.ticks <= len(m.found.Run) {
		same := func(x, y core.Effect) bool { return x.Kind == y.Kind && x.Node == y.Node }
		m.diverged = m.diverged || !slices.EqualFunc(m.starts(out.Effects), m.starts(m.found.Run[m.ticks-1].Effects), same)
	}
}

// culprit cuts a fault's text down to its place in the file.
func culprit(fault string) string {
	place, _, _ := strings.Cut(fault, ": ")
	return place
}

// starts leaves out cancels, which a goal that has just ended does not get, and
// the calls and messages of a leaf that the search lets send any that no invariant names.
func (m *replayMonitor) starts(effects []core.Effect) []core.Effect {
	return slices.DeleteFunc(visible(effects), func(e core.Effect) bool {
		return isStop(e) || (e.Kind == core.CallService || e.Kind == core.Publish) && m.models[e.Node].hasOwnTick
	})
}

// obstacle names the likeliest reason why a run does not replay.
func (r *replayer) obstacle(run []Step, err error) string {
	if !errors.Is(err, errHeld) {
		return "Its scenario does not run: " + err.Error()
	}
	for _, step := range run {
		for _, h := range step.World {
			switch node := where(&r.Tree.Nodes[h.Node]); h.Kind {
			case DataDecides, CaseChosen:
				return "It needs a value from a message or a counter to decide " + node + " as shown, and none was found that does."
			case NodeReturns:
				return "It needs " + node + " to return what is shown, which its own code did not."
			case GoalEnds:
				if h.Reason == goals.StopTimeout || h.Reason == goals.Unguarded {
					return "It needs " + node + " to fail as " + string(h.Reason) + ", which verify cannot script."
				}
			}
		}
	}
	if len(r.Plan.Mission.Inputs) > 0 {
		return "No values of the inputs were found that bring it about."
	}
	return "A scenario could not bring it about. If leaves with one ID need different values in one tick, give each a name attribute."
}
