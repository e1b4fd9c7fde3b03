package host_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/ros"
)

func TestGuardOnALateNameWaitsForAllThatWasLatched(t *testing.T) {
	const tree = `<Sequence><Sleep msec="3000"/><Script code="topic := 'late'"/><Named/><Drive/></Sequence>`
	for _, second := range []bool{true, false} {
		run(t, tree, func(r *rig) {
			flag := must(r.robot.Config().Types.Message("std_msgs/msg/Bool"))
			for _, value := range []bool{true, second, true} {
				publisher := must(r.robot.Publisher("late", flag, ros.QoS{Reliable: true, TransientLocal: true, Depth: 1}))
				require.NoError(r.t, publisher.Publish(must(flag.New(map[string]any{"data": value}))))
			}
			r.pass(6 * time.Second)
			if second {
				r.expect(executing)
			} else {
				r.expect()
				require.Equal(r.t, core.Failed, r.View().Phase())
			}
		})
	}
}

func TestLateNameThatCannotBeOpenedEndsTheMission(t *testing.T) {
	const tree = `<Parallel><Drive/><Delay delay_msec="2000"><Sequence>
		<Script code="topic := 'refused'"/><TellNamed/><Sleep msec="9000"/></Sequence></Delay></Parallel>`
	run(t, tree, func(r *rig) {
		r.pass(4 * time.Second)
		require.Equal(r.t, core.Faulted, r.View().Phase())
		require.Contains(r.t, r.View().Reason(), "no type support for /refused")
		r.expect(ros.GoalCanceled)
	})
}
