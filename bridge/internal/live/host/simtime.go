package host

import (
	"slices"
	"sort"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

// The marks reach back over at least 10 s in which the host ran, further than a sample can wait unseen.
const (
	markGap  = 10 * time.Millisecond
	maxMarks = 2048
)

// simHistory remembers what simulated time was at past steady times, oldest first.
type simHistory []core.Clock

func (h *simHistory) mark(now core.Clock) {
	marks := *h
	if len(marks) > 0 && now.Steady-marks[len(marks)-1].Steady < markGap {
		return
	}
	if len(marks) == maxMarks {
		marks = slices.Delete(marks, 0, maxMarks/2)
	}
	*h = append(marks, now)
}

// at gives the last simulated time that was known at a steady time, or else the first that is.
func (h simHistory) at(steady time.Duration) time.Duration {
	later := sort.Search(len(h), func(i int) bool { return h[i].Steady > steady })
	return h[max(later-1, 0)].ROS
}
