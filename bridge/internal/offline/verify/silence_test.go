package verify_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
)

// copying has leaves that copy from each kind of message to the entry got.
const copying = `
conditions:
  Stores: {topic: f, type: std_msgs/msg/Float64, when: data > 0, on_unknown: success, store: {data: "{got}"}}
  Holds: {topic: f, type: std_msgs/msg/Float64, when: data > 0, hold_for: 1s, store: {data: "{got}"},
    on_unknown: failure}
actions:
  Reports: {action: spin, type: nav2_msgs/action/Spin, feedback: {angular_distance_traveled: "{got}"}}
  Ends: {action: spin, type: nav2_msgs/action/Spin, result: {error_code: "{got}"}}
publishers:
  Tell: {topic: tell, type: std_msgs/msg/Float64, message: {data: "{got}"}}
invariants: [{at_most_once: Tell}]
`

func TestAMessageThatNeverComesLeavesItsEntryAsItWas(t *testing.T) {
	for name, first := range map[string]string{
		"feedback": `<Reports/>`,
		"result":   `<ForceSuccess><Ends/></ForceSuccess>`,
		"store":    `<Stores/>`,
		"hold":     `<ForceSuccess><Timeout msec="100"><Holds/></Timeout></ForceSuccess>`,
	} {
		for start, want := range map[string]verify.Verdict{
			"":                           verify.Refuted,
			"blackboard: {got: not_yet}": verify.Refuted,
			"blackboard: {got: 0}":       verify.Proved,
		} {
			for _, inParts := range []bool{false, true} {
				f := newFixture(start+copying, "<Sequence>"+first+"<Tell/></Sequence>")
				f.options.InParts = inParts
				result := f.verify(t)
				require.Equal(t, want, result.Verdict, "%s, %q: %v", name, start, result)
			}
		}
	}
}

func TestAResultThatCameWithSuccessIsThere(t *testing.T) {
	result := newFixture(copying, "<Sequence><Ends/><Tell/></Sequence>").verify(t)
	require.Equal(t, verify.Proved, result.Verdict, result)
	require.Contains(t, result.Assumptions, "What these leaves take from messages may be any value: Ends.")
}

func TestAFreshConditionThatKeepsStartingMayWaitForEver(t *testing.T) {
	mission := strings.Replace(bindings, "fresh: true", "fresh: true, on_unknown: failure", 1) +
		"invariants: [{when: flag == 0, eventually: A}]"
	retry := func(child string) string {
		return `<RetryUntilSuccessful num_attempts="-1">` + child + `</RetryUntilSuccessful>`
	}
	for first, want := range map[string]verify.Verdict{
		`<ForceSuccess><Fresh/></ForceSuccess>`: verify.Proved,
		retry(`<Fresh/>`):                       verify.Refuted,
		retry(`<Timeout msec="100"><ForceSuccess><Fresh/></ForceSuccess></Timeout>`): verify.Refuted,
	} {
		result := newFixture(mission, "<Sequence>"+first+"<A/></Sequence>").verify(t)
		require.Equal(t, want, result.Verdict, "%s: %v", first, result)
	}
}

func TestAGivenThatNeverHoldsProvesNothing(t *testing.T) {
	const tree = `<Sequence><ForceSuccess><C/></ForceSuccess><A/></Sequence>`
	result := withInvariants(tree, "when: flag == 0, eventually: A, given: n == 0",
		"when: flag == 0, eventually: A, given: n == 1", "when: flag == 0, eventually: C, given: n == 0").verify(t)
	require.Equal(t, verify.Proved, result.Outcomes[0].Verdict, result)
	require.True(t, result.Outcomes[1].NeverRan, result)
	require.Equal(t, verify.Proved, result.Outcomes[2].Verdict, result)
}

func TestTheTickThatEndsAWaitIsJudged(t *testing.T) {
	mission := strings.Replace(bindings, "fresh: true", "fresh: true, on_unknown: failure", 1)
	const docks = "when: flag == 0, eventually: A, given: P"
	for _, c := range []struct{ tree, invariant string }{
		{`<ReactiveFallback><Sequence><P/><S/><Fresh/></Sequence><A/></ReactiveFallback>`, docks},
		{`<ReactiveFallback><Sequence><P/><Fresh/></Sequence><A/></ReactiveFallback>`, docks},
		{`<ReactiveFallback><Sequence><P/><S/><Fresh/><N/></Sequence><A/></ReactiveFallback>`, "while: N, holds: P"},
		{`<ReactiveSequence><Fallback><Inverter><P/></Inverter><Fresh/></Fallback><N/></ReactiveSequence>`,
			`while: N, holds: "!P"`},
	} {
		result := newFixture(mission+"invariants: [{"+c.invariant+"}]", c.tree).verify(t)
		require.Equal(t, verify.Refuted, result.Verdict, "%s: %v", c.tree, result)
	}
	guarded := `<ReactiveSequence><Sequence><P/><R/></Sequence><N/></ReactiveSequence>`
	require.Equal(t, verify.Proved, withInvariants(guarded, "while: N, holds: P && R").verify(t).Verdict)
}

func TestAGoalThatWasNotParkedAfterAllStopsWhatHasStartedSince(t *testing.T) {
	after := func(first, leaf string) *verify.Result {
		again := `<` + leaf + ` _skipIf="failure_reason != 'stop_timeout'"/>`
		tree := `<Sequence><ForceSuccess><Timeout msec="100">` + first + `</Timeout></ForceSuccess>` +
			`<Fallback><` + leaf + `/>` + again + `</Fallback></Sequence>`
		return withInvariants(tree, "at_most_once: "+leaf).verify(t)
	}
	require.Contains(t, after("<A/>", "B").String(), "to fail as stop_timeout")
	require.Contains(t, after("<A/>", "Creep").String(), "to fail as stop_timeout")
	require.Equal(t, verify.Proved, after("<C/>", "Creep").Verdict)
}
