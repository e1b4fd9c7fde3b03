package mission

import (
	"cmp"
	"time"

	"github.com/espalier-bt/espalier/bridge/internal/core"
	"github.com/espalier-bt/espalier/bridge/internal/core/goals"
	"github.com/espalier-bt/espalier/bridge/internal/core/tf"
	"github.com/espalier-bt/espalier/bridge/internal/mission/yamlfile"
	"github.com/espalier-bt/espalier/internal/distros"
)

// Nav2 is the mission's nav2 section: what the Nav2 nodes would take from bt_navigator's parameters.
type Nav2 struct {
	// Distro selects the nodes, with their ports and rules.
	Distro distros.Distro
	// Robot is the base frame in the global frame.
	Robot      tf.Pair
	PoseMaxAge time.Duration
	// Resource is shared by every node that moves the robot.
	Resource                                     string
	OdomTopic, GoalUpdateTopic, GoalsUpdateTopic string
	// GoalTolerance is GoalReached's, in metres.
	GoalTolerance float64
	Timeouts      goals.Timeouts
	ReplyTimeout  time.Duration
}

func readNav2(n yamlfile.Node, distro string) Nav2 {
	keys := n.Mapping("global_frame", "robot_base_frame", "pose_max_age", "resource", "odom_topic", "goal_updater_topic",
		"goals_updater_topic", "goal_reached_tol", "server_timeout", "accept_timeout", "cancel_timeout", "reply_timeout")
	or := func(key, fallback string) string { return cmp.Or(keys.Get(key).Text(), fallback) }
	return Nav2{
		Distro:           distros.Of(distro),
		Robot:            tf.Pair{Of: or("robot_base_frame", "base_link"), In: or("global_frame", "map")},
		PoseMaxAge:       keys.Get("pose_max_age").Duration(defaultPoseAge),
		Resource:         or("resource", "base"),
		OdomTopic:        or("odom_topic", "odom"),
		GoalUpdateTopic:  or("goal_updater_topic", "goal_update"),
		GoalsUpdateTopic: or("goals_updater_topic", "goals_update"),
		GoalTolerance:    keys.Get("goal_reached_tol").Number(0.25, 0, 1000),
		Timeouts:         readTimeouts(keys),
		ReplyTimeout:     keys.Get("reply_timeout").Duration(core.DefaultReplyTimeout),
	}
}
