package nav2_test

import (
	"strings"
	"testing"
)

func TestControlRules(t *testing.T) {
	const (
		pipeline = `<PipelineSequence><A/><B/><C/></PipelineSequence>`
		recovery = `<RecoveryNode number_of_retries="2"><A/><B/></RecoveryNode>`
		robin    = `<RoundRobin><A/><B/><C/></RoundRobin>`
	)
	// D halts the node while it runs, and resets it otherwise.
	guarded := func(node string) string { return `<ReactiveSequence><D/>` + looping(node) + `</ReactiveSequence>` }
	for _, test := range []struct{ name, tree, scripts, ticks string }{
		{"pipeline stops at its furthest running child", pipeline, "RS RS R", "A|A B|A B C|A B C"},
		{"pipeline passes over an earlier running child", pipeline, "SR SR RRS", "A B C|A B C|A B C !A !B SUCCESS"},
		{"pipeline fails with any child", pipeline, "SSF SR R", "A B C|A B C|A !B !C FAILURE"},
		{"pipeline moves on after a skip", pipeline, "K S K", "A B C SUCCESS"},
		{"pipeline is skipped with all its children", `<Fallback>` + pipeline + `<D/></Fallback>`, "K K K F", "A B C D FAILURE"},
		{"pipeline forgets its mark when it ends", looping(pipeline), "SSR S RS", "A B C|A B C|A"},
		{"pipeline forgets its mark when halted", guarded(pipeline), "SR S R SRS", "D A B C|D !C|D A"},

		{"recovery succeeds with its task", recovery, "RS S", "A|A SUCCESS"},
		{"recovery allows one more attempt than retries", recovery, "F S", "A B A B A FAILURE"},
		{"recovery has one retry by default", `<RecoveryNode><A/><B/></RecoveryNode>`, "F S", "A B A FAILURE"},
		{"recovery without retries never recovers", `<RecoveryNode number_of_retries="0"><A/><B/></RecoveryNode>`, "F S", "A FAILURE"},
		{"recovery stays at a running recovery", recovery, "FS RRS", "A B|B|B A SUCCESS"},
		{"recovery fails with its recovery", recovery, "F F", "A B FAILURE"},
		{"recovery is skipped with its task", `<Fallback>` + recovery + `<D/></Fallback>`, "K S S F", "A D FAILURE"},
		{"recovery clears its count when it ends", looping(recovery), "FSF S", "A B A|A B A B A"},
		{"recovery keeps its count after a skipped recovery", looping(recovery), "F SKS", "A B A B|A B A"},
		{"recovery clears its count when halted", guarded(recovery), "F SRS S SRS", "D A B A B|D !B|D A B A B A"},

		{"round robin moves on after each success", looping(robin), "S S S", "A|B|C|A"},
		{"round robin stays at a running child", looping(robin), "RRS S S", "A|A|A|B"},
		{"round robin tries the next at once", looping(robin), "F K S", "A B C|A B C"},
		{"round robin fails when all have", robin, "F RF F", "A B|B C FAILURE"},
		{"round robin starts over after failing", looping(robin), "SF F F", "A|B C A|A B C"},
		{"round robin is skipped with all its children", `<Fallback>` + robin + `<D/></Fallback>`, "K K K F", "A B C D FAILURE"},
		{"round robin forgets skips between ticks", robin, "K RF F", "A B|B C A FAILURE"},
		{"round robin starts over when halted", guarded(robin), "S R S SSRS", "D A|D B|D !B|D A"},
		{"round robin keeps its place when reset", guarded(robin), "S S S SRS", "D A|D|D B"},
	} {
		t.Run(test.name, func(t *testing.T) {
			start(t, "", test.tree, strings.Fields(test.scripts)...).ticks(strings.Split(test.ticks, "|")...)
		})
	}
}
