package scenario_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
)

// withSubtree has a world in another folder. The mission unlocks, fetches behind a guard, and speaks.
func withSubtree(more map[string]string) map[string]string {
	files := map[string]string{
		"m.yaml": mission + "blackboard: {a: 0, b: 0}\ninvariants: [{while: Go, holds: IsOpen}]",
		"t.xml": `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main"><Sequence><Unlock/>
			<RetryUntilSuccessful num_attempts="2"><Timeout msec="5000"><SubTree ID="Fetch" found="{a}"/></Timeout></RetryUntilSuccessful>
			<Say/></Sequence></BehaviorTree>
			<BehaviorTree ID="Fetch">` + guarded + `</BehaviorTree></root>`,
		"worlds/base.yaml": "version: 1\nmission: ../m.yaml\nblackboard: {a: 1, b: 1}\nservices: {Unlock: {reply_after: 1s}}",
		"worlds/door.yaml": `version: 1
include: base.yaml
events:
  - {name: door, topic: open, message: {data: true}, every: 100ms}
  - {at: {cancel: Go}, blackboard: {b: 9}}
actions: {Go: {succeed_after: 2s}}
expect: [{result: FAILURE}]`,
	}
	maps.Copy(files, more)
	return files
}

func play(t testing.TB, files map[string]string, options scenario.RunOptions) *scenario.Result {
	t.Helper()
	s, err := loadAmong(files)
	require.NoError(t, err)
	result, err := s.Run(t.Context(), options)
	require.NoError(t, err)
	assert.Empty(t, result.Failures, files["s.yaml"][:min(len(files["s.yaml"]), 300)])
	assert.Empty(t, result.Warnings)
	return result
}

const includesDoor = "version: 1\ninclude: [worlds/door.yaml, worlds/base.yaml]\n"

func TestAScenarioTakesTheWorldThatItIncludes(t *testing.T) {
	for _, text := range []string{
		"expect: [{result: SUCCESS}, {succeeded: Go, after: 3s, before: 3100ms}, {blackboard: {a: 1, b: 1}}]",
		"blackboard: {b: 2}\nexpect: [{blackboard: {a: 1, b: 2}}]",
		"actions: {Go: {abort_after: 1s}}\nexpect: [{result: FAILURE}, {goal: Go, after: 1s, count: 2}]",
		"events: [{name: door, topic: open, message: {data: false}, every: 100ms}]\nexpect: [{never: {goal: Go}}]",
		"events: [{at: door, delay: 2s, topic: open, message: {data: false}}]\nexpect: [{cancel: Go, after: 2s}]",
	} {
		play(t, withSubtree(map[string]string{"s.yaml": includesDoor + text}), scenario.RunOptions{})
	}
}

func TestMistakesInIncludesAndSubtreeMocksNameTheirFile(t *testing.T) {
	const usesW = "version: 1\nmission: m.yaml\ninclude: w.yaml\n"
	for _, c := range [][3]string{
		{"", "version: 1\ninclude: s.yaml", "w.yaml:2:10: files include each other: s.yaml -> w.yaml -> s.yaml"},
		{"", "version: 1\ninclude: gone.yaml", "w.yaml:2:10: cannot include gone.yaml: cannot read the file"},
		{"", "version: 1\ninclude: m.yaml", "m.yaml is a mission"},
		{"", "version: 1\nactions: {Goo: {}}", `w.yaml:2:11: the tree has no action "Goo"`},
		{"subtrees: {Fetch: }", "version: 1\nactions: {Goo: {}}", `w.yaml:2:11: the tree has no action "Goo"`},
		{"subtrees: {Fetch: }\nactions: {Go: {}}", "version: 1", `s.yaml:5:11: the tree has no action "Go"`},
		{"subtrees: {Fech: }", "version: 1", `s.yaml:4:12: no SubTree of the mission calls "Fech" (did you mean "Fetch"?)`},
		{"events: [{name: a, do: stop}, {name: a, do: stop}]", "version: 1\nevents: [{name: a, do: stop}]", `cannot be named "a"`},
	} {
		_, err := loadAmong(withSubtree(map[string]string{"s.yaml": usesW + c[0], "w.yaml": c[1]}))
		assert.ErrorContains(t, err, c[2])
	}
	_, err := loadAmong(withSubtree(map[string]string{"s.yaml": "version: 1\ninclude: gone.yaml"}))
	if assert.ErrorContains(t, err, "cannot include") {
		assert.NotContains(t, err.Error(), "needs the key")
	}
}

func TestAMockStandsForAWholeSubtree(t *testing.T) {
	for text, line := range map[string]string{
		"subtrees: {Fetch: }\nexpect: [{result: SUCCESS}]":                                                            "2.000  the mock of Fetch: SUCCESS",
		"subtrees: {Fetch: {succeed_after: 0s, blackboard: {found: 7}}}\nexpect: [{blackboard: {a: 7}}]":              "1.000  the mock of Fetch: SUCCESS",
		"subtrees: {Fetch: [{fail_after: 2s}, {}]}\nexpect: [{node: Fetch, is: FAILURE}, {result: SUCCESS}]":          "4.000  the mock of Fetch: SUCCESS",
		"subtrees: {Fetch: {succeed_after: never}}\nexpect: [{node: Fetch, is: HALTED, count: 2}, {result: FAILURE}]": "6.000  the mock of Fetch: HALTED",
	} {
		timeline, coverage := "", &scenario.Coverage{}
		watchers := scenario.RunOptions{Coverage: coverage, Line: func(line string) { timeline += line + "\n" }}
		play(t, withSubtree(map[string]string{"s.yaml": includesDoor + text}), watchers)
		assert.Contains(t, timeline, line)
		nodes, _, gaps := coverage.Summary()
		assert.Equal(t, 9, nodes[1])
		assert.Contains(t, gaps.Error(), "Go was never ticked")
	}
}

func TestAMockMayStandForATreeThatIsNotWritten(t *testing.T) {
	s, err := load(`<SubTree ID="Later"/>`, "subtrees: {Later: {fail_after: 1s}}\nexpect: [{result: FAILURE}]")
	require.NoError(t, err)
	result, err := s.Run(t.Context(), scenario.RunOptions{})
	require.NoError(t, err)
	assert.Empty(t, result.Failures)
}

// chains gives scenarios of n events, each of which waits for the one before in some way, and has an expectation.
func chains(n int) map[string]map[string]string {
	all := map[string]map[string]string{}
	for name, at := range map[string]string{"name": "e%d", "nth": "{message: open, nth: %d}"} {
		var events, expect strings.Builder
		for i := 2; i <= n; i++ {
			fmt.Fprintf(&events, "- {name: e%d, at: "+at+", delay: 1ms, topic: open, message: {data: true}}\n", i, i-1)
			fmt.Fprintf(&expect, "- {message: open, within: 1ms, of: e%d}\n", i)
		}
		all[name] = map[string]string{
			"m.yaml": mission, "t.xml": `<root><BehaviorTree><KeepRunningUntilFailure><IsOpen/></KeepRunningUntilFailure></BehaviorTree></root>`,
			"s.yaml": fmt.Sprintf("version: 1\nmission: m.yaml\nduration: %dms\nevents:\n", n+1) +
				"- {name: e1, topic: open, message: {data: true}}\n" + events.String() + "expect:\n" + expect.String(),
		}
	}
	return all
}

func TestEachEventOfAChainHappens(t *testing.T) {
	for _, files := range chains(50) {
		files["s.yaml"] += "- {message: open, count: 50}"
		play(t, files, scenario.RunOptions{})
	}
}

// The time for each event should be about the same at both sizes.
func BenchmarkChainedEvents(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		for name, files := range chains(n) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					play(b, files, scenario.RunOptions{})
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/event")
			})
		}
	}
}
