package nav2

import (
	"slices"

	"github.com/espalier-bt/espalier/bridge/internal/core/values"
	bt "github.com/espalier-bt/espalier/executive"
)

// goalWatch compares the ports goal and goals, or the entries of those names, with what they last held.
type goalWatch struct {
	goal, goals bt.Key
	seen        bt.Slot
}

func watchGoal(b *bt.Builder) goalWatch {
	key := func(name string) bt.Key {
		if key, isKey := bt.In(b, name, bt.Value{}, "what to watch in place of the entry {"+name+"}").Key(); isKey {
			return key
		}
		return b.Entry(name)
	}
	return goalWatch{key("goal"), key("goals"), b.Slot()}
}

func (w goalWatch) started(c *bt.Context) bool { return !w.seen.Get(c).IsNone() }

// changed is true once for each change, and at the first call.
func (w goalWatch) changed(c *bt.Context) bool {
	goal, goals := w.goal.Get(c), w.goals.Get(c)
	if seen, ok := w.seen.Get(c).List(); ok && values.Same(goal, seen.Index(0)) && values.Same(goals, seen.Index(1)) {
		return false
	}
	w.seen.Set(c, bt.NewList(goal, goals))
	return true
}

func (l library) registerGoalConditions() {
	add(l, "GoalUpdated", bt.Condition, sensor(success|failure),
		"Notes the goal when it starts, and then succeeds once for each change.", func(b *bt.Builder) stateless {
			goal := watchGoal(b)
			return stateless{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
				// A reactive parent resets it on every tick, which in Nav2 hides every change.
				starting := !goal.started(c) || fresh(c) && !guarding(c)
				return verdict(goal.changed(c) && !starting)
			}}
		})
	add(l, "GlobalUpdatedGoal", bt.Condition, sensor(success|failure),
		"Succeeds on its first tick, and then once for each change of the goal. No halt clears its memory.", func(b *bt.Builder) stateless {
			goal := watchGoal(b)
			return stateless{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status { return verdict(goal.changed(c)) }}
		})
}

func (l library) registerErrorConditions() {
	register := func(id, doc string, codes ...int) {
		add(l, id, bt.Condition, bt.Traits{Effect: bt.Pure, Returns: success | failure}, doc, func(b *bt.Builder) stateless {
			port := bt.Required[int](b, "error_code", "the entry that error_code_id wrote")
			return stateless{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
				code, _ := port.Lookup(c)
				return verdict(slices.Contains(codes, code))
			}}
		})
	}
	register("WouldAControllerRecoveryHelp", "Succeeds for the codes unknown, patience exceeded, no progress and no valid control.", 100, 104, 105, 106)
	register("WouldAPlannerRecoveryHelp", "Succeeds for the codes unknown, timeout and no valid path, of either planning action.", 200, 207, 208, 300, 307, 308)
}
