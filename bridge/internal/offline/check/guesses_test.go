package check

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// declared makes a control of leaves: an action for each ID that ends in !, and else a condition, inverted after a -.
func declared(control, leaves string) string {
	var body strings.Builder
	for leaf := range strings.FieldsSeq(leaves) {
		if id, isAction := strings.CutSuffix(leaf, "!"); isAction {
			body.WriteString(`<Action ID="` + id + `"/>`)
		} else if id, inverted := strings.CutPrefix(leaf, "-"); inverted {
			body.WriteString(`<Inverter><Condition ID="` + id + `"/></Inverter>`)
		} else {
			body.WriteString(`<Condition ID="` + id + `"/>`)
		}
	}
	return tree("<" + control + ">" + body.String() + "</" + control + ">")
}

func TestWithNoMissionAGuessIsANoteAndTheThreePatternsAreWarnings(t *testing.T) {
	for _, c := range [][3]string{
		{"Sequence", "IsDoorOpen WalkThrough!", "stale-guard"},
		{"Sequence", "IsPathClear LogInfo! Speak! PTPMove!", "stale-guard"},
		{"Sequence", "-IsObstacleAhead drive_forward!", "stale-guard"},
		{"Sequence", "NoObstacle Spin!", "stale-guard"},
		{"Sequence", "IsEStopReleased MoveBase!", "stale-guard"},
		{"Sequence", "IsBatteryLow GoToCharger!", "stale-guard?"},
		{"Sequence", "IsButtonDown Dock!", "stale-guard?"},
		{"Sequence", "IsDoorOpen Frobnicate!", "stale-guard?"},
		{"Sequence", "IsDoorOpen GetDockPose!", ""},

		{"Fallback", "IsPathClear BackUp!", "missed-recovery"},
		{"Fallback", "HasRoom Reverse!", "missed-recovery"},
		{"Fallback", "IsBlocked Drive!", "missed-recovery"},
		{"Fallback", "IsAtGoal MoveTo!", "missed-recovery?"},
		{"Fallback", "IsBelow LogError!", ""},

		{"ReactiveSequence", "Beep! Drive!", "repeated-side-effect"},
		{"ReactiveSequence", "OpenGripper! Drive!", "repeated-side-effect"},
		{"ReactiveSequence", "Approach! Drive!", "repeated-side-effect"},
		{"ReactiveSequence", "Beep! Frobnicate!", "repeated-side-effect?"},
		{"ReactiveSequence", "PublishState! Drive!", "repeated-side-effect?"},
		{"ReactiveSequence", "CheckBattery! Drive!", ""},
		{"WhileDoElse", "Expression! Drive!", ""},
	} {
		summary := files{"t.xml": declared(c[0], c[1])}.check(t).summary()
		assert.Equal(t, c[2], strings.TrimPrefix(summary, "t.xml:2 "), c)
	}
}

func TestAnUnknownPortDoesNotChangeWhatNav2sOtherNodesAre(t *testing.T) {
	report := files{"t.xml": tree(`<ReactiveFallback><GoalUpdated/><Spin error_msg="{why}"/></ReactiveFallback>`)}.check(t)
	require.Equal(t, "t.xml:2 near-miss?", report.summary())
	assert.Contains(t, report.Findings[0].Message, `no port "error_msg"`)
}

func TestOneCauseIsOneFinding(t *testing.T) {
	gate := strings.Replace(door, "}}", "}, Gate: {topic: gate, type: std_msgs/msg/Bool, when: data, max_age: 1s}}", 1)
	const silence = "<!-- espalier:ignore stale-guard why -->"
	for _, c := range [][4]string{
		{gate + walk, "<Sequence><Door/>\n<Gate/><Walk/></Sequence>", "t.xml:2 stale-guard", "likewise line 3"},
		{gate + walk, "<Sequence>" + silence + "<Door/>\n<Gate/><Walk/></Sequence>", "t.xml:3 stale-guard", "Gate"},
		{door + walk, "<SequenceWithMemory>\n<Door/><Walk/></SequenceWithMemory>", "t.xml:3 stale-guard", "likewise line 2"},
		{beep + walk, "<ReactiveSequence><Beep/>\n<Beep/><Walk/></ReactiveSequence>", "t.xml:2 repeated-side-effect", "line 3"},
		{walk, "<Sequence>" + strings.Repeat("<Walk _skipIf='done'/>\n", 9) + "</Sequence>", "t.xml:2 unwritten-key", "and 3 more"},
	} {
		report := files{"m.yaml": header + c[0], "t.xml": tree(c[1])}.check(t)
		require.Equal(t, c[2], report.summary())
		assert.Contains(t, report.Findings[0].Message, c[3])
	}
}

func TestEveryRuleIsInTheManualAndCanBeSilenced(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/check.md")
	require.NoError(t, err)
	manual, _, _ = bytes.Cut(manual, []byte("## Silencing"))
	var listed []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z][a-z-]+)` \\|").FindAllSubmatch(manual, -1) {
		listed = append(listed, string(row[1]))
	}
	assert.ElementsMatch(t, listed, Rules())

	const stream = "streams: {Hold: {topic: hold, type: std_msgs/msg/Float64, rate: 5}}"
	assert.Equal(t, "m.yaml:3 doubtful-stop", files{"m.yaml": header + stream, "t.xml": tree("<Hold/>")}.check(t).summary())
	silenced := header + stream + " # espalier:ignore doubtful-stop Zero is the rest position."
	assert.Empty(t, files{"m.yaml": silenced, "t.xml": tree("<Hold/>")}.check(t).summary())
}

func TestWhatAProjectsOwnProgramWouldLoadIsNoError(t *testing.T) {
	for body, want := range map[string]string{
		`<WaitUntil topic="done"/>`:             "t.xml:2 load-warning?",
		`<ForEach list="{l}"><Spin/></ForEach>`: "t.xml:2 load-warning?",
		`<ForEach item="{l}"><Spin/></ForEach>`: "t.xml:2 load-error!",
		`<SubTree ID="Other"/>`:                 "t.xml:2 load-warning?",
		`<SubTree ID="Nowhere"/>`:               "t.xml:2 load-error!",
	} {
		other := strings.Replace(tree("<Spin/>"), "Main", "Other", 1)
		assert.Equal(t, want, files{"t.xml": tree(body), "skills/other.xml": other}.check(t).summary(), body)
	}
}
