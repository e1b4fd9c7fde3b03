package nodes

import (
	"fmt"

	bt "github.com/espalier-bt/espalier/executive"
)

func registerForEach(r *bt.Registry) {
	add(r, bt.Spec{ID: "ForEach", Kind: bt.Decorator, Example: `items="{waypoints}" item="{waypoint}"`, Extension: true,
		Traits: bt.Traits{
			Returns: success, OnSuccess: running | success, OnFailure: failure, OnSkipped: running | success,
			Remembers: true,
		},
		Doc: "Runs its child for each item of a list, and moves on when the child succeeds or is skipped. It keeps " +
			"its place after FAILURE and a halt, so the next tick tries the same item again. After the last item it " +
			"succeeds and rewinds. The list is read in any tick that starts an item, and a different list starts from " +
			"its first item.",
	}, buildForEach)
}

// The state is the index of the current item.
func buildForEach(b *bt.Builder) bt.Behavior[int64] {
	items := bt.Required[bt.Value](b, "items", "an entry with a list, or items separated by ;")
	item := bt.Out[bt.Value](b, "item", "the current item")
	index := bt.Out[int](b, "index", "its position, from 0")
	source, walked := b.Slot(), b.Slot()
	// begin writes the outputs for the current item, if there is one.
	begin := func(c *bt.Context, place *int64) bool {
		list, _ := walked.Get(c).List()
		if int(*place) == list.Len() {
			return false
		}
		item.Set(c, list.Index(int(*place)))
		index.Set(c, int(*place))
		return true
	}
	return bt.Behavior[int64]{Tick: func(c *bt.Context, place *int64) bt.Status {
		if c.ChildStatus(0) == bt.Running {
			if result := c.TickChild(0); result == bt.Running || result == bt.Failure {
				return result
			}
			c.ResetChild(0)
			*place++
		}
		// Splitting at each item would take quadratic time.
		given := items.Get(c)
		if !given.Equal(source.Get(c)) {
			list, err := splitQueue(given, bt.TypeAny, c)
			if err != nil {
				return c.Fault(fmt.Errorf("its items: %w", err))
			}
			if !list.Equal(walked.Get(c)) {
				*place = 0
				walked.Set(c, list)
			}
		}
		source.Set(c, given)
		for ; begin(c, place); *place++ {
			if result := c.TickChild(0); result == bt.Running || result == bt.Failure {
				return result
			}
			c.ResetChild(0)
		}
		*place = 0
		return bt.Success
	}}
}
