package verify_test

import (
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
