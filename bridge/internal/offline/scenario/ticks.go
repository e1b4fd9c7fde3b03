package scenario

import (
	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/bridge/internal/offline/replay"
)

func (r *reader) readTicks(n yamlfile.Node) {
	for i, item := range n.List() {
		if r.ticks = append(r.ticks, item.Offset(0)); i > 0 && r.ticks[i] <= r.ticks[i-1] {
			item.Errorf("list the times in order", "this tick is not later than the one before")
		}
	}
}

// scheduleTicks makes an executive that is too busy for any tick but those listed.
func (r *run) scheduleTicks(d *replay.Driver) {
	if len(r.ticks) == 0 {
		return
	}
	held := heldTicks{d.Core}
	held.hold()
	d.Taps = append(d.Taps, held)
	for _, at := range r.ticks {
		d.After(at, func() { d.Core.NextTick = d.Now.Steady })
	}
}

// heldTicks puts off the timer's ticks and the woken ones after each step.
type heldTicks struct{ core *core.Core }

func (h heldTicks) hold() { h.core.NextTick, h.core.Budget = replay.Never, replay.Never }

func (h heldTicks) Started(*core.Core)               {}
func (h heldTicks) Applied(core.Clock, core.Event)   {}
func (h heldTicks) Stepped(core.Clock, *core.Output) { h.hold() }
