package navigator

import (
	"errors"
	"slices"
	"strings"

	"github.com/espalier-bt/espalier/bridge/internal/live/node"
	"github.com/espalier-bt/espalier/bridge/internal/rosnode/params"
)

// The parameters have bt_navigator's names and defaults.
const (
	goalKey      = "goal_blackboard_id"
	goalsKey     = "goals_blackboard_id"
	pathKey      = "path_blackboard_id"
	errorKeys    = "error_code_names"
	loopDuration = "bt_loop_duration"
	globalFrame  = "global_frame"
	baseFrame    = "robot_base_frame"
	odomTopic    = "odom_topic"
)

// sectionDefaults are the parameters that stand in for a mission's nav2 section.
func sectionDefaults() map[string]string {
	return map[string]string{globalFrame: "map", baseFrame: "base_link", odomTopic: "odom"}
}

// Parameters implements node.Role.
func (v *Navigator) Parameters(n *node.Node) []params.Declaration {
	v.node = n
	loop := n.Setting(loopDuration, int64(10), "milliseconds between ticks, where no mission gives a tick_rate")
	whileUnconfigured := loop.Check
	loop.Check = func(value any) error {
		if ms := value.(int64); ms < 1 || ms > 10_000 {
			return errors.New("it must be from 1 to 10000")
		}
		return whileUnconfigured(value)
	}
	section := sectionDefaults()
	return []params.Declaration{
		loop,
		node.BondParameter(true),
		n.Setting(v.toPose.treeParameter, "", "the tree file for a NavigateToPose goal that names none"),
		n.Setting(v.through.treeParameter, "", "the tree file for a NavigateThroughPoses goal that names none"),
		n.Setting(goalKey, "goal", "the entry that holds the goal pose"),
		n.Setting(goalsKey, "goals", "the entry that holds the list of goal poses"),
		n.Setting(pathKey, "path", "the entry that holds the path, for feedback"),
		n.Setting(errorKeys, []string{"compute_path_error_code", "follow_path_error_code"}, "the entries that hold error codes"),
		n.Setting(globalFrame, section[globalFrame], "the frame that goals are transformed into"),
		n.Setting(baseFrame, section[baseFrame], "the robot's frame"),
		n.Setting(odomTopic, section[odomTopic], "the topic of odometry"),
	}
}

// Ignores implements node.Role.
func (v *Navigator) Ignores(parameter string) bool {
	group, _, _ := strings.Cut(parameter, ".")
	return slices.Contains([]string{
		"plugin_lib_names", "navigators", v.toPose.name, v.through.name, "default_server_timeout", "default_cancel_timeout",
		"wait_for_service_timeout", "action_server_result_timeout", "transform_tolerance", "always_reload_bt_xml",
		"filter_duration", "bond_heartbeat_period", "enable_groot_monitoring",
	}, group)
}

func (v *Navigator) text(parameter string) string {
	return params.Get[string](v.node.Params, parameter)
}
