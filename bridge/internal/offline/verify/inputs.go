package verify

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

// entry finds one of the main tree's that the mission declares.
func (w *world) entry(name string) (key executive.Key) {
	w.with(0, func(c *executive.Context) { key = c.Entry(name) })
	return key
}

// openInputs lets each input start with any value. A flag has only two, which the first tick chooses between.
func (w *world) openInputs() {
	for _, input := range w.Plan.Mission.Inputs {
		if !input.IsFlag {
			w.probe.Open(w.entry(input.Value))
		}
	}
}

func (w *world) chooseFlags() {
	for i, input := range w.Plan.Mission.Inputs {
		key := w.entry(input.Value)
		if !input.IsFlag || !w.probe.IsRead(key) {
			continue
		}
		w.about(executive.NodeID(i), FlagIs)
		if !w.maybe() {
			continue
		}
		other := w.Plan.Mission.Blackboard[input.Value].Equal(executive.Bool(false))
		truth := core.False
		if other {
			truth = core.True
		}
		w.happen(Happening{Kind: FlagIs, Case: i, Truth: truth})
		if err := w.Machine.Set(input.Value, executive.Bool(other)); err != nil {
			w.unsupported = err.Error()
		}
	}
}
