package scenario_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNthInAnOrderCountsFromTheStartOfTheWindow(t *testing.T) {
	const thrice = `<Repeat num_cycles="3"><Go/></Repeat>`
	for expectation, holds := range map[string]bool{
		"order: [{goal: Go, nth: 1}, {goal: Go, nth: 2}, {goal: Go, nth: 3}]": true,
		"order: [{succeeded: Go, nth: 2}, {goal: Go, nth: 3}]":                true,
		"{order: [{goal: Go}, {goal: Go, nth: 2}], after: 1s}":                true,
		"order: [{goal: Go, nth: 2}, {goal: Go, nth: 1}]":                     false,
		"order: [{succeeded: Go, nth: 2}, {goal: Go, nth: 1}]":                false,
	} {
		_, failures := run(t, thrice, "expect:\n  - "+expectation)
		assert.Equal(t, holds, len(failures) == 0, "%s: %v", expectation, failures)
	}
	_, failures := run(t, "<Go/>", "expect: [{goal: Go, after: 5ms, within: 1s, of: {goal: Go}}]")
	require.Len(t, failures, 1)
	assert.Contains(t, failures[0], "a goal of Go never happened after 5ms")
}

func TestANodeTurnsAfterItsCauseAndBeforeItsEffects(t *testing.T) {
	const once = "events: [{topic: open, message: {data: true}}]\nduration: 1s\n"
	for _, c := range []struct{ tree, text, order string }{
		{"<Go/>", "", "{node: Go, is: running}, {goal: Go}, {succeeded: Go}, {node: Go, is: success}"},
		{"<Go/>", "actions: {Go: {abort_after: 1s}}\n", "{failed: Go}, {node: Go, is: failure}"},
		{guarded, once, "{condition: IsOpen, is: unknown}, {node: Go, is: halted}, {cancel: Go}"},
		{"<Go/>", "events: [{name: end, at: 0.5s, do: stop}]\n", "end, {node: Go, is: halted}, {cancel: Go}"},
		{
			"<Parallel><Go/><Unlock/></Parallel>", "services: {Unlock: {reply_after: 0.5s, response: {success: false}}}\n",
			"{failed: Unlock}, {node: Unlock, is: failure}, {node: Go, is: halted}, {cancel: Go}",
		},
	} {
		_, failures := run(t, c.tree, c.text+"expect: [order: ["+c.order+"]]")
		assert.Empty(t, failures, c.order)
	}
}

func TestAStampOfNowMatchesTheTimeOfTheHappening(t *testing.T) {
	const stamped = "  Mark: {topic: mark, type: std_msgs/msg/Header, message: {stamp: now}}\n  Blank: {topic: mark, type: std_msgs/msg/Header}\n"
	_, failures := run(t, "<Sequence><Go/><Mark/><Blank/></Sequence>", `expect:
  - {publish: Mark, with: {stamp: now}}
  - never: {publish: Blank, with: {stamp: now}}`, stamped)
	assert.Empty(t, failures)
}

func TestAGoalThatOutlastsTheExitIsUnconfirmed(t *testing.T) {
	const deaf = closes + "actions: {Go: {succeed_after: never, cancel: ignore}}\n"
	timeline, failures := run(t, guarded, deaf+"expect: [never: {unconfirmed: Go}]")
	require.Len(t, failures, 1)
	assert.Contains(t, timeline, "3.500  Go: goal 1 has not ended at the exit")
	_, failures = run(t, guarded, closes+"actions: {Go: {succeed_after: never, stop_after: 2s}}\nexpect: [never: {unconfirmed: Go}]")
	assert.Empty(t, failures)
}

func TestAnAcceptedGoalCannotBeRejected(t *testing.T) {
	_, failures := run(t, "<Go/>", "events: [{at: 0.1s, goal: Go, is: rejected}]")
	require.Len(t, failures, 1)
	assert.Contains(t, failures[0], "this event cannot happen: the goal of Go has been accepted already")
	_, failures = run(t, "<Go/>", "events: [{at: 5ms, goal: Go, is: rejected}]\nexpect: [{failed: Go, reason: rejected}]")
	assert.Empty(t, failures)
}
