package host

import (
	"fmt"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/live/guardian"
	"github.com/espalier-bt/espalier/bridge/internal/live/guardian/state"
	"github.com/espalier-bt/espalier/bridge/internal/live/journal"
)

// register tells the guardian all that it needs to stop a goal as the core would.
func (h *Host) register(effect core.Effect) {
	view, open := h.View(), &h.connections
	g, _ := view.Goal(effect.Goal)
	goal := guardian.Goal{
		ID: h.ids.of(effect.Goal), Action: open.actions[effect.Endpoint].CancelName(), Exclusive: effect.Exclusive,
		Age: max(0, view.Clock().Steady-g.Driven.Since), CancelTimeout: g.Timeouts.Cancel,
	}
	for i, client := range open.driven {
		if i < goals.MaxDriven && g.AlsoCancel.Has(i) {
			goal.AlsoCancel = append(goal.AlsoCancel, client.CancelName())
		}
	}
	if g.Parking.Possible {
		goal.Feedback = view.Endpoints().Actions[effect.Endpoint].Type.FeedbackMessage
	}
	h.guardian.Register(goal)
}

// noteFeedback comes before the core hears a goal's feedback. The first one shows that the goal is not parked.
func (h *Host) noteFeedback(number goals.ID) {
	if g, _ := h.View().Goal(number); g.Parking.Possible && h.guardian != nil {
		h.guardian.Started(h.ids.of(number))
	}
}

func (h *Host) earlier() state.Earlier {
	if h.guardian == nil {
		return state.Earlier{}
	}
	return h.guardian.Earlier()
}

// EarlierUnstopped counts the goals and streams of earlier runs that are known not to have stopped.
func (h *Host) EarlierUnstopped() int { return len(h.earlier().Unstopped) }

func nameOfEarlier(entry journal.Entry) string {
	if entry.Stream != nil {
		return "an earlier run's stream on " + entry.Stream.Name
	}
	return fmt.Sprintf("an earlier run's goal %s on %s", entry.ID, entry.Action)
}

// WriteOff takes the operator's word that some goals do not move the robot, and names them:
// those that have outlasted their cancel_timeout, and those of earlier runs that have not stopped.
func (h *Host) WriteOff() (names []string, err error) {
	view := h.View()
	for g := range view.Goals {
		if g.Overdue() {
			names = append(names, fmt.Sprintf("%s (%s)", g.Name, h.ids.of(g.ID)))
		}
	}
	if err := h.Apply(core.WriteOff{}); err != nil {
		return nil, err
	}
	if h.guardian != nil {
		for _, old := range h.guardian.WriteOff() {
			name := nameOfEarlier(old)
			h.log.Warn(name + " is written off")
			names = append(names, name)
		}
	}
	return names, nil
}
