package host

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

// stops are the effects that must not wait while endpoints are opened.
var stops = []core.EffectKind{core.CancelGoal, core.CancelDriven, core.StopStream, core.ShutLock}

// lacks tells whether the core has endpoints that a tick has named, and that are not open yet.
func (c *connections) lacks(all core.Endpoints) bool {
	return len(c.topics) < len(all.Topics) || len(c.actions) < len(all.Actions) ||
		len(c.services) < len(all.Services) || len(c.publishers) < len(all.Publishers)
}

// performLate does the effects of a step that has named new endpoints. What those say waits in early.
// If they cannot be opened, they stay so, and the mission ends.
func (h *Host) performLate(effects []core.Effect) {
	for _, effect := range effects {
		if slices.Contains(stops, effect.Kind) {
			h.offer(effect)
		}
	}
	before, all := h.connections, h.View().Endpoints()
	if err := h.open(all); err != nil {
		open := &h.connections
		pad(&open.topics, len(all.Topics))
		pad(&open.actions, len(all.Actions))
		pad(&open.services, len(all.Services))
		pad(&open.publishers, len(all.Publishers))
		h.early = append(h.early, core.Stop{Fault: true, Reason: err.Error()})
	}
	h.introduce(before)
	for _, effect := range effects {
		if !slices.Contains(stops, effect.Kind) {
			h.offer(effect)
		}
	}
}

func pad[C any](list *[]C, length int) { *list = append(*list, make([]C, length-len(*list))...) }

// reaches is false for an effect on an endpoint that could not be opened. No goal or call is sent to one.
func (c *connections) reaches(effect core.Effect) bool {
	switch effect.Kind {
	case core.ForgetGoal:
		return c.actions[effect.Endpoint] != nil
	case core.Publish, core.RegisterStream, core.StartStream, core.PublishStream, core.StopStream:
		return c.publishers[effect.Endpoint] != nil
	}
	return true
}
