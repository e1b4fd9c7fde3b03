package scenario_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
)

const mission = `version: 1
tree: t.xml
conditions:
  IsOpen: {topic: open, type: std_msgs/msg/Bool, when: data, max_age: 500ms}
actions:
  Go:
    action: go
    type: nav2_msgs/action/NavigateToPose
    goal: {pose: {x: 2, y: 1, yaw: 3}}
    feedback: {distance_remaining: "{left}"}
    result: {error_code: "{code}"}
services:
  Unlock: {service: unlock, type: std_srvs/srv/SetBool, request: {data: true}, success_when: success}
publishers:
  Say: {topic: say, type: std_msgs/msg/String, message: {data: hello}}
`

const (
	guarded = `<ReactiveSequence><IsOpen/><Go/></ReactiveSequence>`
	// closes lets the goal start, and takes its guard away at 500 ms.
	closes = "events: [{condition: IsOpen, is: true}, {name: shut, at: 500ms, condition: IsOpen, is: false}]\n"
)

// load reads a scenario, given without its first two lines.
func load(tree, text string, moreMission ...string) (*scenario.Scenario, error) {
	return loadMission(mission+strings.Join(moreMission, ""), tree, text)
}

func loadMission(mission, tree, text string) (*scenario.Scenario, error) {
	return loadAmong(map[string]string{
		"s.yaml": "version: 1\nmission: m.yaml\n" + text,
		"m.yaml": mission,
		"t.xml":  `<root BTCPP_format="4"><BehaviorTree ID="Main">` + tree + `</BehaviorTree></root>`,
	})
}

// loadAmong reads the scenario s.yaml.
func loadAmong(texts map[string]string) (*scenario.Scenario, error) {
	files := fstest.MapFS{}
	for path, text := range texts {
		files[path] = &fstest.MapFile{Data: []byte(text)}
	}
	var options scenario.Options
	options.ReadFile = func(path string) ([]byte, error) { return fs.ReadFile(files, path) }
	return scenario.Load("s.yaml", options)
}

func run(t *testing.T, tree, text string, moreMission ...string) (timeline string, failures []string) {
	t.Helper()
	s, err := load(tree, text, moreMission...)
	require.NoError(t, err)
	result, err := s.Run(t.Context(), scenario.RunOptions{Line: func(line string) { timeline += strings.TrimSpace(line) + "\n" }})
	require.NoError(t, err)
	for _, failure := range result.Failures {
		failures = append(failures, failure.Error())
	}
	return timeline, failures
}

func TestServersDoAsScripted(t *testing.T) {
	const manual = "actions: {'*': {accept_after: never, succeed_after: never, cancel: ignore}}\n"
	for name, c := range map[string]struct{ tree, text, line string }{
		"default":       {"<Go/>", "", "1.010  Go: goal 1 succeeded"},
		"late":          {"<Go/>", "actions: {Go: {accept_after: 1s, succeed_after: 0s}}", "1.000  Go: goal 1 succeeded"},
		"never":         {"<Go/>", "actions: {Go: {accept_after: never}}", "2.000  Go failed (accept_timeout)"},
		"reject":        {"<Go/>", "actions: {Go: {reject_after: 30ms}}", "0.030  Go failed (rejected)"},
		"abort":         {"<Go/>", "actions: {go: {abort_after: 2s, result: {error_code: 7}}}\nexpect: [blackboard: {code: 7}]", "2.010  Go failed (aborted)"},
		"preempt":       {"<Go/>", "actions: {/go: {preempt_after: 2s}}", "2.010  Go failed (canceled)"},
		"forget":        {"<Go/>", "actions: {Go: {forget_after: 2s}}", "2.010  Go failed (unknown)"},
		"die":           {"<Go/>", "actions: {Go: {die_after: 2s}}", "2.210  Go failed (server_lost)"},
		"absent":        {"<Go/>", "events: [{server: Go, is: down}]", "10.000  Go failed (no_server)"},
		"comes late":    {"<Go/>", "events: [{server: Go, is: down}, {at: 3s, server: go, is: up}]", "3.000  Go: goal 1 sent"},
		"third goal":    {`<Repeat num_cycles="9"><Go/></Repeat>`, "actions: {Go: [{}, {}, {reject_after: 0s}]}", "2.020  Go failed (rejected)"},
		"last repeats":  {`<Repeat num_cycles="3"><Go/></Repeat>`, "actions: {Go: [{}, {succeed_after: 2s}]}", "5.030  mission ended: SUCCESS"},
		"name first":    {`<Go name="Slow"/>`, "actions: {Go: {}, Slow: {succeed_after: 4s}}", "4.010  Slow: goal 1 succeeded"},
		"slow stop":     {guarded, closes + "actions: {Go: {stop_after: 400ms}}", "0.900  Go: goal 1 stopped (CANCELED)"},
		"refuses twice": {guarded, closes + "actions: {Go: {refuse_first: 2}}", "0.810  Go: goal 1 stopped (CANCELED)"},
		"refuses":       {guarded, closes + "actions: {Go: {cancel: refuse}}", "1.010  Go: goal 1 stopped (SUCCEEDED)"},
		"by hand": {"<Go/>", manual + `events:
  - {at: 20ms, goal: Go, is: accepted}
  - {at: 40ms, goal: Go, feedback: {distance_remaining: 0.3}}
  - {at: 80ms, goal: Go, number: 1, is: aborted}
expect: [blackboard: {left: 0.3}]`, "0.080  Go failed (aborted)"},
		"reply":         {"<Unlock/>", "expect: [{call: Unlock, with: {data: true}}]", "0.010  mission ended: SUCCESS"},
		"bad reply":     {"<Unlock/>", "services: {Unlock: {reply_after: 1s, response: {success: false}}}", "1.000  Unlock failed (unsuccessful)"},
		"no reply":      {"<Unlock/>", "services: {Unlock: {die_after: 1s}}", "5.000  Unlock failed (no_reply)"},
		"reply by hand": {"<Unlock/>", "services: {Unlock: {reply_after: never}}\nevents: [{at: 2s, reply: Unlock}]", "2.000  mission ended: SUCCESS"},
		"silent":        {guarded, "duration: 1s\nevents: [{topic: open, message: {data: true}}]", "0.500  Go halted, as IsOpen is unknown"},
		"gone":          {guarded, "duration: 1s\nevents: [{topic: open, message: {data: true}}, {at: 0.1s, topic: /open, is: gone}]", "0.100  IsOpen is unknown: no publisher is left"},
		"released":      {guarded, "duration: 1s\nevents: [{condition: IsOpen, is: true}, {at: 0.2s, condition: IsOpen, is: released}]", "0.200  IsOpen is unknown: no sample yet"},
		"pause":         {"<Go/>", "events: [{at: 0.5s, do: pause}, {at: 2s, do: resume}]", "2.000  Go: goal 2 sent"},
		"stop":          {"<Go/>", "events: [{at: {accepted: Go}, delay: 5ms, do: stop}]\nexpect: [result: stopped]", "0.015  mission ended: STOPPED"},
		"blackboard":    {`<Go _while="on"/>`, "blackboard: {on: true}\nevents: [{at: 0.3s, blackboard: {on: false}}]", "0.300  Go halted"},
	} {
		t.Run(name, func(t *testing.T) {
			timeline, failures := run(t, c.tree, c.text)
			assert.Empty(t, failures)
			assert.Contains(t, "\n"+timeline, "\n"+c.line)
		})
	}
}

func TestEachExpectationCanHoldAndCanFail(t *testing.T) {
	// Go is sent at 0 and at 1.01 s, and the second goal is cancelled at 1.5 s.
	const tree = `<Sequence name="All"><Say/><Go/>` + guarded + `</Sequence>`
	const world = `events:
  - {topic: open, message: {data: true}, every: 100ms}
  - {name: shut, at: 1500ms, topic: open, message: {data: false}}
expect:
  - `
	for _, c := range []struct{ holds, fails, says string }{
		{"result: failure", "result: SUCCESS", "expected the result SUCCESS, but it is FAILURE"},
		{"blackboard: {code: 0}", "blackboard: {code: 1}", "expected {code} to be 1, but it is 0"},
		{"blackboard: {left: null}", "blackboard: {left: 1}", "expected {left} to be 1, but it has no value"},
		{"{goal: Go, count: 2}", "{goal: Go, count: 1}", "expected a goal of Go at most once, but it happened again"},
		{"{goal: Go, at_least: 2}", "{goal: Go, at_least: 3}", "expected a goal of Go 3 times, but it happened 2 times"},
		{"{failed: Go, at_most: 1}", "{accepted: Go, at_most: 1}", "at most once"},
		{"{goal: Go, nth: 2}", "{goal: Go, nth: 3}", "expected a goal of Go (number 3), but there was none"},
		{"{goal: Go, with: {pose: {x: 2, yaw: -3.283185307}}}", "{goal: Go, with: {pose: {y: 1.01}}}", "the last one had {pose: {y: 1}}"},
		{"{goal: Go, with: {pose: {header: {frame_id: map}}}}", "{goal: Go, with: {behavior_tree: x}}", "there was none"},
		{"{publish: Say, with: {data: hello}}", "{publish: Say, with: {data: bye}}", "the last one had {data: 'hello'}"},
		{"never: {failed: Go}", "never: {cancel: Go}", "a cancel of Go must never happen, but it did"},
		{"{never: {cancel: Go}, before: shut}", "{never: {cancel: Go}, after: shut}", "must never happen"},
		{"{goal: Go, after: 1s}", "{goal: Go, after: 1020ms}", "expected a goal of Go after 1.02s, but there was none"},
		{"{stopped: Go, within: 10ms, of: shut}", "{stopped: Go, within: 9ms, of: shut}", "within 9ms of shut, but there was none"},
		{"{cancel: Go, within: 0s, of: {message: open, with: {data: false}}}", "{cancel: Go, within: 1s, of: {message: open}}", "there was none"},
		{"{never: {goal: Go}, after: {condition: IsOpen, is: false}}", "{never: {goal: Go}, after: {condition: IsOpen, is: unknown}}", "a change of IsOpen to unknown never happened"},
		{"order: [{succeeded: Go}, shut, {cancel: Go}]", "order: [{cancel: Go}, {goal: Go}]", "but a goal of Go did not follow"},
		{"{node: Go, is: halted}", "{node: All, is: success}", "expected All turning SUCCESS, but there was none"},
		{"{node: Go, is: running, count: 2}", "{event: shut, count: 0}", "must never happen"},
	} {
		t.Run(c.fails, func(t *testing.T) {
			_, failures := run(t, tree, world+c.holds)
			assert.Empty(t, failures)
			_, failures = run(t, tree, world+c.fails)
			require.Len(t, failures, 1)
			assert.Regexp(t, `^s\.yaml:7: `, failures[0])
			assert.Contains(t, failures[0], c.says)
		})
	}
}

func TestSomeThingsFailUnasked(t *testing.T) {
	const hazard, invariant = `<Sequence><IsOpen/><Go/></Sequence>`, "invariants: [{while: Go, holds: IsOpen}]"
	_, failures := run(t, hazard, closes, invariant)
	assert.Equal(t, []string{"m.yaml:16: invariant broken: Go runs only while IsOpen holds"}, failures)
	_, failures = run(t, hazard, closes+"expect: [broken: Go]", invariant)
	assert.Empty(t, failures)

	for _, c := range []struct{ tree, text, says string }{
		{guarded, "", "stuck; when the run ended at 10m0s, IsOpen is unknown: no sample yet on /open"},
		{"<Go/>", "actions: {Go: {succeed_after: never}}", "Go waits for the result of goal 1 from /go"},
		{"<Go/>", "duration: 0.5s\nexpect: [result: SUCCESS]", "but it is RUNNING; when the run ended at 500ms, Go waits"},
		{"<KeepRunningUntilFailure><IsOpen/></KeepRunningUntilFailure>", "events: [{condition: IsOpen, is: true}]", "keeps running, with IsOpen true"},
		{`<Script code="a := b"/>`, "", "the mission ended with a fault"},
		{"<Go/>", "events: [{at: {failed: Go}, do: stop}]", "s.yaml:3: this event waits for a failure of Go, which never happened"},
		{"<Go/>", "events: [{goal: Go, is: aborted}]", "s.yaml:3: this event cannot happen: Go has no such goal"},
	} {
		_, failures := run(t, c.tree, c.text)
		require.Len(t, failures, 1, c.says)
		assert.Contains(t, failures[0], c.says)
	}
}

func TestAnUnreadGuardFollowsTheBlackboard(t *testing.T) {
	const tree = `<Sequence><IsOpen/><Script code="wanted := false"/><Go/></Sequence>`
	text := strings.Replace(mission, "when: data, max_age: 500ms", "when: data == wanted", 1) +
		"blackboard: {wanted: true}\ninvariants: [{while: Go, holds: IsOpen}]"
	s, err := loadMission(text, tree, "events: [{topic: open, message: {data: true}}]")
	require.NoError(t, err)
	result, err := s.Run(t.Context(), scenario.RunOptions{})
	require.NoError(t, err)
	require.Len(t, result.Failures, 1)
	assert.Contains(t, result.Failures[0].String(), "invariant broken: Go runs only while IsOpen holds")
}

func TestAFailureShowsTheTimelineAroundIt(t *testing.T) {
	s, err := load(`<Repeat num_cycles="20"><Go/></Repeat>`, "expect: [{never: {goal: Go, nth: 10}}]")
	require.NoError(t, err)
	result, err := s.Run(t.Context(), scenario.RunOptions{})
	require.NoError(t, err)
	lines := strings.Split(result.Failures[0].String(), "\n")
	require.Len(t, lines, 19)
	assert.Equal(t, []string{"    9.090  Go: goal 10 sent to /go", "    9.090  <<< failed here", "    9.100  Go: goal 10 accepted"}, lines[12:15])
}

func TestEveryProblemIsListedWithItsLine(t *testing.T) {
	_, err := load(guarded, `duration: 5
events:
  - {topic: opne, message: {data: true}}
  - {topic: open, message: {dat: true}}
  - {at: shutt, condition: IsOpen, is: maybe}
  - {name: shut, condtiion: IsOpen, is: true}
  - {topic: open, message: {data: true}, every: 1ns}
actions:
  Goo: {}
  Go: {succeed_after: 1s, abort_after: 1s}
expect:
  - {cancel: Go, within: 1s}
  - {cancel: IsOpen}
  - {goal: Go, with: {pose: "{target}"}}
  - order: [shut]
  - SUCCESS
`)
	require.Error(t, err)
	for _, want := range []string{
		`s.yaml:3:11: duration is not a duration: "5"`, `5:13: the mission reads no topic "opne" (did you mean "open"?)`,
		`6:29: std_msgs/msg/Bool has no field "dat"`, `7:10: no event is named "shutt" (did you mean "shut"?)`, `7:40: is cannot be "maybe"`,
		`(did you mean "condition"?)`, "9:49: every must be at least", `11:3: the tree has no action "Goo" (did you mean "Go"?)`,
		`12:27: a mock cannot have both "succeed_after" and "abort_after"`, "14:5: within and of go together",
		`15:14: the tree has no action or stream "IsOpen"`, "16:22: a scenario cannot read the key {target}", "17:12: an order needs at least two", "18:5: an item of expect must be a mapping",
	} {
		assert.ErrorContains(t, err, want)
	}
}

func TestAScenarioCannotSpanWeeks(t *testing.T) {
	_, err := load(guarded, "events: [{at: 500h, do: stop}]")
	assert.ErrorContains(t, err, "the scenario spans 500h0m0s, and the limit is 168h0m0s")
}

func TestCoverageAddsUpOverRuns(t *testing.T) {
	var coverage scenario.Coverage
	gapsAfter := func(text string) string {
		s, err := load(guarded, text)
		require.NoError(t, err)
		_, err = s.Run(t.Context(), scenario.RunOptions{Coverage: &coverage})
		require.NoError(t, err)
		_, _, gaps := coverage.Summary()
		return gaps.Error()
	}
	assert.Equal(t, "t.xml:1: IsOpen never ended as SUCCESS\nt.xml:1: Go was never ticked", gapsAfter("events: [{condition: IsOpen, is: false}]"))
	assert.Equal(t, "t.xml:1: Go never ended as SUCCESS or FAILURE", gapsAfter(closes))
}

func FuzzScenario(f *testing.F) {
	f.Add(closes + "actions: {Go: [{refuse_first: 1, feedback: [{after: 1s, message: {}}]}]}\nexpect: [{cancel: Go, within: 1s, of: shut}]")
	f.Add("events: [{topic: open, message: {data: true}, every: 1s}, {at: {goal: Go}, goal: Go, is: aborted}, {reply: Unlock}]")
	f.Add("services: {'*': {response: {success: 1}}}\nexpect: [{never: {call: Unlock, with: {}}}, {order: [1s, {node: Go, is: halted}]}, {never: }]")
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := load(`<Sequence><Unlock/>`+guarded+`</Sequence>`, "duration: 2s\n"+text); err == nil {
			_, _ = s.Run(t.Context(), scenario.RunOptions{})
			require.NoError(t, s.Close())
		}
	})
}

func TestWhatHadNoEffectIsNamed(t *testing.T) {
	s, err := load("<Go/>", "blackboard: {sped: 2, left: 1}\nevents: [{at: 9s, server: Go, is: down}]\nexpect: [result: SUCCESS]", "blackboard: {speed: 1}")
	require.NoError(t, err)
	assert.Equal(t, []string{`s.yaml:3:14: neither the mission nor its tree mentions the key "sped" (did you mean "speed"?)`}, s.Warnings)
	result, err := s.Run(t.Context(), scenario.RunOptions{})
	require.NoError(t, err)
	assert.Equal(t, []string{"s.yaml:4: this event never happened: the run ended before it, at 1.01s"}, result.Warnings)
}

func TestNoLineOfAScenarioIsIdle(t *testing.T) {
	_, err := load(guarded, "events: [{topic: open, is: silent, every: 1s}]\nexpect:\n  - blackboard:\n  - goal: Go\n    with:")
	for _, want := range []string{`cannot have both "is" and "every"`, "s.yaml:5:5: this expects nothing", "with has no value"} {
		assert.ErrorContains(t, err, want)
	}
	_, failures := run(t, `<Sequence><IsOpen/><Go/></Sequence>`, closes+"expect: [{never: {broken: Go}, before: 100ms}]", "invariants: [{while: Go, holds: IsOpen}]")
	assert.Equal(t, []string{"m.yaml:16: invariant broken: Go runs only while IsOpen holds"}, failures)
}

func TestALongDelayIsNotBeingStuck(t *testing.T) {
	_, failures := run(t, "<IsOpen/>", "events: [{delay: 11m, condition: IsOpen, is: true}]\nexpect: [result: SUCCESS]")
	assert.Empty(t, failures)
}

func TestAnEntryOfTheWrongTypeHasALine(t *testing.T) {
	_, err := load("<Go/>", "blackboard: {laps: few}\nevents: [{at: 1s, blackboard: {laps: many}}]", "blackboard: {laps: 1}")
	assert.ErrorContains(t, err, "s.yaml:3:20: writing {laps}")
	assert.ErrorContains(t, err, "s.yaml:4:38: writing {laps}")
}
