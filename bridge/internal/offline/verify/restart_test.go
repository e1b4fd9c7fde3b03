package verify_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/espalier-bt/espalier/bridge/internal/offline/verify"
)

func TestRestartsAreExploredOnRequest(t *testing.T) {
	const mission = `blackboard: {failure_reason: none}
actions:
  A: {action: spin, type: nav2_msgs/action/Spin}
  Again: {action: spin, type: nav2_msgs/action/Spin, on_restart: repeat}
services:
  S: {service: s, type: std_srvs/srv/Trigger}
  Twice: {service: s, type: std_srvs/srv/Trigger, on_restart: repeat}
publishers:
  N: {topic: n, type: std_msgs/msg/Empty}
  Echo: {topic: n, type: std_msgs/msg/Empty, on_restart: repeat}
`
	retriesDoubt := func(leaf string) string {
		return `<Fallback>` + leaf + `<Sequence><ScriptCondition code="failure_reason == 'in_doubt'"/>` + leaf +
			`</Sequence></Fallback>`
	}
	for name, c := range map[string]struct {
		tree, once string
		verdict    verify.Verdict
	}{
		"a call fails":                {"<S/>", "S", verify.Proved},
		"a goal fails":                {"<A/>", "A", verify.Proved},
		"a message is not repeated":   {"<Sequence><N/><A/></Sequence>", "N", verify.Proved},
		"a call is repeated":          {"<Twice/>", "Twice", verify.Refuted},
		"a goal is repeated":          {"<Again/>", "Again", verify.Refuted},
		"the tree retries a call":     {retriesDoubt("<S/>"), "S", verify.Refuted},
		"the tree retries a goal":     {retriesDoubt("<A/>"), "A", verify.Refuted},
		"a message may be repeated":   {"<Sequence><Echo/><A/></Sequence>", "Echo", verify.Inconclusive},
		"a signal publishes":          {`<TryCatch catch_on_halt="true"><A/><N/></TryCatch>`, "N", verify.Inconclusive},
		"only a failure does":         {`<TryCatch catch_on_halt="false"><A/><N/></TryCatch>`, "N", verify.Proved},
		"a call that no tick came to": {`<Parallel><Twice/><Sleep msec="100"/></Parallel>`, "Twice", verify.Refuted},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(mission+"invariants: [{at_most_once: "+c.once+"}]", c.tree)
			assert.Equal(t, verify.Proved, f.verify(t).Verdict)
			f.options.Restarts = true
			result := f.verify(t)
			assert.Equal(t, c.verdict, result.Verdict, result)
			assert.Regexp(t, "executive may restart|executive restarts|on_restart: repeat|a signal", result.String())
		})
	}
}
