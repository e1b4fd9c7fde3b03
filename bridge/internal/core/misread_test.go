package core_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/executive"
)

func driveTo(goal string) string {
	return "actions:\n  Drive: {action: a, type: nav2_msgs/action/NavigateToPose, goal: " + goal + "}\n"
}

func TestANegationIsNeverDropped(t *testing.T) {
	for _, when := range []string{"! data", "! (data && data)", "&closed ! data", "!\tdata", "!\r\n    data"} {
		text := "version: 1\r\ntree: t.xml\r\nconditions:\r\n  Guard: {topic: é, type: std_msgs/msg/Bool, when: " + when + "}"
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		for _, saved := range []string{text, "\ufeff" + text, wide} {
			_, err := load("", "<Guard/>", "m.yaml", saved)
			assert.ErrorContains(t, err, "m.yaml:4:52: YAML reads ! as a tag", when)
		}
	}
	_, err := load("conditions:\n  Guard: {topic: a, type: std_msgs/msg/Bool, when: &closed '! data'} # ! x", "<Guard/>")
	assert.NoError(t, err)
}

func TestNumbersMeanWhatTheySay(t *testing.T) {
	r := start(t, "blackboard: {a: 010, b: 08, c: '010', d: 0x10, e: -0_10, f: 10.0}\n"+
		driveTo("{pose: {header: {stamp: 4.35}, pose: {position: {x: 010, y: {a}}}}, behavior_tree: 010}"), "<Drive/>")
	r.expect(0, "goal 1 Drive")
	goal := r.last(core.SendGoal).Message
	assert.Equal(t, []any{10.0, 10.0, "010", int64(350_000_000)}, []any{
		goal.Float("pose.pose.position.x"), goal.Float("pose.pose.position.y"), goal.Text("behavior_tree"), goal.Int("pose.header.stamp.nanosec"),
	})
	for key, want := range map[string]executive.Value{
		"b": executive.Int(8), "c": executive.String("010"), "d": executive.Int(16), "e": executive.Int(-10), "f": executive.Float(10),
	} {
		assert.Equal(t, want, r.Machine().Get(key), key)
	}
}

func TestAGoalIsNeverGuessed(t *testing.T) {
	for goal, cause := range map[string]string{
		"{pose: {x: }}":                    "x has no value",
		"{pose: {x: null}}":                "x has no value",
		"{pose: {x: {}}}":                  "not a mapping",
		"{pose: {x: true}}":                "not true or false",
		"{pose: {yaw: .inf}}":              "a pose must be finite",
		"{pose: {x: .nan}}":                "a pose must be finite",
		`{pose: {x: "{far}"}}`:             "a pose must be finite",
		"{pose: {header: {stamp: .nan}}}":  "cannot hold NaN seconds",
		"{pose: {header: {stamp: 1e+30}}}": "cannot hold 1e+30 seconds",
	} {
		_, err := load("blackboard: {x: 1}\n"+driveTo(goal), `<Drive far="Infinity"/>`)
		assert.ErrorContains(t, err, cause, goal)
	}
	r := start(t, "blackboard: {x: .nan}\n"+driveTo(`{pose: {x: "{x}"}}`), "<Drive/>")
	r.expect(time.Second)
	assert.Contains(t, r.Reason(), "a pose must be finite, and its position.x is NaN")
}

func TestAFieldThatIsNaNIsUnknown(t *testing.T) {
	r := start(t, `
conditions:
  Low: {topic: battery, type: sensor_msgs/msg/BatteryState, when: "present ? percentage < 0.2 : false"}
  Far: {topic: at, type: geometry_msgs/msg/Pose, when: position.x > 9}`+drives,
		`<ReactiveFallback><Low/><Far/><Drive/></ReactiveFallback>`)
	r.publish(0, map[string]any{"present": true, "percentage": math.NaN()})
	r.publish(1, map[string]any{"position": map[string]any{"y": math.NaN()}})
	r.expect(time.Second)
	assert.Contains(t, r.lines, "Low is unknown: percentage is NaN on /battery")
	r.publish(0, map[string]any{"present": false, "percentage": math.NaN()})
	r.expect(0, "goal 1 Drive")
	r.publish(1, map[string]any{"position": map[string]any{"x": math.NaN()}})
	r.expect(0, "cancel 1")
}

func TestAResourceCanBeAnotherActionsDefault(t *testing.T) {
	for resource, want := range map[string][]string{
		"a": {"goal 1 Drive"}, "/a": {"goal 1 Drive"}, "None": {"goal 1 Drive", "goal 2 Other"},
	} {
		r := start(t, driveTo("{}")+"  Other: {action: b, type: nav2_msgs/action/NavigateToPose, resource: "+resource+"}",
			`<ParallelAll><Drive/><Other/></ParallelAll>`)
		r.expect(0, want...)
		assert.Equal(t, []string{"/a"}, r.Endpoints().Resources)
	}
}

func TestEveryPartOfAGuardIsReadBeforeAGoalLeaves(t *testing.T) {
	const two = guard + "  Second: {topic: second, type: std_msgs/msg/Bool, when: data}" + drives
	for tree, permits := range map[string]bool{
		`<ReactiveSequence><Sequence><Guard/><Second/></Sequence><Drive/></ReactiveSequence>`: true,
		`<ReactiveFallback><Fallback><Guard/><Second/></Fallback><Drive/></ReactiveFallback>`: false,
	} {
		for _, stays := range []bool{true, false} {
			r := start(t, two, tree)
			r.say(permits)
			r.expect(100 * time.Millisecond)
			r.say(permits == stays)
			r.expect(100 * time.Millisecond)
			r.publish(1, map[string]any{"data": permits})
			if stays {
				r.expect(0, "goal 1 Drive")
			} else {
				r.expect(time.Second)
			}
		}
	}
}

func TestAnUnknownThatCountsAsSuccessHidesNoFalse(t *testing.T) {
	r := start(t, guardWith("on_unknown: success")+drives, guardedDrive)
	r.say(true)
	r.expect(time.Millisecond, "goal 1 Drive")
	r.apply(core.Sample{Problem: "garbled"})
	r.say(false)
	r.say(true)
	r.expect(0, "cancel 1")
}

func TestLeavesOfOneBindingAgreeWhateverEachLastRead(t *testing.T) {
	// The second leaf last read true, and the first false. The mission ends only if they differ in one tick.
	r := start(t, guardWith("on_unknown: failure"),
		`<KeepRunningUntilFailure><Inverter><ReactiveSequence><Guard/><Inverter><Guard/></Inverter></ReactiveSequence></Inverter></KeepRunningUntilFailure>`)
	for _, value := range []bool{true, false} {
		r.say(value)
		r.run(time.Second)
	}
	r.apply(core.Sample{Problem: "garbled"})
	r.say(true)
	r.run(time.Second)
	assert.Equal(t, core.Running, r.Phase())
}

func TestAHealthyTopicGetsTheTimeToHold(t *testing.T) {
	for _, keys := range []string{"on_unknown: failure", "on_unknown: success", "give_up_after: 1s"} {
		r := start(t, guardWith("hold_for: 3s, "+keys)+drives, guardedDrive)
		r.expect(100 * time.Millisecond)
		r.say(true)
		r.expect(3*time.Second - 1)
		r.expect(1, "goal 1 Drive")
	}
	r := start(t, guardWith("hold_for: 3s, on_unknown: failure"), `<Sequence><Sleep msec="4000"/><Guard/></Sequence>`)
	r.run(3 * time.Second)
	r.say(true)
	r.run(time.Second)
	assert.Equal(t, core.Failed, r.Phase())
}

func TestANav2NodeSendsNoPoseThatIsNaN(t *testing.T) {
	r := start(t, "blackboard: {goals: [{x: 1}, {x: .nan}]}", `<ComputePathThroughPoses goals="{goals}"/>`)
	r.expect(time.Second)
	assert.Contains(t, r.Reason(), "a pose must be finite")
}
