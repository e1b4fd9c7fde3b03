package scenario_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const streams = `tick_rate: 1
blackboard: {speed: 0.5}
streams:
  Creep:
    {topic: cmd_vel, type: geometry_msgs/msg/Twist, rate: 10, message: {linear: {x: "{speed}"}}, resource: base}
  Nudge:
    {topic: cmd_vel, type: geometry_msgs/msg/Twist, message: {linear: {x: 2}}, stop: {linear: {z: -1}}, duration: 1s}
locks:
  base: {topic: base/lock}
  go: {topic: go/lock, grace: 300ms}
`

func TestStreamsAndLocksKeepTheirRules(t *testing.T) {
	const (
		guardedCreep = `<ReactiveSequence><IsOpen/><Creep/></ReactiveSequence>`
		moves        = "publish: Creep, with: {linear: {x: 0.5}}"
		stops        = "{publish: Creep, with: {linear: {x: 0}}, count: 3}"
	)
	for name, c := range map[string]struct{ tree, text string }{
		"its own rate, and then its stop": {guardedCreep, closes + "expect: [{" + moves + ", count: 5}, " + stops +
			", {publish: cmd_vel, with: {linear: {x: 0}}, within: 1ms, of: shut}, {cancel: Creep}, {stopped: Creep}]"},
		"a stop": {"<Creep/>", "events: [{at: 1s, do: stop}]\nexpect: [" + stops + ", {result: STOPPED}]"},
		"a pause": {"<Creep/>", "duration: 4s\nevents: [{at: 1s, do: pause}, {at: 3s, do: resume}]\nexpect: [" + stops +
			", {never: {" + moves + "}, after: 1s, before: 3s}, {" + moves + ", after: 3s}]"},
		"a key is read between ticks": {
			`<Parallel><Creep/><Delay delay_msec="250"><Script code="speed = 1"/></Delay></Parallel>`,
			"duration: 1s\nexpect: [{" + moves + ", count: 3}, {publish: Creep, with: {linear: {x: 1}}, before: 310ms}]"},
		"the first message is made when it leaves": {
			`<Parallel><Sequence><Nudge/><Creep/></Sequence>` +
				`<Delay delay_msec="1020"><Script code="speed = 1"/></Delay></Parallel>`,
			"duration: 2s\nexpect: [{never: {" + moves + "}}, " +
				"{publish: Creep, with: {linear: {x: 1}}, before: 1060ms}]"},
		"a velocity that is not finite": {"<Creep/>", "events: [{at: 250ms, blackboard: {speed: .nan}}]\n" +
			"expect: [{publish: Creep, count: 6}, " + stops + ", {result: FAULT}]"},
		"a key that does not fit": {`<Parallel><Creep speed="{v}"/><Sequence><SetBlackboard output_key="v" value="0.5"/>` +
			`<Sleep msec="250"/><UnsetBlackboard key="v"/></Sequence></Parallel>`,
			"blackboard: {v: 0.5}\nexpect: [{" + moves + ", count: 3}, " + stops + ", {result: FAULT}]"},
		"a duration leaves out a pause": {"<Nudge/>", "events: [{at: 400ms, do: pause}, {at: 2s, do: resume}]\n" +
			"expect: [{succeeded: Nudge, after: 2599ms, before: 2601ms}, {result: SUCCESS}]"},
		"the next stream follows the last stop": {`<Sequence><Nudge/><Creep/></Sequence>`,
			"duration: 2s\nexpect: [{publish: Nudge, with: {linear: {z: -1}}, count: 3, before: {publish: Creep}}]"},
		"a lock is open only for its holder": {`<Sequence><Sleep msec="200"/>` + guardedCreep + `</Sequence>`, closes +
			"expect: [{lock: base, is: open, after: 199ms, count: 1}, {lock: base, is: shut, within: 50ms, of: shut}, " +
			"{never: {lock: go, is: open}}]"},
		"a lock shuts on a goal that goes on": {guarded, closes + "actions: {Go: {succeed_after: never, cancel: ignore}}\n" +
			"expect: [{lock: go, is: shut, after: 799ms, before: 801ms}]"},
	} {
		t.Run(name, func(t *testing.T) {
			timeline, failures := run(t, c.tree, c.text, streams)
			assert.Empty(t, failures, timeline)
		})
	}
}

func TestInvariantsWatchStreams(t *testing.T) {
	for rule, tree := range map[string]string{
		"{while: Creep, holds: IsOpen}": `<Creep/>`,
		"{never_together: [Creep, Go]}": `<Parallel><Go/><Creep/></Parallel>`,
		"{at_most_once: Nudge}":         `<Repeat num_cycles="2"><Nudge/></Repeat>`,
		"{leaf: Nudge, only_after: Go}": `<Sequence><Nudge/><Go/></Sequence>`,
	} {
		_, failures := run(t, "<Sequence><IsOpen/>"+tree+"</Sequence>",
			"duration: 3s\n"+closes, streams, "invariants: ["+rule+"]\n")
		assert.Contains(t, strings.Join(failures, "\n"), "invariant broken", rule)
	}
	_, failures := run(t, `<Nudge/>`, "", streams, "invariants: [{at_most_once: Nudge}]\n")
	assert.Empty(t, failures, "one run is one act, however many messages it has")
}

func TestAWrongStreamOrLockIsRefusedAtLoad(t *testing.T) {
	for _, c := range [][3]string{
		{"rate: 10", "rate: 0", "m.yaml:20:"},
		{"duration: 1s", "duration: 1", "write a number and a unit"},
		{"z: -1", `z: "{speed}"`, "a stop cannot read {speed}"},
		{"z: -1", "w: -1", `has no field "w"`},
		{"go/lock", "base/lock", "two locks cannot share a topic"},
		{"  go: {", "  none: {", "a lock needs a resource"},
		{"topic: go/lock, ", "", "topic"},
		{"go/lock", "cmd_vel", "/cmd_vel is the topic of a lock"},
		{"go/lock", "say", "/say is the topic of a lock"},
		{"  base: {", "  bsae: {", `the mission has no lock for "base"`},
	} {
		_, err := load(`<Sequence><Say/><Nudge/><Creep/></Sequence>`, "expect: [{lock: base, is: open}]",
			strings.Replace(streams, c[0], c[1], 1))
		require.ErrorContains(t, err, c[2], c[1])
	}
}
