package commands

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// runOnTree runs a command in a folder that holds tree.xml and script.json.
func runOnTree(t *testing.T, body, script string, args ...string) (code int, stdout, stderr string) {
	folder := t.TempDir()
	tree := `<root BTCPP_format="4"><BehaviorTree ID="Main">` + body + `</BehaviorTree></root>`
	require.NoError(t, os.WriteFile(filepath.Join(folder, "tree.xml"), []byte(tree), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "script.json"), []byte(script), 0o644))
	t.Chdir(folder)
	var out, errs strings.Builder
	code = execute(t.Context(), args, &out, &errs)
	return code, out.String(), errs.String()
}

func TestTraceCommand(t *testing.T) {
	const body = `<ReactiveSequence><IsDoorOpen/><Action ID="Walk" x="2" _onHalted="stops += 1"/></ReactiveSequence>`
	const script = "\ufeff" + `{"ticks": 3, "halt_after": [3], "blackboard": {"stops": 0},
		"leaves": {"IsDoorOpen": ["SUCCESS", "FAILURE", "SUCCESS"], "Walk": ["RUNNING"]}}`
	args := []string{"trace", "tree.xml", "--script", "script.json"}

	code, stdout, _ := runOnTree(t, body, script, args...)
	assert.Zero(t, code)
	assert.Equal(t, `TICK  TIME   ROOT     LEAVES, IN ORDER
1     0s     RUNNING  IsDoorOpen SUCCESS, Walk RUNNING
2     100ms  FAILURE  IsDoorOpen FAILURE, Walk HALTED  [stops = 1]
3     200ms  RUNNING  IsDoorOpen SUCCESS, Walk RUNNING
             halt     Walk HALTED
`, stdout)

	_, stdout, _ = runOnTree(t, body, script, append(args, "--json")...)
	assert.Contains(t, stdout, `{"status":"FAILURE","events":["IsDoorOpen FAILURE","Walk HALTED"],"blackboard":{"stops":1}}`+"\n")

	code, _, stderr := runOnTree(t, body, strings.Replace(script, "stops", "other", 1), args...)
	assert.Equal(t, exitFailed, code)
	assert.Contains(t, stderr, `tick 2: tree.xml:1:79: Walk::3: in _onHalted=`)

	for bad, want := range map[string]string{
		"{\n\"ticks\": 1,\n}":             "script.json:3: cannot read the script as JSON",
		`{"tick": 1}`:                     `script.json:1: cannot read the script as JSON: unknown field "tick" (did you mean "ticks"?)`,
		`{"ticks": 1}}`:                   "there is text after the script",
		" ":                               "the script is empty",
		strings.Repeat(" ", 17<<20):       "larger than 16 MiB",
		`{"ticks": 1, "halt_after": [0]}`: "ticks count from 1",
		`{"ticks": "3"}`:                  `"ticks" cannot be this string`,
		`{"ticks": 1, "leaves": {"Walk": ["ok"]}}`:            `the leaf "Walk" cannot return "ok"`,
		`{"ticks": 1, "leaves": {"Walk": ["SUCCESS"]}}`:       `unknown node "IsDoorOpen" (if it is a leaf, list it`,
		`{"ticks": 1, "leaves": {"IsDoorOpen": ["SUCCESS"]}}`: `no statuses for the leaf "Walk"`,
	} {
		code, stdout, stderr := runOnTree(t, body, bad, args...)
		assert.Equal(t, exitBadInput, code)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, want)
	}
}

func TestTraceWarnsOfStatusesThatNoLeafTakes(t *testing.T) {
	code, _, stderr := runOnTree(t, `<Walk name="through"/>`, `{"ticks": 1, "leaves": {"Walk": ["SUCCESS"],
		"thruogh": ["FAILURE"]}}`, "trace", "tree.xml", "--script", "script.json")
	assert.Zero(t, code)
	assert.Equal(t, `script.json:2: warning: the statuses for "thruogh" are not used (did you mean "through"?)`+"\n", stderr)
}

// interrupter stands for a user who presses Ctrl-C at the first output.
type interrupter func()

func (interrupt interrupter) Write(text []byte) (int, error) {
	interrupt()
	return len(text), nil
}

func TestALongTracePrintsAsItGoesAndCanBeInterrupted(t *testing.T) {
	runOnTree(t, `<AlwaysSuccess/>`, `{"ticks": 1000000}`, "--version")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stderr strings.Builder
	assert.Equal(t, exitFailed, execute(ctx, []string{"trace", "tree.xml", "--script", "script.json"}, interrupter(cancel), &stderr))
	assert.Equal(t, "interrupted before tick 1001\n", stderr.String())
}

func TestBenchCommand(t *testing.T) {
	args := []string{"bench", "tree.xml", "--time", "1ms"}
	code, stdout, _ := runOnTree(t, `<ReactiveSequence><Condition ID="Clear"/><Action ID="Walk"/></ReactiveSequence>`, "", args...)
	assert.Zero(t, code)
	assert.Regexp(t, `visited 3 nodes and returned RUNNING\n[\d.]+ ns/tick.*\n$`, stdout)

	code, _, _ = runOnTree(t, `<Script code="a += 1"/>`, "", args...)
	assert.Equal(t, exitFailed, code)
	code, _, _ = runOnTree(t, `<Nope/>`, "", args...)
	assert.Equal(t, exitBadInput, code)
}

func TestTraceAndBenchKnowNav2sNodes(t *testing.T) {
	const body = `<RecoveryNode number_of_retries="1"><PipelineSequence>
		<RateController hz="4"><DistanceController><ComputePathToPose goal="{goal}"/></DistanceController></RateController>
		<FollowPath path="{path}"/></PipelineSequence><RoundRobin><Spin/><Wait/></RoundRobin></RecoveryNode>`
	const script = `{"ticks": 2, "leaves": {"ComputePathToPose": ["SUCCESS"], "FollowPath": ["RUNNING", "FAILURE"],
		"Spin": ["RUNNING"], "Wait": ["RUNNING"]}}`
	args := []string{"trace", "tree.xml", "--script", "script.json", "--ros-distro", "jazzy"}
	code, stdout, stderr := runOnTree(t, body, script, args...)
	require.Zero(t, code, stderr)
	assert.Regexp(t, `ComputePathToPose SUCCESS, FollowPath RUNNING\n2 .* FollowPath FAILURE, Spin RUNNING\n$`, stdout)

	_, _, stderr = runOnTree(t, body, strings.Replace(script, "Wait", "Other", 1), args...)
	assert.Contains(t, stderr, `no statuses for the leaf "Wait"`)

	code, stdout, stderr = runOnTree(t, body, "", "bench", "tree.xml", "--time", "1ms")
	require.Zero(t, code, stderr)
	assert.Contains(t, stdout, "visited 4 nodes and returned RUNNING")
}

func TestTraceTakesAMissionsFunctionsAndScriptsItsBindings(t *testing.T) {
	runOnTree(t, `<Sequence><IsOpen/><Double value="{n}" twice="{m}"/></Sequence>`, `{"ticks": 1, "leaves": {"IsOpen": ["SUCCESS"]}}`, "--version")
	require.NoError(t, os.WriteFile("logic.star", []byte("def Double(value):\n    return {'twice': 2 * value}\n"), 0o644))
	require.NoError(t, os.WriteFile("m.yaml", []byte(`{version: 1, tree: tree.xml, functions: logic.star, blackboard: {n: 4},
  conditions: {IsOpen: {topic: open, type: std_msgs/msg/Bool, when: data}}}`), 0o644))
	var stdout, stderr strings.Builder
	require.Zero(t, execute(t.Context(), []string{"trace", "m.yaml", "--script", "script.json"}, &stdout, &stderr), stderr.String())
	assert.Contains(t, stdout.String(), "IsOpen SUCCESS  [m = 8]")
}
