package replay

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core"
)

// Restart kills the executive, and brings the mission back as --resume auto does.
// The publishers are found again, and of their samples only the latched ones come again.
func (d *Driver) Restart() error {
	// This changes nothing, but brings the tree's time up to now.
	d.Apply(core.Held{})
	checkpoint := d.Checkpoint(nil)
	if checkpoint == nil {
		return errors.New("the mission has ended, so a restart would begin it afresh")
	}
	restart := checkpoint.Restart()
	d.Apply(restart)
	for _, topic := range slices.Sorted(maps.Keys(d.publishers)) {
		p := d.publishers[topic]
		byNumber := func(a, b string) int { return cmp.Compare(p.numbers[a], p.numbers[b]) }
		for _, name := range slices.SortedFunc(maps.Keys(p.numbers), byNumber) {
			if name != "" {
				d.Apply(core.PublisherJoined{Topic: topic, Publisher: p.numbers[name], Node: name})
			}
		}
		// A live queue knows a latched sample again by the time at which it was sent, which these need not have.
		queues := func(leaf *core.Condition) bool { return leaf.Topic == topic && leaf.Queue > 0 }
		for i := 0; i < len(p.latched) && !slices.ContainsFunc(d.Tree().Conditions(), queues); i++ {
			d.Apply(p.latched[i])
		}
	}
	if restart.Lasting.Run.Phase == core.Running {
		d.Apply(core.Resume{})
	}
	return nil
}
