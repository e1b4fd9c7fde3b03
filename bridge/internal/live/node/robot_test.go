package node_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/live/node"
	"github.com/espalier-bt/espalier/bridge/internal/live/nodetest"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

type fields = nodetest.Fields

const bindings = `version: 1
tree: trees.xml
main_tree: Main
blackboard: {x: 1.0, spot: {x: 1.0, y: 2.0}}
conditions:
  IsSafe: {topic: safe, type: std_msgs/msg/Bool, when: data}
actions:
  GoTo:
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    goal: {pose: {pose: {position: {x: "{x}"}}}}
    server_timeout: 1m
    accept_timeout: 1m
  GoToSpot:
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    goal: {pose: "{spot}"}
publishers:
  Beep: {topic: beep, type: std_msgs/msg/Bool}
`

// writeMission takes the body of the main tree, and then whole trees.
func writeMission(r *nodetest.Rig, main string, others ...string) string {
	r.File("trees.xml", fmt.Sprintf(`<root BTCPP_format="4"><BehaviorTree ID="Main">%s</BehaviorTree>%s</root>`, main, strings.Join(others, "")))
	return r.File("mission.yaml", bindings)
}

// robot accepts every goal, and ends it when cancelled unless it is slow.
type robot struct {
	*nodetest.Rig
	goals []*ros.ServerGoal
	taken int
	slow  bool
}

func newRobot(r *nodetest.Rig) *robot {
	action, err := r.Peer.Config().Types.Action("nav2_msgs/action/NavigateToPose")
	require.NoError(r, err)
	b := &robot{Rig: r}
	_, err = r.Peer.ActionServer("navigate_to_pose", action, ros.ActionServerOptions{
		Goal: func(goal *ros.ServerGoal) {
			require.NoError(r, goal.Accept())
			b.goals = append(b.goals, goal)
		},
		Canceling: func(goal *ros.ServerGoal) {
			if !b.slow {
				b.end(goal, ros.GoalCanceled)
			}
		},
	})
	require.NoError(r, err)
	return b
}

// next waits for a goal, and checks where it leads.
func (b *robot) next(x float64) *ros.ServerGoal {
	b.Helper()
	b.Until("a goal", func() bool { return len(b.goals) > b.taken })
	goal := b.goals[b.taken]
	b.taken++
	require.Equal(b, x, goal.Goal.Float("pose.pose.position.x"))
	return goal
}

func (b *robot) end(goal *ros.ServerGoal, status ros.GoalStatus) {
	require.NoError(b, goal.Finish(status, nil))
}

func (b *robot) await(goal *ros.ServerGoal, status ros.GoalStatus) {
	b.Helper()
	b.Until("the goal to be "+status.String(), func() bool { return goal.Status() == status })
}

func trigger(r *nodetest.Rig, service string) *msgs.Message {
	r.Helper()
	return r.Call(service, "std_srvs/srv/Trigger", nil)
}

func listenToStatus(r *nodetest.Rig) *nodetest.Topic {
	return r.Listen("espalier/status", "espalier/msg/MissionStatus")
}

func in(phase core.Phase, leaves ...string) func(*msgs.Message) bool {
	return func(m *msgs.Message) bool {
		running, _ := m.Get("running_leaves")
		return m.Uint("state") == uint64(phase) && slices.Equal(running.([]string), leaves)
	}
}

func diagnosed(name string, level uint64) func(*msgs.Message) bool {
	return func(m *msgs.Message) bool {
		return slices.ContainsFunc(m.Messages("status"), func(s *msgs.Message) bool {
			return s.Text("name") == "espalier: "+name && s.Uint("level") == level
		})
	}
}

// startActive gives a client of a managed node that is active.
func startActive(r *nodetest.Rig, mission string, rosArgs ...string) *nodetest.Client {
	r.Start(&node.TreeServer{}, mission, append(rosArgs, "-p", "autostart:=true")...)
	r.AwaitLog("the node is active")
	return executeTree(r)
}

func executeTree(r *nodetest.Rig) *nodetest.Client {
	return r.Client("bt_execution", "btcpp_ros2_interfaces/action/ExecuteTree")
}
