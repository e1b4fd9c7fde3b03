package scenario_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/offline/scenario"
)

const restartable = `version: 1
tree: t.xml
blackboard: {job: ""}
conditions:
  IsOpen: {topic: open, type: std_msgs/msg/Bool, when: data}
  IsSteady: {topic: open, type: std_msgs/msg/Bool, when: data, hold_for: 1s, on_unknown: failure}
  IsLatched: {topic: latched, type: std_msgs/msg/Bool, when: data, qos: latched}
  HasJob: {topic: jobs, type: std_msgs/msg/String, when: "true", qos: latched, queue: 5, store: {data: "{job}"}}
actions:
  Go: {action: go, type: nav2_msgs/action/Spin}
  Back: {action: go, type: nav2_msgs/action/Spin}
  Pour: {action: go, type: nav2_msgs/action/Spin, on_restart: fail}
  Once: {action: go, type: nav2_msgs/action/Spin}
streams:
  Nudge: {topic: cmd_vel, type: geometry_msgs/msg/Twist, duration: 2s}
  Spray: {topic: cmd_vel, type: geometry_msgs/msg/Twist, duration: 2s, on_restart: fail}
services:
  Unlock: {service: unlock, type: std_srvs/srv/Trigger}
  Ask: {service: unlock, type: std_srvs/srv/Trigger, on_restart: repeat}
publishers:
  Say: {topic: say, type: std_msgs/msg/String, message: {data: "{job}"}}
`

func TestARestartKeepsThePlaceAndDecidesWhatIsInDoubt(t *testing.T) {
	const (
		restart  = "events: [{at: 1500ms, do: restart}]\n"
		slow     = "services: {'*': {reply_after: 1s}}\n"
		twoGoals = "<Sequence><Go/><Back/></Sequence>"
		goesOn   = "{goal: Go, count: 1}, {goal: Back, count: 2}, {result: SUCCESS}"
	)
	inDoubt := func(leaf string) string { return "{failed: " + leaf + ", reason: in_doubt}, {result: FAILURE}" }
	guard := func(leaf string) string {
		return "<ReactiveSequence><" + leaf + "/>" + twoGoals + "</ReactiveSequence>"
	}
	for name, c := range map[string]struct{ tree, more, text string }{
		"a goal is cancelled and repeated": {twoGoals, "", restart + "expect: [{cancel: Back}, " + goesOn + "]"},
		"a goal that must not be": {"<Sequence><Go/><Pour/></Sequence>", "",
			restart + "expect: [{goal: Pour, count: 1}, " + inDoubt("Pour") + "]"},
		"a goal under at_most_once": {"<Sequence><Go/><Once/></Sequence>", "invariants: [{at_most_once: Once}]",
			restart + "expect: [{goal: Once, count: 1}, " + inDoubt("Once") + "]"},
		"a call": {"<Sequence><Go/><Unlock/></Sequence>", "",
			slow + restart + "expect: [{call: Unlock, count: 1}, " + inDoubt("Unlock") + "]"},
		"a call that may be repeated": {"<Sequence><Go/><Ask/></Sequence>", "",
			slow + restart + "expect: [{call: Ask, count: 2}, {result: SUCCESS}]"},
		"a stream runs for the time it has left": {"<Nudge/>", "",
			restart + "expect: [{succeeded: Nudge, after: 1999ms, before: 2001ms}]"},
		"a stream that must not be repeated": {"<Spray/>", "", restart + "expect: [" + inDoubt("Spray") + "]"},
		"a result that no tick has read": {"<Sequence><Go/><Pour/></Sequence>", "",
			"events: [{at: 1500ms, goal: Pour, is: succeeded}, {at: 1500ms, do: restart}]\n" +
				"expect: [{result: SUCCESS}]"},
		"a timer": {`<Sequence><Sleep msec="2000"/><Go/></Sequence>`, "",
			restart + "expect: [{goal: Go, after: 1999ms, before: 2001ms}]"},
		"an invariant's memory": {`<Sequence><Go/><Sleep msec="1000"/><Back/></Sequence>`,
			"invariants: [{leaf: Back, only_after: Go}]", restart + "expect: [{result: SUCCESS}]"},
		"an operator's pause": {twoGoals, "",
			"events: [{at: 1200ms, do: pause}, {at: 1500ms, do: restart}, {at: 5s, do: resume}]\n" +
				"expect: [{never: {goal: Back}, after: 1200ms, before: 5s}, " + goesOn + "]"},
		"a guard is waited for": {guard("IsOpen"), "",
			"events: [{topic: open, message: {data: true}}, {at: 1500ms, do: restart}, " +
				"{at: 20s, topic: open, message: {data: true}}]\n" +
				"expect: [{never: {goal: Back}, after: 1500ms, before: 20s}, " + goesOn + "]"},
		"but not for ever": {guard("IsOpen"), "",
			"events: [{topic: open, message: {data: true}}, {at: 1500ms, do: restart}, " +
				"{at: 40s, topic: open, message: {data: true}}]\n" +
				"expect: [{node: Back, is: halted, after: 31s, before: 32s}, {goal: Go, count: 2}]"},
		"a guard that has turned false": {guard("IsOpen"), "",
			"events: [{topic: open, message: {data: true}}, {at: 1500ms, do: restart}, " +
				"{at: 2s, topic: open, message: {data: false}}]\nexpect: [{goal: Back, count: 1}, {result: FAILURE}]"},
		"a latched guard is heard again": {guard("IsLatched"), "",
			"duration: 3s\nevents: [{topic: latched, message: {data: true}}, {at: 1500ms, do: restart}]\n" +
				"expect: [" + goesOn + "]"},
		"a condition that is done with is not": {"<Sequence><IsOpen/><Go/><Back/></Sequence>", "",
			"duration: 3s\nevents: [{topic: open, message: {data: true}}, {at: 1500ms, do: restart}]\n" +
				"expect: [" + goesOn + "]"},
		"on_unknown gives a hold its time again": {`<Sequence><Sleep msec="5100"/><IsSteady/></Sequence>`, "",
			"events: [{topic: open, message: {data: true}, every: 100ms}, {at: 5s, do: restart}]\n" +
				"expect: [{result: SUCCESS}]"},
		"a queue": {"<KeepRunningUntilFailure><Sequence><Go/><HasJob/><Say/></Sequence></KeepRunningUntilFailure>", "",
			"events: [{topic: jobs, message: {data: a}}, {topic: jobs, message: {data: b}}, " +
				"{at: 1500ms, do: restart}]\n" +
				"expect: [{publish: Say, with: {data: a}, count: 1}, {publish: Say, with: {data: b}, count: 1}]"},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := loadMission(restartable+c.more, c.tree, c.text)
			require.NoError(t, err)
			timeline := ""
			result, err := s.Run(t.Context(), scenario.RunOptions{Line: func(line string) { timeline += line + "\n" }})
			require.NoError(t, err)
			assert.Empty(t, result.Failures, timeline)
			assert.Contains(t, timeline, "mission restored after a restart: Main, at ")
		})
	}
}
