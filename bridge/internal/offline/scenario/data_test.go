package scenario_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
)

const dataMission = `version: 1
tree: t.xml
blackboard: {side: left, unset: , rooms: {lab: {x: 3, y: 1}, 101: {x: 4, y: 2}}}
conditions:
  IsClear: {topic: "{side}/clear", type: std_msgs/msg/Bool, when: data}
  IsQuiet: {topic: "{unset}", type: std_msgs/msg/Empty, when: "false", on_unknown: success}
  Sees: {pose: {of: "{side}_hand", in: map}, when: x > 0}
  IsFull:
    topic: battery
    type: sensor_msgs/msg/BatteryState
    when: power_supply_status == POWER_SUPPLY_STATUS_FULL
    store: {power_supply_health: "{health}"}
  IsRecent: {topic: stamped, type: std_msgs/msg/Header, when: now() - stamp.sec < 2}
  Says: {topic: mode, type: std_msgs/msg/String, when: data == wanted, ports: {data: idle, wanted: "{data}"}}
actions:
  Move: {action: "{side}/move", type: nav2_msgs/action/Spin, goal: {target_yaw: "{yaw}"}, ports: {yaw: 1.5, note: }}
  Right: {action: right/move, type: nav2_msgs/action/Spin}
  Visit: {action: go, type: nav2_msgs/action/NavigateToPose, goal: {pose: "{rooms[room]}"}}
  Back: {action: backup, type: nav2_msgs/action/BackUp}
streams:
  Creep: {topic: "{side}/cmd_vel", type: geometry_msgs/msg/Twist, message: {linear: {x: 0.5}}}
services:
  Trigger: {service: "{service_name}", type: std_srvs/srv/Trigger, ports: {service_name: reset}}
publishers:
  Say: {topic: "{side}/{what}", type: std_msgs/msg/Bool, ports: {what: said}}
decorators:
  Cooldown: {when: since_success >= seconds, else: running, ports: {seconds: 1}}
locks:
  right/move: {topic: right/lock}
`

func playData(t *testing.T, tree, text string) (timeline string) {
	t.Helper()
	s, err := loadMission(dataMission, tree, text)
	require.NoError(t, err)
	result, err := s.Run(t.Context(), scenario.RunOptions{Line: func(line string) { timeline += line + "\n" }})
	require.NoError(t, err)
	assert.Empty(t, result.Failures, timeline)
	return timeline
}

func TestDataReachesTheGraph(t *testing.T) {
	const turn = `<Script code="side = 'right'"/>`
	renamed := func(leaf string) string {
		return `<Script code="side = 'left'"/><Sleep msec="100"/><Inverter><ReactiveSequence><IsClear/>
			<Sequence>` + turn + `<` + leaf + `/></Sequence></ReactiveSequence></Inverter>`
	}
	const tf = "{topic: /tf, every: 100ms, message: {transforms: [" +
		"{header: {frame_id: map}, child_frame_id: left_hand, transform: {translation: {x: 1}}}, " +
		"{header: {frame_id: map}, child_frame_id: right_hand, transform: {translation: {x: -1}}}]}}"
	for name, c := range map[string]struct{ tree, scenario, line string }{
		"a name from a default, a literal and an entry": {
			`<Sequence><Trigger/><Trigger service_name="a/b"/><Trigger service_name=""/>
			<Script code="next := 'c/d'"/><Trigger service_name="{next}"/></Sequence>`,
			"expect: [order: [call: /reset, call: a/b, {call: /reset, nth: 2}, call: c/d], {call: c/d, count: 1}]", ""},
		"a default and an unused port": {
			`<Sequence><Move note="first"/><Move yaw="2"/></Sequence>`,
			"expect: [order: [{goal: Move, with: {target_yaw: 1.5}}, {goal: Move, with: {target_yaw: 2}}]]", ""},
		"a second name for a port that a field hides": {
			`<Sequence><Inverter><Says/></Inverter><Says data="left"/><Says data="{side}"/></Sequence>`,
			"events: [{topic: mode, message: {data: left}}]\nexpect: [result: SUCCESS]", ""},
		"a halt cancels where the goal went": {
			`<Sequence>` + turn + `<Parallel success_count="1"><Move/>
			<Sequence><Sleep msec="500"/><Script code="side = 'third'"/></Sequence></Parallel></Sequence>`,
			"expect: [stopped: right/move, never: {goal: third/move}, never: {goal: left/move}]", ""},
		"a late name is the resource, and opens its lock": {
			`<Sequence>` + turn + `<Parallel><Move/><Right/></Parallel></Sequence>`,
			"expect: [{failed: Right, reason: busy}, {lock: right/move, is: open}]", ""},
		"another name is another resource": {
			`<Parallel><Move/><Right/></Parallel>`, "expect: [result: SUCCESS]", ""},
		"a mock and an outage go by the name": {
			`<Sequence><Script code="side = 'a'"/><Inverter><Move/></Inverter><Script code="side = 'b'"/><Move/></Sequence>`,
			"actions: {a/move: {abort_after: 1s}}\nevents: [{server: b/move, is: down}]\n" +
				"expect: [{failed: a/move, reason: aborted}, {failed: b/move, reason: no_server}]", ""},
		"a stream stops on its own topic": {
			`<Sequence>` + turn + `<Timeout msec="100"><Creep/></Timeout></Sequence>`,
			"expect: [{publish: right/cmd_vel, with: {linear: {x: 0}}, count: 3}, never: {publish: left/cmd_vel}]", ""},
		"the old topic's true does not count for the new one": {
			`<ReactiveSequence><IsClear/><Right/></ReactiveSequence>`,
			"events: [{topic: left/clear, message: {data: true}}, {at: 500ms, blackboard: {side: other}}, " +
				"{at: 600ms, topic: left/clear, message: {data: true}}, {at: 1s, topic: other/clear, message: {data: true}}]\n" +
				"expect: [{cancel: Right, within: 1ms, of: 500ms}, {goal: Right, within: 1ms, of: 1s}, {goal: Right, count: 2}]",
			"no sample yet on /other/clear"},
		"a guard's true for the old name lets nothing start": {
			`<Sequence>` + renamed("Move") + renamed("Creep") + renamed("Trigger") + renamed("Say") + `</Sequence>`,
			"events: [{topic: left/clear, message: {data: true}}, {topic: right/clear, message: {data: false}}]\n" +
				"expect: [never: {goal: Move}, never: {publish: Creep}, never: {call: Trigger}, " +
				"never: {publish: Say}, result: SUCCESS]", ""},
		"the message of a halt leaves, though the name has changed": {
			`<ReactiveFallback><ReactiveSequence><IsClear/><Right/></ReactiveSequence>
			<Sequence>` + turn + `<Say/></Sequence></ReactiveFallback>`,
			"events: [{topic: left/clear, message: {data: true}}, {topic: right/clear, message: {data: true}}, " +
				"{at: 500ms, topic: left/clear, message: {data: false}}]\nexpect: [publish: Say, result: SUCCESS]", ""},
		"a name that goes back and forth in each tick delays nothing, and causes no ticks": {
			`<Sequence><Script code="n := 0"/><ReactiveSequence><Script code="n += 1; side = 'left'"/><IsClear/>` +
				turn + `<IsClear/><Say/><Right/></ReactiveSequence><ScriptCondition code="n &lt; 60"/></Sequence>`,
			"events: [{topic: left/clear, message: {data: true}}, {topic: right/clear, message: {data: true}}]\n" +
				"expect: [{goal: Right, within: 5ms, of: 0s}, result: SUCCESS]", ""},
		"a restart comes back to the same names": {
			`<Sequence>` + turn + `<ReactiveSequence><IsClear/><Move/></ReactiveSequence></Sequence>`,
			"events: [{topic: right/clear, message: {data: true}, every: 100ms}, {at: 550ms, do: restart}]\n" +
				"expect: [{goal: right/move, count: 2}, never: {goal: left/move}, result: SUCCESS]", ""},
		"a guard with no name is never SUCCESS": {
			`<IsQuiet/>`, "duration: 10s\nexpect: [result: RUNNING]", "{unset} has no value, so there is no name"},
		"a frame from an entry": {
			`<Sequence><Sees/>` + turn + `<Inverter><Sees/></Inverter></Sequence>`,
			"events: [" + tf + "]\nexpect: [result: SUCCESS]", ""},
		"no leaf can name a lock": {
			`<Sequence>` + turn + `<Say what="lock"/></Sequence>`, "expect: [result: FAULT]", "is the topic of a lock"},
		"a call with no name": {
			`<Trigger service_name="{rooms}"/>`, "expect: [result: FAULT]", "cannot be part of a name"},
		"too many names": {
			`<Sequence><Script code="n := 0"/><Repeat num_cycles="-1"><Say side="{n}" _post="n += 1"/></Repeat>
			</Sequence>`, "expect: [result: FAULT, {publish: Say, count: 256}]", "entries may bring 256 new names"},
		"a table in a script and in a goal": {
			`<Sequence><Visit room="lab"/><Script code="room := 101; y := rooms[room].y; no := has(rooms, 'attic')"/><Visit/>
			</Sequence>`,
			"expect: [order: [{goal: Visit, with: {pose: {x: 3}}}, {goal: Visit, with: {pose: {x: 4}}}], " +
				"blackboard: {y: 2, no: 0}]", ""},
		"a missing key": {`<Visit room="attic"/>`, "expect: [result: FAULT]", `there is no key "attic" among [101 lab]`},
		"constants": {
			`<Sequence><IsFull/><Script code="dead := health == POWER_SUPPLY_HEALTH_DEAD; late := Spin.TIMEOUT;
			POWER_SUPPLY_HEALTH_GOOD := 'mine'"/></Sequence>`,
			"events: [{topic: battery, message: {power_supply_status: 4, power_supply_health: 3}}]\n" +
				"expect: [blackboard: {dead: 1, late: 701, POWER_SUPPLY_HEALTH_GOOD: mine}]", ""},
		"now is ROS time, and a guard follows it with no sample": {
			`<ReactiveSequence><IsRecent/><Right/></ReactiveSequence>`,
			"actions: {Right: {succeed_after: never}}\nevents: [{topic: stamped, message: {stamp: now}}]\n" +
				"expect: [{cancel: Right, within: 21ms, of: 2s}]", ""},
		"a decorator counts from its child's last success": {
			`<Repeat num_cycles="2"><Cooldown><Right/></Cooldown></Repeat>`,
			"expect: [{goal: Right, count: 1, before: 3s}, {goal: Right, within: 1ms, of: 1s}, {goal: Right, count: 2}]", ""},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Contains(t, playData(t, c.tree, c.scenario), c.line)
		})
	}
}

func TestMistakesInDataAreRefusedAtLoad(t *testing.T) {
	for want, c := range map[string]struct{ binding, tree string }{
		`"sevrice" is no attribute of S`: {`services: {S: {service: "{sevrice}", type: std_srvs/srv/Trigger}}`, `<S/>`},
		`has no port "other"`: {
			`services: {S: {service: s, type: std_srvs/srv/Trigger, ports: {note: }}}`, `<S other="1"/>`},
		"resource of A cannot come from an entry": {
			`actions: {A: {action: a, type: nav2_msgs/action/Spin, resource: "{arm}"}}`, `<A arm="{x}"/>`},
		"topic of a queue cannot come from an entry": {
			`conditions: {C: {topic: "{t}", type: std_msgs/msg/Bool, when: data, queue: 1}}`, `<C t="{x}"/>`},
		`did you mean "ULTRASOUND"`: {
			`conditions: {C: {topic: t, type: sensor_msgs/msg/Range, when: radiation_type == ULTRASOUN}}`, `<C/>`},
		"cannot take Range":          {`conditions: {C: {topic: t, type: sensor_msgs/msg/Range, when: Range > 1}}`, `<C/>`},
		`did you mean "since_start"`: {`decorators: {D: {when: since_stert > 1}}`, `<D><AlwaysSuccess/></D>`},
	} {
		_, err := loadMission("version: 1\ntree: t.xml\n"+c.binding, c.tree, "")
		assert.ErrorContains(t, err, want)
	}
}

func TestAConstantWithTwoValuesIsNone(t *testing.T) {
	s, err := loadMission(dataMission, `<Script code="late := TIMEOUT"/>`, "")
	require.NoError(t, err)
	assert.ErrorContains(t, s.Tree.Warnings[0], "TIMEOUT has different values in Spin and BackUp")
}

func TestAnInvariantReadsConstants(t *testing.T) {
	s, err := loadMission(dataMission+"invariants: [{always: health != POWER_SUPPLY_HEALTH_DEAD}]",
		`<Sequence><Script code="health := 1"/><Sleep msec="9"/><Script code="health = 3"/><Sleep msec="9"/></Sequence>`,
		"expect: [result: SUCCESS]")
	require.NoError(t, err)
	result, err := s.Run(t.Context(), scenario.RunOptions{})
	require.NoError(t, err)
	require.Len(t, result.Failures, 1)
	assert.Equal(t, 9*time.Millisecond, result.Failures[0].At)
}
