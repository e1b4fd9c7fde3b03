package verify_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

const doorMission = `
conditions:
  IsDoorOpen: {topic: door/open, type: std_msgs/msg/Bool, when: data, max_age: 500ms}
  HasRange: {topic: range, type: std_msgs/msg/Float64, when: data > 0, max_age: 1s, store: {data: "{x}"}}
actions:
  GoTo: {action: navigate_to_pose, type: nav2_msgs/action/NavigateToPose, goal: {pose: {x: "{x}"}}}
  Visit: {action: navigate_to_pose, type: nav2_msgs/action/NavigateToPose, goal: {pose: "{p}"}}
`

func throughTheDoor(t *testing.T, keys, tree string) *verify.Result {
	leaf := "GoTo"
	if strings.Contains(tree, "Visit") {
		leaf = "Visit"
	}
	return newFixture(keys+doorMission+"invariants: [{while: "+leaf+", holds: IsDoorOpen}]", tree).verify(t)
}

func requireBreach(t *testing.T, result *verify.Result) {
	t.Helper()
	require.Equal(t, verify.Refuted, result.Outcomes[0].Verdict, result)
}

func requireFault(t *testing.T, result *verify.Result, words string) {
	t.Helper()
	require.Equal(t, verify.Refuted, result.Verdict, result)
	require.NotNil(t, result.Fault, result)
	assert.Contains(t, result.Fault.Fault, words)
	assert.Equal(t, verify.Inconclusive, result.Outcomes[0].Verdict, "nothing is proved past a fault")
}

func TestScriptOnAStoredValueDoesNotHideABreach(t *testing.T) {
	requireBreach(t, throughTheDoor(t, "blackboard: {x: 0.0}", inOrder(`<HasRange/><Script code="x = 2; x += 0.5"/><IsDoorOpen/><GoTo/>`)))
}

func TestRealFaultIsReportedWithItsScenario(t *testing.T) {
	requireFault(t, throughTheDoor(t, "blackboard: {x: }", inOrder(`<IsDoorOpen/><GoTo/>`)), "{x} has no value")
	requireFault(t, throughTheDoor(t, "blackboard: {rooms: {icu: {x: 1}}}", inOrder(`<Script code="p := rooms.icuu"/><IsDoorOpen/><Visit/>`)), `no field "icuu"`)
	late := guarded(`<IsDoorOpen/>` + inOrder(`<GoTo x="1"/><Script code="missing += 1"/>`))
	requireFault(t, throughTheDoor(t, "", late), "not on the blackboard")
	requireFault(t, throughTheDoor(t, "", guarded(`<IsDoorOpen/><GoTo x="1" _onHalted="missing += 1"/>`)), "not on the blackboard")
}

func TestFaultThatDoesNotReplayIsInconclusive(t *testing.T) {
	const impossible = `<ScriptCondition code="code > 5"/><ScriptCondition code="code &lt; 5"/><Script code="missing += 1"/>`
	check(t, nil,
		example{"hides what follows", inOrder(`<Coded/>` + impossible), "at_most_once: Coded", inconclusive, "would end in the fault"},
		example{"but not another run", `<Fallback>` + inOrder(`<Coded/>`+impossible) + inOrder(`<A/><Coded/>`) + `</Fallback>`, "at_most_once: Coded", 3, ""},
	)
}

func TestGivingUpIsNoFaultButEndsTheRun(t *testing.T) {
	check(t, nil,
		example{"asked for", guarded(`<Patient/><A/>`), "while: A, holds: Patient", proved, ""},
		example{"too soon for a leaf", inOrder(`<ForceSuccess><Patient/></ForceSuccess><A/>`), "when: flag == 0, eventually: A", 2, "Patient gives up"},
	)
}

func TestPanicIsNeverACleanEnd(t *testing.T) {
	registry := nodes.NewRegistry()
	spec := executive.Spec{ID: "Crash", Kind: executive.Action, Traits: executive.Traits{Effect: executive.Pure}}
	require.NoError(t, executive.Register(registry, spec, func(*executive.Builder) stateless {
		return stateless{Tick: func(*executive.Context, *executive.NoState) executive.Status { panic("boom") }}
	}))
	check(t, registry, example{"in a node", inOrder(`<A/><Crash/>`), "at_most_once: A", 2, "panic: boom"})

	f := withInvariants(guarded(`<P/><A/>`), "while: A, holds: P")
	result, err := verify.Run(panickingContext{t.Context()}, "m.yaml", f.options)
	require.NoError(t, err)
	assert.Contains(t, result.String(), "INCONCLUSIVE: the verifier panicked: boom")
}

// panickingContext stands for any mistake in the search itself.
type panickingContext struct{ context.Context }

func (panickingContext) Err() error { panic("boom") }

func TestProofNamesItsStartingValuesUnlessTheyAreInputs(t *testing.T) {
	tree := guarded(`<IsDoorOpen _skipIf="urgent"/><GoTo x="1"/>`)
	result := throughTheDoor(t, "blackboard: {urgent: false, unused: 3}", tree)
	require.Equal(t, verify.Proved, result.Verdict, result)
	assert.Equal(t, []string{"urgent"}, result.StartingValues)
	assert.Contains(t, result.String(), "list it under inputs: urgent = 0.")

	result = throughTheDoor(t, "blackboard: {urgent: false}\ninputs: [urgent]", tree)
	requireBreach(t, result)
	assert.Contains(t, string(result.Counterexample.Scenario("m.yaml")), "blackboard: {urgent: true}")
}

func TestInputMayStartWithAnyValue(t *testing.T) {
	requireBreach(t, throughTheDoor(t, "inputs: [x]", inOrder(`<IsDoorOpen/><GoTo/>`)))
	requireBreach(t, throughTheDoor(t, "inputs: [p]", inOrder(`<IsDoorOpen/><Visit/>`)))
	requireBreach(t, throughTheDoor(t, "blackboard: {x: 1}\ninputs: [x]", guarded(`<IsDoorOpen _skipIf="x > 40"/><GoTo/>`)))
	requireBreach(t, throughTheDoor(t, "blackboard: {room: lab}\ninputs: [room]", guarded(`<IsDoorOpen _skipIf="room == 'icu'"/><GoTo x="1"/>`)))

	result := throughTheDoor(t, "inputs: [x]", guarded(`<IsDoorOpen/><GoTo/>`))
	require.Equal(t, verify.Proved, result.Verdict, result)
	assert.Empty(t, result.StartingValues)
}

func TestFlagIsTheSameAtEachTest(t *testing.T) {
	const services = `
services:
  Load: {service: load, type: example_interfaces/srv/AddTwoInts, response: {sum: "{stage}"}}
  Confirm: {service: confirm, type: std_srvs/srv/Trigger}
  Unlock: {service: unlock, type: std_srvs/srv/Trigger}
invariants: [{leaf: Unlock, only_after: Confirm}, {at_most_once: Unlock}]`
	const steps = `<Confirm _skipIf="delivered"/><Unlock _skipIf="delivered"/>`
	for keys, first := range map[string]string{
		"": `<Load/><Script code="delivered := stage >= 3"/>`, "blackboard: {delivered: true}\ninputs: [delivered]": "",
	} {
		result := newFixture(keys+services, inOrder(first+steps)).verify(t)
		require.Equal(t, verify.Proved, result.Verdict, result)
	}
}
