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

// guardedGoTo is a mission whose GoTo runs while the condition Ok is true.
type guardedGoTo struct{ condition, more, leaf, goal string }

func (g guardedGoTo) write(t *testing.T) (folder string) {
	folder = t.TempDir()
	if g.leaf == "" {
		g.leaf = "<Ok/>"
	}
	for name, text := range map[string]string{
		"mission.yaml": "version: 1\ntree: tree.xml\nconditions:\n  Ok: {topic: in, " + g.condition + "}\n" +
			"actions:\n  GoTo: {action: go, type: nav2_msgs/action/NavigateToPose, " + g.goal + "}\n" + g.more,
		"tree.xml": `<root BTCPP_format="4" main_tree_to_execute="M"><BehaviorTree ID="Sub"><Ok/></BehaviorTree><BehaviorTree ID="M">` +
			"\n<ReactiveSequence>" + g.leaf + "<GoTo/></ReactiveSequence></BehaviorTree></root>",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return folder
}

// play publishes one message, and gives the timeline.
func (g guardedGoTo) play(t *testing.T, message string) (string, error) {
	path := filepath.Join(g.write(t), "scenario.yaml")
	scenario := "version: 1\nmission: mission.yaml\nevents: [{topic: in, message: " + message + "}]\nexpect: [{goal: GoTo}]\n"
	require.NoError(t, os.WriteFile(path, []byte(scenario), 0o600))
	var timeline strings.Builder
	report, err := bridge.RunScenarios(t.Context(), []string{path}, bridge.ScenarioOptions{Timeline: &timeline})
	require.NoError(t, err)
	if report.Results[0].Passed() {
		return "drives", nil
	}
	return timeline.String(), report.Results[0].Err
}

const aboveLimit = "type: std_msgs/msg/Float64, when: data > limit"

func TestAMistypedNumberOrGuardKeepsAMissionFromLoading(t *testing.T) {
	const plain = "type: std_msgs/msg/Bool, when: data"
	for mission, want := range map[guardedGoTo][2]string{
		{condition: aboveLimit, leaf: `<Ok limit="0,8"/>`}:                 {`tree.xml:2:23: limit="0,8" is not a number`, "write 0.8"},
		{condition: aboveLimit, leaf: `<Ok limit="80 cm"/>`}:               {"tree.xml:2:23", `no "cm"`},
		{condition: aboveLimit, leaf: `<Ok limit="high"/>`}:                {"tree.xml:2:23", "a plain number"},
		{condition: aboveLimit, leaf: `<Ok limit="nan"/>`}:                 {"mission.yaml:4", "limit (NaN)"},
		{condition: aboveLimit, leaf: `<SubTree ID="Sub" limit="0,8"/>`}:   {"tree.xml:2:37: limit of the subtree", "write 0.8"},
		{condition: aboveLimit, more: "blackboard:\n  limit: 0,8"}:         {"mission.yaml:4", "write 0.8"},
		{condition: aboveLimit, more: "blackboard: {limit: 0,8}"}:          {"mission.yaml:7", "write 0.8"},
		{condition: "type: std_msgs/msg/Float64, when: data > 0,8"}:        {"mission.yaml:4", "decimal point"},
		{condition: "type: std_msgs/msg/Float64, when: 'data > 0,8'"}:      {"mission.yaml:4", "write 0.8"},
		{condition: plain + ", max_age: 1 5s"}:                             {"mission.yaml:4", "not a duration"},
		{condition: plain, leaf: `<Ok/><BackUp backup_dist="0,3"/>`}:       {"tree.xml:2", "write 0.3"},
		{condition: plain, leaf: `<Ok/><ComputePathToPose goal="1,5;2"/>`}: {"tree.xml:2", "write 1.5"},
		{condition: plain, goal: "goal: {pose: {x: '1,5'}}"}:               {"mission.yaml:6", "write 1.5"},
		{condition: plain, goal: "goal: {pose: '1;2;90deg'}"}:              {"mission.yaml:6", `no "deg"`},
		{condition: plain, goal: "success_when: error_code == 'none'"}:     {"mission.yaml:6", "error_code (a number) and 'none'"},
		{condition: "type: sensor_msgs/msg/LaserScan, when: ranges > 1"}:   {"mission.yaml:4", "any() or all()"},

		{condition: plain, goal: "goal: {pose: {x: '{x}'}}", more: "blackboard: {x: 2m}"}:                 {"tree.xml:2", `no "m"`},
		{condition: plain, leaf: `<Ok/><ComputePathToPose goal="{to}"/>`, more: "blackboard: {to: 2m;1}"}: {"tree.xml:2", `no "m"`},
	} {
		_, err := mission.play(t, "{}")
		assert.ErrorContains(t, err, want[0], mission)
		assert.ErrorContains(t, err, want[1], mission)
		mission.more += "\ninvariants: [{while: GoTo, holds: Ok}]"
		_, err = bridge.Verify(t.Context(), filepath.Join(mission.write(t), "mission.yaml"), bridge.VerifyOptions{})
		assert.ErrorContains(t, err, want[1], mission)
	}
}

func TestAGuardIsTrueOnlyOnNumbersAndItemsThatAreThere(t *testing.T) {
	var (
		text   = guardedGoTo{condition: "type: std_msgs/msg/String, when: data < 0.5"}
		spaced = guardedGoTo{condition: aboveLimit, leaf: `<Ok limit=" 0.8 "/>`}
		later  = guardedGoTo{condition: aboveLimit, leaf: `<SetBlackboard value="0,8" output_key="limit"/><Ok/>`}
		levels = guardedGoTo{condition: "type: diagnostic_msgs/msg/DiagnosticArray, when: all(status.level < 2)"}
		finger = guardedGoTo{condition: `type: sensor_msgs/msg/JointState, when: "!any((name == 'finger') && (position < 0.03))"`}
		beam   = guardedGoTo{condition: `type: sensor_msgs/msg/LaserScan, when: "!(ranges[0] < 0.5)"`}
	)
	for _, c := range []struct {
		mission       guardedGoTo
		message, want string
	}{
		{text, "{data: '0.3'}", "drives"}, {text, "{data: '0,8'}", "'0,8' is not a number"}, {text, "{data: ''}", "'' is not a number"},
		{spaced, "{data: 0.9}", "drives"}, {spaced, "{data: 0.05}", "Ok is false"}, {later, "{data: 0.05}", "'0,8' is not a number"},
		{levels, "{status: [{level: 0}, {level: 1}]}", "drives"}, {levels, "{status: [{level: 0}, {level: 2}]}", "Ok is false"},
		{levels, "{status: []}", "no item to judge"},
		{finger, "{name: [wrist, finger], position: [.nan, 0.04]}", "drives"},
		{finger, "{name: [wrist, finger], position: [1, 0.02]}", "Ok is false"},
		{finger, "{name: [wrist, finger], position: [1, .nan]}", "NaN"},
		{finger, "{name: [wrist, finger], position: [1]}", "a list of 2 with a list of 1"},
		{beam, "{ranges: [1]}", "drives"},
	} {
		timeline, err := c.mission.play(t, c.message)
		require.NoError(t, err, c)
		assert.Contains(t, timeline, c.want, c)
	}
}

func TestTheVerifierReadsNumbersAsARunDoes(t *testing.T) {
	// Read as far as its first digit, the count would be 0, and nothing would be sent.
	mission := guardedGoTo{
		condition: "type: std_msgs/msg/Bool, when: data",
		leaf:      `<Repeat num_cycles="0.2e1"><Twice/></Repeat>`,
		more:      "publishers: {Twice: {topic: out, type: std_msgs/msg/Empty}}\ninvariants: [{at_most_once: Twice}]",
	}
	result, err := bridge.Verify(t.Context(), filepath.Join(mission.write(t), "mission.yaml"), bridge.VerifyOptions{})
	require.NoError(t, err)
	assert.True(t, result.Refuted, result.Report)
}
