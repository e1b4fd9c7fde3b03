package verify_test

import (
	"context"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
	"github.com/espalier-bt/espalier/config"
	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

func verifyShipped(t *testing.T, path string) *verify.Result {
	var options verify.Options
	options.ReadFile = func(path string) ([]byte, error) { return fs.ReadFile(config.Files, path) }
	result, err := verify.Run(t.Context(), path, options)
	require.NoError(t, err)
	return result
}

func shippedMissions(t *testing.T) []string {
	paths, err := fs.Glob(config.Files, "missions/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func TestShippedMissions(t *testing.T) {
	for _, path := range shippedMissions(t) {
		t.Run(path, func(t *testing.T) {
			want := verify.Proved
			if strings.Contains(path, "hazard") {
				want = verify.Refuted
			}
			result := verifyShipped(t, path)
			require.Equal(t, want, result.Verdict, result)
		})
	}
}

func TestDoorHazardIsRefutedInTwoTicks(t *testing.T) {
	result := verifyShipped(t, "missions/door-hazard.yaml")
	require.Contains(t, result.String(), `
  tick  time  world                           sent               running
  1     0s    IsDoorOpen is true              goal ApproachDoor  ApproachDoor
  2     20ms  IsDoorOpen is false (not read)  -                  ApproachDoor
`)
	require.False(t, result.Counterexample.Late)
}

// example is a tree with an invariant, the length of its counterexample or one of these, and a part of its report.
type example struct {
	name, tree, invariant string
	ticks                 int
	says                  string
}

const (
	proved       = 0
	inconclusive = -1
	// neverRuns is for an invariant that nothing breaks, since its leaf cannot run.
	neverRuns = -2
)

func check(t *testing.T, registry *executive.Registry, examples ...example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			f := withInvariants(e.tree, e.invariant)
			f.options.Nodes = registry
			result := f.verify(t)
			ticks := map[verify.Verdict]int{verify.Proved: proved, verify.Inconclusive: inconclusive}[result.Verdict]
			if result.Verdict == verify.Refuted {
				ticks = len(result.Counterexample.Run)
			} else if result.Outcomes[0].NeverRan {
				ticks = neverRuns
			}
			assert.Equal(t, e.ticks, ticks, result)
			assert.Contains(t, result.String(), e.says)
		})
	}
}

// never is broken as soon as a tree made by reaches publishes N.
const never = "leaf: N, only_after: D"

// reaches publishes N once the body has succeeded.
func reaches(body string) string { return `<Sequence>` + body + `<N/><D/></Sequence>` }

func TestConditions(t *testing.T) {
	const besideA = `<Parallel><KeepRunningUntilFailure><Q/></KeepRunningUntilFailure><A/></Parallel>`
	check(t, nil,
		example{"a guard", `<ReactiveSequence><P/><A/></ReactiveSequence>`, "while: A, holds: P", proved, "Conditions change only between ticks"},
		example{"another guard", `<Fallback><ReactiveSequence><R/><A/></ReactiveSequence><P/></Fallback>`, "while: A, holds: P", 1, "P is false (not read)"},
		example{"unknown is not true", `<Parallel><KeepRunningUntilFailure><P/></KeepRunningUntilFailure><A/></Parallel>`, "while: A, holds: P", 1, "P is unknown"},
		example{"on_unknown waits for discovery", besideA, "while: A, holds: Q", 1, "Q awaits a sample"},
		example{"but only once", `<Sequence><Q/>` + besideA + `</Sequence>`, "while: A, holds: Q", proved, ""},
		example{"a tick sees one world", reaches(`<P/><Inverter><P/></Inverter>`), never, neverRuns, ""},
		example{"other literals are another question", reaches(`<Above name="Low" limit="1"/><Inverter><Above name="High" limit="2"/></Inverter>`), never, 1, "High is false"},
		example{"so are other entries", `<Sequence><Script code="limit := 1"/><Above name="Low"/><Script code="limit := 2"/><Inverter><Above name="High"/></Inverter><N/><D/></Sequence>`, never, 1, ""},
		example{"a twin vouches for the named leaf", `<Fallback><ReactiveSequence><P/><A/></ReactiveSequence><P name="Named"/></Fallback>`, "while: A, holds: Named", proved, ""},
		example{"hold_for takes its time", `<Sequence><Held/><A/></Sequence>`, "while: A, holds: Held", 2, "3.02s"},
		example{"on_unknown waits for a hold on a heard topic", `<Sequence><Q/><Parallel><HeldQ/><A/></Parallel></Sequence>`, "leaf: A, only_after: HeldQ", 1, "HeldQ awaits a sample"},
		example{"twins that read entries hold apart", reaches(`<HeldAbove name="One" limit="{n}"/><Inverter><HeldAbove name="Two" limit="{flag}"/></Inverter>`), never, 1, "Two is false"},
		example{"a twin that reads entries vouches for none", `<Fallback><ReactiveSequence><Above name="Read" limit="{n}"/><A/></ReactiveSequence><Above name="Named" limit="{flag}"/></Fallback>`, "while: A, holds: Named", 1, "Named is false (not read)"},
		example{"fresh waits first", `<Sequence><Fresh/><A/></Sequence>`, "while: A, holds: Fresh", 3, "Fresh awaits a sample"},
		example{"later guards of a row still count", reaches(`<Inverter><ReactiveSequence><P/><R/></ReactiveSequence></Inverter><P/>`), never, 1, "R is false"},
		example{"a flicker puts off busy", `<Sequence><P/><Parallel><A/><B/><Delay delay_msec="10"><C/></Delay></Parallel></Sequence>`, "never_together: [A, C]", 2, "P has already changed again"},
	)
}

func TestGoalsAndCalls(t *testing.T) {
	failsBy := func(leaf, reason string) string {
		return reaches(`<Inverter><` + leaf + `/></Inverter><ScriptCondition code="failure_reason == '` + reason + `'"/>`)
	}
	check(t, nil,
		example{"a shared resource", `<ParallelAll><A/><Sequence><R/><B/></Sequence></ParallelAll>`, "never_together: [A, B]", proved, ""},
		example{"two resources", `<Parallel><A/><C/></Parallel>`, "never_together: [A, C]", 1, "both A and C"},
		example{"a halt rewinds", `<ReactiveSequence><P/><Sequence><N/><A/></Sequence></ReactiveSequence>`, "at_most_once: N", 3, "cancel A"},
		example{"outside the guard", `<Sequence><N/><ReactiveSequence><P/><A/></ReactiveSequence></Sequence>`, "at_most_once: N", proved, ""},
		example{"after success", `<Sequence><S/><A/></Sequence>`, "leaf: A, only_after: S", proved, ""},
		example{"after anything", `<Sequence><ForceSuccess><S/></ForceSuccess><A/></Sequence>`, "leaf: A, only_after: S", 2, "the test in S is false"},
		example{"order within a tick", `<Sequence><N/><P/></Sequence>`, "leaf: N, only_after: P", 1, "P is true"},
		example{"aborted", failsBy("A", "aborted"), never, 2, ""},
		example{"canceled", failsBy("A", "canceled"), never, 2, ""},
		example{"rejected", failsBy("A", "rejected"), never, 2, ""},
		example{"lost", failsBy("A", "server_lost"), never, 2, ""},
		example{"forgotten", failsBy("A", "unknown"), never, 2, ""},
		example{"unanswered", failsBy("A", "accept_timeout"), never, 2, " 2s "},
		example{"no result", failsBy("A", "result_lost"), never, 2, ""},
		example{"an end frees the resource before the result", `<Parallel><A/><Sequence><R/><B/></Sequence></Parallel>`, "leaf: B, only_after: A", 2, "A has just ended"},
		example{"no server", failsBy("A", "no_server"), never, 2, " 10s "},
		example{"no reply", failsBy("S", "no_reply"), never, 2, " 5s "},
		example{"no service", failsBy("S", "no_server"), never, 2, " 10s "},
		example{"no such reason", failsBy("A", "bored"), never, neverRuns, ""},
	)
}

func TestDeadlines(t *testing.T) {
	race := func(timeout, sleep string) string {
		return `<Timeout msec="` + timeout + `"><Sleep msec="` + sleep + `"/></Timeout>`
	}
	check(t, nil,
		example{"a timeout", reaches(`<Inverter><Timeout msec="30000"><A/></Timeout></Inverter><ScriptCondition code="failure_reason == 'none'"/>`), never, 2, " 30s "},
		example{"a late tick sees both", reaches(`<Inverter>` + race("200", "100") + `</Inverter>`), never, 2, "as on a busy machine"},
		example{"an impossible order", reaches(race("100", "200")), never, inconclusive, "cannot pass in this order"},
		example{"either halt first", reaches(`<Inverter><ParallelAll><Timeout msec="200"><A _onHalted="n = 1"/></Timeout><Timeout msec="100"><C _onHalted="n = 2"/></Timeout></ParallelAll></Inverter>` +
			`<ScriptCondition code="n == 1 &amp;&amp; failure_reason == 'none'"/>`), never, 2, ""},
	)
}

func TestData(t *testing.T) {
	const counting = `<KeepRunningUntilFailure><Sequence><Script code="n += 1"/>`
	check(t, nil,
		example{"a result", reaches(`<Coded/><ScriptCondition code="code == 104"/>`), never, 2, "the test in ScriptCondition is true"},
		example{"through a script", reaches(`<Coded/><Script code="n = code + 1"/><ScriptCondition code="n > 50"/>`), never, 2, ""},
		example{"through a copy", reaches(`<Coded/><SetBlackboard value="{code}" output_key="n"/><ScriptCondition code="n > 50"/>`), never, 2, ""},
		example{"overwritten", reaches(`<Coded/><Script code="code = 0"/><ScriptCondition code="code == 104"/>`), never, neverRuns, ""},
		example{"a known side decides", reaches(`<Coded/><ScriptCondition code="flag == 1 &amp;&amp; code == 104"/>`), never, neverRuns, ""},
		example{"no value fits", reaches(`<Coded/><ScriptCondition code="code > 5"/><ScriptCondition code="code &lt; 5"/>`), never, inconclusive, "none was found"},
		example{"a switch", reaches(`<Coded/><Switch2 variable="{code}" case_1="1" case_2="7"><AlwaysFailure/><AlwaysSuccess/><AlwaysFailure/></Switch2>`), never, 2, "chooses child 2"},
		example{"feedback", reaches(`<Turn yaw="1"/><ScriptCondition code="turned > 2"/>`), never, 2, ""},
		example{"a stored field", reaches(`<Level/><ScriptCondition code="level > 9"/>`), never, 1, ""},
		example{"a goal made of one", `<Sequence><Level/><Turn yaw="{level}"/></Sequence>`, "while: Turn, holds: Level", 2, ""},
		example{"a message made of one", `<Repeat num_cycles="2"><Sequence><Level/><Tell x="{level}"/></Sequence></Repeat>`, "at_most_once: Tell", 2, ""},
		example{"a goal that follows one", `<ReactiveSequence><Level/><Track yaw="{level}"/></ReactiveSequence>`, "while: Track, holds: Level", proved, "Track"},
		example{"a goal that follows an entry", `<ReactiveSequence><Script code="n += 1"/><Track yaw="{n}"/></ReactiveSequence>`, "at_most_once: Track", 2, ""},
		example{"a time", reaches(`<Coded/><Sleep msec="{code}"/>`), never, 2, ""},
		example{"a count", `<Sequence><Coded/><Repeat num_cycles="{code}"><ReactiveSequence><P/><A/></ReactiveSequence></Repeat></Sequence>`, "while: A, holds: P", proved, "Repeat"},
		example{"a script", reaches(`<Coded/><Script code="{code}"/>`), never, inconclusive, "could write anything"},
		example{"an endless counter", counting + `<ReactiveSequence><P/><A/></ReactiveSequence></Sequence></KeepRunningUntilFailure>`, "while: A, holds: P", proved, "16 different ones: n"},
		example{"a counter is followed if it must be", reaches(`<Inverter>` + counting + `<ScriptCondition code="n &lt; 100"/></Sequence></KeepRunningUntilFailure></Inverter>`), never, 100, ""},
		example{"also for a proof", reaches(`<Repeat num_cycles="50"><Script code="n += 1"/></Repeat><ScriptCondition code="n != 50"/>`), never, neverRuns, ""},
		example{"a million rounds", `<Repeat num_cycles="1000000"><ReactiveSequence><P/><A/></ReactiveSequence></Repeat>`, "while: A, holds: P", proved, "any number of times: Repeat"},
	)
}

func TestItemOfAListIsArbitrary(t *testing.T) {
	result := newFixture(`
blackboard: {ahead: 0}
conditions: {Scan: {topic: scan, type: sensor_msgs/msg/LaserScan, when: range_max > 0, store: {"ranges[3]": "{ahead}"}}}
publishers: {N: {topic: n, type: std_msgs/msg/String}}
invariants: [{at_most_once: N}]`, `<Sequence><Scan/><ScriptCondition code="ahead > 1"/><N/><N/></Sequence>`).verify(t)
	require.NotEqual(t, verify.Proved, result.Verdict)
}

func TestForEachOverAMessageRunsAnyNumberOfRoundsInATick(t *testing.T) {
	const guarded = `<ReactiveSequence><P/><A/></ReactiveSequence>`
	each := func(child string) string { return `<ForEach items="{level}">` + child + `</ForEach>` }
	counting := each(`<Script code="n += 1"/>`)
	const sorting = `<Fallback><ScriptCondition code="level > 3" _onSuccess="n += 1"/><Script code="flag += 1"/></Fallback>`
	const everyOther = `<Sequence><Script code="n = 1 - n"/><N _skipIf="n == 1"/></Sequence>`
	check(t, nil,
		example{"a count", reaches(`<Level/><ReactiveSequence><Script code="n = 0"/>` + counting + `<ScriptCondition code="n == 3"/></ReactiveSequence>`), never, inconclusive, "none was found"},
		example{"a count that no invariant needs", `<Sequence><Level/>` + counting + guarded + `</Sequence>`, "while: A, holds: P", proved, "second round in a tick: n."},
		example{"two counts", `<Sequence><Level/>` + each(sorting) + guarded + `</Sequence>`, "while: A, holds: P", proved, "flag, n"},
		example{"a message in every other round", `<Sequence><Level/>` + each(everyOther) + `</Sequence>`, "at_most_once: N", inconclusive, "publish N, publish N"},
		example{"a goal in each round", `<Sequence><Level/>` + each(guarded) + `</Sequence>`, "while: A, holds: P", proved, "ForEach"},
	)
}

func TestGoNodesMayDoAnything(t *testing.T) {
	registry := nodes.NewRegistry()
	register := func(id string, kind executive.NodeKind, tick func(*executive.Context) executive.Status) {
		require.NoError(t, executive.Register(registry, executive.Spec{ID: id, Kind: kind}, func(b *executive.Builder) executive.Behavior[executive.NoState] {
			executive.In(b, "in", 0, "")
			out := executive.Out[float64](b, "out", "")
			return executive.Behavior[executive.NoState]{Tick: func(c *executive.Context, _ *executive.NoState) executive.Status {
				out.Set(c, 1)
				return tick(c)
			}}
		}))
	}
	register("Yes", executive.Action, func(*executive.Context) executive.Status { return executive.Success })
	register("RateController", executive.Decorator, func(c *executive.Context) executive.Status { return c.TickChild(0) })
	check(t, registry,
		example{"succeed", reaches(`<Yes/>`), never, 1, "Yes returns SUCCESS"},
		example{"fail, which its code never does", reaches(`<Inverter><Yes/></Inverter>`), never, inconclusive, "which its own code did not"},
		example{"write an output", reaches(`<Yes out="{n}"/><ScriptCondition code="n == 1"/>`), never, 1, ""},
		example{"but no input", reaches(`<Yes in="{n}" _skipIf="flag == 1"/><ScriptCondition code="n + flag == 1"/>`), never, neverRuns, ""},
		example{"make a goal", `<ReactiveSequence><P/><Sequence><Yes out="{yaw}"/><Turn/></Sequence></ReactiveSequence>`, "while: Turn, holds: P", proved, ""},
		example{"below a guard", `<ReactiveSequence><P/><RateController><A/></RateController></ReactiveSequence>`, "while: A, holds: P", proved, "These Go nodes"},
		example{"above a guard", `<RateController><ReactiveSequence><P/><A/></ReactiveSequence></RateController>`, "while: A, holds: P", inconclusive, ""},
	)
}

func TestWaitUntilGuardsOnlyUnderAReactiveNode(t *testing.T) {
	const body = `<WaitUntil><P/></WaitUntil><A/>`
	check(t, nil,
		example{"holds", `<ReactiveSequence>` + body + `</ReactiveSequence>`, "while: A, holds: P", proved, ""},
		example{"waits once", `<Sequence>` + body + `</Sequence>`, "while: A, holds: P", 2, "P is false (not read)"},
		example{"starts again", `<ReactiveSequence>` + body + `</ReactiveSequence>`, "at_most_once: A", 3, "cancel A"},
	)
}

func TestALoopMayEndWhileItsChildRunsIfItsCountIsLowered(t *testing.T) {
	const loop = `<Repeat num_cycles="{level}"><Sequence><Script code="flag = 1; level = 0"/><D _post="flag = 0"/></Sequence></Repeat>`
	tree := `<Sequence><Level/>` + loop + `<ScriptCondition code="flag == 1"/><A/></Sequence>`
	require.NotEqual(t, verify.Proved, withInvariants(tree, "leaf: A, only_after: D").verify(t).Verdict)
}

func TestNav2Nodes(t *testing.T) {
	const drive = `<PipelineSequence><RateController><ComputePathToPose goal="1;2;0" path="{path}"/></RateController><FollowPath path="{path}"/></PipelineSequence>`
	check(t, nil,
		example{"guarded", `<ReactiveSequence><P/>` + drive + `</ReactiveSequence>`, "while: FollowPath, holds: P", proved, "ComputePathToPose, FollowPath"},
		example{"unguarded", `<Sequence><P/>` + drive + `</Sequence>`, "while: FollowPath, holds: P", 2, "ComputePathToPose succeeds"},
		example{"a path check", `<ReactiveSequence><IsPathValid path="{path}"/><A/></ReactiveSequence>`, "leaf: A, only_after: IsPathValid", proved, "IsPathValid"},
		example{"a cancel of our own", `<ParallelAll>` + drive + `<Sequence><P/><CancelControl/></Sequence></ParallelAll>`, "leaf: FollowPath, only_after: ComputePathToPose", proved, ""},
	)
}

func TestUnaskedFindings(t *testing.T) {
	const forEver = `<KeepRunningUntilFailure name="Idle"><AlwaysSuccess/></KeepRunningUntilFailure>`
	check(t, nil,
		example{"unreachable", `<Fallback><ForceSuccess><A/></ForceSuccess><Sequence name="Spare"><B/></Sequence></Fallback>`, "at_most_once: A", proved, "below them:\n  t.xml:1: Spare\n\n"},
		example{"a trap", `<Fallback><A/>` + forEver + `</Fallback>`, "at_most_once: A", proved, "can never end from 1 state"},
		example{"no end at all", `<Sequence><N/>` + forEver + `</Sequence>`, "at_most_once: N", proved, "can never end by itself"},
	)
	result := withInvariants(`<Sequence><N/><Repeat num_cycles="-1"><ForceSuccess><Patient/></ForceSuccess></Repeat></Sequence>`, "at_most_once: N").verify(t)
	require.Nil(t, result.Endless, "give_up_after ends it")
}

func TestBudget(t *testing.T) {
	f := largeMission("stages", 300, 30, -1)
	f.options.MaxStates = 10
	require.Contains(t, f.verify(t).String(), "INCONCLUSIVE: the mission has more than 10 states")

	f.options.MaxStates, f.options.Timeout = 0, time.Nanosecond
	require.Contains(t, f.verify(t).String(), "INCONCLUSIVE: the search did not finish")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := verify.Run(ctx, "m.yaml", f.options)
	require.NoError(t, err)
	require.Contains(t, result.String(), "INCONCLUSIVE: the search was interrupted")
}
