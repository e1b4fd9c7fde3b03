package view

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/observe/timeline"
)

// present follows what the mission waits for, and its locks.
type present struct {
	waits []timeline.Wait
	// stale is set by an event that may have changed the waits.
	stale bool
	// open is by resource.
	open map[string]bool
}

func (p *present) addChanges(c core.View, out *core.Output, changed bool, f *frame) {
	if changed || p.stale || len(out.Notices) > 0 {
		p.stale = false
		if waits := timeline.Waits(c); !slices.Equal(waits, p.waits) {
			p.waits = waits
			f.set(nowKey, waits)
		}
	}
	// A lock repeats itself, so its state is also known where a recording has lost its start.
	for i := range out.Effects {
		if e := &out.Effects[i]; e.Kind == core.OpenLock || e.Kind == core.ShutLock {
			p.putLock(c.Endpoints().Publishers[e.Endpoint].Lock.Resource, e.Kind == core.OpenLock, f)
		}
	}
}

func (p *present) putLock(resource string, open bool, f *frame) {
	if before, known := p.open[resource]; known && before == open {
		return
	}
	if p.open == nil {
		p.open = map[string]bool{}
	}
	p.open[resource] = open
	f.set(lockKey+resource, open)
}
