//go:build cgo && linux

package cpeer_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/bridge/transport"
	"github.com/espalier-bt/espalier/msgs"
	"github.com/espalier-bt/espalier/test/internal/cpeer"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func reserve(tb testing.TB) int {
	domain, release, err := ros.ReserveDomain()
	require.NoError(tb, err)
	tb.Cleanup(release)
	return domain
}

func config(domain int) ros.Config {
	return ros.Config{Config: transport.Config{Name: "go", Distro: "jazzy", Domain: domain, Loopback: true}}
}

func open(t *testing.T, domain int) (node *ros.Node, until func(what string, done func() bool)) {
	node = must(ros.Open(config(domain)))
	t.Cleanup(func() { require.NoError(t, node.Close()) })
	return node, func(what string, done func() bool) {
		t.Helper()
		for deadline := time.Now().Add(30 * time.Second); !done(); {
			require.True(t, time.Now().Before(deadline), "waiting for %s", what)
			require.NoError(t, node.Spin(10*time.Millisecond))
		}
	}
}

func navigateToPose() *msgs.Action {
	return must(msgs.Builtin("jazzy").Action("nav2_msgs/action/NavigateToPose"))
}

func TestServerInCGetsOurGoalAndCancel(t *testing.T) {
	t.Parallel()
	domain, action, id := reserve(t), navigateToPose(), uuid.New()
	server := cpeer.Start(t, cpeer.NavigateServer, domain, "/robot/navigate")
	node, until := open(t, domain)

	var accepted, listed bool
	var feedback, result *msgs.Message
	var statuses []ros.GoalState
	ended := ros.GoalUnknown
	client := must(node.ActionClient("robot/navigate", action, ros.ActionHandler{
		Unreachable: func(bool) { t.Error("a Cyclone server can be reached") },
		Response:    func(of ros.GoalID, ok bool) { accepted = ok && of == id },
		CancelReply: func(of ros.GoalID, code ros.CancelCode, in bool) { listed = in && of == id && code == ros.CancelOK },
		Result:      func(_ ros.GoalID, status ros.GoalStatus, m *msgs.Message) { ended, result = status, m },
		Feedback:    func(_ ros.GoalID, m *msgs.Message) { feedback = m },
		Status:      func(goals []ros.GoalState) { statuses = goals },
	}))
	until("the server", client.Ready)

	goal := must(action.Goal.New(map[string]any{"behavior_tree": "door.xml", "pose": map[string]any{
		"header": map[string]any{"stamp": time.Unix(12, 34), "frame_id": "odom"},
		"pose":   map[string]any{"position": map[string]any{"x": 6.5, "y": -2, "z": 0.25}, "orientation": map[string]any{"z": 0.6, "w": 0.8}},
	}}))
	expectGoal := func(id ros.GoalID) {
		require.NoError(t, client.SendGoal(id, goal))
		assert.Equal(t, "goal id="+id.String()+" stamp=12.000000034 frame=odom position=6.5,-2,0.25 orientation=0,0,0.6,0.8 tree=door.xml", server.Next())
	}
	expectGoal(id)
	until("acceptance", func() bool { return accepted })
	require.NoError(t, client.AskResult(id))
	require.NoError(t, client.Cancel(id))
	assert.Equal(t, "cancel id="+id.String()+" stamp=0.000000000", server.Next())
	until("the end", func() bool {
		return listed && ended == ros.GoalCanceled && len(statuses) == 1 && statuses[0].Status == ros.GoalCanceled
	})
	require.NotNil(t, result)
	assert.EqualValues(t, 42, result.Uint("error_code"))
	assert.Equal(t, "cancelled in C", result.Text("error_msg"))

	// Feedback is volatile, and the first goal's can precede the server's discovery of our reader.
	second := uuid.New()
	expectGoal(second)
	until("feedback and status", func() bool { return feedback != nil && len(statuses) == 2 })
	assert.Equal(t, []ros.GoalState{{ID: id, Status: ros.GoalCanceled}, {ID: second, Status: ros.GoalExecuting}}, statuses)
	assert.True(t, feedback.Message("current_pose").Equal(goal.Message("pose")))
	assert.Equal(t, 1.5, feedback.Float("distance_remaining"))
}

func TestFloorCancelsOnOurServer(t *testing.T) {
	t.Parallel()
	domain := reserve(t)
	cpeer.Start(t, cpeer.Floor, domain, "/guard", "/go")
	node, until := open(t, domain)
	types := node.Config().Types
	boolType := must(types.Message("std_msgs/msg/Bool"))
	guard := must(node.Publisher("guard", boolType, ros.DefaultQoS()))
	var cancel *msgs.Message
	must(node.Server("go/_action/cancel_goal", must(types.Service("action_msgs/srv/CancelGoal")), func(r ros.Request) { cancel = r.Message }))
	until("a cancel", func() bool {
		require.NoError(t, guard.Publish(boolType.Zero()))
		return cancel != nil
	})
	assert.Equal(t, uuid.Max[:], cancel.Bytes("goal_info.goal_id.uuid"))
}

// A writer that waited for a frozen reader would fail here, since its max_blocking_time is zero, or hang.
func TestFrozenServerBlocksNothing(t *testing.T) {
	t.Parallel()
	domain, action := reserve(t), navigateToPose()
	server := cpeer.Start(t, cpeer.NavigateServer, domain, "/go")
	node, until := open(t, domain)
	answered := ros.GoalID{}
	client := must(node.ActionClient("go", action, ros.ActionHandler{
		CancelReply: func(id ros.GoalID, _ ros.CancelCode, _ bool) { answered = id },
	}))
	until("the server", client.Ready)

	require.NoError(t, server.Signal(syscall.SIGSTOP))
	large := must(action.Goal.New(map[string]any{"behavior_tree": string(make([]byte, 20_000))}))
	for range 100 { // 2 MB, where Cyclone's watermark for unacknowledged data is 500 kB
		require.NoError(t, client.SendGoal(uuid.New(), large))
	}
	last := ros.GoalID{}
	for range 2000 {
		last = uuid.New()
		require.NoError(t, client.Cancel(last))
	}
	require.NoError(t, server.Signal(syscall.SIGCONT))
	until("the last cancel's reply", func() bool { return answered == last })
}
