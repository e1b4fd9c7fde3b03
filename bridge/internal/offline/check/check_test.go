package check

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/espalier-bt/espalier/bridge/internal/plan"
)

// Each binding is one line, so that a mission can take those that its tree uses.
const (
	door   = "conditions: {Door: {topic: door, type: std_msgs/msg/Bool, when: data, max_age: 1s}}\n"
	walk   = "actions: {Walk: {action: wait, type: nav2_msgs/action/Wait, resource: base}}\n"
	ask    = "services: {Ask: {service: ask, type: std_srvs/srv/Trigger, success_when: success}}\n"
	beep   = "publishers: {Beep: {topic: beep, type: std_msgs/msg/Bool}}\n"
	header = "version: 1\ntree: t.xml\n"

	hazard = "<Sequence>\n<Condition ID=\"Door\"/>\n<Action ID=\"Walk\"/>\n</Sequence>"
)

// tree puts the body's first line on line 2.
func tree(body string) string {
	return "<root BTCPP_format=\"4\"><BehaviorTree ID=\"Main\">\n" + body + "\n</BehaviorTree></root>\n"
}

type files map[string]string

func (f files) write(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, text := range f {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

func (f files) check(t *testing.T) *Report {
	f.write(t)
	report, err := Paths([]string{"."}, plan.Options{})
	require.NoError(t, err)
	return report
}

func (r *Report) summary() string {
	var parts []string
	for _, f := range r.Findings {
		mark := map[string]string{"note": "?", "error": "!"}[f.Severity()]
		parts = append(parts, fmt.Sprintf("%s:%d %s%s", f.File, f.Line, f.Rule, mark))
	}
	return strings.Join(parts, ", ")
}

func TestRulesWithAMission(t *testing.T) {
	const guarded = "<ReactiveSequence><Door/><Walk/></ReactiveSequence>"
	ageless := strings.Replace(door, ", max_age: 1s", "", 1)
	for _, c := range [][3]string{
		{door + walk, hazard, "t.xml:3 stale-guard"},
		{door + walk, guarded, ""},
		{door + beep, "<Sequence><Door/><Beep/></Sequence>", ""},
		{door + walk, "<Fallback><Door/><Walk/></Fallback>", "t.xml:2 missed-recovery"},
		{beep + walk, "<ReactiveSequence><Beep/><Walk/></ReactiveSequence>", "t.xml:2 repeated-side-effect"},
		{strings.Replace(door, "max_age", "fresh: true, max_age", 1) + walk, guarded, "t.xml:2 restart-loop"},
		{walk, "<Parallel><Walk/>\n<Spin/></Parallel>", "t.xml:3 shared-resource"},
		{strings.Replace(walk, "base", "none", 1), "<Parallel><Walk/><Walk/></Parallel>", ""},
		{ageless + walk, guarded, "m.yaml:3 no-age-limit"},
		{strings.Replace(ageless, "when", "qos: latched, when", 1) + walk, guarded, ""},
		{door + walk, "<Walk/>", "m.yaml:3 unused-binding"},
		{walk, `<Walk _onSuccess="done = 1"/>`, "t.xml:2 unwritten-key"},
		{walk + "blackboard: {done: }\n", `<Walk _onSuccess="done = 1"/>`, ""},
		{walk, `<Walk _skipIf="done"/>`, "t.xml:2 unwritten-key"},
		{walk + "blackboard: {done: }\n", `<Walk _skipIf="done"/>`, ""},
		{strings.Replace(walk, "resource: base", `goal: {time: "{t}"}`, 1), `<Walk t="{pause}"/>`, "t.xml:2 unwritten-key"},
		{strings.Replace(walk, "resource: base", `goal: {time: "{t}"}, feedback: {time_left: "{pause}"}`, 1), `<Walk t="{pause}"/>`, ""},
		{walk, `<Fallback><Walk/><ScriptCondition code="failure_reason == 'busy'"/></Fallback>`, ""},
		{walk + "tick_rat: 5\n", "<Sequence><Walk/>\n<Wlak/></Sequence>", "m.yaml:4 load-error!, t.xml:3 load-error!"},
	} {
		assert.Equal(t, c[2], files{"m.yaml": header + c[0], "t.xml": tree(c[1])}.check(t).summary(), "%s%s", c[0], c[1])
	}
}

// BehaviorTree.CPP issue 875: a service call as a guard halts and restarts its action without end.
func TestFieldReport18ServiceAsGuardIsWarnedOfAtLoad(t *testing.T) {
	report := files{"m.yaml": header + ask + walk, "t.xml": tree("<ReactiveSequence>\n<Condition ID=\"Ask\"/>\n<Walk/></ReactiveSequence>")}.check(t)
	assert.Equal(t, "t.xml:3 restart-loop", report.summary())

	loaded, err := plan.Load("m.yaml", plan.Options{})
	require.NoError(t, err)
	main, err := loaded.Tree("")
	require.NoError(t, err)
	logged := Warnings(loaded, main, plan.Options{})
	require.Len(t, logged, 1)
	assert.Regexp(t, `^t.xml:3: restart-loop: Ask is RUNNING .* Walk is halted and restarted without end`, logged[0])
}

func TestSilencesInATree(t *testing.T) {
	const good = "<!-- espalier:ignore stale-guard It is a precondition. -->"
	before := func(node, comment string) string { return strings.Replace(hazard, node, comment+node, 1) }
	for body, want := range map[string]string{
		before("<Sequence>", good):                                      "",
		before("<Condition", good):                                      "",
		before("<Condition", good+"<!-- more -->"):                      "",
		before("<Sequence>", "<!--espalier:ignore stale-guard:\nx-->"):  "",
		before("<Action", good):                                         "t.xml:3 stale-guard, t.xml:4 bad-silence",
		before("</Sequence>", good):                                     "t.xml:3 stale-guard, t.xml:5 bad-silence",
		before("<Sequence>", "<!-- espalier:ignore stale-guard -->"):    "t.xml:2 bad-silence, t.xml:3 stale-guard",
		before("<Sequence>", "<!-- espalier:ignore old-guard x -->"):    "t.xml:2 bad-silence, t.xml:3 stale-guard",
		before("<Sequence>", "<!-- espalier:ignore unreachable x -->"):  "t.xml:2 bad-silence, t.xml:3 stale-guard",
		before("<Sequence>", "<!-- espalier:ignore -->"):                "t.xml:2 bad-silence, t.xml:3 stale-guard",
		"<Sequence>" + good + "<Door/><Walk/><Door/><Walk/></Sequence>": "t.xml:2 stale-guard",
	} {
		assert.Equal(t, want, files{"m.yaml": header + door + walk, "t.xml": tree(body)}.check(t).summary(), body)
	}
}

func TestSilencesInAMission(t *testing.T) {
	const comment = "# espalier:ignore unused-binding The night tree uses it.\n"
	for text, want := range map[string]string{
		comment + "\n# more\n" + door + walk:               "",
		strings.TrimSpace(door) + " " + comment + walk:     "",
		door + comment + walk:                              "m.yaml:3 unused-binding, m.yaml:4 bad-silence",
		"# espalier:ignore unused-binding\n" + door + walk: "m.yaml:3 bad-silence, m.yaml:4 unused-binding",
	} {
		assert.Equal(t, want, files{"m.yaml": header + text, "t.xml": tree("<Walk/>")}.check(t).summary(), text)
	}
}

func TestASilenceThatOneMissionNeedsIsNotUnusedForAnother(t *testing.T) {
	quick := strings.Replace(beep, "Beep", "Walk", 1)
	silenced := tree("<!-- espalier:ignore stale-guard why -->" + hazard)
	assert.Empty(t, files{"a.yaml": header + door + quick, "b.yaml": header + door + walk, "t.xml": silenced}.check(t).summary())
	assert.Equal(t, "t.xml:2 bad-silence", files{"a.yaml": header + door + quick, "t.xml": silenced}.check(t).summary())
}

func TestBareTrees(t *testing.T) {
	const model = `</BehaviorTree><TreeNodesModel><Condition ID="DoorOpen"/><Action ID="Wait"><input_port name="seconds"/></Action></TreeNodesModel>`
	withModel := func(body string) string { return strings.Replace(tree(body), "</BehaviorTree>", model, 1) }
	for text, want := range map[string]string{
		tree(hazard): "t.xml:3 stale-guard",
		tree("<Sequence><IsOpen/>\n<Drive/><Drive/></Sequence>"):              "t.xml:2 stale-guard?, t.xml:2 undeclared-node?, t.xml:3 undeclared-node?",
		tree("<ReactiveSequense><Spin/><Spin/></ReactiveSequense>"):           "t.xml:2 near-miss",
		tree(`<Spin spin_dst="1"/>`):                                          "t.xml:2 near-miss",
		tree(`<Wait seconds="1"/>`):                                           "t.xml:2 near-miss?",
		tree(`<Repeat num_cycle="1"><Spin/></Repeat>`):                        "t.xml:2 load-error!, t.xml:2 load-error!",
		tree(`<Spin _skipif="true"/>`):                                        "t.xml:2 load-warning",
		tree(`<!-- espalier:ignore load-warning x --><Spin _skipif="true"/>`): "",
		tree(`<!-- espalier:ignore restart-loop x --><Action ID="Ask"/>`):     "",
		tree(`<SubTree ID="Main"/>`):                                          "t.xml:2 load-error!",
		withModel(`<Sequence><DoorOpen/><Wait seconds="1"/></Sequence>`):      "t.xml:2 stale-guard?",
		withModel(`<DorOpen/>`):                                               "t.xml:2 near-miss",
		`<root BTCPP_format="4"/>`:                                            "t.xml:1 load-error!",
	} {
		assert.Equal(t, want, files{"t.xml": text}.check(t).summary(), text)
	}
}

func TestAFolderIsSortedByKind(t *testing.T) {
	report := files{
		// Alone, this tree would get stale-guard: only its mission knows that Walk is quick.
		"m.yaml":          header + door + strings.Replace(beep, "Beep", "Walk", 1),
		"t.xml":           tree(hazard),
		"tests/s.yml":     "version: 1\nmission: ../m.yaml\nexpect: [{publish: Wlak}]\n",
		"broken.yaml":     "tree: [\n",
		"p.btproj":        `<root BTCPP_format="4"><include path="part.xml"/><TreeNodesModel><Condition ID="A"/><Action ID="B"/></TreeNodesModel></root>`,
		"part.xml":        tree("<Fallback><A/><B/></Fallback>"),
		"world.yaml":      "version: 1\nevents: []\n",
		"params.yaml":     "/**:\n  ros__parameters:\n    mission: m.yaml\n",
		"compose.yaml":    "version: 3\nservices: {a: {}}\n",
		"template.yaml":   "a: {{ b\n",
		"package.xml":     "<package/>",
		".hidden/bad.xml": tree("<Sequence/>"),
	}.check(t)
	assert.Equal(t, "broken.yaml:1 load-error!, part.xml:2 missed-recovery?, tests/s.yml:3 load-error!", report.summary())
	assert.Equal(t, []int{2, 3, 1}, []int{report.Missions, report.Trees, report.Scenarios})

	for _, paths := range [][]string{{"world.yaml", "params.yaml", "package.xml"}, {"m.yaml", "missing.yaml"}} {
		_, err := Paths(paths, plan.Options{})
		assert.Error(t, err, paths)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		return encoded
	}
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	indented := func(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }
	for _, save := range []func(string) string{utf16, windows, indented} {
		report := files{"m.yaml": save(header + door + walk + "# espalier:ignore unused-binding why\n" + ask + beep), "t.xml": save(tree(hazard))}.check(t)
		require.Equal(t, "m.yaml:7 unused-binding, t.xml:3 stale-guard", report.summary())
		assert.Equal(t, `<Condition ID="Door"/>`, report.Findings[1].Source)
	}
}

func TestAnExcerptIsInTheDeclaredEncoding(t *testing.T) {
	latin1 := `<?xml version="1.0" encoding="ISO-8859-1"?>` + tree(strings.Replace(hazard, `"Door"`, "\"Door\" name=\"T\xfcr\"", 1))
	report := files{"m.yaml": header + door + walk, "t.xml": latin1}.check(t)
	require.Equal(t, "t.xml:3 stale-guard", report.summary())
	assert.Equal(t, `<Condition ID="Door" name="Tür"/>`, report.Findings[0].Source)
}

func TestAFileWithTooMuchWorkIsRefused(t *testing.T) {
	var trees strings.Builder
	for i := range 150 {
		fmt.Fprintf(&trees, "<BehaviorTree ID=\"T%d\"><Sequence/></BehaviorTree>\n", i)
	}
	report := files{"t.xml": `<root BTCPP_format="4">` + trees.String() + "</root>"}.check(t)
	assert.Contains(t, report.Findings[0].Message, `from "T101" on are not checked`)
}

func TestAlsoCancelIsAdvisedAndChecked(t *testing.T) {
	for keys, want := range map[string]string{
		"":                                  "m.yaml:3 lost-cancel?",
		", also_cancel: []":                 "m.yaml:3 lost-cancel?",
		", also_cancel: [follow_path]":      "",
		", also_cancel: follow_path":        "m.yaml:3 load-error!",
		", also_cancel: [follow_path, /go]": "m.yaml:3 load-error!",
	} {
		goTo := "actions: {Go: {action: go, type: nav2_msgs/action/NavigateToPose" + keys + "}}\n"
		require.Equal(t, want, files{"m.yaml": header + goTo, "t.xml": tree("<Go/>")}.check(t).summary(), keys)
	}
}

func TestAStopIsAdvisedToFollowAllPublishers(t *testing.T) {
	for binding, advised := range map[string]bool{
		"topic: emergency_stop": true, "topic: base/e_stop": true, "topic: /estop": true, "topic: stop": true,
		"topic: bus_stop": false, "topic: route_stops": false, "topic: stopped": false,
		"topic: e_stop, sources: all": false, "topic: e_stop, sources: newest": false,
	} {
		conditions := "conditions:\n  Go: {type: std_msgs/msg/Bool, when: data, qos: latched, " + binding + "}\n"
		report := files{"m.yaml": header + conditions, "t.xml": tree("<Go/>")}.check(t)
		assert.Equal(t, advised, strings.Contains(report.summary(), "stop-sources"), binding)
		assert.NotContains(t, report.summary(), "load-error")
	}
}
