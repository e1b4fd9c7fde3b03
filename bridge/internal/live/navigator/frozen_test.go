package navigator_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/ros"
)

// withRecovery retries as the stock trees do.
const withRecovery = `<root BTCPP_format="4"><BehaviorTree ID="Retrying"><RecoveryNode number_of_retries="6">
  <PipelineSequence>
    <RateController hz="1"><ComputePathToPose goal="{goal}" path="{path}"/></RateController>
    <FollowPath server_name="frozen" path="{path}" error_code_id="{follow_path_error_code}"/>
  </PipelineSequence>
  <WouldAControllerRecoveryHelp error_code="{follow_path_error_code}"/>
</RecoveryNode></BehaviorTree></root>`

func TestReplanningDoesNotHideAFrozenController(t *testing.T) {
	nodetest.Virtual(t, "jazzy", func(r *nodetest.Rig) {
		followPath, err := r.Peer.Config().Types.Action("nav2_msgs/action/FollowPath")
		require.NoError(r, err)
		// Nothing spins this node.
		_, err = r.Open("controller").ActionServer("frozen", followPath, ros.ActionServerOptions{Goal: func(*ros.ServerGoal) {}})
		require.NoError(r, err)
		trial := begin(r, "", "", "-p", "default_nav_to_pose_bt_xml:="+r.File("tree.xml", withRecovery))

		began := time.Now()
		request := trial.toPose.Send(to(5, 0))
		r.AwaitLog("mission ended: FAILURE")
		assert.InDelta(r, core.DefaultAcceptTimeout, time.Since(began), float64(100*time.Millisecond))
		assert.Equal(r, ros.GoalAborted, request.End())
		assert.Contains(r, r.Logged(), "FollowPath failed (accept_timeout)")
		assert.Equal(r, 2, strings.Count(r.Logged(), "sent to /r1/frozen"), "a new path has replaced the first goal")
		assert.Error(r, r.Interrupt(), "its goals are unconfirmed")
	})
}
