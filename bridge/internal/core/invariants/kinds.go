package invariants

import "fmt"

// Kinds lists every form that a mission can write.
var Kinds = []*Kind{While, NeverTogether, OnlyAfter, AtMostOnce, Always, Eventually}

// saying gives words in which %[1]s is the first part, and so on.
func saying(format string) func([]string) string {
	return func(parts []string) string {
		arguments := make([]any, len(parts))
		for i, part := range parts {
			arguments[i] = part
		}
		return fmt.Sprintf(format, arguments...)
	}
}

// While says that a leaf has a goal, a stream or a call under way, or publishes, only if a formula holds.
// A leaf that moves may also say that it has stopped, so of such a leaf only the goal or stream counts.
var While = &Kind{
	Example: "{while: A, holds: C}",
	Keys:    []Key{{Name: "while", Role: Acting}, {Name: "holds", Role: Expression}},
	Words:   saying("%[1]s runs only while %[2]s holds"),
	Breach:  saying("%[2]s is not true, and %[1]s acts all the same"),
	Strict:  true, WantsTruth: true, EachLeaf: true,
	Judge: func(tick Tick, rule *Invariant, _ Memory) (Memory, bool) {
		leaves := rule.Parts[0].Leaves
		runs := tick.Moves(leaves) || tick.Signals(leaves)
		return 0, runs && fails(tick, rule.Parts[1].Formula)
	},
}

// fails spares a formula whose conditions may have changed since the tree read them, as another tick comes at once.
func fails(tick Tick, formula *Formula) bool {
	spared := len(formula.Conditions) > 0 && (tick.Outdated() || tick.Rereads(formula))
	return !spared && !tick.Holds(formula)
}

// NeverTogether says that two leaves never have uncancelled goals or streams at once.
var NeverTogether = &Kind{
	Example:  "{never_together: [A, B]}",
	Keys:     []Key{{Name: "never_together", Role: Moving}, {Name: "never_together", Role: Moving}},
	Words:    saying("%[1]s and %[2]s never run together"),
	Breach:   saying("both %[1]s and %[2]s have a goal that is not cancelled"),
	EachLeaf: true,
	Judge: func(tick Tick, rule *Invariant, _ Memory) (Memory, bool) {
		return 0, tick.Moves(rule.Parts[0].Leaves) && tick.Moves(rule.Parts[1].Leaves)
	},
}

// OnlyAfter says that a leaf acts only once another has succeeded. Its memory is 1 from then on.
var OnlyAfter = &Kind{
	Example: "{leaf: B, only_after: A}",
	Keys:    []Key{{Name: "leaf", Role: Acting}, {Name: "only_after", Role: Awaited}},
	Words:   saying("%[1]s runs only after %[2]s has succeeded"),
	Breach:  saying("%[1]s acts, and %[2]s has not succeeded yet"),
	Strict:  true, EachLeaf: true,
	Judge: func(tick Tick, rule *Invariant, memory Memory) (Memory, bool) {
		if memory != 0 {
			return memory, false
		}
		leaves := rule.Parts[0].Leaves
		if succeeded, tooLate := tick.Succeeded(rule.Parts[1].Leaves, leaves); succeeded {
			return 1, tooLate
		}
		return 0, tick.Sends(leaves) > 0
	},
}

// AtMostOnce says that a leaf acts no more than once. Its memory is 1 once the leaf has acted.
var AtMostOnce = &Kind{
	Example: "{at_most_once: A}",
	Keys:    []Key{{Name: "at_most_once", Role: Acting}},
	Words:   saying("%[1]s runs at most once"),
	Breach:  saying("%[1]s acts for the second time"),
	Judge: func(tick Tick, rule *Invariant, memory Memory) (Memory, bool) {
		count := Memory(tick.Sends(rule.Parts[0].Leaves))
		return min(1, memory+count), count > 0 && memory+count > 1
	},
}

// Always says that a formula holds at the end of every tick.
var Always = &Kind{
	Example:    "{always: E}",
	Keys:       []Key{{Name: "always", Role: Expression}},
	Words:      saying("%[1]s always holds"),
	Breach:     saying("%[1]s is not true"),
	WantsTruth: true,
	Judge: func(tick Tick, rule *Invariant, _ Memory) (Memory, bool) {
		return 0, fails(tick, rule.Parts[0].Formula)
	},
}

// The bits of Eventually's memory.
const (
	// underWay says that the leaf was, after the last tick.
	underWay Memory = 1 << iota
	// started says that it has been at some time since the formula last became true.
	started
	// waiting says that the formulas hold, and it has not.
	waiting
	// asked says that since the leaf was started, what is given has held too.
	asked
)

// Eventually says that a leaf is started, if a formula stays true and what is given does too.
var Eventually = &Kind{
	Example: "{when: E, eventually: A}",
	Keys: []Key{
		{Name: "eventually", Role: Acting}, {Name: "when", Role: Expression},
		{Name: "given", Role: Expression, Optional: true},
	},
	Words: func(parts []string) string {
		if parts[2] == "" {
			return saying("%[2]s leads to %[1]s")(parts)
		}
		return saying("%[2]s leads to %[1]s, given %[3]s")(parts)
	},
	Breach:  saying("the mission ends while %[2]s holds, and %[1]s has not been started"),
	Applies: func(memory Memory) bool { return memory&(asked|waiting) != 0 },
	Waits:   func(memory Memory) bool { return memory&waiting != 0 },
	Judge: func(tick Tick, rule *Invariant, memory Memory) (next Memory, broken bool) {
		leaves, when, given := rule.Parts[0].Leaves, rule.Parts[1].Formula, rule.Parts[2].Formula
		if tick.Pursues(leaves) {
			next = underWay
		}
		served := next != 0 || memory&(underWay|started) != 0 || tick.Sends(leaves) > 0
		switch {
		case tick.Outdated() && !served:
			return memory, false
		case !tick.Outdated() && !tick.Holds(when):
		case served:
			next |= started
			if memory&asked != 0 || given == nil || tick.Holds(given) {
				next |= asked
			}
		case given == nil || tick.Holds(given):
			return waiting, tick.Ended()
		}
		return next, false
	},
}
