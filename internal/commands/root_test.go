package commands

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

var espalier = Program{Name: "espalier"}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	return espalier.Execute(ctx, args, stdout, stderr)
}

// run returns the exit code and all that was printed.
func run(t *testing.T, p Program, line string) (int, string) {
	var out strings.Builder
	code := p.Execute(t.Context(), strings.Fields(line), &out, &out)
	return code, out.String()
}

// lamp is a program with two nodes of its own, of which its tree uses one.
var lamp = Program{Name: "lamp", Register: func(r *executive.Registry) error {
	build := func(b *executive.Builder) executive.Behavior[executive.NoState] {
		executive.In(b, "times", 1, "how often to blink")
		return executive.Behavior[executive.NoState]{
			Tick: func(*executive.Context, *executive.NoState) executive.Status { return executive.Success },
		}
	}
	return errors.Join(
		executive.Register(r, executive.Spec{ID: "Blink", Kind: executive.Action}, build),
		executive.Register(r, executive.Spec{ID: "Dim", Kind: executive.Decorator}, build))
}}

func writeLampFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"tree.xml": `<root BTCPP_format="4"><BehaviorTree ID="Main">
			<Sequence><Blink times="2"/><Say/></Sequence></BehaviorTree></root>`,
		"mission.yaml": "version: 1\ntree: tree.xml\npublishers: {Say: {topic: say, type: std_msgs/msg/String}}\n" +
			"invariants: [{at_most_once: Say}]",
		"passes.yaml": "version: 1\nmission: mission.yaml\nexpect: [{result: SUCCESS}]",
		"fails.yaml":  "version: 1\nmission: mission.yaml\nexpect: [{result: FAILURE}]",
		"bare.xml":    `<root BTCPP_format="4"><BehaviorTree ID="Main"><Blink times="2"/></BehaviorTree></root>`,
		"own.json":    `{"ticks": 1, "leaves": {}}`,
		"script.json": `{"ticks": 1, "leaves": {"Blink": ["FAILURE"]}}`,
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func TestOfflineCommandsKnowAProgramsOwnNodes(t *testing.T) {
	writeLampFiles(t)
	code, output := run(t, lamp, "test fails.yaml --record runs")
	require.Equal(t, exitFailed, code, output)
	for line, want := range map[string]string{
		"check --strict mission.yaml":        "0 errors",
		"check --strict bare.xml":            "0 notes",
		"test passes.yaml":                   "1 passed",
		"verify mission.yaml":                "PROVED",
		"replay runs/fails":                  "tick for tick",
		"view runs/fails --export run.html":  "wrote",
		"view passes.yaml --export run.html": "wrote",
		"trace bare.xml --script own.json":   "SUCCESS",
		"bench bare.xml --time 1ms":          "returned SUCCESS",
	} {
		code, output := run(t, lamp, line)
		assert.Zero(t, code, "%s\n%s", line, output)
		assert.Contains(t, output, want, line)

		_, output = run(t, espalier, line)
		assert.NotContains(t, output, want, line)
		assert.Contains(t, output, "Blink", line)
	}
}

func TestAScriptReplacesAProgramsOwnLeaf(t *testing.T) {
	writeLampFiles(t)
	code, output := run(t, lamp, "trace bare.xml --script script.json")
	assert.Zero(t, code)
	assert.Contains(t, output, "Blink FAILURE")
}

func TestTheModelListsAProgramsOwnNodesWhetherUsedOrNot(t *testing.T) {
	writeLampFiles(t)
	code, output := run(t, lamp, "model mission.yaml")
	assert.Zero(t, code)
	assert.Regexp(t, `<Action ID="Blink">\s*<input_port name="times"`, output)
	assert.Regexp(t, `<Decorator ID="Dim">\s*<input_port name="times"`, output)
}

func TestHelpShowsTheProgramsName(t *testing.T) {
	for _, cmd := range lamp.newRootCommand(nodes.NewRegistry()).Commands() {
		_, help := run(t, lamp, cmd.Name()+" --help")
		assert.Contains(t, help, "  lamp "+cmd.Name())
		assert.NotContains(t, help, "espalier ")
	}
	_, output := run(t, lamp, "init "+t.TempDir())
	assert.Contains(t, output, "  lamp run mission.yaml")
}

func TestANodeThatCannotBeRegisteredStopsEveryCommand(t *testing.T) {
	broken := Program{Name: "broken", Register: func(*executive.Registry) error { return errors.New("no such lamp") }}
	code, output := run(t, broken, "schema mission")
	assert.Equal(t, exitBadInput, code)
	assert.Equal(t, "no such lamp\n", output)
}
