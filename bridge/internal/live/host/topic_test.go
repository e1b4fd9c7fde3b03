package host_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/ros"
)

func TestALatchedGuardHearsAPublisherThatDoesNotLatch(t *testing.T) {
	for _, qos := range []ros.QoS{{Reliable: true, Depth: 10}, {Depth: 5}, {TransientLocal: true, Depth: 1}} {
		run(t, `<ReactiveSequence><Latched/><Drive/></ReactiveSequence>`, func(r *rig) {
			flag := must(r.robot.Config().Types.Message("std_msgs/msg/Bool"))
			r.publishers["base"] = must(r.robot.Publisher("guard", flag, ros.QoS{Reliable: true, TransientLocal: true, Depth: 1}))
			r.say("base", true)
			r.pass(time.Second)
			r.expect(executing)

			r.publishers["remote"] = must(r.robot.Publisher("guard", flag, qos))
			r.pass(5 * period)
			r.say("remote", false)
			r.pass(period)
			require.Equal(r.t, core.Failed, r.View().Phase(), qos)
		})
	}
}
