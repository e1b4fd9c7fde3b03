package lint

import "slices"

// rule is a number, so that nothing can report one that Rules does not list.
type rule uint8

const (
	staleGuard rule = iota
	missedRecovery
	repeatedSideEffect
	restartLoop
	sequenceWithMemory
	sharedResource
	noAgeLimit
	invertedGuard
	unreachable
	unwrittenKey
	textAsNumber
	ruleCount
)

var ruleNames = [ruleCount]string{
	staleGuard:         "stale-guard",
	missedRecovery:     "missed-recovery",
	repeatedSideEffect: "repeated-side-effect",
	restartLoop:        "restart-loop",
	sequenceWithMemory: "sequence-with-memory",
	sharedResource:     "shared-resource",
	noAgeLimit:         "no-age-limit",
	invertedGuard:      "inverted-guard",
	unreachable:        "unreachable",
	unwrittenKey:       "unwritten-key",
	textAsNumber:       "text-as-number",
}

func (r rule) String() string { return ruleNames[r] }

// Rules lists the name of every rule.
func Rules() []string { return slices.Clone(ruleNames[:]) }
