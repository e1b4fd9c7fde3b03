package scenario

import (
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
)

func (r *reader) readTicks(n yamlfile.Node) {
	for i, item := range n.List() {
		r.ticks = append(r.ticks, item.Offset(0))
		if i > 0 && r.ticks[i] <= r.ticks[i-1] {
			item.Errorf("list the times in order", "this tick is not later than the one before")
		}
	}
}
