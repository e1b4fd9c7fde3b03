package nav2

import (
	"slices"
	"strconv"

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
	add(l, bt.Spec{
		ID: "GoalUpdated", Kind: bt.Condition, Traits: sensor(success | failure),
		Doc: "Notes the goal when it starts, and then succeeds once for each change.",
	}, func(b *bt.Builder) stateless {
		goal := watchGoal(b)
		return ticking(func(c *bt.Context) bt.Status {
			starting := !goal.started(c) || restarts(c)
			return verdict(goal.changed(c) && !starting)
		})
	})
	add(l, bt.Spec{
		ID: "GlobalUpdatedGoal", Kind: bt.Condition, Traits: sensor(success | failure),
		Doc: "Succeeds on its first tick, and then once for each change of the goal. No halt clears its memory.",
	}, func(b *bt.Builder) stateless {
		goal := watchGoal(b)
		return ticking(func(c *bt.Context) bt.Status { return verdict(goal.changed(c)) })
	})
	add(l, bt.Spec{
		ID: "TimeExpired", Kind: bt.Condition, Traits: sensor(success | failure),
		Doc: "Succeeds once each time that some seconds have passed since it started or last succeeded.",
	}, buildTimeExpired)
	add(l, bt.Spec{
		ID: "InitialPoseReceived", Kind: bt.Condition, Traits: bt.Traits{Effect: bt.Pure, Returns: success | failure},
		Doc: "Succeeds if its port, or else the entry of that name, is true.",
	}, buildInitialPoseReceived)
}

func buildTimeExpired(b *bt.Builder) stateless {
	period, timer := bt.In(b, "seconds", 1.0, "the period"), b.Timer()
	return ticking(func(c *bt.Context) bt.Status {
		starting := !timer.Started(c) || restarts(c)
		expired := !starting && timer.Expired(c)
		if starting || expired {
			timer.Start(c, seconds(period.Get(c)))
		}
		return verdict(expired)
	})
}

func buildInitialPoseReceived(b *bt.Builder) stateless {
	const name = "initial_pose_received"
	port := bt.In(b, name, false, "what to read in place of the entry {"+name+"}")
	if _, given := b.Attribute(name); given {
		return ticking(func(c *bt.Context) bt.Status {
			received, _ := port.Lookup(c)
			return verdict(received)
		})
	}
	entry := b.Entry(name)
	return ticking(func(c *bt.Context) bt.Status {
		received, err := c.Convert(bt.TypeBool, entry.Get(c))
		return verdict(err == nil && received.Equal(bt.Bool(true)))
	})
}

func (l library) registerErrorConditions() {
	const codesPort = "error_codes_to_check"
	register := func(in distroSet, id, doc, example string, codes func(*bt.Builder) []int) {
		add(l.only(in), bt.Spec{
			ID: id, Kind: bt.Condition, Traits: bt.Traits{Effect: bt.Pure, Returns: success | failure},
			Doc: doc, Example: `error_code="{code}"` + example,
		}, func(b *bt.Builder) stateless {
			port, wanted := bt.Required[int](b, "error_code", "the entry that error_code_id wrote"), codes(b)
			return ticking(func(c *bt.Context) bt.Status {
				code, _ := port.Lookup(c)
				return verdict(slices.Contains(wanted, code))
			})
		})
	}
	helps := func(in distroSet, id, names string, codes ...int) {
		register(in, id, "Succeeds for the codes "+names+".", "", func(b *bt.Builder) []int {
			bt.In(b, codesPort, "", "unused, as in Nav2")
			return codes
		})
	}
	helps(0, "WouldAControllerRecoveryHelp", "unknown, patience exceeded, no progress and no valid control",
		100, 104, 105, 106)
	helps(0, "WouldAPlannerRecoveryHelp", "unknown, timeout and no valid path, of either planning action",
		200, 207, 208, 300, 307, 308)
	helps(sinceJazzy, "WouldASmootherRecoveryHelp", "unknown, timeout, in collision and failed to smooth",
		500, 502, 503, 504)
	helps(sinceKilted, "WouldARouteRecoveryHelp", "unknown, timeout and no valid route", 400, 404, 405)
	register(sinceJazzy, "AreErrorCodesPresent", "Succeeds for the codes that it lists.", " "+codesPort+`="100;104"`,
		func(b *bt.Builder) []int { return codeList(b, codesPort) })
}

func codeList(b *bt.Builder, port string) (codes []int) {
	text, isLiteral := bt.Required[string](b, port, "codes, separated by ;").Literal()
	items, _ := split(bt.String(text)).List()
	for i := range items.Len() {
		item, _ := items.Index(i).Text()
		code, err := strconv.Atoi(item)
		codes, isLiteral = append(codes, code), isLiteral && err == nil
	}
	if !isLiteral {
		b.Errorf(`write them out, as in "100;104"`, "%s of %s must be whole numbers that are known at load", port, b.ID())
	}
	return codes
}
