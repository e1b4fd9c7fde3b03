package scenario_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
)

const savedMission = `version: 1
tree: t.xml
blackboard: {speed: 0.5, text: unset, pose: unset, position: unset, name: unset}
conditions:
  Read: {topic: s, type: std_msgs/msg/String, when: "true", store: {data: "{heard}"}}
services:
  Enable: {service: enable, type: std_srvs/srv/SetBool, request: {data: "{request.data}"}, response: {success: "{ok}"}}
publishers:
  Say: {topic: say, type: std_msgs/msg/String, message: {data: "{text}"}}
  Limit: {topic: limit, type: std_msgs/msg/Float64, message: {data: "{speed}"}}
  Place: {topic: place, type: geometry_msgs/msg/PoseStamped, message: "{pose}"}
  Joints: {topic: joints, type: sensor_msgs/msg/JointState, message: {name: "{name}", position: "{position}"}}
`

// failuresOf runs a scenario, given without its first two lines, among other files.
func failuresOf(t *testing.T, files map[string]string, text string) (failures []string) {
	t.Helper()
	files["s.yaml"] = "version: 1\nmission: m.yaml\n" + text
	s, err := loadAmong(files)
	require.NoError(t, err)
	result, err := s.Run(t.Context(), scenario.RunOptions{})
	require.NoError(t, err)
	for _, failure := range result.Failures {
		failures = append(failures, failure.String())
	}
	return failures
}

func savedFiles(format, body string) map[string]string {
	return map[string]string{"m.yaml": savedMission, "t.xml": `<root BTCPP_format="` + format + `" main_tree_to_execute="Main">
		<BehaviorTree ID="Main"><Sequence>` + body + `</Sequence></BehaviorTree>
		<BehaviorTree ID="Tell"><Sequence><Say text="{what}"/><Limit speed="{what}"/></Sequence></BehaviorTree>
		<BehaviorTree ID="Plan"><ComputePathToPose goal="1;2" start="{from}" server_timeout="{limit}"/></BehaviorTree></root>`}
}

func TestPortsAsPeopleWriteThem(t *testing.T) {
	const joints = "{publish: Joints, with: {name: [a, b], position: [1, 2.5]}}"
	for body, expect := range map[string]string{
		`<Enable request.data="true"/>`:         "{call: Enable, with: {data: true}}",
		`<Enable request.data="true" ok=""/>`:   "{blackboard: {ok: true}}",
		`<Limit speed=""/>`:                     "{publish: Limit, with: {data: 0.5}}",
		`<SubTree ID="Plan" from="" limit=""/>`: "{goal: ComputePathToPose, with: {use_start: false}}",
		`<Say text=""/>`:                        "{publish: Say, with: {data: ''}}",
		`<Say text='{"speed": 0.8}'/>`:          `{publish: Say, with: {data: '{"speed": 0.8}'}}`,
		`<Place pose='{"x": 1, "y": 2}'/>`:      "{publish: Place, with: {x: 1, y: 2}}",
		`<Place pose="0;odom;2;1;0;0;0;0;1"/>`:  "{publish: Place, with: {x: 2, y: 1, frame_id: odom}}",
		`<SubTree ID="Tell" what="007"/>`:       "{publish: Say, with: {data: '007'}}, {publish: Limit, with: {data: 7}}",
		`<SubTree ID="Tell" what="1.10"/>`:      "{publish: Say, with: {data: '1.10'}}",

		`<Joints name="a;b" position="1; 2.5;"/>`:                  joints,
		`<Joints name="[a, b]" position="[1, 2.5]"/>`:              joints,
		`<Joints name='json:["a","b"]' position="json:[1, 2.5]"/>`: joints,
	} {
		assert.Empty(t, failuresOf(t, savedFiles("4", body), "expect: ["+expect+", {result: SUCCESS}]"), body)
	}
	assert.Empty(t, failuresOf(t, savedFiles("3", `<Enable request.data="1" ok="done"/>`), "expect: [{blackboard: {done: true}}]"))

	files := savedFiles("4", `<Joints name="a, b" position="1"/>`)
	files["s.yaml"] = "version: 1\nmission: m.yaml\n"
	_, err := loadAmong(files)
	assert.ErrorContains(t, err, `name="a, b"`)
}

func TestAFailureEscapesWhatATopicSaid(t *testing.T) {
	failures := failuresOf(t, savedFiles("4", `<Read/><Sleep msec="{heard}"/>`),
		`events: [{topic: s, message: {data: "\e[31mred\nok"}}]`+"\nexpect: [{result: SUCCESS}, {blackboard: {heard: other}}]")
	require.Len(t, failures, 2)
	text := strings.Join(failures, "\n")
	assert.Contains(t, text, `\x1b[31mred\nok`)
	assert.NotContains(t, text, "\x1b")
	assert.NotContains(t, text, "\nok")
}
