package commands

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/executive"
)

func TestWhatInitWritesPassesUntilItsGuardIsBroken(t *testing.T) {
	t.Chdir(t.TempDir())
	code, _, stderr := commandLine(t, "init", "my mission")
	require.Zero(t, code, stderr)
	t.Chdir("my mission")
	assert.FileExists(t, "mission.launch.xml")
	expect := func(want int) {
		for _, line := range []string{"check --strict .", "test .", "verify mission.yaml"} {
			code, stdout, stderr := commandLine(t, strings.Fields(line)...)
			assert.Equal(t, want, code, "%s\n%s%s", line, stdout, stderr)
		}
	}
	expect(0)
	replaceIn(t, "tree.xml", "ReactiveSequence", "Sequence")
	expect(exitFailed)

	for _, kind := range []string{"mission", "scenario"} {
		_, printed, _ := commandLine(t, "schema", kind)
		written, err := os.ReadFile("schemas/" + kind + ".schema.json")
		require.NoError(t, err)
		assert.JSONEq(t, printed, string(written))
	}
}

func TestInitNeverOverwrites(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("tree.xml", []byte("mine"), 0o644))
	code, _, stderr := commandLine(t, "init")
	assert.Equal(t, exitBadInput, code)
	assert.Contains(t, stderr, "tree.xml")
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, entries, 1)
	text, err := os.ReadFile("tree.xml")
	require.NoError(t, err)
	assert.Equal(t, "mine", string(text))
}

func exportedModels(t *testing.T, mission string) map[string]executive.Model {
	code, stdout, stderr := commandLine(t, "model", mission)
	require.Zero(t, code, stderr)
	doc, err := executive.Parse("model.xml", stdout)
	require.NoError(t, err)
	models := map[string]executive.Model{}
	for _, model := range doc.Models() {
		models[model.ID] = model
	}
	return models
}

func TestModelListsWhatGrootDoesNotKnow(t *testing.T) {
	nav2 := exportedModels(t, "../../config/missions/nav2.yaml")
	assert.Equal(t, executive.Control, nav2["PipelineSequence"].Kind)
	assert.NotEmpty(t, nav2["FollowPath"].Ports)
	assert.NotContains(t, nav2, "Sequence")
	assert.Contains(t, exportedModels(t, "../../config/missions/patrol.yaml"), "ForEach")

	t.Chdir(t.TempDir())
	commandLine(t, "init")
	require.NoError(t, os.Remove("tree.xml"))
	starter := exportedModels(t, "mission.yaml")
	assert.Equal(t, executive.Condition, starter["IsDoorOpen"].Kind)
	assert.Equal(t, []executive.Port{
		{Name: "x", Direction: executive.Input, Default: "{x}", Doc: "used with navigate_to_pose"},
		{Name: "y", Direction: executive.Input, Default: "{y}", Doc: "used with navigate_to_pose"},
		{Name: "failure_reason", Direction: executive.Output, Default: "{failure_reason}", Doc: "why the leaf failed"},
	}, starter["GoTo"].Ports)
}

func TestInitFromATreeStubsEachUnknownNodeAndLoads(t *testing.T) {
	t.Chdir(t.TempDir())
	const tree = `<root BTCPP_format="4"><BehaviorTree ID="Main"><Parallel>
		<IsDoorOpen door="3"/>
		<Sequence>
			<Action ID="PickUp" item="cup" grasp="{grasp}"/>
			<PickUp item="pen" gentle="true"/>
			<CallReset service_name="/arm/reset"/>
			<Cooldown seconds="2"><Spin spin_dist="1"/></Cooldown>
			<Wait
				msec="5"/>
		</Sequence></Parallel></BehaviorTree>
		<TreeNodesModel><Action ID="PickUp"><input_port name="force" default="0.5">in
			newtons</input_port><output_port name="grasp"/></Action><Action ID="Unused"/></TreeNodesModel></root>`
	require.NoError(t, os.WriteFile("my tree.xml", []byte(tree), 0o644))
	code, _, stderr := commandLine(t, "init", "out", "--from", "my tree.xml")
	require.Zero(t, code, stderr)
	written, err := os.ReadFile("out/mission.yaml")
	require.NoError(t, err)
	for _, want := range []string{
		`tree: "../my tree.xml"`, "conditions:\n  IsDoorOpen:\n    topic: is_door_open", "on_unknown: failure",
		"ports:\n      force: 0.5 # in newtons\n      grasp: # TODO: an output.\n      item:\n      gentle:\n",
		"services:\n  CallReset:\n    service: \"{service_name}\"", "decorators:\n  Cooldown:", "  Wait:\n",
	} {
		assert.Contains(t, string(written), want)
	}
	assert.NotRegexp(t, "Spin|Unused", string(written))
	assert.NoFileExists(t, "out/tree.xml")
	code, stdout, _ := commandLine(t, "check", "out/mission.yaml")
	assert.Zero(t, code, stdout)

	code, _, stderr = commandLine(t, "init", "other", "--from", "gone.xml")
	assert.Equal(t, exitBadInput, code)
	assert.Contains(t, stderr, "gone.xml: cannot read")
	assert.NoDirExists(t, "other")
}
