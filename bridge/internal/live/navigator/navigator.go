// Package navigator makes a managed node stand in for Nav2's bt_navigator. It
// fills only the fields that the installed nav2_msgs has.
package navigator

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/espalier-bt/espalier/bridge/internal/live/host"
	"github.com/espalier-bt/espalier/bridge/internal/live/node"
	"github.com/espalier-bt/espalier/bridge/internal/plan"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
	"github.com/espalier-bt/espalier/bridge/ros"
	"github.com/espalier-bt/espalier/msgs"
)

// NodeName lets Nav2's parameter files and lifecycle manager find the node.
const NodeName = "bt_navigator"

// Navigator is a node.Role.
type Navigator struct {
	node            *node.Node
	toPose, through *server
	// served holds those of the two that are offered.
	served  []*server
	log     *treeLog
	library treeLibrary
	// latest is the last to be submitted, and running the last whose tree was compiled. Either may have ended.
	latest, running *navigation
}

// server is one of the two actions.
type server struct {
	name, typeName string
	// treeParameter names its default tree, stockTree is Nav2's, and keyParameter names the entry for its goal.
	treeParameter, stockTree, keyParameter string

	action *msgs.Action
	// defaultTree is set anew by each load, and belongs to the loader's goroutine until Loaded.
	defaultTree *defaultTree
}

// New makes a navigator.
func New() *Navigator {
	return &Navigator{
		toPose: &server{
			name: "navigate_to_pose", typeName: "nav2_msgs/action/NavigateToPose", keyParameter: goalKey,
			treeParameter: "default_nav_to_pose_bt_xml", stockTree: "navigate_to_pose_w_replanning_and_recovery.xml",
		},
		through: &server{
			name: "navigate_through_poses", typeName: "nav2_msgs/action/NavigateThroughPoses", keyParameter: goalsKey,
			treeParameter: "default_nav_through_poses_bt_xml",
			stockTree:     "navigate_through_poses_w_replanning_and_recovery.xml",
		},
	}
}

// Serve implements node.Role.
func (v *Navigator) Serve() (err error) {
	n := v.node
	v.served = v.chooseServers()
	for _, s := range v.served {
		if s.action, err = n.ROS.Config().Types.Action(s.typeName); err != nil {
			return err
		}
		_, err = n.ROS.ActionServer(s.name, s.action, ros.ActionServerOptions{
			ResultTimeout: time.Duration(params.Get[float64](n.Params, resultTimeout) * float64(time.Second)),
			Goal:          func(goal *ros.ServerGoal) { v.onGoal(s, goal) },
			Canceling: func(goal *ros.ServerGoal) {
				if goal == v.latest.goal {
					n.Jobs.Cancel(v.latest.job, "cancelled by its client")
				}
			},
		})
		if err != nil {
			return err
		}
	}
	v.log, err = newTreeLog(n)
	n.WarnMissing("behavior_tree_log", err)
	if slices.Contains(v.served, v.toPose) {
		n.WarnMissing("goal_pose", v.followGoalPose())
	}
	return nil
}

// Loaded implements node.Role.
func (v *Navigator) Loaded(loaded *plan.Plan) (options host.Options, err error) {
	var trees []*plan.Tree
	for _, s := range v.served {
		if tree := s.defaultTree.tree; tree != nil {
			// The comments that silence warnings are in the tree's own file.
			withTree := *loaded
			if own := s.defaultTree.document; own != nil {
				withTree.Document = own.Document
			}
			v.node.LogWarnings(&withTree, tree)
			v.node.Log.Info(fmt.Sprintf("%s runs %s", s.name, s.defaultTree.path))
			trees = append(trees, tree)
		} else {
			v.node.Log.Info(s.noTree().Error())
		}
	}
	options.Taps = []host.Tap{watch{v}}
	if v.log != nil {
		options.Taps = append(options.Taps, v.log)
	}
	return options, v.node.CheckEntries(loaded, trees...)
}

// Activated implements node.Role.
func (*Navigator) Activated() {}

// followGoalPose sends each pose to our own action, so that it can be watched and cancelled like any goal.
func (v *Navigator) followGoalPose() error {
	n := v.node
	poseType, err := n.ROS.Config().Types.Message("geometry_msgs/msg/PoseStamped")
	if err != nil {
		return err
	}
	var client *ros.ActionClient
	client, err = n.ROS.ActionClient(v.toPose.name, v.toPose.action, ros.ActionHandler{
		Response:     func(id ros.GoalID, _ bool) { client.Forget(id) },
		WantFeedback: func(ros.GoalID) bool { return false },
	})
	if err != nil {
		return err
	}
	send := func(pose *msgs.Message) {
		goal, err := v.toPose.action.Goal.New(map[string]any{"pose": pose})
		if err == nil {
			err = client.SendGoal(uuid.New(), goal)
		}
		n.WarnUnsent(err)
	}
	// Volatile, so that a pose latched long ago never moves the robot.
	_, err = n.ROS.Subscribe("goal_pose", poseType, ros.SubscribeOptions{QoS: new(ros.DefaultQoS()), Message: send})
	return err
}

// fit builds a message from those of the fields that its type has.
func fit(t *msgs.Type, fields map[string]any) (*msgs.Message, error) {
	maps.DeleteFunc(fields, func(name string, _ any) bool { return t.Index(name) < 0 })
	return t.New(fields)
}
