package check

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRulesForStreamsAndLocks(t *testing.T) {
	const (
		twist = "{Go: {topic: cmd_vel, type: geometry_msgs/msg/Twist"
		goTo  = "actions: {Go: {action: go, type: nav2_msgs/action/NavigateToPose"
		creep = "streams: " + twist + ", resource: base}}\n"
		jog   = "streams: {Go: {topic: arm, type: std_msgs/msg/Float64MultiArray, message: {data: [1, 2]}"
		both  = "streams: " + twist + ", resource: base}, Turn: {topic: /cmd_vel, type: geometry_msgs/msg/Twist"
		lock  = "locks: {base: {topic: lock}}\n"
	)
	for _, c := range [][3]string{
		{"publishers: " + twist + ", message: {linear: {x: 0.2}}}}", "<Go/>", "m.yaml:3 unstopped-velocity"},
		{"publishers: " + twist + `, message: {angular: {z: "{w}"}}}}`, `<Go w="1"/>`, "m.yaml:3 unstopped-velocity"},
		{"publishers: " + twist + ", message: {linear: {x: 0.0}}}}", "<Go/>", ""},
		{"publishers: " + twist + "Stamped, message: {header: {stamp: 5}}}}", "<Go/>", ""},
		{door + creep, "<Sequence><Door/><Go/></Sequence>", "t.xml:2 stale-guard"},
		{door + creep + lock, "<ReactiveSequence><Door/><Go/></ReactiveSequence>", ""},
		{creep + walk, "<Parallel><Walk/>\n<Go/></Parallel>", "t.xml:3 shared-resource"},
		{creep + "locks: {bsae: {topic: lock}}", "<Go/>", "m.yaml:4 unopened-lock"},
		{lock, "<Spin/>", ""},
		{"streams: " + twist + "}}\n" + lock, "<Sequence><Spin/><Go/></Sequence>", "m.yaml:3 unopened-lock"},
		{"streams: " + twist + ", resource: turret}}\n" + lock, "<Sequence><Spin/><Go/></Sequence>", ""},
		{"streams: " + twist + ", resource: left-arm}}\nlocks: {left-arm: {topic: a}}", "<Go/>", ""},
		{"streams: " + twist + ", stop: {linear: {x: 0.1}}}}", "<Go/>", "m.yaml:3 doubtful-stop"},
		{"streams: " + twist + "Stamped, stop: {header: {frame_id: base_link}}}}", "<Go/>", ""},
		{jog + "}}", "<Go/>", "m.yaml:3 doubtful-stop"},
		{jog + ", stop: {data: [0, 0]}}}", "<Go/>", ""},
		{jog + ", stop: {}}}", "<Go/>", ""},
		{both + "}}", "<Parallel><Go/>\n<Turn/></Parallel>", "t.xml:3 shared-topic"},
		{both + ", resource: base}}", "<Fallback><Go/><Turn/></Fallback>", ""},
		{both + ", resource: turret}}", "<Parallel><Go/><Turn/></Parallel>", ""},
		{goTo + ", resource: base}}\n" + lock, "<Go/>", ""},
		{goTo + "}}\n" + lock, "<Go/>", "m.yaml:3 lost-cancel?, m.yaml:4 unopened-lock"},
	} {
		assert.Equal(t, c[2], files{"m.yaml": header + c[0], "t.xml": tree(c[1])}.check(t).summary(), c[0])
	}
}
