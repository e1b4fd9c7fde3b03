package verify_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
	"github.com/espalier-bt/espalier/config"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

func guarded(body string) string { return `<ReactiveSequence>` + body + `</ReactiveSequence>` }

func inOrder(body string) string { return `<Sequence>` + body + `</Sequence>` }

func TestWhileTakesAnyLeafWithAnEffect(t *testing.T) {
	check(t, nil,
		example{"a guarded call", guarded(`<P/><S/>`), "while: S, holds: P", proved, ""},
		example{"a call that outlasts its guard", inOrder(`<P/><S/>`), "while: S, holds: P", 2, "P is false (not read)"},
		example{"a guarded message", guarded(`<P/><N/>`), "while: N, holds: P", proved, ""},
		example{"a message that has to wait a tick", inOrder(`<P/><N/>`), "while: N, holds: P", 2, "P has already changed again"},
		example{"a message long after it", inOrder(`<P/><A/><N/>`), "while: N, holds: P", 2, "publish N"},
		example{"a guarded stream", guarded(`<P/><Creep/>`), "while: Creep, holds: P", proved, ""},
		example{"an unguarded stream", inOrder(`<P/><Creep/>`), "while: Creep, holds: P", 2, "stream Creep"},
	)
}

func TestStreams(t *testing.T) {
	const nudge = `<Nudge speed="1"/>`
	check(t, nil,
		example{"ends after its duration", inOrder(nudge + `<N/><D/>`), never, 3, "Nudge runs out"},
		example{"never ends without one", reaches(`<Creep/>`), never, neverRuns, ""},
		example{"may fail to start", reaches(`<Inverter><Creep/></Inverter>`), never, inconclusive, "Creep cannot be sent yet"},
		example{"holds its resource", `<ParallelAll>` + nudge + inOrder(`<R/><A/>`) + `</ParallelAll>`, "never_together: [Nudge, A]", proved, ""},
		example{"and no other", `<Parallel><Creep/><C/></Parallel>`, "never_together: [Creep, C]", 1, ""},
		example{"the next holder waits for its stop", inOrder(`<ReactiveFallback><P/><Creep _onHalted="flag = 1"/></ReactiveFallback><A/>`), "while: A, holds: flag == 0", 3, "stop Creep"},
		example{"a halt starts it again", guarded(`<P/><Creep/>`), "at_most_once: Creep", 3, ""},
		example{"its message is made again", `<Parallel><Nudge speed="{n}"/><UnsetBlackboard key="n"/></Parallel>`, "at_most_once: Nudge", 1,
			"After tick 1, a stream"},
	)
}

func TestHoldsTakesAnExpression(t *testing.T) {
	either := guarded(`<ReactiveFallback><P/><R/></ReactiveFallback><A/>`)
	const unlessP = `<ReactiveFallback><P/><A/></ReactiveFallback>`
	check(t, nil,
		example{"both", guarded(`<P/><R/><A/>`), "while: A, holds: P && R", proved, ""},
		example{"one of both is unread", guarded(`<P/>` + inOrder(`<R/><A/>`)), "while: A, holds: P && R", 2, "R is false (not read)"},
		example{"either", either, "while: A, holds: P || R", proved, ""},
		example{"either is not both", either, "while: A, holds: P && R", 1, ""},
		example{"the opposite", unlessP, `while: A, holds: "!P"`, proved, ""},
		example{"an unread opposite", `<Fallback><P/><A/></Fallback>`, `while: A, holds: "!P"`, 2, "P is true (not read)"},
		example{"unknown is no opposite", `<ReactiveFallback><Q/><A/></ReactiveFallback>`, `while: A, holds: "!Q"`, 1, "Q is unknown"},
		example{"nor is it either", `<Sequence><A/><P/></Sequence>`, `while: A, holds: "P || !P"`, 1, ""},
		example{"a later guard of a row is told apart", `<ReactiveFallback>` + guarded(`<P/><R/>`) + `<A/></ReactiveFallback>`, `while: A, holds: "!P"`, 1, "R is false"},
		example{"an entry", inOrder(`<Script code="flag = 1"/><A/><Script code="flag = 0"/>`), "while: A, holds: flag == 1", proved, "flag = 0"},
		example{"an entry that changes too soon", `<Parallel><A/><C _onSuccess="flag = 1"/></Parallel>`, `while: A, holds: "!flag"`, 2, "C succeeds"},
		example{"an entry with no value", inOrder(`<A/><Script code="late := 1"/>`), `while: A, holds: "!late"`, 1, ""},
		example{"an entry from a message", inOrder(`<Coded/><A/>`), "while: A, holds: code < 5", 2, ""},
	)
}

func TestAlways(t *testing.T) {
	const up, down = `<Script code="n += 1"/>`, `<Script code="n -= 1"/>`
	check(t, nil,
		example{"holds", `<Repeat num_cycles="3">` + inOrder(up+`<A/>`+down) + `</Repeat>`, "always: n <= 1", proved, ""},
		example{"a halt skips the way down", guarded(`<P/>` + inOrder(up+`<A/>`+down)), "always: n <= 1", 3, "n <= 1 is not true"},
		example{"only the end of a tick counts", inOrder(up + down + `<A/>`), "always: n == 0", proved, ""},
		example{"the last tick counts", inOrder(`<A/>` + up), "always: n == 0", 2, ""},
	)
}

func TestEventually(t *testing.T) {
	const rule = `when: "!P", eventually: A`
	unlessP := func(body string) string { return `<ReactiveFallback><P/>` + body + `</ReactiveFallback>` }
	waitForR := unlessP(inOrder(`<WaitUntil><R/></WaitUntil><A/>`))
	retried := `<RetryUntilSuccessful num_attempts="-1"><C/></RetryUntilSuccessful>`
	check(t, nil,
		example{"at once", unlessP(`<A/>`), rule, proved, "each goal and call ends"},
		example{"after a goal and a call", unlessP(inOrder(`<ForceSuccess><C/></ForceSuccess><ForceSuccess><S/></ForceSuccess><A/>`)), rule, proved, ""},
		example{"after a deadline", unlessP(inOrder(`<Sleep msec="100"/><A/>`)), rule, proved, ""},
		example{"the mission ends first", unlessP(inOrder(`<C/><A/>`)), rule, 2, "the mission ends while !P holds, and A has not been started"},
		example{"a wait with no end", waitForR, rule, 2, "Tick 2 can repeat for ever, and A is never started"},
		example{"unless that is given", waitForR, rule + ", given: R", proved, "given R"},
		example{"a retry with no end", unlessP(inOrder(retried + `<A/>`)), rule, 2, "C fails"},
		example{"unless it has a deadline", unlessP(inOrder(`<ForceSuccess><Timeout msec="900">` + retried + `</Timeout></ForceSuccess><A/>`)), rule, proved, ""},
		example{"a deadline that starts afresh", unlessP(inOrder(`<RetryUntilSuccessful num_attempts="-1"><Inverter><Timeout msec="900"><C/></Timeout></Inverter></RetryUntilSuccessful><A/>`)), rule, 2, "for ever"},
		example{"a goal that is always replaced", unlessP(inOrder(`<ForceSuccess>` + guarded(`<Script code="n = 1 - n"/><Track yaw="{n}"/>`) + `</ForceSuccess><A/>`)), rule, 3, "for ever"},
		example{"a stream has no end", unlessP(inOrder(`<ForceSuccess><Creep/></ForceSuccess><A/>`)), rule, 2, "for ever"},
		example{"the condition is read once", `<Fallback>` + inOrder(`<P/><C/>`) + `<A/></Fallback>`, rule, 2, "P is false (not read)"},
		example{"a second spell needs a second start", `<KeepRunningUntilFailure>` + unlessP(`<RunOnce><ForceSuccess><A/></ForceSuccess></RunOnce>`) + `</KeepRunningUntilFailure>`, rule, 4, "A succeeds"},
		example{"a taken resource", `<ParallelAll><Creep/><KeepRunningUntilFailure><ForceSuccess>` + unlessP(`<A/>`) + `</ForceSuccess></KeepRunningUntilFailure></ParallelAll>`, rule, 3, "for ever"},
		example{"a message", unlessP(`<N/>`), `when: "!P", eventually: N`, proved, ""},
		example{"a when that is never true", `<A/>`, "when: flag == 1, eventually: A", neverRuns, "it never applies"},
	)
}

// patrol is the shipped mission, with each of some texts in its files replaced by the next.
func patrol(t *testing.T, replacements ...string) *fixture {
	f, replacer := newFixture("", ""), strings.NewReplacer(append(replacements, "../trees/patrol.xml", "t.xml")...)
	for name, path := range map[string]string{"m.yaml": "missions/patrol.yaml", "t.xml": "trees/patrol.xml"} {
		text, err := fs.ReadFile(config.Files, path)
		require.NoError(t, err)
		f.files[name].Data = []byte(replacer.Replace(string(text)))
	}
	return f
}

func TestPatrolDocksOnALowBatteryOnlyIfItReadsItOnEveryTick(t *testing.T) {
	docking := func(replacements ...string) (verify.Outcome, *verify.Result) {
		result := patrol(t, replacements...).verify(t)
		outcome := result.Outcomes[len(result.Outcomes)-1]
		require.Contains(t, outcome.Invariant.String(), "leads to Dock, given IsStopReleased")
		return outcome, result
	}
	outcome, result := docking()
	require.Equal(t, verify.Proved, outcome.Verdict, result)
	outcome, result = docking("ReactiveSequence", "Sequence")
	require.Equal(t, verify.Refuted, outcome.Verdict, result)
	assert.Less(t, strings.Count(string(outcome.Counterexample.Scenario("m.yaml")), "\n"), 25)
}

func TestPauseAndResume(t *testing.T) {
	check(t, nil,
		example{"a leaf that may act once fails", inOrder(`<Inverter><A/></Inverter><N/>`), "at_most_once: A", proved, "paused and resumed"},
		example{"a resource changes hands", `<ParallelAll>` + inOrder(`<Sleep msec="100"/><B/>`) + `<Creep/></ParallelAll>`, "leaf: B, only_after: Creep", 2, "paused and resumed"},
	)
	// The second goal is made of an entry that the first did not see.
	result := withInvariants(`<Parallel><Turn yaw="{n}"/><UnsetBlackboard key="n"/><C/></Parallel>`, "at_most_once: C").verify(t)
	require.Equal(t, verify.Refuted, result.Verdict, result)
	assert.Contains(t, result.String(), "the mission is paused and resumed")
}

func TestEachInvariantHasItsOwnVerdict(t *testing.T) {
	tree := inOrder(guarded(`<P/><A/>`) + `<R/><C/><Coded/><ScriptCondition code="code > 5"/><ScriptCondition code="code &lt; 5"/><N/><AlwaysFailure/><D/>`)
	result := withInvariants(tree, "while: A, holds: P", "while: C, holds: R", "at_most_once: D", never, "while: Coded, holds: P").verify(t)
	var verdicts []verify.Verdict
	for _, o := range result.Outcomes {
		verdicts = append(verdicts, o.Verdict)
	}
	assert.Equal(t, []verify.Verdict{verify.Proved, verify.Refuted, verify.Inconclusive, verify.Inconclusive, verify.Refuted}, verdicts, result)
	assert.Equal(t, verify.Refuted, result.Verdict)
	assert.Contains(t, result.String(), "inconclusive  D runs at most once: D never runs")
}

func TestADecoratorThatMayStayRunningMayHaltItsChild(t *testing.T) {
	registry := nodes.NewRegistry()
	only := executive.OneOf
	spec := executive.Spec{ID: "Hold", Kind: executive.Decorator, Traits: executive.Traits{
		Effect: executive.Senses, Returns: only(executive.Running),
		OnSuccess: only(executive.Success), OnFailure: only(executive.Failure),
	}}
	// It holds its child back in the second tick, and so starts it again in the third.
	require.NoError(t, executive.Register(registry, spec, func(*executive.Builder) executive.Behavior[int64] {
		return executive.Behavior[int64]{Tick: func(c *executive.Context, ticks *int64) executive.Status {
			if *ticks++; *ticks == 2 {
				c.ResetChild(0)
				return executive.Running
			}
			return c.TickChild(0)
		}}
	}))
	f := withInvariants(`<Hold><A/></Hold>`, "at_most_once: A")
	f.options.Nodes = registry
	result := f.verify(t)
	require.NotEqual(t, verify.Proved, result.Verdict, result)
}
