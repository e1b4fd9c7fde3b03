package verify_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
)

const namedBindings = `blackboard: {side: left, n: 0}
conditions:
  P: {topic: "{side}/p", type: std_msgs/msg/Bool, when: data}
  Job: {topic: jobs, type: std_msgs/msg/Int32, when: "true", queue: 2}
actions:
  A: {action: "{side}/move", type: nav2_msgs/action/Spin}
  Left: {action: left/move, type: nav2_msgs/action/Spin}
publishers:
  N: {topic: n, type: std_msgs/msg/Empty}
`

func TestVerdictsFollowNamesQueuesAndTheClock(t *testing.T) {
	const together, turn = "invariants: [{never_together: [A, Left]}]", `<Script code="side = 'right'"/>`
	const both = `<ParallelAll max_failures="2"><A/><Delay delay_msec="100"><Left/></Delay></ParallelAll>`
	for name, c := range map[string]struct {
		rest, tree string
		proved     bool
	}{
		"one name is one resource":      {together, both, true},
		"a changed name is another":     {together, "<Sequence>" + turn + both + "</Sequence>", false},
		"an input may be any name":      {"inputs: [side]\n" + together, both, false},
		"an input may be a busy name":   {"inputs: [side]\ninvariants: [{always: n == 0}]", busy, false},
		"a guard on a name from a port": {whileP, `<ReactiveSequence><P side="a"/><Left/></ReactiveSequence>`, true},
		"a guard on an entry's name":    {whileP, `<ReactiveSequence><P/><Left/></ReactiveSequence>`, true},
		"two ports are two questions": {
			once, `<Sequence><P side="a"/><Inverter><P side="b"/></Inverter><N/><N/></Sequence>`, false},
		"a queue can empty within a tick": {
			once, `<Sequence><Job/><Inverter><Job/></Inverter><N/><N/></Sequence>`, false},
		"nothing comes before a job": {
			"invariants: [{leaf: N, only_after: Job}]", `<Sequence><WaitUntil><Job/></WaitUntil><N/></Sequence>`, true},
		"time may be any": {once, `<Sequence><N/><N _skipIf="now() &lt; 9e9"/></Sequence>`, false},
	} {
		result := newFixture(namedBindings+c.rest, c.tree).verify(t)
		assert.Equal(t, c.proved, result.Verdict == verify.Proved, "%s\n%v", name, result)
	}
}

const (
	whileP = "invariants: [{while: Left, holds: P}]"
	once   = "invariants: [{at_most_once: N}]"
	busy   = `<Parallel><Left/><A _onFailure="n = failure_reason == 'busy'"/></Parallel>`
)

func TestAProofNamesTheGuardsWhoseEntriesTheTreeWrites(t *testing.T) {
	for code, named := range map[string]bool{"n = 9": true, "code = 9": false} {
		tree := `<ReactiveSequence><Above limit="{n}"/><Sequence><Script code="` + code + `"/><A/></Sequence>
			</ReactiveSequence>`
		result := withInvariants(tree, "while: A, holds: Above").verify(t)
		assert.Equal(t, verify.Proved, result.Verdict, code)
		assert.Equal(t, named, strings.Contains(strings.Join(result.Assumptions, " "), "a tick later: Above."), code)
	}
}
