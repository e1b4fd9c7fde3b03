package verify_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
)

func TestAStoredValueKeepsItsKind(t *testing.T) {
	tree := `<Sequence><Level/><Script code="level = 2; level += 0.5"/><P/><A/></Sequence>`
	require.Equal(t, verify.Refuted, withInvariants(tree, "while: A, holds: P").verify(t).Verdict)
}

func TestEachTestOfAFlagAgrees(t *testing.T) {
	tree := `<Sequence><Coded/><Script code="done := code >= 3"/><S _skipIf="done"/><N _skipIf="done"/></Sequence>`
	require.Equal(t, verify.Proved, withInvariants(tree, "leaf: N, only_after: S").verify(t).Verdict)
}

func TestRetriesThatAreNotKnownMakeNoProof(t *testing.T) {
	retries := `<RecoveryNode number_of_retries="{code}"><ForceFailure><Script code="n += 1"/></ForceFailure>` +
		`<AlwaysSuccess/></RecoveryNode>`
	tree := `<ReactiveFallback><ScriptCondition code="0 &lt; n &lt; 3"/><Sequence><Coded/>` +
		`<Inverter>` + retries + `</Inverter><ScriptCondition code="n == 3"/><N/><D/></Sequence></ReactiveFallback>`
	result := withInvariants(tree, never).verify(t)
	require.Equal(t, verify.Inconclusive, result.Verdict)
	require.Contains(t, result.String(), "takes a count that is not known")
}

func TestADeadlineStillPassesAfterACounterexample(t *testing.T) {
	tree := `<Sequence><Coded/><Sleep msec="100"/><Tell x="1"/><N _skipIf="code == 0"/><D/></Sequence>`
	result := withInvariants(tree, "leaf: Tell, only_after: D", never).verify(t)
	require.Equal(t, verify.Refuted, result.Outcomes[1].Verdict, result)
}

func TestAnIndexPastTheEndIsFoundBeyondTheValuesThatAProofFollows(t *testing.T) {
	rows := "rows: [" + strings.Repeat("1, ", 19) + "1], flag"
	mission := strings.Replace(bindings, "flag", rows, 1) + "invariants: [{never_together: [A, C]}]"
	for rounds, want := range map[string]verify.Verdict{"20": verify.Proved, "21": verify.Refuted} {
		for _, inParts := range []bool{false, true} {
			f := newFixture(mission, `<Sequence><Inverter><P/></Inverter><C/><Repeat num_cycles="`+rounds+`">`+
				`<Sequence><Script code="x := rows[n]; n += 1"/><A/></Sequence></Repeat></Sequence>`)
			f.options.InParts = inParts
			result := f.verify(t)
			require.Equal(t, want, result.Verdict, result)
		}
	}
}

const skippedGuard = `<ReactiveSequence><P _skipIf="flag == 'manual'"/><A/></ReactiveSequence>`

func TestAMisspeltInputIsRefused(t *testing.T) {
	mission := strings.Replace(bindings, "flag: 0", "flag: auto", 1) + "invariants: [{while: A, holds: P}]\n"
	f := newFixture(mission+"inputs: [flags]", skippedGuard)
	_, err := verify.Run(t.Context(), "m.yaml", f.options)
	require.ErrorContains(t, err, `the tree never reads the input "flags"`)
	require.Equal(t, verify.Proved, newFixture(mission+"inputs: [room]", skippedGuard).verify(t).Verdict)
}

func TestACounterexampleNamesItsInputsAndAPrecondition(t *testing.T) {
	mission := strings.Replace(bindings, "flag: 0", "flag: auto", 1) + "invariants: [{while: A, holds: P}]\n"
	report := newFixture(mission+"inputs: [flag]", skippedGuard).verify(t).String()
	require.Contains(t, report, "It starts with flag = manual.")
	require.Contains(t, report, "its pre-condition at t.xml:1 decides")
}

func TestAGuardThatMustBeFalseIsNotSentToAReactiveSequence(t *testing.T) {
	report := withInvariants(`<Fallback><P/><A/></Fallback>`, `while: A, holds: "!P"`).verify(t).String()
	require.Contains(t, report, "The tree does not read P then. Only a reactive node")
}

func TestAStreamReadsItsEntriesBetweenTicks(t *testing.T) {
	beside := func(before, after string) *fixture {
		return withInvariants(`<ReactiveSequence><Script code="speed := 0.2"/><Parallel success_count="1">`+before+
			`<Nudge/>`+after+`</Parallel></ReactiveSequence>`, "at_most_once: Nudge")
	}
	const spoils = `<Sequence><Sleep msec="100"/><UnsetBlackboard key="speed"/><C/></Sequence>`
	for _, f := range []*fixture{beside("", spoils), beside(spoils, "")} {
		result := f.verify(t)
		require.Equal(t, verify.Refuted, result.Verdict, result.String())
		require.Contains(t, result.Fault.Fault, "{speed} has no value")
	}
}
