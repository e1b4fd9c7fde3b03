package core_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

func TestBadInputNamesItsPlaceCauseAndFix(t *testing.T) {
	condition := func(keys string) string { return "conditions:\n  Guard: {topic: a, " + keys + "}" }
	action := func(keys string) string {
		return "actions:\n  Drive: {action: a, type: nav2_msgs/action/NavigateToPose, " + keys + "}"
	}
	for _, c := range []struct{ bindings, tree, place, cause, hint string }{
		{"tick_rat: 5", "<AlwaysSuccess/>", "m.yaml:3", `no key "tick_rat"`, `"tick_rate"`},
		{"tick_rate: 50Hz", "<AlwaysSuccess/>", "m.yaml:3", "must be a number", "no unit"},
		{"tree: u.xml", "<AlwaysSuccess/>", "m.yaml:3", "already given on line 2", "keep one"},
		{"a: [", "<AlwaysSuccess/>", "m.yaml:", "malformed YAML", "bracket"},
		{"blackboard:\n\ta: 1", "<AlwaysSuccess/>", "m.yaml:4", "a tab", "spaces"},
		{"tick_rate:\u00a05\nblackboard: {}", "<AlwaysSuccess/>", "m.yaml:3", "no-break space", "spaces"},
		{"```", "<AlwaysSuccess/>", "m.yaml:3", "Markdown", "remove"},
		{"blackboard: &a {b: *a}", "<AlwaysSuccess/>", "m.yaml:1", "aliases", "alias"},
		{"main_tree: Mian", "<AlwaysSuccess/>", "m.yaml:3", `no tree "Mian"`, "Main"},
		{"", "<Sequence>", "t.xml:1", "Sequence", ""},
		{"", "<Drive/>", "t.xml:1", "Drive", "bind it"},
		{guard, "<Guardd/>", "t.xml:1", "Guardd", `"Guard"`},
		{condition("type: std_msgs/msg/Boool, when: data"), "<Guard/>", "m.yaml:4", "Boool", "Bool"},
		{condition("type: std_msgs/msg/Bool"), "<Guard/>", "m.yaml:4", `needs the key "when"`, "when: data"},
		{condition("type: std_msgs/msg/Bool, when: dat"), "<Guard/>", "m.yaml:4", `"dat" is no field`, `"data"`},
		{condition("type: std_msgs/msg/Bool, when: !data "), "<Guard/>", "m.yaml:4", "as a tag", "quotes"},
		{condition("type: std_msgs/msg/Bool, when: data = 1"), "<Guard/>", "m.yaml:4", "cannot assign", "expression"},
		{condition("type: nav_msgs/msg/Odometry, when: pose.pose.positionn.x > 1"), "<Guard/>", "m.yaml:4", `"positionn"`, `"position"`},
		{condition("type: std_msgs/msg/Bool, when: data, max_age: 500"), "<Guard/>", "m.yaml:4", "not a duration", "500ms"},
		{action("goal: {pose: {pose: {position: {x: far}}}}"), "<Drive/>", "m.yaml:4", "far", ""},
		{action("goal: {pose: {x: 1, z: 2}}"), "<Drive/>", "m.yaml:4", `no field "z"`, "x"},
		{"blackboard: {exit_x: 1}\n" + action(`goal: {pose: {x: "{exti_x}"}}`), "<Drive/>", "m.yaml:5", `"exti_x"`, `"exit_x"`},
		{action(`goal: {pose: {x: "{x}"}}`), `<Drive x="1,5"/>`, "t.xml:1", `x="1,5"`, ""},
		{action(`feedback: {distance: "{d}"}`), "<Drive/>", "m.yaml:4", "distance", "distance_remaining"},
		{action(`feedback: {distance_remaining: d}`), "<Drive/>", "m.yaml:4", "copied to a key", "braces"},
		{guard + drives, "<Parallel><Guard/><Drive/></Parallel>", "m.yaml:5", "keep its other goals running", "on_unknown"},
		{guard + drives + "invariants: [{while: Driv, holds: Guard}]", guardedDrive, "m.yaml:", `no bound leaf "Driv"`, `"Drive"`},
		{guard + drives + "invariants: [{while: Drive, holds: Guardd && true}]", guardedDrive, "m.yaml:", `no entry: did you mean "Guard"`, "join conditions"},
		{guard + drives + "invariants: [{always: Guard == 1}]", guardedDrive, "m.yaml:", "only !, && and || can take it", "join conditions"},
		{guard + drives + "invariants: [{always: x = 1}]", guardedDrive, "m.yaml:", "cannot assign", "join conditions"},
		{guard + drives + "invariants: [{when: Guard, eventually: Guard}]", guardedDrive, "m.yaml:", "Guard must be an action", "another leaf"},
		{"invariants: [{eventually: Drive, given: Guard}]", "<AlwaysSuccess/>", "m.yaml:3", "not an invariant", "{when: E, eventually: A}"},
		{"inputs: [room, room]", "<AlwaysSuccess/>", "m.yaml:3", "listed twice", "remove one"},
		{"invariants: [{while: Drive}]", "<AlwaysSuccess/>", "m.yaml:3", "not an invariant", "holds"},
	} {
		_, err := load(c.bindings, c.tree)
		var problems executive.Diagnostics
		require.ErrorAs(t, err, &problems, c.bindings)
		require.Len(t, problems, 1, c.bindings)
		assert.True(t, strings.HasPrefix(err.Error(), c.place), err)
		assert.Contains(t, problems[0].Message, c.cause)
		assert.Contains(t, problems[0].Hint, c.hint)
		assert.NotEmpty(t, problems[0].Hint, err)
	}
}

func TestEveryProblemIsListedAtOnce(t *testing.T) {
	_, err := load(`
colour: red
conditions:
  Guard: {topic: a, type: std_msgs/msg/Boool, when: data}
  Level: {topic: b, type: std_msgs/msg/Float64, when: dat > 1}
actions:
  Drive: {action: a, type: nav2_msgs/action/NavigateToPose, goal: {pos: 1}}`, `<Sequence><Guard/><Level/><Drive/><Unbound/></Sequence>`)
	var problems executive.Diagnostics
	require.ErrorAs(t, err, &problems)
	assert.Len(t, problems, 5, err)
}

func TestAMissionMeansTheSameHoweverItIsSaved(t *testing.T) {
	const clean = "version: 1\ntree: t.xml\nblackboard: {name: Tür, x: 2}\n" +
		"actions:\n  Öffnen:\n    action: go\n    type: nav2_msgs/action/NavigateToPose\n    goal: {behavior_tree: \"{name}\", pose: {x: \"{x}\"}}\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":         clean,
		"BOM":           "\ufeff" + clean,
		"CRLF":          strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":        utf16,
		"comments":      "---\n# a\n" + strings.ReplaceAll(clean, "\n", "  # b\n"),
		"unquoted keys": strings.ReplaceAll(clean, `"`, ""),
	} {
		r := start(t, "", `<Öffnen/>`, "m.yaml", text)
		r.expect(0, "goal 1 Öffnen")
		goal := r.last(core.SendGoal).Message
		assert.Equal(t, "Tür", goal.Text("behavior_tree"), name)
		assert.Equal(t, 2.0, goal.Float("pose.pose.position.x"), name)
	}
}

func FuzzMission(f *testing.F) {
	f.Add(guard + drives + "invariants: [{while: Drive, holds: Guard}]")
	f.Add(guardWith("qos: {depth: 3}, store: \"{all}\"") + "publishers: {Drive: {topic: a, type: nav_msgs/msg/Path, message: {poses: [{x: 1}, '1;2']}}}")
	f.Fuzz(func(t *testing.T, bindings string) {
		loaded, err := load(bindings, guardedDrive)
		if err != nil {
			require.ErrorAs(t, err, &executive.Diagnostics{})
			return
		}
		tree, err := loaded.Tree("")
		require.NoError(t, err)
		c := core.New(loaded.Setup(), core.Clock{})
		require.NoError(t, c.Apply(core.Clock{}, core.Start{Tree: tree.Tree}))
		require.True(t, c.Step(core.Clock{}).Ticked)
	})
}

func TestAnInvariantRefusesANameThatLeavesOfTwoKindsShare(t *testing.T) {
	for _, invariant := range []string{
		"{while: Drive, holds: Door}", "{while: Door, holds: Guard}",
		"{never_together: [Door, Drive]}", "{at_most_once: Door}",
	} {
		_, err := load(guard+drives+"invariants: ["+invariant+"]",
			`<Sequence><Guard name="Door"/><Drive name="Door"/></Sequence>`)
		assert.ErrorContains(t, err, "give that leaf another name", invariant)
	}
}
