package host

import (
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/ros"
)

// openDriven follows the goals of other clients at an action that an also_cancel names.
func (h *Host) openDriven(index int, action core.Driven) (*ros.CancelClient, error) {
	var told []string
	return h.node.CancelClient(action.Name, ros.ActionHandler{
		Ready:       func(ready bool) { h.receive(core.DrivenReady{Driven: index, Ready: ready}) },
		Unreachable: func(unreachable bool) { h.reportUnreachable(action.Resolved, unreachable) },
		CancelReply: func(id ros.GoalID, code ros.CancelCode, _ bool) {
			if code == ros.CancelUnknownGoal {
				h.receive(core.DrivenUnknown{Driven: index, Goal: id.String()})
			}
		},
		Status: func(list []ros.GoalState) {
			if foreign := h.foreignGoals(list); !slices.Equal(foreign, told) {
				told = foreign
				h.receive(core.DrivenGoals{Driven: index, Goals: foreign})
			}
		},
	})
}

func (h *Host) foreignGoals(list []ros.GoalState) (ids []string) {
	for _, goal := range list {
		if _, ours := h.ids.number(goal.ID); !ours && !goal.Status.Ended() {
			ids = append(ids, goal.ID.String())
		}
	}
	return ids
}

func (h *Host) cancelDriven(effect core.Effect) error {
	id, err := uuid.Parse(effect.Foreign)
	if err != nil {
		return err
	}
	return h.connections.driven[effect.Endpoint].Cancel(id)
}

// expectDriven reports a name that discovery does not find, since a misspelt one would protect nothing.
func (h *Host) expectDriven(name string, client *ros.CancelClient) {
	h.afterDiscovery(func() {
		if !client.Ready() && !h.finishing {
			h.log.Warn(fmt.Sprintf("no action server for %s yet, which also_cancel names: check the name", name))
		}
	})
}
