package bridge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge"
)

const logic = `
def IsWarm(celsius, limit=40):
    return celsius > limit

def Double(value):
    return {"twice": 2 * value}

def Count(n, by=1):
    return {"n": n + by}

def Lookup(table, key=""):
    return table.get(key)

def Flag(on):
    return on

def Ok(data):
    return 1 / data > 0

def far(ranges):
    return [r for r in ranges if r > 1]

def answer():
    return 42
`

const withFunctions = `version: 1
tree: tree.xml
functions: logic.star
blackboard: {n: 2, unset: , table: {"7": {floor: 3}}}
conditions:
  Ok: {topic: in, type: std_msgs/msg/Float64, select: "!IsWarm(data)", when: Ok(data)}
  IsOpen: {topic: scan, type: sensor_msgs/msg/LaserScan, when: "len(far(ranges[1:])) == 2", store: {ranges: "{seen}"}}
actions:
  GoTo: {action: go, type: nav2_msgs/action/NavigateToPose, success_when: "!IsWarm(error_code, 5)"}
`

// writeWithFunctions gives the path of a scenario, beside a mission with these functions and this tree.
func writeWithFunctions(t *testing.T, functions, tree, more, scenario string) string {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"logic.star": functions, "mission.yaml": withFunctions + more,
		"tree.xml":      `<root BTCPP_format="4"><BehaviorTree ID="M"><Sequence>` + tree + "</Sequence></BehaviorTree></root>",
		"scenario.yaml": "version: 1\nmission: mission.yaml\nduration: 5s\n" + scenario,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return filepath.Join(folder, "scenario.yaml")
}

// playWithFunctions gives "passes", or else the timeline and the error.
func playWithFunctions(t *testing.T, functions, tree, scenario string) string {
	var timeline strings.Builder
	paths := []string{writeWithFunctions(t, functions, tree, "", scenario)}
	report, err := bridge.RunScenarios(t.Context(), paths, bridge.ScenarioOptions{Timeline: &timeline})
	require.NoError(t, err)
	if result := report.Results[0]; result.Passed() {
		return "passes"
	} else if result.Err != nil {
		return result.Err.Error()
	}
	return timeline.String()
}

func TestAFunctionIsALeafAndAPartOfScripts(t *testing.T) {
	for tree, expect := range map[string]string{
		`<IsWarm celsius="41"/>`:                                             "result: SUCCESS",
		`<IsWarm celsius="{n}"/>`:                                            "result: FAILURE",
		`<Condition ID="IsWarm" celsius="{n}" limit=" 1.5"/>`:                "result: SUCCESS",
		`<Flag on="false"/>`:                                                 "result: FAILURE",
		`<Double value="{n}" twice="{m}"/>`:                                  "blackboard: {m: 4}",
		`<Double value="ab" twice="{m}"/><Double value="1"/>`:                "blackboard: {m: abab}",
		`<SetBlackboard value="3" output_key="b"/><Count n="{n}" by="{b}"/>`: "blackboard: {n: 5}",
		`<Lookup table="{table}" key="7" floor="{f}"/>`:                      "blackboard: {f: 3}",
		`<Lookup table="{table}" key="8" floor="{f}"/>`:                      "result: FAILURE",
		`<Script code="m := Double(answer()).twice"/>`:                       "blackboard: {m: 84}",
		`<Script code="c := 'm := answer()'"/><Script code="{c}"/>`:          "blackboard: {m: 42}",
		`<AlwaysFailure _successIf="IsWarm(n, 1)"/>`:                         "result: SUCCESS",
	} {
		assert.Equal(t, "passes", playWithFunctions(t, logic, tree, "expect: [{"+expect+"}]"), tree)
	}
}

func TestAParameterIsWrittenBackHoweverItsDictIsMade(t *testing.T) {
	for _, body := range []string{
		"return dict(m=m + 1)", `out = {"m": m + 1}; return out`, `out = {}; out["m"] = m + 1; return out`,
		"out = {}; out.update(m=m + 1); return out", "return _next(m)\ndef _next(k): return {'m': k + 1}",
	} {
		got := playWithFunctions(t, logic+"def Next(m): "+body, `<Next m="{n}"/>`, "expect: [blackboard: {n: 3}]")
		assert.Equal(t, "passes", got, body)
	}
}

func TestAFunctionJudgesSamplesAndResults(t *testing.T) {
	const goes, ends = "\nexpect: [{goal: GoTo}]", "\nexpect: [{result: SUCCESS}]"
	for scenario, want := range map[string]string{
		"events: [{topic: in, message: {data: 1}}]" + ends:                                                                "passes",
		"events: [{topic: in, message: {data: -1}}]" + goes:                                                               "Ok is false",
		"events: [{topic: in, message: {data: 50}}]\nexpect: [{never: {goal: GoTo}}]":                                     "passes",
		"events: [{topic: in, message: {data: 0}}]" + goes:                                                                "logic.star:18:14: in Ok: floating-point division by zero",
		"events: [{topic: in, message: {data: 0}}]\nexpect: [{result: RUNNING}]":                                          "passes",
		"events: [{topic: in, message: {data: 1}}]\nactions: {GoTo: {result: {error_code: 6}}}\nexpect: [{failed: GoTo}]": "passes",
	} {
		assert.Contains(t, playWithFunctions(t, logic, "<Ok/><GoTo/>", scenario), want, scenario)
	}
	assert.Equal(t, "passes", playWithFunctions(t, logic, `<IsOpen/><Script code="m := far(seen[1:])"/>`,
		"events: [{topic: scan, message: {ranges: [5, 2, 0, 3]}}]\nexpect: [{blackboard: {m: [2, 3]}}]"))
}

func TestAMistakeWithAFunctionIsNamed(t *testing.T) {
	for tree, want := range map[string]string{
		`<IsWarm/>`:                                    `IsWarm needs its port "celsius"`,
		`<IsWarm celsius="1" limt="2"/>`:               `IsWarm has no port "limt" (did you mean "limit"?)`,
		`<IsWarm celsius="1" limit="0,8"/>`:            "'0,8' is not a number (write 0.8",
		`<Double value="1" twise="{m}"/>`:              `did you mean "twice"?`,
		`<Double value="1" twice="m"/>`:                `write twice="{m}"`,
		`<Script code="IsWarm()"/>`:                    "IsWarm takes at least one argument",
		`<Script code="IsWarn(1)"/>`:                   `there is no function "IsWarn"`,
		`<Flag on="{unset}"/>`:                         "in Flag: on has no value",
		`<Flag on="2"/>`:                               "Flag gave 2: as a leaf it must give True",
		`<IsWarm celsius="hot"/>`:                      "logic.star:3:20: in IsWarm: string > float not implemented",
		`<Lookup table="{table}" key="7" flor="{f}"/>`: `Lookup has no parameter "flor" and gave no such output (it gave floor)`,
	} {
		assert.Contains(t, playWithFunctions(t, logic, tree, "expect: [{result: SUCCESS}]"), want, tree)
	}
	assert.Contains(t, playWithFunctions(t, logic+"def Sleep(): pass", "<GoTo/>", "expect: [{result: SUCCESS}]"),
		"logic.star:25:1: Sleep is the ID of another node")
}

func TestAProofTakesAResultAsUnknownUnlessItsArgumentsAreKnown(t *testing.T) {
	const unguarded = "invariants: [{while: GoTo, holds: IsOpen}]\n"
	const guarded = "<ReactiveSequence><IsOpen/><GoTo/></ReactiveSequence>"
	for _, test := range []string{`<IsWarm celsius="{n}"/>`, `<ScriptCondition code="IsWarm(n)"/>`} {
		tree := "<IfThenElse>" + test + "<GoTo/>" + guarded + "</IfThenElse>"
		for inputs, proved := range map[string]bool{"": true, "inputs: [n]": false} {
			path := filepath.Join(filepath.Dir(writeWithFunctions(t, logic, tree, unguarded+inputs, "")), "mission.yaml")
			result, err := bridge.Verify(t.Context(), path, bridge.VerifyOptions{})
			require.NoError(t, err)
			assert.Equal(t, proved, result.Proved, result.Report)
			assert.Equal(t, !proved, result.Refuted, result.Report)
		}
	}
}

func TestAFileOfFunctionsThatDoesNotParseIsOneProblem(t *testing.T) {
	problems := playWithFunctions(t, "import math\n"+logic, `<Ok/><IsWarm celsius="1"/>`, "expect: [{result: SUCCESS}]")
	assert.Contains(t, problems, "logic.star:1:1: got import")
	assert.NotContains(t, problems, "\n")
}

func TestARecordingCarriesItsFunctionsAndThePastOfTF(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"config", "test/scenarios"} {
		require.NoError(t, os.CopyFS(filepath.Join(folder, name), os.DirFS("../"+name)))
	}
	// Only a scenario that fails is recorded.
	path := filepath.Join(folder, "test/scenarios/pick-takes-the-nearest.yaml")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, append(text, "  - never: {goal: Lift}\n"...), 0o600))
	report, err := bridge.RunScenarios(t.Context(), []string{path}, bridge.ScenarioOptions{Record: t.TempDir()})
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(folder))
	var timeline strings.Builder
	result, err := bridge.Replay(t.Context(), "", report.Results[0].Recording, bridge.ReplayOptions{Timeline: &timeline})
	require.NoError(t, err)
	assert.NoError(t, result.Failure)
	assert.Contains(t, timeline.String(), "Lift")
}
